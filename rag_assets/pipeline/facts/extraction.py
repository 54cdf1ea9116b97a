"""A version's facts, each with a quote that its page bears out."""

from rag_assets.pipeline.facts.advice import recommendations_in
from rag_assets.pipeline.facts.cause import causes_in
from rag_assets.pipeline.facts.claims import Claim
from rag_assets.pipeline.facts.component import component_in
from rag_assets.pipeline.facts.life import life_in
from rag_assets.pipeline.facts.modes import modes_in
from rag_store.language.quotes import is_on_page
from rag_store.language.statements import Statement, statements_of
from rag_store.language.vocabulary import Vocabulary
from rag_store.records import Chunk, Fact, FactKind, Profile, SourcePage


def facts_of(chunks: list[Chunk], pages: list[SourcePage], profile: Profile, vocabulary: Vocabulary) -> list[Fact]:
    page_texts = {page.page: page.text for page in pages}
    statements = [
        one
        for one in statements_of(chunks, profile.stated)
        if is_on_page(_quote(one, one.start, one.end), page_texts.get(one.span.page, ""))
    ]
    is_of_a_case = not _is_a_paper(chunks, profile)
    own = statements if is_of_a_case else []
    causes = causes_in(own)
    component = component_in(own, causes, vocabulary)
    claims: dict[FactKind, list[Claim]] = {
        "component": component,
        "mode": modes_in(statements, vocabulary, causes, is_of_a_case=is_of_a_case),
        "cause": causes,
        "service_life": life_in(own, component),
        "recommendation": recommendations_in(own),
    }
    listed = [(kind, claim) for kind, own_claims in claims.items() for claim in own_claims]
    return [_fact(kind, claim, ordinal) for ordinal, (kind, claim) in enumerate(listed)]


def _is_a_paper(chunks: list[Chunk], profile: Profile) -> bool:
    """Research, which speaks of failures in general. A published study of one failure says so in its title."""
    front = " ".join(chunk.text[:3000] for chunk in chunks[:3]).lower()
    is_laid_out_as_one = "abstract" in front and any(chunk.matter == "references" for chunk in chunks)
    title = (profile.title or "").lower()
    is_of_one_failure = any(
        words in title for words in ("failure analysis", "failure of", "failed", "root cause", "case study")
    )
    return is_laid_out_as_one and not is_of_one_failure and not (profile.stated.case_id or profile.stated.incident_date)


def _quote(statement: Statement[Chunk], start: int, end: int) -> str:
    """As far as the statement's first page goes."""
    return statement.chunk.text[start : min(end, statement.span.end)].strip()


def _fact(kind: FactKind, claim: Claim, ordinal: int) -> Fact:
    statement, end = claim.statement, claim.through or claim.statement.end
    # An item of a list of dismissed modes would say the opposite without the words that open the list.
    start = statement.lead_start if claim.certainty == "ruled_out" else statement.start
    return Fact(
        version=statement.chunk.version,
        ordinal=ordinal,
        kind=kind,
        value=claim.value,
        certainty=claim.certainty,
        qualifier=claim.qualifier,
        number=claim.number,
        unit=claim.unit,
        quote=_quote(statement, start, end),
        page=statement.span.page,
        locator=statement.span.locator,
        chunk_id=statement.chunk.chunk_id,
        start=start,
        end=end,
    )
