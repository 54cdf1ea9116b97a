"""A real Ollama server on loopback, with a real small model."""

import os
import shutil
import subprocess

import pytest
from huggingface_hub import snapshot_download
from support.helpers import SMALL_LLM
from support.judging import judged
from support.processes import eventually, free_port, is_listening, running

from faultbook.probes import probe_llm
from rag_query import Library
from rag_query.llm.reading import SimpleReading
from rag_store.models.chat import Llm, PromptTooLong
from rag_store.workspace import Workspace

pytestmark = pytest.mark.skipif(not shutil.which("ollama"), reason="ollama is not installed; .ci/run installs it")

MODEL, CONTEXT = "small", 2048
CHAT_TEMPLATE = (
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"
)
QUESTIONS = {
    "What was the peak shaft voltage in BF-2211?": "38 V",
    "How many hours had bearing BRG-6319 run when it failed?": "5,870 hours",
    "How deep was the sludge in the sump of GW-2304?": "6 mm",
}


@pytest.fixture(scope="module")
def ollama_url(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("ollama"), free_port()
    # Ollama follows no links out of the folder that it imports.
    weights = snapshot_download(SMALL_LLM, allow_patterns=["*.json", "*.safetensors"], ignore_patterns=["*/*"])
    shutil.copytree(weights, folder / "weights")
    (folder / "Modelfile").write_text(f'FROM weights\nTEMPLATE """{CHAT_TEMPLATE}"""\nPARAMETER num_thread 1\n')
    variables = {"HOME": str(folder), "OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1"}
    with running("ollama", "serve", OLLAMA_CONTEXT_LENGTH=CONTEXT, **variables) as server:
        eventually(lambda: is_listening(port) or server.poll() is not None)
        create = ["ollama", "create", MODEL, "--quantize", "q8_0"]
        subprocess.run(create, cwd=folder, env=os.environ | variables, check=True, capture_output=True)
        yield f"http://127.0.0.1:{port}/v1"


@pytest.fixture(scope="module")
def library(demo_home, ollama_url, tmp_path_factory):
    home = shutil.copytree(demo_home, tmp_path_factory.mktemp("assisted") / "home")
    with (
        pytest.MonkeyPatch.context() as patch,
        Library(home, llm_model=MODEL, llm_seconds=600, llm_reply_tokens=400) as library,
    ):
        patch.setenv("OPENAI_BASE_URL", ollama_url)
        yield library


def test_doctor_learns_what_the_server_and_the_model_can_do(library):
    remarks = probe_llm(library.workspace).split("; ")
    assert remarks[1:3] == ["the server honours a JSON schema", f"its context is {CONTEXT:,} tokens"]
    assert remarks[3].endswith("so it may only confirm what the agents find")


def test_the_model_contributes_and_spoils_nothing(library, demo):
    answers = [library.ask(question) for question in QUESTIONS]
    assert [answer.value for answer in answers] == [demo.ask(question).value for question in QUESTIONS]
    assert all(expected in answer.value for answer, expected in zip(answers, QUESTIONS.values(), strict=True))
    written = [answer for answer in answers if answer.llm == MODEL]
    assert written, [answer.notes for answer in answers]
    assert all(answer.value in answer.citations[0].quote for answer in written)


def test_a_prompt_that_ollama_cuts_without_a_word_is_noticed(library):
    llm = Llm(MODEL, Workspace.open(library.workspace.home, llm_seconds=600, llm_reply_tokens=100))
    with pytest.raises(PromptTooLong):
        llm.ask("Quote the report.", {"report": "The seal leaked at dawn. " * 400}, SimpleReading)


def test_a_real_judge_gives_scores(library):
    [marked] = judged(library, MODEL).questions
    assert len(marked.scores) + len(marked.errors) == 5
    assert marked.scores.keys() & {"context_precision", "answer_relevancy"}
    assert [cause for cause in marked.errors.values() if "Error" in cause or "chat completion" in cause] == []
