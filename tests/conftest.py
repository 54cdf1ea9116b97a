import gc
import os
import shutil

import pytest
from hypothesis import settings
from support.batches import direct_batches, in_process_batches
from support.browsing import served
from support.endpoint import scripted_endpoint
from support.helpers import PROJECT, invoke
from support.lab import write_archive
from support.sharing import built_once, remembered_outputs
from support.team import build_team

from rag_assets.ingest.batch import ingest
from rag_assets.workers.local_runs import KEEP_MEMORY, ONE_THREAD
from rag_assets.workers.local_worker import ALLOCATIONS_PER_COLLECTION
from rag_query import Library
from rag_store.workspace.replies import forget_replies

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# A developer's own workspace and server must never be what a test writes to.
for name in [name for name in os.environ if name.startswith("FAULTBOOK_")]:
    if not name.startswith(("FAULTBOOK_TEST_", "FAULTBOOK_CACHE_DIR")):
        del os.environ[name]


# The tests start many processes, which would each compile their modules anew, and one test runs on each core.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ.update(ONE_THREAD | KEEP_MEMORY)
gc.set_threshold(ALLOCATIONS_PER_COLLECTION)

DEMO_WORKSPACE = "workspace [1]"
STAGE_OUTPUTS = PROJECT / "tests" / "integration" / "test_stage_outputs.py"


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Leave out tests/system and the tests marked slow.")
    parser.addoption("--record-stages", action="store_true", help="Only record the stages' outputs anew.")


def pytest_configure(config):
    if config.option.record_stages:
        config.args = [str(STAGE_OUTPUTS)]
    if config.option.quick:
        config.option.markexpr = f"({config.option.markexpr}) and not slow" if config.option.markexpr else "not slow"


def pytest_ignore_collect(collection_path, config):
    return True if config.option.quick and collection_path.is_relative_to(PROJECT / "tests" / "system") else None


def pytest_collection_modifyitems(config, items):
    """In a quick run, one process ingests the samples while the others do the unit tests, and so none waits."""
    if config.option.quick:
        items.sort(key=lambda item: (item.path.name != STAGE_OUTPUTS.name, item.path.parent.name != "unit"))


def pytest_sessionfinish():
    gc.freeze()  # going through all that was imported takes so long that xdist would interrupt the process


@pytest.fixture(scope="session", autouse=True)
def models_work_once():
    with remembered_outputs():
        yield


@pytest.fixture(scope="session")
def demo_run(tmp_path_factory):
    """A folder with the workspace that the command `demo` made, and with what it printed."""

    def build(folder):
        with in_process_batches():
            result = invoke("demo", "--home", folder / DEMO_WORKSPACE, home=folder / DEMO_WORKSPACE)
        assert result.returncode == 0, result.stderr
        (folder / "printed.txt").write_text(result.stdout, encoding="utf-8")

    return built_once(tmp_path_factory, "demo", build)


@pytest.fixture(scope="session")
def demo_home(demo_run, tmp_path_factory):
    """The three sample reports, ingested. Not to be changed."""
    return shutil.copytree(demo_run / DEMO_WORKSPACE, tmp_path_factory.mktemp("demo") / DEMO_WORKSPACE)


@pytest.fixture(scope="session")
def demo(demo_home):
    with Library(demo_home) as library:
        yield library


@pytest.fixture(scope="session")
def lab_home(tmp_path_factory):
    """Four small cases, ingested. Not to be changed."""

    def build(folder):
        with direct_batches():
            ingest([write_archive(folder / "reports")], folder / "home")

    return shutil.copytree(built_once(tmp_path_factory, "lab", build) / "home", tmp_path_factory.mktemp("lab") / "home")


@pytest.fixture(scope="session")
def lab(lab_home):
    with Library(lab_home) as library:
        yield library


@pytest.fixture
def team_home(tmp_path_factory, tmp_path):
    """Two clients' reports, and accounts that see one or all."""
    return shutil.copytree(built_once(tmp_path_factory, "team", build_team) / "home", tmp_path / "team")


@pytest.fixture
def demo_copy(demo_run, tmp_path):
    return shutil.copytree(demo_run / DEMO_WORKSPACE, tmp_path / "copy")


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "reports").mkdir()
    return tmp_path / "reports"


@pytest.fixture
def endpoint(monkeypatch):
    with scripted_endpoint(monkeypatch) as server:
        yield server


@pytest.fixture(scope="session")
def demo_with_llm(demo_run, tmp_path_factory):
    home = shutil.copytree(demo_run / DEMO_WORKSPACE, tmp_path_factory.mktemp("llm") / "home")
    with Library(home, llm_model="scripted") as library:
        yield library


@pytest.fixture
def assisted(demo_with_llm, endpoint):
    """The samples, answered with the scripted endpoint's help and an empty cache."""
    forget_replies(demo_with_llm.workspace)
    return demo_with_llm


@pytest.fixture
def weaviate_settings():
    if not os.environ.get("FAULTBOOK_TEST_WEAVIATE_URL"):
        pytest.skip("FAULTBOOK_TEST_WEAVIATE_URL is not set, so no Weaviate server was tested")
    names = ("weaviate_url", "weaviate_grpc_url", "weaviate_api_key")
    return {name: value for name in names if (value := os.environ.get(f"FAULTBOOK_TEST_{name.upper()}"))}


@pytest.fixture
def weaviate_homes(weaviate_settings):
    """Workspaces listed here have their collections deleted afterwards."""
    from rag_store.index import open_index
    from rag_store.workspace import Workspace

    homes = []
    yield homes
    for used in homes:
        index = open_index(Workspace.open(used, **weaviate_settings))
        index.server.call(lambda client, name=index.collection: client.collections.delete(name))
        index.close()


@pytest.fixture(scope="session")
def site(demo_home):
    with served(demo_home) as address:
        yield address
