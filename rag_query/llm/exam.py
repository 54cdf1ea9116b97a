"""A short reading exam, which shows how far a model's word may be taken. Its reply is cached like any other."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files
from math import log
from typing import Any

from pydantic import create_model

from rag_store.language.text import words
from rag_store.models.chat import Llm

PASS_MARK = 0.85
MAX_ANSWER_WORDS = 6  # a longer reply could hold every possible answer
INSTRUCTIONS = (
    'Answer each question from the report alone, in at most four words. Reply "yes" or "no" where that is asked, and '
    '"not stated" where the report does not say. Reply with one JSON object that has the questions\' keys.'
)


@dataclass(frozen=True)
class Grade:
    """How many of the exam's questions a model got right."""

    right: int
    asked: int

    @property
    def has_passed(self) -> bool:
        return self.right >= PASS_MARK * self.asked

    @property
    def skill(self) -> float:
        """Return the log odds that the model's next answer is right, by the rule of succession, but at least 0."""
        return max(0.0, log((self.right + 1) / (self.asked - self.right + 1)))


def sit_exam(llm: Llm) -> Grade:
    """Return the model's grade, from one call. Raise LlmFailed if it gives no usable reply."""
    exam = tomllib.loads((files(__package__) / "exam.toml").read_text("utf-8"))
    questions = {f"q{number}": question for number, question in enumerate(exam["questions"], start=1)}
    fields: dict[str, Any] = dict.fromkeys(questions, (str, ...))
    data = {"report": exam["report"], "questions": {key: question["text"] for key, question in questions.items()}}
    reply = llm.ask(INSTRUCTIONS, data, create_model("Exam", **fields)).model_dump()
    return Grade(sum(_is_right(reply[key], question["answers"]) for key, question in questions.items()), len(questions))


def _is_right(reply: str, accepted: list[str]) -> bool:
    given = f" {' '.join(words(reply))} "
    return len(reply.split()) <= MAX_ANSWER_WORDS and any(f" {' '.join(words(text))} " in given for text in accepted)
