"""What makes a document stale, and what answers while an upgrade reads it again."""

import json
import shutil
from dataclasses import replace
from importlib.metadata import version
from unittest.mock import patch

import pytest
from support.batches import Killed
from support.documents import write_note
from support.helpers import changes

from rag_assets.defs.documents import GROUP
from rag_assets.defs.jobs import DEFINITIONS
from rag_assets.ingest.batch import ingest
from rag_assets.pipeline import stages, versioning
from rag_assets.pipeline.versioning import STAGE_VERSIONS, recipe
from rag_query import Library
from rag_store.errors import UnreadableFile
from rag_store.models.runtime import ensure_exported
from rag_store.settings import Settings


def raise_number(monkeypatch, stage):
    declared = STAGE_VERSIONS[stage]
    monkeypatch.setitem(STAGE_VERSIONS, stage, replace(declared, number=declared.number + 1))


def test_each_asset_of_a_document_has_its_declared_version_in_dagster():
    specs = [spec for spec in DEFINITIONS.resolve_all_asset_specs() if spec.group_name == GROUP or spec.partitions_def]
    assert {spec.key.to_user_string(): spec.code_version for spec in specs} == {
        stage: str(declared.number) for stage, declared in STAGE_VERSIONS.items()
    }


@pytest.mark.parametrize("stage", STAGE_VERSIONS)
def test_raising_a_number_changes_the_recipe(monkeypatch, stage):
    before = recipe(Settings())
    raise_number(monkeypatch, stage)
    assert recipe(Settings()) != before


@pytest.mark.parametrize(("package", "matters"), [("pymupdf", True), ("dagster", False)])
def test_another_release_of_a_parser_changes_the_recipe(monkeypatch, package, matters):
    before = recipe(Settings())
    monkeypatch.setattr(versioning, "_package_version", lambda name: "99.0" if name == package else version(name))
    assert (recipe(Settings()) != before) == matters


def test_other_weights_change_the_recipe_and_another_cache_does_not(tmp_path):
    usual, elsewhere = Settings(), Settings(cache_dir=tmp_path)
    recipe(usual)
    shutil.copytree(
        usual.cache_dir, tmp_path, ignore=shutil.ignore_patterns("*.onnx", "tokenizer.json"), dirs_exist_ok=True
    )
    copy = ensure_exported("embedder", usual.embedder, elsewhere)
    described = (copy / "model.json").read_text()
    assert recipe(elsewhere) == recipe(usual)
    (copy / "model.json").write_text(json.dumps(json.loads(described) | {"weights": "retrained"}))
    assert recipe(elsewhere) != recipe(usual)


def cut_short(folder, home):
    def kill_before_the_commit(done, total):
        if done:
            raise Killed

    with pytest.raises(Killed):
        ingest([folder], home, on_progress=kill_before_the_commit)


def fail_to_read(folder, home):
    with patch.object(stages, "read_document", side_effect=UnreadableFile("the new reader gave up")):
        assert changes(ingest([folder], home)) == {"a.txt": "failed"}


@pytest.mark.usefixtures("direct")
@pytest.mark.parametrize("mishap", [cut_short, fail_to_read])
def test_after_an_upgrade_the_old_version_answers_until_the_new_one_is_committed(folder, home, monkeypatch, mishap):
    def answering_version():
        answer = library.ask("How long was the crack?")
        [cited] = [chunk for chunk in library.chunks() if chunk.chunk_id == answer.citations[0].chunk_id]
        assert answer.value == "11 mm"
        return cited.version

    write_note(folder / "a.txt", "KX-1001", "The crack was 11 mm long.")
    ingest([folder], home)
    with Library(home) as library:
        old = answering_version()
        raise_number(monkeypatch, "parsed_document")

        mishap(folder, home)
        [new] = {path.name for path in library.workspace.versions.iterdir()} - {old}
        assert answering_version() == old

        assert ingest([folder], home).ok
        assert answering_version() == new
