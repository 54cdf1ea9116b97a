"""The commands `ask` and `search`."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from faultbook.cli.options import Case, Client, Doc, From, Home, Json, Section, To
from faultbook.cli.output import print_json, say
from rag_query.answers import Agent, Answer
from rag_query.filters import filters_of
from rag_query.formatting import about_line, format_place, place_of
from rag_query.library import Library
from rag_query.retrieval.hybrid import CONTEXTS
from rag_store.errors import UnreadableFile, UsageError
from rag_store.files.encoding import decode, numbered_lines


def ask(
    question: Annotated[list[str] | None, typer.Argument(help="The question.")] = None,
    batch: Annotated[
        Path | None, typer.Option(help='A file with one {"id", "question"} a line.', metavar="FILE")
    ] = None,
    doc: Doc = None,
    case: Case = None,
    client: Client = None,
    first: From = None,
    last: To = None,
    section: Section = None,
    agent: Annotated[Agent | None, typer.Option(help="Use this agent, whatever the router would choose.")] = None,
    min_confidence: Annotated[
        float | None, typer.Option(min=0, max=1, help="Give no value that is less sure than this.", metavar="P")
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show the filters, scores, route, timings and LLM calls.")
    ] = False,
    home: Home = None,
    as_json: Json = False,
) -> None:
    """Answer a question, citing the page."""
    if bool(question) == bool(batch):
        raise UsageError("Give either a question or --batch FILE.")
    filters = filters_of(doc, case, client, first, last, section)
    show = print_json if as_json else print_answer
    with Library(home) as library:
        library.load_ahead()
        answer_to = partial(
            library.ask,
            filters=filters,
            agent=agent,
            explain=explain,
            min_confidence=min_confidence,
            on_step=None if batch else print_step,
        )
        if batch is None:
            show(answer_to(" ".join(question or [])))
            return
        failures = 0
        for number, line in _read_batch(batch):
            try:
                answer = _ask_line(line, answer_to)
            except UsageError as error:
                say(f"{batch}, line {number}: {error}", "red", stderr=True)
                failures += 1
                continue
            if not as_json:
                say(f"\n{answer.question}", "italic")
            show(answer)
    if failures:
        raise typer.Exit(1)


def _read_batch(batch: Path) -> list[tuple[int, str]]:
    try:
        return numbered_lines(decode(batch.read_bytes()))
    except (OSError, UnreadableFile) as error:
        raise UsageError(f"Cannot read {batch}: {error}") from error


def _ask_line(line: str, answer_to: Callable[[str], Answer]) -> Answer:
    """Return the answer to one JSON line of a batch file, with the line's id."""
    try:
        request = json.loads(line)
    except ValueError as error:
        raise UsageError(f"not JSON: {error}") from error
    if not isinstance(request, dict) or not isinstance(request.get("question"), str):
        raise UsageError('expected an object such as {"id": "q1", "question": "..."}')
    if not isinstance(request.get("id"), str | int | None):
        raise UsageError("the id must be a string or a whole number")
    return answer_to(request["question"]).model_copy(update={"id": request.get("id")})


def print_step(step: str) -> None:
    say(f"{step} …", "dim", stderr=True)


def print_answer(answer: Answer) -> None:
    """Print an answer with its citations, its notes and any explanation."""
    if answer.value:
        say(answer.value, "bold")
    if answer.answer not in (answer.value, *(citation.quote for citation in answer.citations)):
        say(answer.answer)
    for number, citation in enumerate(answer.citations, start=1):
        say(f"[{number}] {place_of(citation)}", "cyan")
        if answer.agent != "summary" or citation.quote not in answer.answer:
            say(f"    “{citation.quote}”")
    if answer.sql:
        say(answer.sql, "dim")
    for citation in answer.closest:
        say(f"Closest, not an answer: {place_of(citation)}", "dim")
        say(f"    “{citation.quote}”", "dim")
    for number, option in enumerate(answer.options, start=1):
        say(f"{number}. {option.label}")
    if answer.status == "answered" and (about := about_line(answer)):
        say(about, "dim")
    for note in answer.notes:
        say(note, "yellow")
    for name, value in answer.explain.model_dump(exclude_none=True).items() if answer.explain else ():
        say(f"{name}: {value}", "dim")


def search(
    query: Annotated[list[str], typer.Argument(help="Words, an id or a question.")],
    limit: Annotated[int, typer.Option(min=1, max=20, help="How many passages.")] = CONTEXTS,
    doc: Doc = None,
    case: Case = None,
    client: Client = None,
    first: From = None,
    last: To = None,
    section: Section = None,
    home: Home = None,
    as_json: Json = False,
) -> None:
    """List the passages that best match, without answering."""
    with Library(home) as library:
        contexts = library.search(" ".join(query), filters_of(doc, case, client, first, last, section), limit)
    for rank, context in enumerate(contexts, start=1):
        if as_json:
            print_json(context)
        else:
            say(f"[{rank}] {format_place(context.file, context.pages, context.locator)}", "cyan")
            say(f"{context.text}\n")
    if not contexts:
        say("No passage passes the filters.", stderr=True)
