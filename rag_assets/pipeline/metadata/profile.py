"""A version's profile: what the report says of itself as a whole."""

from collections import Counter

from rag_assets.pipeline.metadata.ids import case_ids, client_id
from rag_assets.pipeline.metadata.incident_date import incident_date
from rag_assets.pipeline.parsed.blocks import ParsedDocument
from rag_store.records import CaseFields, Chunk, Profile
from rag_store.settings import Settings


def profile_of(parsed: ParsedDocument, chunks: list[Chunk], settings: Settings) -> Profile:
    """Return the report's title, page count, stated case fields and failure modes, the most frequent first."""
    ids = case_ids(parsed, settings.case_id_patterns)
    day, ambiguous = incident_date(parsed, settings.date_order)
    modes = Counter(mode for chunk in chunks for mode in chunk.incident_types)
    return Profile(
        title=parsed.title,
        pages=parsed.page_count,
        page_basis=parsed.page_basis,
        stated=CaseFields(
            case_id=ids[0] if ids else None, client_id=client_id(parsed, settings.client_id_patterns), incident_date=day
        ),
        stated_ids=ids,
        ambiguous_date=ambiguous,
        attachments=parsed.attached,
        incident_types=[mode for mode, _ in modes.most_common()],
    )
