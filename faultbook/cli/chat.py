"""The command `chat`."""

import sys
from contextlib import suppress
from functools import partial

from faultbook.cli.ask import print_answer, print_step
from faultbook.cli.options import Home, Json
from faultbook.cli.output import plain, print_json, say
from rag_query.answers import Answer
from rag_query.library import Library
from rag_store.errors import UsageError


def chat(home: Home = None, as_json: Json = False) -> None:
    """Ask one question after another. Each stays on the case under discussion until another is named."""
    last: Answer | None = None
    with Library(home) as library:
        library.snapshot()  # an empty workspace is refused before the first question is typed
        if sys.stdin.isatty():
            with suppress(ImportError):
                import readline  # noqa: F401 (importing it gives input() its line editing)
            say("/clear forgets the case under discussion; /quit or Ctrl-D ends.", "dim", stderr=True)
        while (line := _next_line(last.scope if last else [])) != "/quit":
            if line in ("", "/clear"):
                last = None if line else last
                continue
            try:
                last = _reply(library, line, last)
            except UsageError as error:
                say(error, "red", stderr=True)
                continue
            print_json(last) if as_json else print_answer(last)


def _reply(library: Library, line: str, last: Answer | None) -> Answer:
    """Return the answer to a line, which may follow up the last answer or pick one of its options by number."""
    ask = partial(library.ask, on_step=print_step)
    if last is None:
        return ask(line)
    for number, option in enumerate(last.options, start=1):
        if line == str(number):
            return ask(last.focus, scope=option.scope)
    return ask(line, scope=last.scope, previous=last.focus)


def _next_line(scope: list[str]) -> str:
    """Return the next line of input, or "/quit" at its end. On a terminal the prompt names the current cases."""
    try:
        return input(f"\n{plain(', '.join(scope))}> " if sys.stdin.isatty() else "").strip()
    except EOFError:
        return "/quit"
