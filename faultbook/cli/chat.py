"""The command `chat`."""

import sys
from contextlib import suppress

from faultbook.cli.ask import print_answer
from faultbook.cli.options import Home, Json
from faultbook.cli.output import plain, print_json, say
from rag_query.library import Library
from rag_store.errors import UsageError


def chat(home: Home = None, as_json: Json = False) -> None:
    """Ask one question after another. Each stays on the case under discussion until another is named."""
    scope: list[str] = []
    with Library(home) as library:
        library.snapshot()  # an empty workspace is refused before the first question is typed
        if sys.stdin.isatty():
            with suppress(ImportError):
                import readline  # noqa: F401 (importing it gives input() its line editing)
            say("/clear forgets the case under discussion; /quit or Ctrl-D ends.", "dim", stderr=True)
        while (line := _next_line(scope)) != "/quit":
            if line in ("", "/clear"):
                scope = [] if line else scope
                continue
            try:
                answer = library.ask(line, scope=scope)
            except UsageError as error:
                say(error, "red", stderr=True)
                continue
            scope = answer.scope
            print_json(answer) if as_json else print_answer(answer)


def _next_line(scope: list[str]) -> str:
    """Return the next line of input, or "/quit" at its end. On a terminal the prompt names the current cases."""
    try:
        return input(f"\n{plain(', '.join(scope))}> " if sys.stdin.isatty() else "").strip()
    except EOFError:
        return "/quit"
