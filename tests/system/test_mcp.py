import asyncio

from mcp import Client, StdioServerParameters
from support.helpers import PROGRAM

CALLS = {
    "ask": ({"question": "How many hours had bearing BRG-6319 run when it failed?"}, "5,870 hours"),
    "search": ({"query": "shaft voltage", "limit": 1}, "bearing-fluting-BF-2211.pdf"),
    "documents": ({}, "lab-note-GW-2304.docx"),
    "tables": ({"doc": "gear-wear-GW-2304"}, "Dedendum"),
    "sql": ({"query": "SELECT 6 * 7 AS n"}, "[[42]]"),
    "precedents": ({"text": "fluting"}, "BF-2211"),
    "compare": ({"cases": ["BF-2211", "GW-2304"]}, "cracked breather cap"),
    "timeline": ({"case": "GW-2304"}, "2023-01-09"),
    "facts": ({"doc": "bearing-fluting-BF-2211"}, "electrical erosion"),
    "brief": ({"case": "GW-2304"}, "What happened"),
    "recommendations": ({"case": "GW-2304"}, "desiccant breather"),
    "corrections": ({}, "[]"),
    "attention": ({}, "[]"),
}


def test_a_real_client_calls_each_tool(demo_home):
    async def converse():
        async with Client(StdioServerParameters(command=PROGRAM, args=["mcp", "--home", str(demo_home)])) as client:
            tools = (await client.list_tools()).tools
            results = {name: await client.call_tool(name, arguments) for name, (arguments, _) in CALLS.items()}
            misspelt = await client.call_tool("ask", {"question": "What failed?", "case_id": "GW-2304"})
            return tools, results, misspelt, await client.call_tool("sql", {"query": "DELETE FROM documents"})

    tools, results, misspelt, refused = asyncio.run(converse())
    assert {tool.name: tool.annotations.read_only_hint for tool in tools} == dict.fromkeys(CALLS, True)
    assert [name for name, (_, part) in CALLS.items() if part not in str(results[name].structured_content)] == []
    assert (refused.is_error, "read-only" in refused.content[0].text) == (True, True)
    assert (misspelt.is_error, "no argument 'case_id'" in misspelt.content[0].text) == (True, True)
