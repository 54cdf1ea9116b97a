import os
import subprocess
import sys
import time

import dagster as dg
from support.batches import in_process_batches
from support.documents import NEW_PAGE, write_note, write_pdf
from support.helpers import PROGRAM, PROJECT, changes, invoke

from faultbook.cli.demo import SAMPLES
from rag_assets.ingest.batch import ingest
from rag_assets.workers.local_runs import Worker
from rag_query import Library
from rag_store.workspace import Workspace


def test_a_crash_or_a_hang_costs_one_page_or_one_document(folder, home, monkeypatch):
    monkeypatch.setattr(Worker, "command", (sys.executable, str(PROJECT / "tests" / "support" / "faulty_worker.py")))
    monkeypatch.setenv("FAULTBOOK_PAGE_SECONDS", "8")
    write_pdf(folder / "hangs.pdf", "The shaft was bent.", NEW_PAGE, "Please hang here.")
    write_note(folder / "crashes.txt", "KX-1001", "Please crash here.")
    write_note(folder / "good.txt", "KX-1002", "The key sheared.")

    assert changes(ingest([folder], home)) == {"crashes.txt": "failed", "good.txt": "added", "hangs.pdf": "added"}

    with Library(home) as library:
        crashed, _, hung = library.documents()
        assert "worker crashed" in crashed.reason
        assert [check.pages for check in hung.checks if check.name == "page_text"] == [[2]]
        assert [chunk.text for chunk in library.chunks("hangs.pdf")] == ["The shaft was bent."]
    with dg.DagsterInstance.from_config(str(home)) as instance:
        assert all(run.is_finished for run in instance.get_runs())


def test_a_killed_batch_leaves_the_library_answering_and_the_next_finishes(demo_copy, folder):
    for number in range(2):
        write_note(folder / f"{number}.txt", f"KX-100{number}", f"The crack was {number + 1}1 mm long.")
    environment = os.environ | {"FAULTBOOK_HOME": str(demo_copy), "FAULTBOOK_WORKERS": "1"}
    with subprocess.Popen([PROGRAM, "ingest", folder], env=environment, stderr=subprocess.DEVNULL) as batch:
        while batch.poll() is None and len(list(demo_copy.glob("versions/*/chunks.parquet"))) < 4:
            time.sleep(0.02)
        batch.kill()
    with Library(demo_copy) as library, in_process_batches():
        assert len(library.documents()) == 3
        assert library.ask("What voltage was measured on the shaft?").value == "38 V"
        assert set(changes(ingest([folder], demo_copy)).values()) == {"added"}
        assert library.ask("How long was the crack in case KX-1001?").value == "21 mm"
    assert invoke("doctor", home=demo_copy).returncode == 0


def test_a_second_writer_waits_and_says_so(demo_copy):
    command = [PROGRAM, "ingest", SAMPLES, "--home", demo_copy]
    with Workspace.open(demo_copy).writing():
        second = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        assert "waiting" in second.stderr.readline()
        assert second.poll() is None
    assert "3 unchanged" in second.communicate(timeout=120)[0]
