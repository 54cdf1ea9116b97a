"""The LLM path against a scripted endpoint, which can also misbehave."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support.documents import write_note

from rag_assets.ingest.batch import ingest
from rag_query import Library
from rag_store.errors import IndexUnavailable

QUESTION = "What voltage was measured on the shaft?"
QUOTE = "The peak shaft voltage was 38 V."


@pytest.fixture
def endpoint(monkeypatch):
    """Set `reply(data)` to a function that gives the model's text, or an HTTP status."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if self.path.endswith("/embeddings"):
                server.calls.append((body["model"], body["input"]))
                vectors = [[1.0, float("seal" in text.lower() or "gasket" in text.lower())] for text in body["input"]]
                self.send(200, {"data": [{"index": n, "embedding": vector} for n, vector in enumerate(vectors)]})
                return
            form = body["response_format"]["json_schema"]["name"]
            server.calls.append((form, body["messages"]))
            reply = server.reply(form, json.loads(body["messages"][1]["content"]))
            choices = [{"message": {"content": reply}}] if reply else []
            self.send(reply if isinstance(reply, int) else 200, {"choices": choices})

        def send(self, status, content):
            self.send_response(server.status or status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(content).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.calls, server.status, server.handle_error = [], None, lambda *_: None
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        yield server
        server.shutdown()


def script(*claims, value="38 V", follow_ups=()):
    def reply(form, data):
        if form == "FollowUps":
            return json.dumps({"questions": follow_ups})
        source = next(passage["source"] for passage in data["passages"] if QUOTE in passage["text"])
        draft = {"value": value, "claims": [{"text": text, "source": source, "quote": quote} for text, quote in claims]}
        return f"```json\n{json.dumps(draft)}\n```"

    return reply


def ask(demo_home, question=QUESTION, **settings):
    with Library(demo_home, llm_model="scripted", **settings) as library:
        return library.ask(question, explain=True)


def test_follow_ups_are_searched_and_merged_and_one_call_writes_the_answer(demo, demo_home, endpoint):
    grounded = "Who dropped the scaffold tube on the breather cap of the motor?"
    endpoint.reply = script(("The shaft voltage was 38 V at its peak.", QUOTE), follow_ups=[grounded, "Any zebras?"])
    answer, plain = ask(demo_home), demo.ask(QUESTION, explain=True).explain
    assert (answer.answer, answer.value, answer.notes) == ("The shaft voltage was 38 V at its peak.[1]", "38 V", [])
    assert answer.explain.follow_ups == [grounded]
    assert answer.explain.scores.items() > plain.scores.items()
    added = {chunk_id: score for chunk_id, score in answer.explain.scores.items() if chunk_id not in plain.scores}
    assert max(added.values()) < 0  # they suit the follow-up, and are scored against the question
    assert [form for form, _ in endpoint.calls] == ["FollowUps", "Draft"]
    assert len(json.loads(endpoint.calls[0][1][1]["content"])["passages"]) == 3
    assert all(QUOTE not in messages[0]["content"] for _, messages in endpoint.calls)


@pytest.mark.parametrize(
    "claim",
    [
        ("The peak shaft voltage was 83 V.", "The peak shaft voltage was 83 V."),
        ("The peak shaft voltage was 83 V.", QUOTE),
        ("The peak shaft voltage was 38 kV.", QUOTE),
        ("The peak shaft voltage was not 38 V.", QUOTE),
        ("Lightning struck the factory roof.", QUOTE),
    ],
)
def test_an_invention_never_reaches_the_user(demo_home, endpoint, claim):
    endpoint.reply = script((QUOTE, QUOTE), claim, value="83 V")
    answer = ask(demo_home)
    assert (answer.answer, answer.value, len(answer.citations)) == (f"{QUOTE}[1]", None, 1)
    assert answer.notes[0] == "1 unsupported claim(s) of the LLM were dropped."


@pytest.mark.parametrize(
    "reply",
    [
        lambda *_: 500,
        lambda *_: 401,
        lambda *_: "I like gears.",
        lambda *_: "",
        lambda *_: time.sleep(3),
        script(("It was 9 V.", "made up words here")),
    ],
    ids=["error", "refusal", "prose", "no choices", "silence", "all invented"],
)
@pytest.mark.slow
def test_a_failing_endpoint_gives_the_extractive_answer_and_says_so(demo_home, endpoint, reply):
    endpoint.reply = reply
    answer = ask(demo_home, llm_seconds=0.5)
    assert (answer.value, answer.citations[0].quote) == ("38 V", QUOTE)
    assert answer.notes[-1].startswith("Answered without the LLM")


def test_nothing_is_sent_for_a_table_answer_or_for_a_key_alone(demo_home, endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "left-in-the-environment")
    assert Library(demo_home).ask(QUESTION).value == "38 V"
    assert ask(demo_home, "What was the average addendum wear?").value == "319.17 µm"
    assert endpoint.calls == []


@pytest.mark.slow
def test_embeddings_may_come_from_the_endpoint(folder, home, endpoint, monkeypatch):
    monkeypatch.setenv("FAULTBOOK_EMBEDDER", "openai:tiny")
    write_note(folder / "a.txt", "KX-1001", "The seal leaked.")
    assert ingest([folder], home).ok
    with Library(home) as library:
        assert [context.file for context in library.search("gasket")] == ["a.txt"]
        assert {model for model, _ in endpoint.calls} == {"tiny"}
        assert "The seal leaked." in endpoint.calls[0][1][0]
        assert endpoint.calls[-1][1] == ["gasket"]
        endpoint.status = 401
        with pytest.raises(IndexUnavailable, match="openai:tiny failed: AuthenticationError"):
            library.search("shaft")
