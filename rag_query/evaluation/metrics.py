"""Defines the evaluation metrics: ragas's LLM metrics if there is a judge, and otherwise metrics that need none."""

import os
import warnings
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel

from rag_query.answers import Answer
from rag_query.evaluation.faithfulness import faithfulness
from rag_query.evaluation.marking import correctness, is_evidence
from rag_query.evaluation.questions import Question
from rag_store.errors import needing_extra
from rag_store.models.chat import Llm
from rag_store.models.embedder import Embedder
from rag_store.models.nli import Nli
from rag_store.workspace import Workspace

# ragas and LangChain read these once, and would otherwise report usage or send traces of the reports' text.
os.environ["RAGAS_DO_NOT_TRACK"] = "true"
os.environ.update({f"{name}_TRACING{suffix}": "false" for name in ("LANGSMITH", "LANGCHAIN") for suffix in ("", "_V2")})
with needing_extra("eval"), warnings.catch_warnings(action="ignore", category=DeprecationWarning):
    from ragas import SingleTurnSample
    from ragas.embeddings.base import BaseRagasEmbedding
    from ragas.llms.base import InstructorBaseRagasLLM
    from ragas.metrics import ExactMatch, IDBasedContextRecall, NonLLMContextPrecisionWithReference, collections

M = TypeVar("M", bound=BaseModel)
_EVIDENCE = "evidence"


@dataclass(frozen=True)
class Metric:
    """A scoring function and a description of its method. `score` returns None where it does not apply."""

    method: str
    score: Callable[[Question, Answer], Awaitable[float | None]]


class _Embeddings(BaseRagasEmbedding):  # type: ignore[misc]
    """An adapter that lets ragas use the workspace's embedder."""

    def __init__(self, embedder: Embedder) -> None:
        super().__init__()
        self.embedder = embedder

    def embed_text(self, text: str, **_: Any) -> list[float]:
        return self.embedder.embed_query(text)

    async def aembed_text(self, text: str, **_: Any) -> list[float]:
        return self.embed_text(text)


class _Judge(InstructorBaseRagasLLM):  # type: ignore[misc]
    """An adapter that lets ragas use our own LLM client, so that it never creates one itself."""

    def __init__(self, llm: Llm) -> None:
        self.llm = llm

    def generate(self, prompt: str, response_model: type[M]) -> M:
        return self.llm.reply_to([{"role": "user", "content": prompt}], response_model)

    async def agenerate(self, prompt: str, response_model: type[M]) -> M:
        return self.generate(prompt, response_model)


def metrics_for(workspace: Workspace) -> dict[str, Metric]:
    """Return the metrics by name: judged by an LLM if `judge_model` is set, and otherwise computed locally."""

    async def table_accuracy(question: Question, answer: Answer) -> float | None:
        return correctness(question, answer) if question.kind == "table" else None

    embeddings, judge = _Embeddings(Embedder(workspace.settings)), workspace.settings.judge_model
    metrics = (
        _judged_metrics(_Judge(Llm(judge, workspace)), embeddings) if judge else _local_metrics(workspace, embeddings)
    )
    return metrics | {
        "table_accuracy": Metric("the value against the expected one, for table questions", table_accuracy)
    }


def _local_metrics(workspace: Workspace, embeddings: _Embeddings) -> dict[str, Metric]:
    """Return the metrics that need no judge, by name."""
    settings, nli = workspace.settings, Nli(workspace.settings)
    precision, recall = NonLLMContextPrecisionWithReference(distance_measure=ExactMatch()), IDBasedContextRecall()
    similarity = collections.SemanticSimilarity(embeddings=embeddings)

    def by_evidence(metric: Any) -> Callable[[Question, Answer], Awaitable[float | None]]:
        """Return a scorer that gives the ragas metric only whether each context is evidence, and not its text."""

        async def score(question: Question, answer: Answer) -> float | None:
            if not question.evidence:
                return None
            labels = [_EVIDENCE if is_evidence(context, question) else context.chunk_id for context in answer.contexts]
            sample = SingleTurnSample(
                retrieved_contexts=labels,
                reference_contexts=[_EVIDENCE],
                retrieved_context_ids=labels,
                reference_context_ids=[_EVIDENCE],
            )
            return float(await metric.single_turn_ascore(sample))

        return score

    async def faithful(_: Question, answer: Answer) -> float | None:
        return faithfulness(answer, nli, workspace) if answer.status == "answered" else None

    async def correct(question: Question, answer: Answer) -> float | None:
        return correctness(question, answer)

    async def relevant(question: Question, answer: Answer) -> float | None:
        if answer.status != "answered":
            return None
        return float((await similarity.ascore(reference=question.question, response=answer.answer)).value)

    return {
        "context_precision": Metric(
            "ragas NonLLMContextPrecisionWithReference, by evidence page", by_evidence(precision)
        ),
        "context_recall": Metric("ragas IDBasedContextRecall, by any evidence page", by_evidence(recall)),
        "faithfulness": Metric(f"{settings.nli} on each sentence; for tables, the SQL run again", faithful),
        "answer_correctness": Metric("the value or key facts against the expected ones", correct),
        "answer_relevancy": Metric(
            f"ragas SemanticSimilarity of question and answer, by {settings.embedder}", relevant
        ),
    }


def _judged_metrics(judge: _Judge, embeddings: _Embeddings) -> dict[str, Metric]:
    """Return the metrics that an LLM judges, by name."""

    def judged_metric(metric: Any, *required_inputs: str) -> Metric:
        """Wrap a ragas metric. An empty input gives None, or 0 if the metric needs a reference and there is one."""

        async def score(question: Question, answer: Answer) -> float | None:
            if question.kind == "unanswerable":
                return correctness(question, answer) if {"reference", "response"} <= set(required_inputs) else None
            inputs = {
                "reference": question.expected,
                "response": answer.answer if answer.status == "answered" else "",
                "retrieved_contexts": [context.text for context in answer.contexts],
            }
            if not all(inputs[name] for name in required_inputs):
                return 0.0 if "reference" in required_inputs and question.expected else None
            return float(
                (
                    await metric.ascore(
                        user_input=question.question, **{name: inputs[name] for name in required_inputs}
                    )
                ).value
            )

        return Metric(f"ragas {type(metric).__name__}, judged by {judge.llm.model}", score)

    return {
        "context_precision": judged_metric(
            collections.ContextPrecisionWithReference(llm=judge), "reference", "retrieved_contexts"
        ),
        "context_recall": judged_metric(collections.ContextRecall(llm=judge), "reference", "retrieved_contexts"),
        "faithfulness": judged_metric(collections.Faithfulness(llm=judge), "response", "retrieved_contexts"),
        "answer_correctness": judged_metric(
            collections.AnswerCorrectness(llm=judge, embeddings=embeddings), "reference", "response"
        ),
        "answer_relevancy": judged_metric(collections.AnswerRelevancy(llm=judge, embeddings=embeddings), "response"),
    }
