"""Scoring one answer with an LLM as the judge."""

from faultbook.cli.demo import SAMPLE_QUESTIONS
from rag_query.evaluation.questions import read_questions
from rag_query.evaluation.scoring import score_answers
from rag_store.workspace import Workspace


def judged(demo, model):
    """Return the evaluation of the first sample question, with one short context so that a real judge is quick."""
    question = read_questions(SAMPLE_QUESTIONS, demo.documents())[0]
    answer = demo.ask(question.question)
    short = answer.contexts[0].model_copy(update={"text": answer.contexts[0].text[:200]})
    workspace = Workspace.open(demo.workspace.home, judge_model=model, llm_seconds=600, llm_reply_tokens=100)
    return score_answers([question], [answer.model_copy(update={"contexts": [short]})], workspace)
