"""The fourth promise: after any history, the live library equals a fresh build's."""

import errno
import os
import shutil
import tempfile
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test
from support.batches import Killed, direct_batches, failing_at
from support.helpers import contents

from rag_assets.ingest.batch import ingest
from rag_assets.ingest.unattended import reconcile
from rag_query import Library
from rag_store.errors import FaultbookError
from rag_store.index import open_index
from rag_store.workspace import Workspace

pytestmark = pytest.mark.slow

NAMES = st.sampled_from(["a.md", "b.md", "old/a.md", "old/c.md"])
CRACKS = st.integers(1, 4)
FAULTS = st.sampled_from([Killed(), OSError(errno.ENOSPC, "No space left on device")])


def write(path, crack):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        f"Case KX-100{crack}\n\nThe crack grew.\n\n| Pin | Crack (mm) |\n|-|-|\n| P1 | {crack}1 |\n| P2 | 5 |\n"
    )


def new_folder(base, files):
    folder = Path(tempfile.mkdtemp(dir=base)) / "reports"
    for name, crack in {"stays.md": 9, **files}.items():
        write(folder / name, crack)
    return folder


@cache
def fresh_build(base, files, copies):
    """Which of two equal files is the document depends on which came first, so the `copies` come second here too."""
    folder = new_folder(base, {name: crack for name, crack in files if name not in copies})
    ingest([folder], folder.with_name("home"))
    for name in copies:
        write(folder / name, dict(files)[name])
    ingest([folder], folder.with_name("home"))
    return contents(folder.with_name("home"))


class Folder(RuleBasedStateMachine):
    def __init__(self, base):
        super().__init__()
        self.base = base

    @initialize()
    def start(self):
        self.files = {"a.md": 1, "b.md": 2}
        self.folder = new_folder(self.base, self.files)
        self.home = self.folder.with_name("home")
        ingest([self.folder], self.home)

    @rule(name=NAMES, crack=CRACKS)
    def add_or_edit(self, name, crack):
        write(self.folder / name, crack)
        self.files[name] = crack

    @rule(name=NAMES, target_name=NAMES)
    def rename(self, name, target_name):
        if name in self.files:
            (self.folder / target_name).parent.mkdir(exist_ok=True)
            (self.folder / name).replace(self.folder / target_name)
            self.files[target_name] = self.files.pop(name)

    @rule(name=NAMES)
    def delete(self, name):
        if self.files.pop(name, None):
            (self.folder / name).unlink()

    @rule(name=NAMES, crack=CRACKS, at=st.integers(0, 40), fault=FAULTS)
    def interrupt(self, name, crack, at, fault):
        self.add_or_edit(name, crack)
        with suppress(Killed, OSError, FaultbookError), failing_at(at, fault):
            ingest([self.folder], self.home)
        with Library(self.home, reranker="lexical") as library:
            live = {document.file for document in library.documents() if document.version}
            assert {context.file for context in library.search("crack", limit=20)} == live >= {"stays.md"}

    @rule(unattended=st.booleans())
    def batch(self, unattended):
        workspace = Workspace.open(self.home)
        with suppress(OSError):
            (self.folder / "old").rmdir()  # left empty, it would hold its documents back
        assert (reconcile(workspace)[0] if unattended else ingest([self.folder], self.home)).ok
        documents, _, _ = live = contents(self.home)
        copies = frozenset(document["file"] for document in documents if document["status"] == "duplicate")
        assert live == fresh_build(self.base, tuple(sorted(self.files.items())), copies)
        entries = {document["version"]: document["entries"] for document in documents if document["version"]}
        with closing(open_index(workspace)) as index:
            assert index.counts() == entries
        assert {path.name for path in workspace.versions.iterdir()} == entries.keys()
        assert list(self.home.rglob("*.partial*")) == []

    def teardown(self):
        if hasattr(self, "folder"):
            self.batch(unattended=True)
            shutil.rmtree(self.folder.parent)


def test_any_history_ends_like_a_fresh_build(tmp_path):
    examples = int(os.environ.get("FAULTBOOK_TEST_HISTORIES", 8))
    hurried = {f"FAULTBOOK_{name}_SECONDS": "0" for name in ("GRACE", "COMMIT", "SETTLE")}
    with direct_batches(), patch.dict(os.environ, hurried):
        run_state_machine_as_test(
            lambda: Folder(tmp_path),
            settings=settings(max_examples=examples, stateful_step_count=12, phases=[Phase.generate]),
        )
