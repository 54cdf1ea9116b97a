"""Reads question files: JSON Lines, or a CSV of question, answer, file and page."""

import csv
import re
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict, Field, ValidationError
from pydantic_core import from_json

from rag_query.filters import named_documents
from rag_store.errors import UnreadableFile, UsageError
from rag_store.files.encoding import decode, numbered_lines
from rag_store.files.spreadsheet import Row, rows_below_header
from rag_store.records import Document, Record

MOST_PAGES = 100
_COLUMNS = {
    "question": ["questions?", "query"],
    "answer": [r"(?:expected|correct|right|reference)?answers?", "expected", "groundtruth", "reference"],
    "file": [r"file(?:name)?", "document", "report", "source"],
    "page": [r"pages?(?:no|number)?"],
    "kind": ["kind"],
    "id": ["id"],
}


class Evidence(Record):
    """A place that answers a question. Once the question file has been read, `file` is a doc_id."""

    file: str
    page: int | None = Field(default=None, ge=1)
    quote: str | None = None


class Question(Record):
    """A question with its expected answer.

    Any of the `answers` is right, and any place in `evidence` will do. Each key fact is a list of its spellings.
    """

    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    id: str
    question: str = Field(pattern=r"\w")
    kind: Literal["needle", "table", "summary", "unanswerable", "retrieval"] | None = None
    answers: list[str] = []
    value: float | None = None
    key_facts: list[list[str]] = []
    reference: str | None = None
    evidence: list[Evidence] = []

    @property
    def expected(self) -> str:
        """Return the right answer as one text, which may be empty."""
        facts = "; ".join(spellings[0] for spellings in self.key_facts if spellings)
        return (
            self.reference
            or next(iter(self.answers), "")
            or facts
            or ("" if self.value is None else f"{self.value:.12g}")
        )


def read_questions(path: Path, documents: list[Document]) -> list[Question]:
    """Return the file's questions, with evidence files resolved to the doc_ids of `documents`, or raise UsageError.

    A file with a fault is refused whole, since the scores of a part would pass for the scores of all.
    """
    try:
        text = decode(path.read_bytes())
        is_json = text.lstrip().startswith("{") or path.suffix.lower() in (".jsonl", ".json")
        lines = numbered_lines(text) if is_json else _csv_lines(text)
    except (OSError, UnreadableFile) as error:
        raise UsageError(f"Cannot read {path}: {error}") from error
    questions, problems = [], []
    for number, line in lines:
        try:
            questions.append(
                _parse_question(from_json(line) if isinstance(line, str) else _row_fields(line), number, documents)
            )
        except ValidationError as error:
            problems += [
                f"line {number}: {'.'.join(map(str, detail['loc']))}: {detail['msg']}" for detail in error.errors()
            ]
        except (UsageError, ValueError) as error:
            problems.append(f"line {number}: {error}")
    if problems or not questions:
        more = [f"and {len(problems) - 10} more"] * (len(problems) > 10)
        raise UsageError(
            "\n".join(f"{path}, {problem}" for problem in problems[:10] + more) or f"{path} has no question."
        )
    return questions


def _parse_question(fields: Any, line: int, documents: list[Document]) -> Question:
    """Return the question for one line's fields, with its evidence files resolved to doc_ids."""
    if not isinstance(fields, dict):
        raise ValueError('expected an object such as {"question": "...", "answers": ["..."]}')
    single_answer = {"answers": [fields["answer"]]} if fields.get("answer") is not None else {}
    question = Question(
        **{"id": f"line {line}", **single_answer} | {name: value for name, value in fields.items() if value is not None}
    )
    if not (question.expected or question.evidence or question.kind == "unanswerable"):
        raise ValueError("it has no answer and no file; if the reports do not answer it, give the answer `not found`")
    places = [
        place.model_copy(update={"file": document.doc_id})
        for place in question.evidence
        for document in named_documents(place.file, documents)
    ]
    return question.model_copy(update={"evidence": places})


def question_of(question_id: str, question: str, answer: str) -> Question:
    """Return a question with its answer as a CSV would give it: `not found`, or right values with `|` between them."""
    return Question(**_row_fields({"id": question_id, "question": question, "answer": answer}))


def _csv_lines(text: str) -> list[tuple[int, Row]]:
    """Return the non-empty rows below the CSV's header, each with its line number."""
    if (rows := rows_below_header(text, _COLUMNS, "question", _nonempty_cells)) is None:
        raise UnreadableFile("no header row with a column named question and one named answer or file")
    return [(number, row) for number, row in rows if row]


def _nonempty_cells(cells: list[str], columns: dict[int, str]) -> Row:
    """Return a row's non-empty cells by column name. Raise csv.Error if an unclosed quotation mark has joined rows."""
    if any(re.search(r"\n.*\?[,;\t]", cell) for cell in cells):
        raise csv.Error("a quotation mark is not closed, so several rows read as one cell")
    return {
        columns[index]: " ".join(cell.split()) for index, cell in enumerate(cells) if index in columns and cell.strip()
    }


def _row_fields(row: Row) -> dict[str, Any]:
    """Return a CSV row as the fields of a Question."""
    if "page" in row and "file" not in row:
        raise ValueError("it has a page but no file")
    is_unanswerable = row.get("answer", "").casefold().replace("_", " ").rstrip(".") == "not found"
    return {
        "id": row.get("id"),
        "question": row.get("question"),
        "kind": "unanswerable" if is_unanswerable else row.get("kind", "").casefold() or None,
        "answers": [] if is_unanswerable else [answer for answer in row.get("answer", "").split("|") if answer.strip()],
        "evidence": [{"file": row["file"], "page": page} for page in _parse_pages(row.get("page", ""))]
        if "file" in row
        else [],
    }


def _parse_pages(text: str) -> list[int | None]:
    """Return the pages in a text such as "p. 4", "4; 7" or "4-6", or [None] if it is empty.

    "4.0" is accepted too, since a spreadsheet may have made that of a 4.
    """
    pages: list[int | None] = []
    for part in filter(None, re.split(r"[,;|&]|\band\b", text.casefold())):
        match = re.fullmatch(r" ?(?:pp?\.?|pages?)? ?(\d+)(?:\.0)?(?: ?[-–] ?(\d+))? ?", part)
        if not match or not 0 <= int(match[2] or match[1]) - int(match[1]) < MOST_PAGES:
            raise ValueError(f"{text!r} is not a page, a list of pages or a range of them")
        pages += range(int(match[1]), int(match[2] or match[1]) + 1)
    return pages or [None]
