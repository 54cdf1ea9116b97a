"""An OpenAI-compatible endpoint on loopback whose replies a test scripts, so that it can also misbehave."""

import json
import threading
import tomllib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files

EXAM = tomllib.loads((files("rag_query.llm") / "exam.toml").read_text("utf-8"))["questions"]
FULL_MARKS = {f"q{number}": question["answers"][0] for number, question in enumerate(EXAM, start=1)}


def exam_with(right):
    return {key: answer if number < right else "purple" for number, (key, answer) in enumerate(FULL_MARKS.items())}


def completion(content, finish_reason="stop", refusal=None, **fields):
    text = content if isinstance(content, str | None) else json.dumps(content)
    return {"choices": [{"finish_reason": finish_reason, "message": {"content": text, "refusal": refusal}}], **fields}


def data_of(request):
    content = request["messages"][-1]["content"]
    return json.loads(content if isinstance(content, str) else content[0]["text"])


def form_of(request):
    return request["response_format"]["json_schema"]["name"]


def source_with(text, data):
    """Return the number of the first source that the model was shown with this text, or 0."""
    sources = [source for report in data["reports"] for source in report["sources"]]
    return next((source["source"] for source in sources if text in source.get("text", source.get("table"))), 0)


class Endpoint(ThreadingHTTPServer):
    """`replies` has, by the name of the form, the reply or a function from the request's data to it.

    Replace `respond` to give any status and body. `pages` has the bodies for GET, by path.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests, self.pages = [], {}
        self.replies = {"Exam": FULL_MARKS, "Understanding": {"form": "fact"}}

    def respond(self, request):
        reply = self.replies[form_of(request)]
        return 200, completion(reply(data_of(request)) if callable(reply) else reply)

    @property
    def forms(self):
        return [form_of(request) for request in self.requests]

    def sent(self, form):
        return [data_of(request) for request in self.requests if form_of(request) == form]

    def handle_error(self, *_):
        pass  # a client that has timed out has closed its socket


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send(*self.server.respond(self.server.requests[-1]))

    def do_GET(self):
        self.send(200 if self.path in self.server.pages else 404, self.server.pages.get(self.path, {}))

    def send(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def scripted_endpoint(monkeypatch):
    with Endpoint() as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        yield server
        server.shutdown()
