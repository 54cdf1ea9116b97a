"""Makes a large library for timing questions, by copying another's stored versions: nothing is parsed or embedded.

python scripts/grow_library.py FROM INTO CHUNKS

Copies of the documents of the workspace FROM are added to the workspace INTO until it has CHUNKS chunks. Each is a case
of its own. They have no source files and no originals, so use a workspace that you will throw away.
"""

import hashlib
import shutil
import sys
from contextlib import closing
from itertools import count
from pathlib import PurePosixPath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from rag_assets.commit.state import LibraryState, commit
from rag_assets.ingest.roots import doc_id_of
from rag_assets.ingest.upkeep import rebuild_embedded_index
from rag_assets.ingest.writer import open_writer
from rag_assets.workers.runs import Runs
from rag_store.records import CaseFields, Chunk, Root
from rag_store.workspace import Workspace
from rag_store.workspace.versions import VersionFiles

JITTER = 0.01  # in each dimension, so that no two copies have the same vector


def copy_version(source: VersionFiles, target: VersionFiles, random: np.random.Generator) -> None:
    """Copy a version's stored files, with the target's version in their ids and a little noise in their vectors."""
    target.folder.mkdir(parents=True)
    shutil.copy(source.folder / "profile.json", target.folder)
    for path in source.folder.glob("*.parquet"):
        table = pq.ParquetFile(path).read()
        for index, name in enumerate(table.column_names):
            if name == "version" or name.endswith("_id"):
                table = table.set_column(index, name, pc.replace_substring(table[name], source.version, target.version))
            elif name == "vector":
                vectors = pc.list_flatten(table[name]).to_numpy().reshape(len(table), -1)
                vectors = vectors + random.normal(0, JITTER, vectors.shape)
                vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
                table = table.set_column(
                    index, name, pa.FixedSizeListArray.from_arrays(vectors.astype("f").ravel(), vectors.shape[1])
                )
        pq.write_table(table, target.folder / path.name, use_dictionary=False)


def chunks_in(files: VersionFiles) -> int:
    """Return the number of chunks in a stored version."""
    return pq.read_metadata(files.path(Chunk)).num_rows


def grow(source: Workspace, target: Workspace, wanted: int) -> None:
    """Add copies of the source's documents to the target until it has at least `wanted` chunks."""
    originals = [document for document in LibraryState.committed(source).documents.values() if document.version]
    random = np.random.default_rng(0)
    with target.writing():
        state = LibraryState.committed(target)
        state.roots.append(Root(name="copies", path=str(target.home / "copies"), whole=False))
        chunk_count = sum(chunks_in(VersionFiles(target, version)) for version in state.entries)
        for number in count():
            if chunk_count >= wanted:
                break
            document = originals[number % len(originals)]
            version = hashlib.sha256(f"{document.version}:{number}".encode()).hexdigest()[: len(document.version)]
            copy_version(VersionFiles(source, document.version), VersionFiles(target, version), random)
            doc_id = doc_id_of("copies", file := f"{number}/copy-{number}{PurePosixPath(document.file).suffix}")
            identity = {"doc_id": doc_id, "root": "copies", "file": file, "sha256": version}
            case = {"stated": CaseFields(case_id=f"COPY-{number}"), "stated_ids": []}
            state.documents[doc_id] = document.model_copy(update={**identity, **case, "version": version})
            chunk_count += chunks_in(VersionFiles(target, version))
        commit(target, state)
        if not target.settings.weaviate_url:
            rebuild_embedded_index(target, list(state.entries))
    with open_writer(target) as writer:  # opening it fills Weaviate, and finishing seals the copies
        writer.finish(writer.committed, [])
        with closing(Runs(target)) as runs:
            runs.add_partitions(state.documents)
        print(f"{len(state.entries):,} documents, {chunk_count:,} chunks")


if __name__ == "__main__":
    grow(Workspace.open(sys.argv[1]), Workspace.open(sys.argv[2]), int(sys.argv[3]))
