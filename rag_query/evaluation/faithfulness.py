"""Faithfulness without a judge: the share of an answer's claims that follow from its contexts."""

import re

from rag_query.answers import Answer
from rag_query.evaluation.marking import mentions
from rag_store.catalog.sql import run_sql
from rag_store.errors import FaultbookError
from rag_store.language.text import sentences, stems, words
from rag_store.models.nli import Nli
from rag_store.workspace import Workspace

PREMISES_TRIED = 3
MIN_ENTAILMENT = 0.5
# Citation marks, and the file or date with which a summary or a timeline opens a line.
_NO_CLAIM = re.compile(r"(?m)(?<=\S)\[\d+\]|^\S[^\n:]*\.(?:pdf|docx?|txt|md): |^\d{4}-\d\d-\d\d:? +", re.IGNORECASE)


def faithfulness(answer: Answer, nli: Nli, workspace: Workspace) -> float:
    if answer.sql:
        return float(_cells_bear_it_out(answer, workspace))
    premises = [premise for context in answer.contexts for premise in _premises(context.text)]
    claims = [claim for claim in sentences(_NO_CLAIM.sub("", answer.answer)) if words(claim)]
    held = [_follows(claim, premises, nli) for claim in claims]
    if answer.value and not mentions(answer.answer, answer.value):
        held.append(any(mentions(context.text, answer.value) for context in answer.contexts))
    return sum(held) / max(1, len(held))


def _premises(text: str) -> list[str]:
    """Each sentence, and each pair of neighbours: the model was trained on short premises."""
    own = sentences(text)
    return [*own, *(" ".join(own[place : place + 2]) for place in range(len(own) - 1))]


def _follows(claim: str, premises: list[str], nli: Nli) -> bool:
    """The model is weak on numbers, so a premise must have every number of the claim."""
    terms, numbers = set(stems(claim)), {word for word in words(claim) if word[0].isdigit()}
    possible = [premise for premise in premises if numbers <= set(words(premise))]
    possible.sort(key=lambda premise: (-len(terms.intersection(stems(premise))), len(premise)))
    return any(nli.entailment([premise], claim)[0] >= MIN_ENTAILMENT for premise in possible[:PREMISES_TRIED])


def _cells_bear_it_out(answer: Answer, workspace: Workspace) -> bool:
    """No language model checks arithmetic, so the SQL is run again. The cells that it uses must be in the contexts."""
    try:
        rows = run_sql(workspace, answer.sql or "").records()
    except FaultbookError:
        return False
    used = {tuple(place) for row in rows for place in row["cells"] or []}
    shown = {context.chunk_id for context in answer.contexts}
    return bool(rows and answer.citations) and all(
        one.chunk_id in shown and (not used or (one.row, one.col) in used) for one in answer.citations
    )
