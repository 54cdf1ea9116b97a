"""With a scripted LLM: questions in several steps or across cases, summaries, figures, and showing the steps."""

import json

import pytest
from support.browsing import client_of, served
from support.endpoint import source_with
from support.helpers import invoke

from rag_query import Filters, Library

pytestmark = pytest.mark.slow

LIVES = {
    "BF-2211": ("Bearing BRG-6319 had run for 5,870 hours when it failed.", "5,870 hours"),
    "GW-2304": ("The gearbox had run for 14,200 hours since new", "14,200 hours"),
}
STEPS = [f"How many hours had the failed part run in {case}?" for case in LIVES]
GAP = "How much longer did the gearbox of GW-2304 run than the bearing of BF-2211?"


def read_life(data):
    for quote, value in LIVES.values():
        if source := source_with(quote, data):
            return {"claims": [{"source": source, "quote": quote, "text": quote}], "verdict": "stated", "value": value}
    return {"verdict": "not_stated"}


@pytest.fixture(autouse=True)
def in_two_steps(endpoint):
    endpoint.replies["Understanding"] = {"form": "fact", "steps": STEPS}
    endpoint.replies["Reading"] = read_life
    endpoint.replies["Conclusion"] = {"uses": [1, 2], "calculation": "f2 - f1"}


def test_each_step_is_cited_and_one_call_concludes(assisted, endpoint):
    answer = assisted.ask(GAP)
    assert (answer.value, answer.answer.split("\n")[0]) == ("8330 h", "14,200 hours - 5,870 hours = 8330 h.")
    assert [citation.file for citation in answer.citations] == ["bearing-fluting-BF-2211.pdf", "gear-wear-GW-2304.pdf"]
    assert endpoint.forms == ["Exam", "Understanding", "Reading", "Reading", "Conclusion"]


def test_a_conclusion_with_a_figure_of_its_own_is_not_given(assisted, endpoint):
    endpoint.replies["Conclusion"] = {"uses": [1, 2], "value": "8,430 hours", "text": "It ran 8,430 hours longer."}
    answer = assisted.ask(GAP)
    assert "8,430" not in f"{answer.value} {answer.answer}"
    assert any("a figure that the findings lack" in note for note in answer.notes)


def test_a_step_cannot_leave_the_filters(assisted, endpoint):
    answer = assisted.ask("How long did both of them run?", Filters(case="BF-2211"))
    assert "14,200" not in json.dumps(endpoint.requests) + answer.answer


def test_a_question_across_cases_gives_a_cited_line_for_each_and_says_how_many_were_examined(assisted, endpoint):
    endpoint.replies["Understanding"] = {"form": "fact", "each_case": "How many hours had the failed part run?"}
    endpoint.replies["Conclusion"] = {"uses": [1, 2], "calculation": "count"}
    answer = assisted.ask("In how many cases did the part fail within 20,000 hours of running?")
    assert (answer.value, answer.notes[0], len(answer.citations)) == ("2", "Examined: 2 of 2 cases.", 2)
    assert sorted(line.split(":")[0] for line in answer.answer.split("\n")[1:]) == list(LIVES)


def test_a_summary_is_the_models_prose_as_far_as_it_follows(assisted, endpoint):
    claims = {
        "The bearing failed by electrical erosion.": "Electrical erosion made the bearing fail.",
        "The long unshielded cable made the discharges stronger.": "The cable had no effect on the discharges.",
        "The fan was struck by lightning.": "The fan was struck by lightning.",
    }
    endpoint.replies["Understanding"] = {"form": "summary"}
    endpoint.replies["Summary"] = lambda data: {
        "claims": [{"source": source_with(quote, data), "quote": quote, "text": text} for quote, text in claims.items()]
    }
    answer = assisted.ask("Summarise case BF-2211.")
    assert answer.answer == (
        "Electrical erosion made the bearing fail.[1] The long unshielded cable made the discharges stronger.[2]"
    )
    assert ([citation.quote for citation in answer.citations], len(answer.notes)) == (list(claims)[:2], 2)


def test_a_figure_is_sent_only_if_the_setting_allows_and_its_reading_is_marked(assisted, endpoint):
    question = "At what speed does the chart of discharge rate in BF-2211 peak?"
    endpoint.replies |= {"Understanding": {"form": "figure"}, "Sight": {"text": "At 1,200 rpm.", "value": "1,200 rpm"}}
    assert (assisted.ask(question).from_figure, "Sight" in endpoint.forms) == (False, False)
    with Library(assisted.workspace.home, llm_model="scripted", llm_images=True) as library:
        answer = library.ask(question)
    assert (answer.value, answer.from_figure, answer.confidence) == ("1,200 rpm", True, None)
    assert answer.citations[0].quote.startswith("Figure 3")
    assert endpoint.requests[-1]["messages"][1]["content"][1]["image_url"]["url"].startswith(
        "data:image/png;base64,iVBOR"
    )


@pytest.mark.slow
def test_the_terminal_and_the_api_show_each_step(assisted):
    home, step = assisted.workspace.home, f"Step 2 of 2: {STEPS[1]}"
    result = invoke("ask", GAP, "--explain", home=home, llm_model="scripted")
    assert (step in " ".join(result.stderr.split()), step in result.stdout) == (True, False)
    assert "'calls': 5" in result.stdout
    with served(home, llm_model="scripted") as address, client_of(address) as client:
        lines = [json.loads(line) for line in client.post("/api/ask/steps", json={"question": GAP}).iter_lines()]
        assert ({"step": step} in lines, lines[-1]["answer"]["value"]) == (True, "8330 h")
        assert "empty" in client.post("/api/ask/steps", json={"question": " "}).json()["detail"]
