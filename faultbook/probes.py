"""Probes of the models, programs and services that the settings name.

Each returns a description, or None if the service is not set, and raises any problem with its remedy.
"""

import shutil
from collections.abc import Callable

from rag_store.errors import FaultbookError, needing_extra
from rag_store.models.embedder import Embedder
from rag_store.models.reader import Reader
from rag_store.models.remote import openai_client
from rag_store.models.reranker import load_reranker
from rag_store.models.witness import Witness
from rag_store.settings import Settings

_QUESTION, _PASSAGE = "What failed?", "The bearing failed."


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


def _probe_llm(settings: Settings) -> str | None:
    if not settings.llm_model:
        return None
    from openai import OpenAIError

    client = openai_client(settings.llm_seconds, retries=0)
    try:
        client.chat.completions.create(
            model=settings.llm_model, messages=[{"role": "user", "content": "Say OK."}], max_completion_tokens=16
        )
    except OpenAIError as error:
        raise FaultbookError(
            f"{type(error).__name__}: {str(error)[:200]} Check llm_model, OPENAI_BASE_URL and OPENAI_API_KEY."
        ) from error
    return f"{settings.llm_model} answers at {client.base_url.host}"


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
    return f"{len(workers)} worker(s) answer"


PROBES: dict[str, Callable[[Settings], str | None]] = {
    "models": _probe_models,
    "libreoffice": _probe_libreoffice,
    "llm": _probe_llm,
    "celery": _probe_celery,
}
