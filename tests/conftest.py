import os
import shutil

import pytest
from browsing import served
from direct import direct_batches
from helpers import SMALL_LLM, faultbook
from hypothesis import settings
from lab import write_archive
from playwright.sync_api import sync_playwright
from processes import eventually, free_port, is_listening, program, running

from rag_assets.ingest.batch import ingest
from rag_query import Library

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# A developer's own workspace and server must never be what a test writes to.
for name in [name for name in os.environ if name.startswith("FAULTBOOK_")]:
    if not name.startswith(("FAULTBOOK_TEST_", "FAULTBOOK_CACHE_DIR")):
        del os.environ[name]


@pytest.fixture(scope="session")
def demo_run(tmp_path_factory):
    home = tmp_path_factory.mktemp("demo") / "workspace [1]"
    result = faultbook("demo", "--home", home, home=home)
    assert result.returncode == 0, result.stderr
    return home, result


@pytest.fixture(scope="session")
def demo_home(demo_run):
    """The three sample reports, ingested. Not to be changed."""
    return demo_run[0]


@pytest.fixture(scope="session")
def demo(demo_home):
    with Library(demo_home) as library:
        yield library


@pytest.fixture(scope="session")
def lab_home(tmp_path_factory):
    """Four small cases, ingested. Not to be changed."""
    folder = tmp_path_factory.mktemp("lab")
    with direct_batches():
        ingest([write_archive(folder / "reports")], folder / "home")
    return folder / "home"


@pytest.fixture(scope="session")
def lab(lab_home):
    with Library(lab_home) as library:
        yield library


@pytest.fixture
def demo_copy(demo_home, tmp_path):
    return shutil.copytree(demo_home, tmp_path / "copy")


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "reports").mkdir()
    return tmp_path / "reports"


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
def small_llm_url():
    """A real OpenAI-compatible server, with a model too small to follow instructions."""
    port = free_port()
    command = [program("transformers"), "serve", SMALL_LLM, "--host", "127.0.0.1", "--port", port, "--device", "cpu"]
    with running(*command, HF_HUB_DISABLE_TELEMETRY=1):
        eventually(lambda: is_listening(port), seconds=300)
        yield f"http://127.0.0.1:{port}/v1"


@pytest.fixture(scope="session")
def site(demo_home):
    with served(demo_home) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    """Not for the whole run, since Playwright keeps an event loop running in this thread."""
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline)


@pytest.fixture
def page(browser):
    """Fails the test on a script's error, and on anything that the page's own policy had to block."""
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        page, errors = context.new_page(), []
        page.set_default_timeout(60_000)
        page.on("pageerror", errors.append)
        page.on("console", lambda message: "Content Security" in message.text and errors.append(message.text))
        yield page
    assert errors == []
