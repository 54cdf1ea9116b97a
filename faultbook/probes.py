"""Probes of the models, programs and services that the settings name.

Each returns a description, or None if the service is not set, and raises any problem with its remedy.
"""

import shutil
from collections.abc import Callable
from typing import Literal

from pydantic import BaseModel

from rag_query.llm.exam import sit_exam
from rag_store.errors import FaultbookError, needing_extra
from rag_store.language.text import counted
from rag_store.models.chat import Llm, LlmFailed
from rag_store.models.embedder import Embedder, local_embedder
from rag_store.models.reader import Reader
from rag_store.models.reranker import LEXICAL, load_reranker
from rag_store.models.runtime import prepare
from rag_store.models.signature import Role
from rag_store.models.witness import Witness
from rag_store.settings import DEFAULT_EMBEDDER, Settings
from rag_store.workspace import Workspace

PROMPT_OVERHEAD_TOKENS = 2000  # for the instructions and the reply
_QUESTION, _PASSAGE = "What failed?", "The bearing failed."


def prepare_models(workspace: Workspace) -> None:
    """Download and export every model that an ingest or a question will need."""
    settings = workspace.settings
    # The largest first, so that the two at work end together.
    models: list[tuple[Role, str]] = [("witness", settings.witness), ("reader", settings.reader), ("nli", settings.nli)]
    models += [("embedder", name) for name in {DEFAULT_EMBEDDER, local_embedder(settings)}]
    prepare(models if settings.reranker == LEXICAL else [*models, ("reranker", settings.reranker)], settings)


def _probe_models(settings: Settings) -> str:
    Embedder(settings).embed_query(_QUESTION)
    load_reranker(settings).score(_QUESTION, [("", _PASSAGE)])
    Reader(settings).read(_QUESTION, [_PASSAGE])
    Witness(settings).log_probabilities(_PASSAGE, _QUESTION, [_PASSAGE])
    return (
        f"{settings.embedder}, {settings.reranker}, {settings.reader} and {settings.witness} run on {settings.device}"
    )


def _probe_libreoffice(_: Settings) -> str:
    return shutil.which("soffice") or "not installed, which matters only for .doc files"


# The prompt of the probe does not mention this form, so only a server that enforces it replies in it.
class _Probe(BaseModel):
    spare_part: Literal["shim"]


def probe_llm(workspace: Workspace) -> str | None:
    """Return whether the endpoint honours a schema, how much context it has, and the model's grade in the exam."""
    if not (model := workspace.settings.llm_model):
        return None
    llm, needed = Llm(model, workspace), workspace.settings.llm_context_tokens + PROMPT_OVERHEAD_TOKENS
    try:
        reply = llm.text_for([{"role": "user", "content": "Say OK."}], _Probe)
        context, grade = llm.context_size(), sit_exam(llm)
    except LlmFailed as error:
        raise FaultbookError(f"{error}. Check llm_model, OPENAI_BASE_URL and OPENAI_API_KEY.") from error
    remarks = [
        f"{model} answers",
        "the server honours a JSON schema" if '"spare_part"' in reply else "the server ignores a JSON schema",
        f"its context is {context:,} tokens" if context else "it does not say how much context it has",
        f"it got {grade.right} of {grade.asked} in the reading exam, "
        + ("so it plans, reads and writes" if grade.has_passed else "so it may only confirm what the agents find"),
    ]
    if grade.has_passed and context and context < needed:
        remarks.append(f"give it {needed:,} tokens (OLLAMA_CONTEXT_LENGTH, or -c), or lower llm_context_tokens")
    return "; ".join(remarks)


def _probe_celery(settings: Settings) -> str | None:
    if not settings.broker_url:
        return None
    with needing_extra("celery"):
        from redis import RedisError

        from rag_assets.workers.celery_runs import NO_WORKER, launcher_of
    celery = launcher_of(settings).celery
    try:
        celery.backend.client.ping()
    except RedisError as error:
        raise FaultbookError(f"Cannot reach Redis at the setting broker_url: {error}") from error
    if not (workers := celery.control.ping(timeout=2)):
        raise FaultbookError(NO_WORKER)
    return f"{counted(len(workers), 'worker answers', 'workers answer')}"


PROBES: dict[str, Callable[[Settings], str | None]] = {
    "models": _probe_models,
    "libreoffice": _probe_libreoffice,
    "celery": _probe_celery,
}
