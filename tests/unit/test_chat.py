"""The chat client against the ways in which real services differ, each as its documentation or source has it."""

import time

import pytest
from pydantic import BaseModel
from support.endpoint import completion, exam_with

from faultbook.probes import probe_llm
from rag_store.errors import FaultbookError, IndexUnavailable
from rag_store.models.chat import EndpointDown, Llm, LlmFailed, PromptTooLong
from rag_store.models.remote import remote_vectors
from rag_store.workspace import Workspace
from rag_store.workspace.replies import forget_replies

LONG = {"text": "The seal leaked. " * 500}


class Part(BaseModel):
    name: str
    count: int | None = None


@pytest.fixture
def llm(endpoint, tmp_path):
    endpoint.replies["Part"] = {"name": "seal"}
    return Llm(tmp_path.name, Workspace.open(tmp_path))


def ask(llm, data=None):
    return llm.ask("Name the part.", data or {"text": "The seal leaked."}, Part)


def error(message):
    return 400, {"error": {"message": message}}


def test_the_request_has_a_strict_schema_no_sampling_and_the_cap_that_ollama_reads(llm, endpoint):
    assert ask(llm) == Part(name="seal")
    [request] = endpoint.requests
    form = request["response_format"]["json_schema"]
    assert (request["temperature"], request["max_tokens"], form["strict"]) == (0, 8000, True)
    assert (form["schema"]["required"], form["schema"]["additionalProperties"]) == (["name", "count"], False)
    assert [(message["role"], "seal" in message["content"]) for message in request["messages"]] == [
        ("system", False),
        ("user", True),
    ]


def test_parameters_that_a_reasoning_model_refuses_are_left_out_from_then_on(llm, endpoint):
    def respond(request):
        if "max_tokens" in request:
            return error("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if "temperature" in request:
            return error("Unsupported value: 'temperature' does not support 0 with this model.")
        return 200, completion({"name": "seal"})

    endpoint.respond = respond
    assert ask(llm).name == ask(Llm(llm.model, llm.workspace), {"text": "Another seal."}).name == "seal"
    assert [request.get("max_completion_tokens") for request in endpoint.requests] == [None, 8000, 8000, 8000]


@pytest.mark.parametrize(
    "text", ['<think>Is it {"name": "ring"}?</think>{"name": "seal"}', '```json\n{"name": "seal"}\n```']
)
def test_json_after_thinking_or_in_a_fence_is_read(llm, endpoint, text):
    endpoint.replies["Part"] = text
    assert ask(llm).name == "seal"


@pytest.mark.parametrize(
    ("response", "kind", "cause"),
    [
        ((200, completion({"name": "se"}, "length")), LlmFailed, "cut short by llm_reply_tokens"),
        ((200, completion(None, refusal="I cannot help.")), LlmFailed, "refused: I cannot help"),
        ((200, completion("", "content_filter")), LlmFailed, "content filter"),
        ((200, completion("I like gears.")), LlmFailed, "not the JSON"),
        ((200, {"choices": []}), EndpointDown, "not a chat completion"),
        ((401, {}), EndpointDown, "AuthenticationError"),
        (error("the request exceeds the available context size"), PromptTooLong, "context size"),
        ((200, completion({"name": "seal"}, usage={"prompt_tokens": 512})), PromptTooLong, "only 512 tokens"),
    ],
)
def test_a_reply_that_is_not_whole_fails_with_its_cause_and_is_not_kept(llm, endpoint, response, kind, cause):
    endpoint.respond = lambda _: response
    with pytest.raises(LlmFailed, match=cause) as raised:
        ask(llm, LONG)
    assert (raised.type, list(llm.workspace.replies.glob("*"))) == (kind, [])


def test_silence_is_given_up_on(endpoint, tmp_path):
    endpoint.respond = lambda _: time.sleep(2)
    with pytest.raises(EndpointDown, match="APITimeoutError"):
        ask(Llm("slow", Workspace.open(tmp_path, llm_seconds=0.05)))


@pytest.mark.parametrize(("context", "is_cut"), [(2048, True), (4096, False)])
def test_a_prompt_that_fills_ollamas_context_was_cut(llm, endpoint, context, is_cut):
    reply = completion({"name": "seal"}, usage={"prompt_tokens": 2048}, system_fingerprint="fp_ollama")
    endpoint.respond = lambda _: (200, reply)
    endpoint.pages["/api/ps"] = {"models": [{"name": f"{llm.model}:latest", "context_length": context}]}
    if is_cut:
        with pytest.raises(PromptTooLong):
            ask(llm, LONG)
    else:
        assert (ask(llm, LONG).name, llm.usage.prompt_tokens) == ("seal", 2048)


def test_an_equal_request_is_sent_once_until_the_replies_are_forgotten(llm, endpoint):
    assert ask(llm) == ask(llm)
    assert (llm.usage.calls, llm.usage.cached) == (1, 1)
    ask(Llm("another model", llm.workspace))
    forget_replies(llm.workspace)
    ask(llm)
    assert len(endpoint.requests) == 3


def test_doctor_says_what_the_endpoint_can_do(endpoint, tmp_path):
    workspace = Workspace.open(tmp_path, llm_model="big")
    endpoint.replies["_Probe"] = {"spare_part": "shim"}
    endpoint.pages["/v1/models"] = {"data": [{"id": "big", "meta": {"n_ctx": 4096}}]}
    assert probe_llm(workspace).split("; ") == [
        "big answers",
        "the server honours a JSON schema",
        "its context is 4,096 tokens",
        "it got 20 of 20 in the reading exam, so it plans, reads and writes",
        "give it 5,000 tokens (OLLAMA_CONTEXT_LENGTH, or -c), or lower llm_context_tokens",
    ]
    endpoint.replies |= {"_Probe": "OK.", "Exam": exam_with(9)}
    endpoint.pages.clear()
    assert probe_llm(Workspace.open(tmp_path, llm_model="small")).split("; ")[1:] == [
        "the server ignores a JSON schema",
        "it does not say how much context it has",
        "it got 9 of 20 in the reading exam, so it may only confirm what the agents find",
    ]
    endpoint.respond = lambda _: (401, {})
    with pytest.raises(FaultbookError, match="Check llm_model"):
        probe_llm(workspace)


@pytest.mark.parametrize(
    "data",
    [
        [{"embedding": [1.0]}, {"embedding": [2.0]}],
        [{"index": 1, "embedding": [2.0]}, {"index": 0, "embedding": [1.0]}],
    ],
)
def test_embeddings_are_put_in_order_by_their_index_if_they_have_one(endpoint, data):
    endpoint.respond = lambda _: (200, {"data": data})
    assert remote_vectors("openai:tiny", ["a", "b"], 5) == [[1.0], [2.0]]
    with pytest.raises(IndexUnavailable, match="openai:tiny failed"):
        remote_vectors("openai:tiny", ["a", "b", "c"], 5)
