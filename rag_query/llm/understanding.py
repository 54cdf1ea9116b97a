"""The LLM's reading of a question: what form of reply it wants, and whether it needs several steps."""

from dataclasses import dataclass, replace

from pydantic import BaseModel, Field

from rag_query.analysis import Intent
from rag_query.analysis.forms import Form
from rag_query.analysis.parsing import MAX_QUESTION_CHARACTERS
from rag_query.llm.consultant import Consultant
from rag_store.language.text import words

MAX_STEPS = 5
INSTRUCTIONS = """\
Classify a question put to a library of reports. Do not answer it. Reply with JSON:
- form: fact (any value, name, reason, count or calculation from text or tables), yes_no, cause (why the case as a whole \
failed), summary (an overview of a report or theme, or its findings or recommendations), timeline, comparison (of whole \
cases), precedents (which cases had a given failure mode), figure (what a picture or chart shows, or which one), table \
(which table holds something), case or client (which one fits a description).
- standalone: null, unless `previous` is given and the question leans on it; then the question in full.
- steps: [] for nearly all questions, including any that one passage or one table can answer, arithmetic too. Otherwise, \
if facts from different reports or far-apart sections are needed, two to five simple questions, one for each fact. Each \
names its report in the question's own words, and may use #1 for the answer to step 1.
- each_case: null, unless every case in the library must be looked at. Then the simple question to put to each case alone."""


# What the LLM makes of a question.
class Understanding(BaseModel):
    form: Form
    standalone: str | None = None
    steps: list[str] = Field(default_factory=list)
    each_case: str | None = None


@dataclass(frozen=True)
class Approach:
    """A question's intent, with the simpler questions to ask first, and the one to put to each case, if any."""

    intent: Intent
    standalone: str | None = None
    steps: tuple[str, ...] = ()
    each_case: str | None = None


def understand(intent: Intent, previous: str | None, consultant: Consultant) -> Approach:
    """Return the intent with the form that the LLM gives it, and any steps. Its scope is never the LLM's to change."""
    with consultant.trying("Reading the question"):
        data: dict[str, object] = {"question": intent.question} | ({"previous": previous} if previous else {})
        reply = consultant.llm.ask(INSTRUCTIONS, data, Understanding)
        steps = tuple(step for step in reply.steps if step.strip())[:MAX_STEPS]
        return Approach(
            replace(intent, forms={reply.form: 1.0}, spans_cases=intent.spans_cases or bool(reply.each_case)),
            reply.standalone[:MAX_QUESTION_CHARACTERS]
            if previous and reply.standalone and words(reply.standalone)
            else None,
            steps if len(steps) > 1 or reply.each_case else (),
            reply.each_case or None,
        )
    return Approach(intent)
