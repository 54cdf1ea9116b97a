"""Each stage's output in a form that holds on any machine, and its comparison with what was recorded."""

import hashlib
import json

import numpy as np
from PIL import Image

from rag_assets.pipeline.chunking.entries import entries_of
from rag_assets.pipeline.parsed.stored import load_parsed
from rag_assets.pipeline.versioning import STAGE_VERSIONS, code_version, tool_versions
from rag_store.files.checksums import file_sha256
from rag_store.models.embedder import Embedder
from rag_store.records import Cell, Chunk, Entry, Fact, Figure, SourcePage, Table, Term
from rag_store.workspace.versions import VersionFiles

COMPONENTS = 16
TOLERANCE = 0.02  # int8 kernels differ by CPU; a component's usual size is 0.05
POSITIONS = ("box", "col_edges")  # in points; the layout model's last digits differ by CPU
RECORD = "python3 run.py test --record-stages"


class Listener(Embedder):
    """Notes the texts that it is given to embed, and spares itself the work."""

    def embed(self, pieces):
        self.heard += pieces
        return [[] for _ in pieces]


def embedded_texts(files):
    listener, title = Listener(files.workspace.settings), files.read_profile().title
    listener.heard = []
    for chunk in files.read(Chunk):
        list(entries_of(chunk, title, listener))
    return listener.heard


def picture_size(path):
    with Image.open(path) as picture:
        return picture.size


def firm_facts(facts):
    """Confidences differ by CPU, and so does whether a doubtful fact is kept. These are far from any threshold."""
    fields = {"kind", "value", "label", "quote", "page", "start", "end"}
    listed = [fact.model_dump(include=fields) for fact in facts if fact.kind in ("title", "recommendation")]
    return [listed, sorted(fact.value for fact in facts if fact.kind == "mode")]


def outputs_of(files):
    home, tables, figures = files.workspace.home, files.read(Table), files.read(Figure)
    table_files = [(home / path).read_text("utf-8") for table in tables for path in (table.csv, table.markdown)]
    entries = [entry.model_dump(exclude={"vector"}) | {"length": len(entry.vector)} for entry in files.read(Entry)]
    return {
        "source_file": [files.original.name, file_sha256(files.original)],
        "parsed_document": [load_parsed(files), files.read(SourcePage)],
        "tables": [tables, files.read(Cell), table_files],
        "figures": [figures, [picture_size(home / figure.png) for figure in figures if figure.png]],
        "chunks": [files.read(Chunk), files.read(Term), files.read_profile()],
        "case_facts": firm_facts(files.read(Fact)),
        "indexed_chunks": [entries, embedded_texts(files)],
    }


def plain(value, name=None):
    if hasattr(value, "model_dump"):
        value = value.model_dump(mode="json")
    if isinstance(value, dict):
        return {key: plain(part, key) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [plain(part, name) for part in value]
    if isinstance(value, float):
        return round(value) if name in POSITIONS else f"{value:.9g}"
    return value


def digest(output, version):
    text = json.dumps(plain(output), sort_keys=True).replace(version, "VERSION")
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def measure(library):
    """Return for each stage its declared version, and a digest of its files and checks for each document."""
    stages, numbers, tools = {}, [], {}
    for stage in STAGE_VERSIONS:
        numbers, tools = [*numbers, code_version(stage)], tools | tool_versions(stage, library.workspace.settings)
        stages[stage] = {"version": {"numbers": ".".join(numbers), "tools": tools}, "digests": {}, "vectors": {}}
    for document in library.documents():
        files = VersionFiles(library.workspace, document.version)
        outputs = outputs_of(files)
        checks = {stage.stage: stage.checks for stage in library.lineage(document.doc_id).stages}
        for stage in stages:
            stages[stage]["digests"][document.file] = digest([outputs[stage], checks[stage]], document.version)
        components = files.read(Entry)[0].vector[:COMPONENTS]
        stages["indexed_chunks"]["vectors"][document.file] = " ".join(f"{number:.3f}" for number in components)
    return stages


def changed_files(now, recorded):
    """Return the reports for which one stage's output differs."""
    changed = {file for file, found in now["digests"].items() if found != recorded["digests"].get(file)}
    for file in now["vectors"].keys() - changed:
        vectors = [np.array(stage["vectors"][file].split(), float) for stage in (now, recorded)]
        if not np.allclose(*vectors, rtol=0, atol=TOLERANCE):
            changed.add(file)
    return changed


def undeclared_changes(now, recorded):
    """Return a message for each stage whose output changed while its version and the report did not."""
    edited = changed_files(now["source_file"], recorded["source_file"])
    return [
        f"The output of {stage} changed for {', '.join(sorted(files))}, and its version did not. Undo the change, or "
        f"raise the number of the first such stage in STAGE_VERSIONS (rag_assets/pipeline/versioning.py) and run: {RECORD}"
        for stage in now
        if stage in recorded
        and now[stage]["version"] == recorded[stage]["version"]
        and (files := changed_files(now[stage], recorded[stage]) - edited)
    ]


def outdated(now, recorded):
    """Return the stages whose record is of another version or of other reports."""
    return [
        stage
        for stage in now
        if stage not in recorded
        or now[stage]["version"] != recorded[stage]["version"]
        or changed_files(now[stage], recorded[stage])
    ]


def verify(now, path, *, record):
    """Return what is wrong with the file of recorded outputs. With `record`, write it anew if that is allowed."""
    recorded = json.loads(path.read_text("utf-8"))
    if problems := undeclared_changes(now, recorded):
        return problems
    stages = outdated(now, recorded)
    if record:
        renewed = {stage: (now if stage in stages else recorded)[stage] for stage in now}
        path.write_text(json.dumps(renewed, indent=2) + "\n", encoding="utf-8")
    elif stages:
        return [f"The record of {', '.join(stages)} is for other versions or other sample reports. Run: {RECORD}"]
    return []
