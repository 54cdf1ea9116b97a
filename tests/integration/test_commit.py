"""A commit replaces only what changed, and gives the rows of a catalog that is built whole."""

import shutil
from unittest.mock import patch

import pytest
from support.lab import write_archive

from faultbook import Change, Library, approve, correct, ingest, remove, track, undo
from rag_assets.commit.state import LibraryState, commit
from rag_store.catalog import writer
from rag_store.workspace import Workspace

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("direct")]


def every_row(home):
    with Library(home) as library:
        catalog = library.snapshot()
        tables = {row["table_name"] for row in catalog.rows("FROM duckdb_tables()")} - {"quality", "library"}
        rows = {name: sorted(map(repr, catalog.rows(f"FROM {name}"))) for name in tables}
        return rows | {"quality": catalog.quality()}


def patched(home):
    with Library(home) as library:
        return library.sql("SELECT patched FROM library").rows[0][0]


@pytest.fixture(autouse=True)
def archive(folder, home, direct):
    ingest([write_archive(folder)], home)
    commit_whole(home)


def commit_whole(home):
    workspace = Workspace.open(home)
    commit(workspace, LibraryState.committed(workspace), whole=True)


def test_each_kind_of_change_gives_the_rows_of_a_whole_build(folder, home):
    def first_recommendation():
        with Library(home) as library:
            return library.recommendations().recommendations[0].recommendation_id

    changes = {
        "edit": lambda: (folder / "leeds-note.md").write_text("Case number: FA-2101\n\nThe steel was too soft.\n"),
        "rename": lambda: (folder / "hull-bracket.md").rename(folder / "crane.md"),
        "add to a case": lambda: (folder / "more.md").write_text("Case number: FA-2103\n\nThe grease was milky.\n"),
        "correct a fact": lambda: correct(Change(doc="derby-pump", field="cause", value="A split seal"), home),
        "undo": lambda: undo(1, home),
        "correct a cell": lambda: correct(
            Change(doc="leeds-shaft", field="cell", table="1", row=1, col=1, value="621"), home
        ),
        "move to another case": lambda: correct(Change(doc="leeds-note", field="case_id", value="FA-2102"), home),
        "approve": lambda: approve("FA-2104", home),
        "track": lambda: track(first_recommendation(), home, owner="Maintenance"),
        "remove": lambda: remove(["more.md"], home),
        "delete": lambda: (folder / "leeds-shaft.md").unlink(),
    }
    for name, change in changes.items():
        before = every_row(home)
        change()
        assert ingest([folder], home).ok
        after = every_row(home)
        assert patched(home) > 0, name
        assert after != before, name
        commit_whole(home)
        assert every_row(home) == after, name


def test_only_the_changed_document_is_read(folder, home):
    (folder / "more.md").write_text("Case number: FA-2200\n\nThe grease was milky.\n")
    with patch.object(writer, "read_all", wraps=writer.read_all) as read_all:
        ingest([folder], home)
    assert len({path.parent for call in read_all.call_args_list for path in call.args[0]}) == 1


def test_the_catalog_is_built_whole_after_as_many_changes_as_it_has_documents(folder, home):
    counts = []
    for name in ("a.md", "b.md", "c.md", "d.md"):
        shutil.move(next(path for path in folder.iterdir() if len(path.stem) > 1), folder / name)
        ingest([folder], home)
        counts.append(patched(home))
    assert counts == [2, 4, 0, 2]
