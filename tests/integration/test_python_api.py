import importlib

import pytest
from support.documents import write_note
from support.helpers import changes

import faultbook
from faultbook import FaultbookError, Filters, Library, ingest, remove

OLDER_NAMES = {
    "rag_assets.ingest.batch": ["ingest"],
    "rag_assets.ingest.removal": ["remove"],
    "rag_assets.corrections.editing": ["correct", "undo", "confirm"],
    "rag_query": ["Filters", "Library"],
    "rag_store.errors": ["FaultbookError"],
}


@pytest.mark.slow
def test_a_script_ingests_asks_and_removes(folder, home):
    for number, name in enumerate("ab", start=1):
        write_note(folder / f"{name}.txt", f"KX-100{number}", f"The crack was {number}1 mm long.")
    assert changes(ingest([str(folder)], str(home))) == {"a.txt": "added", "b.txt": "added"}
    with Library(str(home)) as library:
        answer = library.ask("How long was the crack?", Filters(case="KX-1002"))
        assert (answer.value, answer.citations[0].file) == ("21 mm", "b.txt")
        assert changes(remove(["b.txt"], str(home))) == {"b.txt": "removed"}
        with pytest.raises(FaultbookError, match="KX-1002"):
            library.ask("How long was the crack?", Filters(case="KX-1002"))


@pytest.mark.parametrize(("module", "name"), [(module, name) for module in OLDER_NAMES for name in OLDER_NAMES[module]])
def test_an_older_name_is_the_same_object(module, name):
    assert getattr(importlib.import_module(module), name) is getattr(faultbook, name)
