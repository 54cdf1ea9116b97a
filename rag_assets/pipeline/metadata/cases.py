"""Settling each document's case, client and date, and grouping documents into cases."""

from collections import defaultdict
from collections.abc import Mapping

from rag_store.language.identifiers import id_key
from rag_store.records import CaseFields, Document


def overlay(*layers: CaseFields) -> CaseFields:
    """Each field from the first layer that has it."""
    return CaseFields(**{name: value for layer in reversed(layers) for name, value in layer if value is not None})


def with_cases(
    documents: list[Document], corrected: Mapping[str, Mapping[str, object]] | None = None
) -> list[Document]:
    """Corrections, by doc_id, come before flags, then cases.csv, then the report's text. What was said of a copy counts too."""
    copies = defaultdict(list)
    for document in documents:
        copies[document.duplicate_of or document.doc_id].append(document)
    settled = []
    for document in documents:
        same = [document, *copies[document.duplicate_of or document.doc_id]]
        fields = overlay(*(one.flagged for one in same), *(one.listed for one in same), *(one.stated for one in same))
        own = (corrected or {}).get(document.duplicate_of or document.doc_id, {})
        wrong_id = id_key(fields.case_id or "") if "case_id" in own else None
        fields = CaseFields.model_validate({**dict(fields), **own})
        others = [one for one in (document.listed.case_id, *document.stated_ids) if one and id_key(one) != wrong_id]
        aliases = list({id_key(one): one for one in filter(None, [fields.case_id, *others])}.values())
        settled.append(document.model_copy(update={**dict(fields), "aliases": aliases}))
    keys = _case_keys(settled)
    return [document.model_copy(update={"case_key": keys.get(document.doc_id)}) for document in settled]


def _case_keys(documents: list[Document]) -> dict[str, str]:
    """One id is one case, unless clients or dates differ. A document that fits several of those stands alone."""
    by_id = defaultdict(list)
    for document in documents:
        if document.case_id:
            by_id[id_key(document.case_id)].append(document)
    keys: dict[str, str] = {}
    for group in by_id.values():
        cases: list[tuple[CaseFields, list[Document]]] = []
        for document in sorted(group, key=lambda one: (not one.client_id, not one.incident_date, one.file)):
            own = CaseFields(
                case_id=document.case_id, client_id=document.client_id, incident_date=document.incident_date
            )
            fitting = [place for place, (fields, _) in enumerate(cases) if _agree(own, fields)]
            if len(fitting) == 1:
                fields, members = cases[fitting[0]]
                cases[fitting[0]] = (overlay(fields, own), [*members, document])
            else:
                cases.append((own, [document]))
        for fields, members in cases:
            marks = ", ".join(str(mark) for mark in (fields.client_id, fields.incident_date) if mark)
            name = f"{fields.case_id} ({marks})" if len(cases) > 1 and marks else str(fields.case_id)
            keys |= dict.fromkeys((member.doc_id for member in members), name)
    return keys


def _agree(a: CaseFields, b: CaseFields) -> bool:
    same_client = not a.client_id or not b.client_id or id_key(a.client_id) == id_key(b.client_id)
    return same_client and (not a.incident_date or not b.incident_date or a.incident_date == b.incident_date)
