"""The last step of a batch: the LLM that is set fills the records that it has not filled yet. No file is read again."""

from dataclasses import replace

from rag_assets.commit.state import LibraryState
from rag_assets.ingest.writer import Writer, ignore_progress
from rag_store.catalog.reader import Catalog
from rag_store.records import Document, Fact
from rag_store.workspace.seals import seal
from rag_store.workspace.versions import VersionFiles


def use_llm_records(writer: Writer, state: LibraryState) -> list[str]:
    """Make each document use the record of the LLM that is set, or its own if none is, and commit. Return any problems.

    A document whose record the LLM fails to fill uses its own, and is tried again by the next batch.
    """
    workspace, model = writer.workspace, writer.workspace.settings.llm_model
    stale = [document for document in state.documents.values() if document.version and document.read_by != model]
    if not stale:
        return []
    committed = state.settled()
    unfilled = [document for document in stale if not VersionFiles(workspace, document.version or "", model).has(Fact)]
    problems = _fill(unfilled, model, writer) if model and unfilled else []
    for document in stale:
        files = VersionFiles(workspace, document.version or "", model)
        profile = (files if files.has(Fact) else VersionFiles(workspace, files.version)).read_profile()
        state.documents[document.doc_id] = document.model_copy(update=dict(profile))
    replace(writer, committed=committed, on_progress=ignore_progress).finish(state, [])
    return problems


def _fill(documents: list[Document], model: str, writer: Writer) -> list[str]:
    """Write the LLM's facts and profile beside each version's own. Return what kept it from any."""
    # Imported late, because a batch without an LLM needs none of them.
    from rag_assets.pipeline.facts.llm_record import fill_record
    from rag_assets.pipeline.facts.report import Report
    from rag_query.llm.exam import sit_exam
    from rag_query.toolkit import Toolkit
    from rag_store.models.chat import EndpointDown, Llm, LlmFailed

    workspace, problems = writer.workspace, []
    llm = Llm(model, workspace)
    try:
        if not (grade := sit_exam(llm)).has_passed:
            return []
        with Catalog(workspace) as catalog:
            kit = Toolkit(workspace, catalog, lambda: writer.index)
            for done, document in enumerate(documents):
                writer.on_progress(done, len(documents))
                own, filled = (VersionFiles(workspace, document.version or "", name) for name in (None, model))
                try:
                    facts, profile = fill_record(
                        Report.of(own), own.read(Fact) if own.has(Fact) else [], llm, grade, kit
                    )
                except EndpointDown:
                    raise
                except LlmFailed as error:
                    problems.append(f"The record of {document.file} is made without the LLM, which failed: {error}")
                    continue
                filled.write_profile(profile)
                filled.write(Fact, facts)  # last, since it marks the record as filled
                seal(filled)
    except LlmFailed as error:
        problems.append(f"Records are made without the LLM, which failed: {error}")
    return problems
