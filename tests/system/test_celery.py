"""Real Celery workers, with a Redis and a PostgreSQL server of the test's own."""

import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import dagster as dg
import httpx
import psutil
import pytest
from support.compose import SECRETS, Compose
from support.documents import write_note
from support.helpers import PROGRAM, PROJECT, contents, faultbook, invoke
from support.processes import eventually, free_port, is_listening, kill_group, running

from faultbook import Library
from rag_assets.workers.runs import open_instance
from rag_store.workspace import Workspace

POSTGRES = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)

pytestmark = pytest.mark.skipif(
    not POSTGRES or not shutil.which("redis-server"), reason="Debian's redis-server and postgresql are not installed"
)


@pytest.fixture
def broker_url():
    port = free_port()
    with running("redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""):
        eventually(lambda: is_listening(port))
        yield f"redis://127.0.0.1:{port}/0"


@pytest.fixture
def postgres_url():
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder, "check": True, "stdout": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(folder, options.setdefault("user", "postgres"))
        subprocess.run(
            [POSTGRES / "initdb", "-D", "data", "-U", "faultbook", "-A", "trust", "-E", "UTF8", "--no-sync"], **options
        )
        control = [POSTGRES / "pg_ctl", "-D", "data", "--wait"]
        subprocess.run([*control, "-o", f"-h 127.0.0.1 -p {port} -k {folder} -F", "start"], **options)
        try:
            yield f"postgresql+psycopg2://faultbook@127.0.0.1:{port}/postgres"
        finally:
            subprocess.run([*control, "-m", "immediate", "stop"], **options)


def test_two_workers_make_the_same_catalog_as_a_local_run_though_one_is_killed(
    folder, home, tmp_path, broker_url, postgres_url
):
    for number in range(5):
        write_note(
            folder / f"{number}.md", f"KX-100{number}", f"| Pin | Crack (mm) |\n|-|-|\n| P1 | {number} |\n| P2 | 7 |"
        )
    (folder / "bad.pdf").write_bytes(b"%PDF-1.7 cut short")
    home.mkdir()
    storage = f"storage:\n  postgres:\n    postgres_url: {postgres_url}\n"
    (home / "dagster.yaml").write_text((PROJECT / "dagster_home" / "dagster.yaml").read_text() + storage)
    (home / "faultbook.toml").write_text(f'broker_url = "{broker_url}"\nworkers = 2\npage_seconds = 40\n')
    with ExitStack() as stack:
        instance = stack.enter_context(open_instance(Workspace.open(home)))
        workers = [stack.enter_context(running(PROGRAM, "worker", "--processes", 1, "--home", home)) for _ in range(2)]
        eventually(lambda: "2 workers answer" in invoke("doctor", "--json", home=home).stdout)
        batch = stack.enter_context(running(PROGRAM, "ingest", folder, "--home", home))
        [victim] = psutil.Process(workers[0].pid).children()

        def is_in_a_run():
            under_way = instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED]))
            logs = [
                entry.message
                for run in under_way
                if run.tags["faultbook/file"] != "bad.pdf"
                for entry in instance.all_logs(run.run_id)
            ]
            return any(f"pid: {victim.pid})" in message for message in logs)

        eventually(is_in_a_run)
        kill_group(workers[0])
        assert batch.wait(300) == 1  # for the bad file
        runs = instance.get_runs(dg.RunsFilter(job_name="ingest_document"))
        assert sorted(run.status.value for run in runs) == ["FAILURE"] * 2 + ["SUCCESS"] * 5
    assert faultbook("ingest", folder, home=tmp_path / "local").returncode == 1
    assert contents(home) == contents(tmp_path / "local")


def test_no_broker_or_no_worker_stops_the_batch_and_says_which(folder, home, broker_url):
    write_note(folder / "a.txt", "KX-1001", "The key sheared.")
    for url, cause in [(f"redis://127.0.0.1:{free_port()}", "Cannot reach Redis"), (broker_url, "No Celery worker")]:
        result = invoke("ingest", folder, home=home, broker_url=url, page_seconds=2)
        assert (result.returncode, cause in result.stderr) == (1, True), result.stderr


def test_the_compose_services_together_though_a_worker_and_weaviate_are_killed(
    folder, home, tmp_path, broker_url, postgres_url
):
    if not (weaviate := os.environ.get("FAULTBOOK_TEST_WEAVIATE_PROGRAM")):
        pytest.skip("FAULTBOOK_TEST_WEAVIATE_PROGRAM is not set, so the large set-up was not run as a whole")
    assert [name for name, state in psutil.net_if_stats().items() if state.isup] == ["lo"], (
        "Weaviate listens everywhere"
    )
    compose = Compose(
        {
            "http://weaviate": "http://127.0.0.1",
            "redis://redis:6379/0": broker_url,
            "postgresql+psycopg2://faultbook:unused@postgres/faultbook": postgres_url,
            "/var/lib/weaviate": tmp_path / "weaviate",
            "/workspace.yaml": PROJECT / "workspace.yaml",
            "/reports": folder,
        }
    )
    for number in range(6):
        write_note(folder / f"{number}.md", f"KX-100{number}", f"The crack was 1{number} mm long.")
    home.mkdir()
    (home / "dagster.yaml").write_text(compose.dagster_yaml)
    (home / "faultbook.toml").write_text("page_seconds = 40\nwatch_seconds = 2\nsettle_seconds = 0\n")
    image = {"FAULTBOOK_HOME": home, "DAGSTER_HOME": home}

    def start(service, *arguments):
        return stack.enter_context(
            running(*compose.command(service), *arguments, **compose.environment(service), **image)
        )

    def start_weaviate():
        alone = {
            "CLUSTER_ADVERTISE_ADDR": "127.0.0.1",
            "CLUSTER_IN_LOCALHOST": "true",
        }  # it has no private address here
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        command = [weaviate, "--host", "127.0.0.1", "--port", 8080, "--scheme", "http"]
        server = stack.enter_context(running(*command, options=options, **compose.environment("weaviate"), **alone))
        eventually(
            lambda: (
                is_listening(8080)
                and httpx.get("http://127.0.0.1:8080/v1/.well-known/ready", trust_env=False).is_success
            )
        )
        return server

    def made(stage):
        return len(list(home.glob(f"versions/*/{stage}.parquet")))

    with ExitStack() as stack:
        server, workers = start_weaviate(), [start("worker", "--processes", 1) for _ in range(2)]
        batch = start("faultbook", "ingest", folder)
        eventually(lambda: made("chunks") >= 2)
        kill_group(workers[0])
        eventually(lambda: made("vectors") >= 3)
        kill_group(server)
        assert batch.wait(300) == 1
        start_weaviate()
        start("daemon")  # its sensor finishes the batch
        settings = {"weaviate_url": "http://127.0.0.1:8080", "weaviate_api_key": SECRETS["FAULTBOOK_WEAVIATE_API_KEY"]}
        with Library(home, **settings) as library:
            eventually(lambda: sum(row.status == "indexed" for row in library.documents()) == 6, 300)
            values = [library.ask(f"How long was the crack in case KX-100{number}?").value for number in range(6)]
        assert (values, (home / "index").exists()) == ([f"1{number} mm" for number in range(6)], False)
