"""Checking what an LLM claims: its quote must be on the page, and the claim must follow from the quote."""

import re
from dataclasses import dataclass

from pydantic import BaseModel

from rag_query.agents.second_opinion import conclusion_scores
from rag_query.analysis.orders import is_order
from rag_query.answers import Citation
from rag_query.citations import add_citations, cite, sentence_around
from rag_query.linear import softmax
from rag_query.llm.sources import Source, report_name
from rag_query.toolkit import Toolkit
from rag_store.language.identifiers import find_ids, id_key
from rag_store.language.quantities import quantities_in
from rag_store.language.text import counted, sentences, stems, words

MIN_QUOTE_WORDS = 2
MIN_ENTAILMENT = 0.5
MIN_WITNESSED = 0.95  # the witness leans towards yes


# One sentence of an answer, with the number of its source and that source's own words.
class Claim(BaseModel):
    source: int
    quote: str
    text: str


@dataclass(frozen=True)
class Checked:
    """A claim whose quote is on its page. `citations` hold the quote's whole sentences, so that no "not" is left out."""

    claim: Claim
    citations: list[Citation]
    follows: bool

    @property
    def quoted(self) -> str:
        return " ".join(citation.quote for citation in self.citations)

    @property
    def sentence(self) -> str:
        """Return the claim if it follows from its quote, and otherwise the quote."""
        return self.claim.text.strip() if self.follows else self.quoted


def check(claim: Claim, sources: list[Source], kit: Toolkit) -> Checked | None:
    """Return the claim with its citations and whether it follows from them, or None if its source lacks the quote."""
    if not 0 < claim.source <= len(sources):
        return None
    passage = sources[claim.source - 1].passage
    if not (found := find_quote(claim.quote, passage.text)) or not (citations := cite(kit.catalog, passage, *found)):
        return None
    start, end = sentence_around(passage.text, *found)
    quoted = passage.text[start:end]
    if any(is_order(sentence, kit) for sentence in sentences(quoted)):
        return None
    # The sentence before says what "it" is.
    in_context = passage.text[sentence_around(passage.text, max(0, start - 2), end)[0] : end]
    names = f"{report_name(passage.version, kit)} {passage.locator}"
    is_exact = keeps_figures(claim.text, in_context, names)
    return Checked(claim, citations, is_exact and follows_from([quoted, in_context], claim.text, kit))


def find_quote(quote: str, text: str) -> tuple[int, int] | None:
    """Return where the text has the quote's words in their order, whatever their case and the marks between them."""
    pieces = re.findall(r"\w+", quote)
    pattern = r"\W+".join(map(re.escape, pieces))
    match = re.search(rf"(?i)(?<!\w){pattern}(?!\w)", text) if len(pieces) >= MIN_QUOTE_WORDS else None
    return match.span() if match else None


def keeps_figures(claim: str, evidence: str, names: str = "") -> bool:
    """Return whether the evidence has each number, amount and id of the claim. `names` may supply those of the case."""
    known = f"{evidence} {names}"
    amounts = [{(number, unit) for _, number, unit in quantities_in(text, ".")} for text in (claim, evidence)]
    ids = [set(map(id_key, find_ids(text))) for text in (claim, known)]
    numbers = {word for word in words(claim) if word[0].isdigit()}
    return numbers <= set(words(known)) and amounts[0] <= amounts[1] and ids[0] <= ids[1]


def follows_from(premises: list[str], claim: str, kit: Toolkit) -> bool:
    """Return whether the claim is one of the premises word for word, or the entailment model finds that one implies it.

    That model hardly notices who did what to whom, so a claim that reorders the words must convince the witness too.
    """
    return any(
        words(premise) == words(claim)
        or (
            kit.nli.entailment([premise], claim)[0] >= MIN_ENTAILMENT
            and (_keeps_order(claim, premise) or _is_witnessed(claim, premise, kit))
        )
        for premise in dict.fromkeys(premises)
    )


def _keeps_order(claim: str, premise: str) -> bool:
    """Return whether the words that the claim takes from the premise stand in the premise's order."""
    given = stems(premise)
    rest = iter(given)
    return all(stem in rest for stem in stems(claim) if stem in given)


def _is_witnessed(claim: str, premise: str, kit: Toolkit) -> bool:
    return softmax(conclusion_scores(premise, claim, ["yes", "no"], kit))[0] >= MIN_WITNESSED


def has_words(text: str, value: str) -> bool:
    """Return whether the value's words stand in the text, together and in order."""
    return bool(words(value)) and f" {' '.join(words(value))} " in f" {' '.join(words(text))} "


def cited_prose(checked: list[Checked], citations: list[Citation]) -> str:
    """Return the sentences, each once and followed by the numbers of its citations, which are added to `citations`."""
    distinct = {entry.sentence: entry for entry in checked}
    return " ".join(sentence + add_citations(citations, entry.citations) for sentence, entry in distinct.items())


def notes_on(claims: list[Claim], checked: list[Checked]) -> list[str]:
    """Return notes on the claims that were dropped, and on those whose quotes stand in their place."""
    dropped, replaced = len(claims) - len(checked), sum(not entry.follows for entry in checked)
    return [f"Dropped: {counted(dropped, 'unsupported claim')} of the LLM."] * bool(dropped) + [
        f"{counted(replaced, 'claim')} of the LLM could not be confirmed, and the report's own words stand instead."
    ] * bool(replaced)
