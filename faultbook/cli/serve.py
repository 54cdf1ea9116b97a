"""The commands `serve` and `mcp`."""

from typing import Annotated

import typer

from faultbook.cli.options import Home, Host, Port
from faultbook.cli.output import say
from rag_query.library import Library


def serve(port: Port = 8000, host: Host = "127.0.0.1", home: Home = None) -> None:
    """Serve the web page and the JSON API, which change no report or record, until Ctrl-C."""
    from faultbook.web.app import create_app
    from faultbook.web.server import serving, stop_signal

    stop = stop_signal()
    with Library(home) as library, serving(create_app(library), host, port) as address:
        say(f"Faultbook: {address}", "bold")
        stop.wait()


def mcp(
    user: Annotated[str | None, typer.Option(help="Show only what this account sees.", metavar="NAME")] = None,
    home: Home = None,
) -> None:
    """Offer the read-only tools to an MCP client, on standard input and output."""
    from faultbook.mcp import server_for

    with Library(home) as library:
        server_for(library, user).run()
