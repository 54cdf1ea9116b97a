"""Labelled questions with their documents' tables, as the product's own code reads them."""

import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from rag_assets.pipeline.reading.plain import read_markdown
from rag_assets.pipeline.tables.lists import lists_as_tables
from rag_assets.pipeline.tables.storage import write_tables
from rag_store.catalog.reader import Catalog
from rag_store.language.text import words
from rag_store.records import PlacedTable
from rag_store.workspace import Workspace
from rag_store.workspace.versions import VersionFiles

MOST_WIKI_ROWS = 60


@dataclass
class Labelled:
    """Any of `answers` is right. A question without answers must be declined."""

    question: str
    answers: list[str]
    value: float | None = None
    kind: str = "table"


@dataclass
class Paper:
    """A document. Each table comes with the text around it."""

    name: str
    tables: list[tuple[PlacedTable, str]]
    questions: list[Labelled] = field(default_factory=list)


def read_paper(name: str, markdown: str) -> Paper:
    parsed = read_markdown(markdown)
    parsed.blocks = lists_as_tables(parsed.blocks)
    with tempfile.TemporaryDirectory() as scratch:
        tables, cells = write_tables(parsed, VersionFiles(Workspace.open(scratch), "v"))
    prose = " ".join(block.text for block in parsed.blocks)
    placed = [
        PlacedTable(
            **dict(table), doc_id=name, file=name, cells=[cell for cell in cells if cell.table_id == table.table_id]
        )
        for table in tables
    ]
    return Paper(name, [(table, prose) for table in placed])


def as_markdown(rows: list[list[str]]) -> str:
    lines = ["| " + " | ".join(text.replace("|", "/") for text in row) + " |" for row in rows]
    return "\n".join([lines[0], "|" + " --- |" * len(rows[0]), *lines[1:]])


def read_suite(folder: Path, workspaces: list[Path]) -> list[Paper]:
    """Return a suite's documents: from the workspace that holds them, or else from their Markdown."""
    questions: dict[str, list[Labelled]] = {}
    for line in (folder / "questions.jsonl").read_text().splitlines():
        asked = json.loads(line)
        files = {asked["doc"]} if "doc" in asked else {evidence["file"] for evidence in asked["evidence"]}
        if len(files) == 1 and asked["kind"] != "summary":
            text = re.sub(r"(?i)(?:\b(?:in|for|of) )?\bcase [A-Z]+-\d+,?", "", asked["question"]).strip()
            answers = [] if asked.get("form") == "yes_no" else asked["answers"]
            questions.setdefault(files.pop(), []).append(Labelled(text, answers, asked.get("value"), asked["kind"]))
    papers = {paper.name: paper for home in workspaces for paper in _ingested(home, set(questions))}
    for name in questions.keys() - papers.keys():
        if name.endswith(".md"):
            papers[name] = read_paper(name, (folder / "docs" / name).read_text())
    return [Paper(name, papers[name].tables, questions[name]) for name in sorted(papers)]


def _ingested(home: Path, names: set[str]) -> Iterator[Paper]:
    with Catalog(Workspace.open(home)) as catalog:
        for document in catalog.live.values():
            if (name := Path(document.file).name) in names:
                tables = catalog.tables([document.version])
                around = catalog.text_around(tables)
                nearby = [" ".join([document.title or "", name, *around.get(table.table_id, [])]) for table in tables]
                yield Paper(name, list(zip(tables, nearby, strict=True)))


def read_wikitables(git_dir: Path, left_out: Path) -> list[Paper]:
    """Return the tables of WikiTableQuestions' training file, less any that is like a document in `left_out`."""
    [listing] = _show(git_dir, ["data/training.tsv"])
    questions: dict[str, list[Labelled]] = {}
    for line in listing.splitlines()[1:]:
        _, question, path, answer = line.split("\t")
        answer = ", ".join(answer.replace("\\n", " ").split("|"))
        value = (
            float(answer.replace(",", "")) if re.fullmatch(r"-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?", answer) else None
        )
        questions.setdefault(path, []).append(Labelled(question, [answer], value))
    paths = sorted(questions)
    grids = _show(git_dir, [path.replace(".csv", ".tsv") for path in paths])
    pages = _show(
        git_dir, [path.replace("csv/", "page/", 1).replace("-csv", "-page").replace(".csv", ".json") for path in paths]
    )
    tested = [_table_words(path.read_text()) for path in left_out.glob("*.md")]
    papers = []
    for path, grid, page in zip(paths, grids, pages, strict=True):
        rows = [line.replace("\\n", " ").replace("\\p", "/").split("\t") for line in grid.splitlines()]
        if not 1 < len(rows) <= MOST_WIKI_ROWS:
            continue
        own = _table_words(table := as_markdown(rows))
        if not any(len(own & other) > 0.7 * len(own | other) for other in tested):
            paper = read_paper(path, f"# {json.loads(page or '{}').get('title', '')}\n\n{table}")
            papers.append(Paper(path, paper.tables, questions[path]))
    return papers


def _table_words(markdown: str) -> set[str]:
    return {word for line in markdown.splitlines() if line.startswith("|") for word in words(line)}


def _show(git_dir: Path, paths: list[str]) -> list[str]:
    """Return the text of each file, which is empty if the repository lacks it."""
    wanted = "".join(f"HEAD:{path}\n" for path in paths).encode()
    output = subprocess.run(
        ["git", "--git-dir", git_dir, "cat-file", "--batch"], input=wanted, capture_output=True, check=True
    ).stdout
    texts, place = [], 0
    for _ in paths:
        end = output.index(b"\n", place)
        size = -1 if output[place:end].endswith(b"missing") else int(output[place:end].split()[-1])
        texts.append(output[end + 1 : end + 1 + size].decode())
        place = end + size + 2
    return texts
