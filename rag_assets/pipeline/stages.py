"""The work behind each per-document asset. A stage reuses its files if they exist, and still runs its checks."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from rag_assets.pipeline.attachments import store_attachments
from rag_assets.pipeline.checks import chunks as chunk_checks
from rag_assets.pipeline.checks import reading as reading_checks
from rag_assets.pipeline.checks.coverage import coverage
from rag_assets.pipeline.chunking.chunks import chunks_of
from rag_assets.pipeline.chunking.entries import entries_of
from rag_assets.pipeline.facts.extraction import facts_of
from rag_assets.pipeline.facts.report import Report
from rag_assets.pipeline.figures import write_figures
from rag_assets.pipeline.metadata.profile import profile_of
from rag_assets.pipeline.metadata.terms import terms_of
from rag_assets.pipeline.parsed.blocks import ReadOptions
from rag_assets.pipeline.parsed.stored import PARSED_FILE, load_parsed, store_parsed
from rag_assets.pipeline.reading.formats import read_document
from rag_assets.pipeline.tables.lists import lists_as_tables
from rag_assets.pipeline.tables.storage import write_tables
from rag_store.errors import UnreadableFile
from rag_store.files.atomic import replacing
from rag_store.files.checksums import file_sha256
from rag_store.files.parquet import write_columns
from rag_store.index import Index
from rag_store.language.vocabulary import load_vocabulary
from rag_store.models.embedder import Embedder
from rag_store.models.runtime import load_tokenizer
from rag_store.records import Cell, Check, Chunk, Entry, Fact, Figure, Reading, SourcePage, Table, Term
from rag_store.settings import DEFAULT_EMBEDDER
from rag_store.workspace.versions import VersionFiles


@dataclass(frozen=True)
class StageResult:
    """What a stage returns: `facts` about its work, shown as asset metadata, and its checks."""

    facts: dict[str, str | int | bool]
    checks: tuple[Check, ...] = ()


def store_source(files: VersionFiles, source: Path, sha256: str) -> StageResult:
    """Copy the source file into the version's folder. Raise UnreadableFile if its hash is no longer `sha256`."""
    target = files.folder / f"original{source.suffix.lower()}"
    if not target.exists():
        with replacing(target) as scratch:
            shutil.copyfile(source, scratch)
            if file_sha256(scratch) != sha256:
                raise UnreadableFile("it changed while it was being read; ingest it again")
    return StageResult({"sha256": sha256, "bytes": target.stat().st_size})


def parse(files: VersionFiles, options: ReadOptions, *, strict: bool) -> StageResult:
    """Read the stored original into blocks and page texts, write them, and return checks of its length and text.

    With `strict`, a report with too few pages is blocked rather than only flagged.
    """
    if not (reused := (files.folder / PARSED_FILE).exists()):
        parsed = read_document(files.original, options)
        parsed.blocks = lists_as_tables(parsed.blocks)
        store_attachments(parsed, files)
        if parsed.readings:
            write_columns(files.path(Reading), Reading, parsed.readings, version=files.version)
        pages = [
            SourcePage(
                version=files.version, page=source.page, text="\n".join([source.text, *source.restated]), ocr=source.ocr
            )
            for source in parsed.source
        ]
        files.write(SourcePage, pages)
        store_parsed(files, parsed)
    parsed = load_parsed(files)
    checks = reading_checks.min_pages(parsed, strict=strict), reading_checks.page_text(parsed)
    return StageResult({"pages": parsed.page_count, "blocks": len(parsed.blocks), "reused": reused}, checks)


def extract_tables(files: VersionFiles) -> StageResult:
    """Write the version's tables and cells, and check their quality."""
    if not (reused := files.has(Table)):
        tables, cells = write_tables(load_parsed(files), files)
        files.write(Cell, cells)
        files.write(Table, tables)
    tables = files.read(Table)
    return StageResult({"tables": len(tables), "reused": reused}, (reading_checks.table_quality(tables),))


def extract_figures(files: VersionFiles, on_progress: Callable[[], None]) -> StageResult:
    """Write the version's figures, calling `on_progress` after each."""
    if not (reused := files.has(Figure)):
        figures = []
        for figure in write_figures(load_parsed(files), files):
            figures.append(figure)
            on_progress()
        files.write(Figure, figures)
    return StageResult({"figures": len(files.read(Figure)), "reused": reused})


def cut_chunks(files: VersionFiles) -> StageResult:
    """Write the version's chunks, search terms and Profile (title, case fields and so on), and return their checks."""
    parsed, figures, settings = load_parsed(files), files.read(Figure), files.workspace.settings
    if not (reused := files.has(Chunk)):
        tokenizer, vocabulary = load_tokenizer(DEFAULT_EMBEDDER, settings), load_vocabulary(settings.vocabulary_file)
        chunks = chunks_of(parsed, files.version, files.read(Table), files.read(Cell), figures, tokenizer, vocabulary)
        files.write_profile(profile_of(parsed, chunks, settings))
        files.write(Term, terms_of(parsed, chunks, files.version))
        files.write(Chunk, chunks)
    chunks = files.read(Chunk)
    checks = (
        coverage(parsed, chunks),
        chunk_checks.mean_tokens(chunks),
        chunk_checks.summary_share(chunks),
        chunk_checks.max_tokens(chunks),
        chunk_checks.anchors(parsed, chunks),
        reading_checks.structure(parsed, chunks, figures),
        reading_checks.case_fields(files.read_profile()),
    )
    return StageResult({"chunks": len(chunks), "reused": reused}, checks)


def find_facts(files: VersionFiles) -> StageResult:
    """Extract the case facts from the version's chunks, and write them."""
    if not (reused := files.has(Fact)):
        files.write(Fact, facts_of(Report.of(files)))
    return StageResult({"facts": len(files.read(Fact)), "reused": reused})


def index_chunks(files: VersionFiles, index: Index, on_progress: Callable[[], None]) -> StageResult:
    """Embed the version's chunks, add their entries to the index, and check that it holds exactly those."""
    chunks = files.read(Chunk)
    if not (reused := files.has(Entry)):
        embedder, title = Embedder(files.workspace.settings), files.read_profile().title
        entries: list[Entry] = []
        for chunk in chunks:
            entries += entries_of(chunk, title, embedder)
            on_progress()
        files.write(Entry, entries)
    entries = files.read(Entry)
    if index.count([files.version]) != len(entries):
        index.drop([files.version])
        index.add(entries)
    indexed_ids = index.entry_ids(files.version)
    facts: dict[str, str | int | bool] = {"entries": len(entries), "index": index.name, "reused": reused}
    return StageResult(facts, (chunk_checks.index_complete(chunks, entries, indexed_ids),))
