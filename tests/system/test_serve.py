"""The command `serve`, in a process of its own."""

import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

from support.browsing import client_of
from support.documents import write_note
from support.helpers import PROGRAM, faultbook
from support.processes import free_port, running


def test_another_address_needs_a_token(demo_home):
    result = faultbook("serve", "--host", "0.0.0.0", "--port", free_port(), home=demo_home)
    assert (result.returncode, "FAULTBOOK_TOKEN" in result.stderr) == (2, True)


def test_eight_clients_are_answered_during_an_ingest_and_then_from_it(demo_copy, folder):
    for number in range(3):
        write_note(folder / f"{number}.txt", f"KX-100{number}", f"The crack was 1{number} mm long.")
    port, options = free_port(), {"stdout": subprocess.PIPE, "text": True}

    def keep_asking(_):
        with client_of(f"http://127.0.0.1:{port}") as client:
            results = []
            while not results or ingest.poll() is None:
                response = client.post("/api/ask", json={"question": "How many hours had bearing BRG-6319 run?"})
                results.append((response.status_code, response.json().get("value")))
            return set(results)

    with running(PROGRAM, "serve", "--home", demo_copy, "--port", port, options=options) as server:
        assert str(port) in server.stdout.readline()
        eager = {"FAULTBOOK_COMMIT_SECONDS": 0, "FAULTBOOK_WORKERS": 1}
        with running(PROGRAM, "ingest", folder, "--home", demo_copy, **eager) as ingest, ThreadPoolExecutor(8) as pool:
            assert list(pool.map(keep_asking, range(8))) == [{(200, "5,870 hours")}] * 8
        with client_of(f"http://127.0.0.1:{port}") as client:
            answer = client.post("/api/ask", json={"question": "How long was the crack in case KX-1002?"}).json()
        server.send_signal(signal.SIGINT)
        assert (ingest.returncode, answer["value"], server.wait(60)) == (0, "12 mm", 0)
