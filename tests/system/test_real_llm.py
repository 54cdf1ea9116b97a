"""A real OpenAI-compatible server, with a model too small to follow instructions, behind a relay that listens in."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import httpx
import pytest
from support.batches import direct_batches
from support.documents import write_note
from support.helpers import SMALL_LLM
from support.judging import judged
from support.processes import eventually, free_port, is_listening, program, running

from rag_assets.ingest.batch import ingest
from rag_query import Library
from rag_query.evaluation import metrics

QUESTION = "What voltage was measured on the shaft?"
SENTENCES = ["The peak shaft voltage was 38 V.", "The motor had a worn earthing brush."]
MOST_TOKENS = 64
NOT_JSON = "its reply was not the JSON that was asked for."


@pytest.fixture(scope="module")
def small_llm_url():
    port = free_port()
    options = ["--host", "127.0.0.1", "--port", port, "--device", "cpu", "--dtype", "float32"]
    with running(program("transformers"), "serve", SMALL_LLM, *options, HF_HUB_DISABLE_TELEMETRY=1) as server:
        eventually(lambda: is_listening(port) or server.poll() is not None, seconds=300)
        assert server.poll() is None, "transformers serve did not start"
        yield f"http://127.0.0.1:{port}"


@pytest.fixture
def relay(small_llm_url, monkeypatch):
    """Keeps each exchange in `exchanges`, and the replies short and repeatable. `shape(form, text)` may rewrite one."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            request |= {"max_completion_tokens": min(request["max_completion_tokens"], MOST_TOKENS), "temperature": 0}
            reply = httpx.post(small_llm_url + self.path, json=request, trust_env=False, timeout=600).json()
            form, message = request["response_format"]["json_schema"]["name"], reply["choices"][0]["message"]
            asked, tokens = request["messages"][-1]["content"], reply["usage"]["prompt_tokens"]
            server.exchanges.append(
                SimpleNamespace(form=form, asked=asked, tokens_read=tokens, said=message["content"])
            )
            message["content"] = server.shape(form, message["content"])
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.exchanges, server.shape = [], lambda form, text: text
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        yield server
        server.shutdown()


def ask(home):
    with Library(home, llm_model=SMALL_LLM, llm_context_tokens=800, llm_seconds=600) as library:
        return library.ask(QUESTION, explain=True)


def keeps_to_form(text):
    try:
        return bool(json.loads(text[text.index("{") : text.rindex("}") + 1]).keys() & {"questions", "claims"})
    except ValueError:
        return False


def test_a_real_model_is_reached_and_nothing_unsupported_gets_through(demo, demo_home, relay):
    answer, extractive = ask(demo_home), demo.ask(QUESTION)

    assert [exchange.form for exchange in relay.exchanges] == ["FollowUps", "Draft"]
    for exchange in relay.exchanges:
        assert (json.loads(exchange.asked)["question"], SENTENCES[0] in exchange.asked) == (QUESTION, True)
        assert exchange.tokens_read > len(exchange.asked.split())
        assert len(exchange.said.split()) >= 3
        assert not keeps_to_form(exchange.said), "this test expects a model that cannot write the JSON"
    assert [note for note in answer.notes if "Error" in note or "chat completion" in note] == []
    assert answer.notes == [
        f"The search was not expanded, because the LLM failed: {NOT_JSON}",
        f"Answered without the LLM, which failed: {NOT_JSON}",
    ]
    assert (answer.status, answer.value) == ("answered", "38 V")
    assert (answer.answer, answer.citations, answer.explain.follow_ups) == (extractive.answer, extractive.citations, [])
    assert all(any(citation.quote in chunk.text for chunk in demo.chunks()) for citation in answer.citations)


def sentences_in(text):
    return list(dict.fromkeys(re.findall(r"[A-Z][a-z]+ [\w ]+[.?]", text)))


def in_form(form, text):
    """Supply the JSON that this server does not enforce. Every sentence in it is the model's."""
    claims = [{"text": sentence, "source": 1, "quote": sentence} for sentence in sentences_in(text)]
    return json.dumps({"questions": sentences_in(text)} if form == "FollowUps" else {"claims": claims})


def test_a_real_models_sentences_are_searched_and_are_the_answer_where_the_report_bears_them_out(folder, home, relay):
    with direct_batches():
        ingest([write_note(folder / "a.txt", "KX-1001", *SENTENCES)], home)
    relay.shape = in_form

    answer = ask(home)

    follow_ups, claims = (sentences_in(exchange.said) for exchange in relay.exchanges)
    borne_out = [claim for claim in claims if claim in SENTENCES]
    assert answer.explain.follow_ups == follow_ups != []
    assert [citation.quote for citation in answer.citations] == borne_out != []
    assert answer.answer == " ".join(f"{claim}[{number}]" for number, claim in enumerate(borne_out, start=1))
    dropped = len(claims) - len(borne_out)
    assert answer.notes == ([f"{dropped} unsupported claim(s) of the LLM were dropped."] if dropped else [])


def test_a_real_judge_is_reached_for_every_metric(demo, relay, monkeypatch):
    monkeypatch.setattr(metrics, "JUDGE_TOKENS", 24)
    [marked] = judged(demo, SMALL_LLM).questions
    assert len(marked.scores) + len(marked.errors) == 5
    assert [cause for cause in marked.errors.values() if "Error" in cause or "chat completion" in cause] == []
    assert len([exchange for exchange in relay.exchanges if exchange.said]) >= 5
