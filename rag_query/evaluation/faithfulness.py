"""Measures faithfulness without a judge: the share of an answer's claims that follow from its contexts."""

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
_NO_CLAIM = re.compile(
    r"(?m)(?<=\S)\[\d+\]|^\S[^\n:]*\.(?:pdf|docx?|txt|md): |^\d{4}-\d\d-\d\d(?: [\d:]{5,8})?:? +", re.IGNORECASE
)


def faithfulness(answer: Answer, nli: Nli, workspace: Workspace) -> float:
    """Return the share of the answer's sentences that follow from its contexts. An answer from SQL scores 0 or 1."""
    if answer.sql:
        return float(_sql_supports_answer(answer, workspace))
    premises = [premise for context in answer.contexts for premise in _premises(context.text)]
    claims = [claim for claim in sentences(_NO_CLAIM.sub("", answer.answer)) if words(claim)]
    verdicts = [_is_entailed(claim, premises, nli) for claim in claims]
    if answer.value and not mentions(answer.answer, answer.value):
        verdicts.append(any(mentions(context.text, answer.value) for context in answer.contexts))
    return sum(verdicts) / max(1, len(verdicts))


def _premises(text: str) -> list[str]:
    """Return each sentence of the text and each pair of neighbours, since the model was trained on short premises."""
    text_sentences = sentences(text)
    return [*text_sentences, *(" ".join(text_sentences[index : index + 2]) for index in range(len(text_sentences) - 1))]


def _is_entailed(claim: str, premises: list[str], nli: Nli) -> bool:
    """Return whether one of the premises closest to the claim entails it.

    The model is weak on numbers, so a premise must have every number of the claim.
    """
    terms, numbers = set(stems(claim)), {word for word in words(claim) if word[0].isdigit()}
    candidates = [premise for premise in premises if numbers <= set(words(premise))]
    candidates.sort(key=lambda premise: (-len(terms.intersection(stems(premise))), len(premise)))
    return any(nli.entailment([premise], claim)[0] >= MIN_ENTAILMENT for premise in candidates[:PREMISES_TRIED])


def _sql_supports_answer(answer: Answer, workspace: Workspace) -> bool:
    """Return whether the answer's SQL gives rows, and each cited cell is one that it uses and is in the contexts.

    No language model checks arithmetic, so the SQL is run again.
    """
    try:
        rows = run_sql(workspace, answer.sql or "").records()
    except FaultbookError:
        return False
    used_cells = {tuple(position) for row in rows for position in row["cells"] or []}
    context_ids = {context.chunk_id for context in answer.contexts}
    return bool(rows and answer.citations) and all(
        citation.chunk_id in context_ids and (not used_cells or (citation.row, citation.col) in used_cells)
        for citation in answer.citations
    )
