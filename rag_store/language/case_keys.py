"""Grouping documents into cases by their case id, client and date."""

from collections import defaultdict

from rag_store.language.identifiers import id_key
from rag_store.records import CaseFields, Document


def merge_case_fields(*layers: CaseFields) -> CaseFields:
    """Return case fields in which each value comes from the first layer that has one."""
    return CaseFields(**{name: value for layer in reversed(layers) for name, value in layer if value is not None})


def with_case_keys(documents: list[Document]) -> list[Document]:
    """Return the documents, each with the key of its case among them."""
    keys = _case_keys(documents)
    return [document.model_copy(update={"case_key": keys.get(document.doc_id)}) for document in documents]


def _case_keys(documents: list[Document]) -> dict[str, str]:
    """Return, by doc_id, the name that a case's documents share: the id, or "id (client, date)" if cases share an id.

    One id is one case, unless clients or dates differ. A document that fits several of those cases stands alone.
    """
    by_id = defaultdict(list)
    for document in documents:
        if document.case_id:
            by_id[id_key(document.case_id)].append(document)
    keys: dict[str, str] = {}
    for group in by_id.values():
        cases: list[tuple[CaseFields, list[Document]]] = []
        for document in sorted(
            group, key=lambda document: (not document.client_id, not document.incident_date, document.file)
        ):
            document_fields = CaseFields(
                case_id=document.case_id, client_id=document.client_id, incident_date=document.incident_date
            )
            fitting = [index for index, (fields, _) in enumerate(cases) if _may_be_same_case(document_fields, fields)]
            if len(fitting) == 1:
                fields, members = cases[fitting[0]]
                cases[fitting[0]] = (merge_case_fields(fields, document_fields), [*members, document])
            else:
                cases.append((document_fields, [document]))
        for fields, members in cases:
            qualifiers = ", ".join(str(value) for value in (fields.client_id, fields.incident_date) if value)
            name = f"{fields.case_id} ({qualifiers})" if len(cases) > 1 and qualifiers else str(fields.case_id)
            keys |= dict.fromkeys((member.doc_id for member in members), name)
    return keys


def _may_be_same_case(first: CaseFields, second: CaseFields) -> bool:
    """Return whether neither the clients nor the dates conflict. A missing value conflicts with nothing."""
    same_client = not first.client_id or not second.client_id or id_key(first.client_id) == id_key(second.client_id)
    return same_client and (
        not first.incident_date or not second.incident_date or first.incident_date == second.incident_date
    )
