"""Settling each document's case, client and date, and grouping documents into cases."""

import re
from collections import defaultdict
from collections.abc import Mapping

from rag_store.language.case_keys import merge_case_fields, with_case_keys
from rag_store.language.identifiers import id_key
from rag_store.records import CaseFields, Document
from rag_store.team_records import client_key

Corrected = Mapping[str, Mapping[str, object]]  # by doc_id, each corrected field's value


def with_cases(documents: list[Document], corrected: Corrected | None = None) -> list[Document]:
    """Return the documents with their case id, client, incident date, aliases and case key set.

    A value comes from `corrected` (by doc_id), else the command line (`flagged`), else cases.csv (`listed`), else the
    report's text (`stated`). The fields given for a duplicate count too. An attachment is in the case of the file that
    holds it, and that file is in the case of its attachments if it states none. A corrected client or date holds for
    the whole case, which would otherwise split in two, but a client not for a file that was given another.
    """
    if not corrected:
        return _settle(documents, {})
    ids = {doc_id: {"case_id": fields["case_id"]} for doc_id, fields in corrected.items() if "case_id" in fields}
    by_id = {document.doc_id: document for document in documents}
    spread: dict[str, dict[str, object]] = defaultdict(dict)
    # A correction reaches the documents that were one case before it, and those that corrections have joined.
    for layer in (ids, corrected):
        case_of = {document.doc_id: document.case for document in _settle(documents, layer)}
        of_case = defaultdict(list)
        for doc_id in (doc_id for doc_id in corrected if doc_id in case_of):
            of_case[case_of[doc_id]].append(by_id[doc_id])
        for doc_id, case in case_of.items():
            for other in of_case[case]:
                is_given_another = _client_of_file(by_id[doc_id], by_id) not in ("", _client_of_file(other, by_id))
                kept = {"case_id", "client_id"} if is_given_another else {"case_id"}
                spread[doc_id] |= {name: value for name, value in corrected[other.doc_id].items() if name not in kept}
            spread[doc_id] |= corrected.get(doc_id, {})
    return _settle(documents, spread)


def _settle(documents: list[Document], corrected: Corrected) -> list[Document]:
    copies = defaultdict(list)
    for document in documents:
        copies[document.duplicate_of or document.doc_id].append(document)
    settled, by_id, attached = [], {document.doc_id: document for document in documents}, defaultdict(list)
    for document in documents:
        attached[document.attached_to].append(document)
    for document in documents:
        same_content = [document, *copies[document.duplicate_of or document.doc_id]]
        holders = [by_id[copy.attached_to] for copy in same_content if copy.attached_to in by_id]
        related = [holder for holder in holders if not _are_different_cases(holder.stated, same_content)]
        # A file on disk keeps what it states, even if a copy of it is also attached to something.
        is_on_disk = any(not copy.attached_to for copy in same_content)
        stating = [*same_content, *related] if is_on_disk else [*related, *same_content]
        given = merge_case_fields(
            *(copy.flagged for copy in same_content),
            *(copy.listed for copy in same_content),
            *(CaseFields.model_validate(corrected.get(holder.doc_id, {})) for holder in related),
            *(layer for holder in holders for layer in (holder.flagged, holder.listed)),
        )
        fields = merge_case_fields(
            given, *(copy.stated for copy in stating), _shared_fields(attached[document.attached_to or document.doc_id])
        )
        corrections = corrected.get(document.duplicate_of or document.doc_id, {})
        wrong_id = id_key(fields.case_id or "") if "case_id" in corrections else None
        fields = CaseFields.model_validate({**dict(fields), **corrections})
        other_ids = [
            case_id
            for case_id in (document.listed.case_id, *document.stated_ids)
            if case_id and id_key(case_id) != wrong_id
        ]
        aliases = list({id_key(alias): alias for alias in filter(None, [fields.case_id, *other_ids])}.values())
        is_given = given.client_id is not None or "client_id" in corrections
        basis = "none" if not fields.client_id else "given" if is_given else "guessed"
        if len({_client_of_file(copy, by_id) for copy in same_content}) > 1:
            basis = "guessed"  # copies of several clients, which a batch sets apart once accounts are on
        settled.append(document.model_copy(update={**dict(fields), "aliases": aliases, "client_basis": basis}))
    return with_case_keys(_guessed_by_case(settled))


def _client_of_file(document: Document, by_id: Mapping[str, Document]) -> str:
    """Return the key of the client that a flag or a cases.csv gives the file, or the file that holds it, or else ""."""
    return client_key(by_id.get(document.attached_to or "", document).given_client or "")


def _guessed_by_case(documents: list[Document]) -> list[Document]:
    """Return the documents, of which one with no client counts as guessed if it shares its case id with one that has."""
    of_clients = {id_key(document.case_id) for document in documents if document.case_id and document.client_id}
    return [
        document.model_copy(update={"client_basis": "guessed"})
        if document.client_basis == "none" and id_key(document.case_id or "") in of_clients
        else document
        for document in documents
    ]


def _are_different_cases(stated: CaseFields, copies: list[Document]) -> bool:
    """Return whether an attachment states another id of the same series, as an earlier report sent for comparison does.

    An id of another series is a laboratory's or a supplier's own number for the same case.
    """
    ids = {id_key(case_id) for case_id in (stated.case_id, *(copy.stated.case_id for copy in copies)) if case_id}
    return bool(stated.case_id) and len(ids) > len({re.sub(r"\d+", "0", case_id) for case_id in ids})


def _shared_fields(attachments: list[Document]) -> CaseFields:
    """Return what the attachments state, if they name exactly one case."""
    stated = [document.stated for document in attachments if document.stated.case_id]
    return merge_case_fields(*stated) if len({id_key(fields.case_id or "") for fields in stated}) == 1 else CaseFields()
