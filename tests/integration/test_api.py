"""The JSON API, its guard and uploads, on a real port."""

import re

import pytest
from support.browsing import client_of, served

from faultbook.up import app_for

VOLTAGE = "What voltage was measured on the shaft?"
TOKEN = "a long enough secret"


@pytest.fixture
def api(site):
    with client_of(site) as client:
        yield client


def test_each_route_gives_what_the_library_does(api, demo):
    answer = api.post("/api/ask", json={"question": VOLTAGE}).json()
    assert answer | {"seconds": 0} == demo.ask(VOLTAGE).model_dump(mode="json") | {"seconds": 0}
    found = api.post("/api/search", json={"query": "shaft voltage", "case": "bf 2211", "limit": 2}).json()
    assert [context["file"] for context in found] == ["bearing-fluting-BF-2211.pdf"] * 2
    assert api.get("/api/documents").json() == [document.model_dump(mode="json") for document in demo.documents()]
    assert len(api.get("/api/tables", params={"doc": "gear-wear-GW-2304"}).json()) == len(
        demo.tables("gear-wear-GW-2304")
    )
    counted = api.post("/api/sql", json={"query": "SELECT count(*) AS n FROM documents"}).json()
    assert counted == {"columns": ["n"], "rows": [[3]], "notes": []}
    assert {"/api/ask", "/api/sql"} <= api.get("/openapi.json").json()["paths"].keys()


@pytest.mark.parametrize(
    ("route", "body", "status", "cause"),
    [
        ("ask", {"question": " "}, 400, "empty"),
        ("ask", {"question": "Why?", "case": "BF-2212"}, 400, "Nearest: BF-2211"),
        ("ask", {"query": "Why?"}, 422, "question"),
        ("ask", {"question": "Why?", "case_id": "BF-2211"}, 422, "case_id"),
        ("ask?case=BF-2211", {"question": "Why?"}, 422, "case: no such"),
        ("ask", {"question": "x" * 1_000_001}, 413, "at most"),
        ("sql", {"query": "DROP TABLE documents"}, 400, "read-only"),
    ],
)
def test_a_wrong_request_is_told_its_cause(api, route, body, status, cause):
    response = api.post(f"/api/{route}", json=body)
    assert (response.status_code, cause in response.json()["detail"]) == (status, True)


@pytest.mark.parametrize(
    "headers", [{"Host": "reports.example"}, {"Origin": "http://reports.example"}, {"Sec-Fetch-Site": "cross-site"}]
)
def test_another_site_is_refused(api, headers):
    assert api.get("/api/documents", headers=headers).status_code == 403


def test_serve_only_reads(api):
    assert api.put("/api/uploads", params={"name": "a.txt"}, content=b"text").status_code == 404


def test_a_token_guards_every_route(demo_home):
    with served(demo_home, token=TOKEN) as address, client_of(address) as client:
        for path in ("/", "/api/documents", "/openapi.json", "/static/style.css"):
            responses = [
                client.get(path),
                client.get(path, auth=("", TOKEN[:-1])),
                client.get(path, auth=("anyone", TOKEN)),
                client.get(path, headers={"Authorization": f"Bearer {TOKEN}"}),
            ]
            assert [response.status_code for response in responses] == [401, 401, 200, 200]


def test_an_upload_stays_in_its_folder_and_replaces_nothing(folder, home):
    (folder / "there.txt").write_text("first")
    uploads = [
        ("new é.txt", b"text", 201),
        ("there.txt", b"second", 409),
        ("there.txt", b"first", 201),
        ("../out.txt", b"text", 400),
        (".hidden.txt", b"text", 400),
        ("run.exe", b"text", 415),
        ("Cases.csv", b"file,case", 415),
        ("empty.txt", b"", 400),
        ("large.txt", b"x" * 2000, 413),
        ("streamed.txt", iter([b"x" * 2000]), 413),
    ]
    with served(home, lambda library: app_for(library, [str(folder)]), max_file_mb=0.001) as address:
        for name, content, status in uploads:
            with client_of(address) as client:
                assert client.put("/api/uploads", params={"name": name}, content=content).status_code == status, name
    saved = {path.name: path.read_text() for path in folder.parent.rglob("*") if path.is_file()}
    assert saved == {"new é.txt": "text", "there.txt": "first"}


@pytest.mark.parametrize("route", ["ask", "ask/steps", "search", "sql", "precedents", "compare", "feedback"])
def test_half_a_surrogate_pair_is_refused(api, route):
    body = b'{"question": "\\ud800", "query": "a\\udfff"}'
    response = api.post(f"/api/{route}", content=body, headers={"Content-Type": "application/json"})
    assert (response.status_code, "surrogate" in response.json()["detail"]) == (422, True)


def test_no_refusal_names_a_command_or_a_flag(api, home):
    wrong = [
        {"date_from": "soon"},
        {"date_to": "1/2/3"},
        {"section": "x"},
        {"case": "zzz"},
        {"doc": "zzz"},
        {"client": "zzz"},
    ]
    refusals = [api.post("/api/ask", json={"question": "Why?"} | limit) for limit in wrong]
    refusals += [api.get("/api/timeline?case=zzz"), api.get("/cases/compare?case=zzz"), api.get("/?q=Why&first=soon")]
    with served(home) as address, client_of(address) as empty:
        refusals.append(empty.get("/api/documents"))
    assert [
        response.text for response in refusals if response.is_success or re.search("--|`faultbook", response.text)
    ] == []
