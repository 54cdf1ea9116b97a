"""The connection to a Weaviate server: bounded retries, and errors that say what to do."""

from collections.abc import Callable
from threading import Lock
from typing import TypeVar

import httpx
import weaviate
from pydantic import AnyHttpUrl
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential
from weaviate.classes.init import AdditionalConfig, Auth, Timeout
from weaviate.exceptions import UnexpectedStatusCodeError, WeaviateBaseError, WeaviateConnectionError

from rag_store.errors import IndexUnavailable, UsageError
from rag_store.settings import Settings

T = TypeVar("T")

ATTEMPTS = 4  # with waits of 0.5, 1 and 2 s
DEFAULT_GRPC_PORT = 50051
_CLOUD_DOMAINS = (".weaviate.cloud", ".weaviate.network")
_FAILURES = (WeaviateBaseError, httpx.HTTPError)


def endpoints(url: AnyHttpUrl, grpc_url: AnyHttpUrl | None) -> tuple[tuple[str, int, bool], tuple[str, int, bool]]:
    """Return (host, port, uses TLS) for HTTP and for gRPC, since Weaviate needs both."""
    host, port, secure = _endpoint(url)
    if grpc_url:
        return (host, port, secure), _endpoint(grpc_url)
    if host.endswith(_CLOUD_DOMAINS):
        cluster, domain = host.split(".", 1)
        return (host, 443, True), (
            f"{cluster}.grpc.{domain}" if host.endswith(".network") else f"grpc-{host}",
            443,
            True,
        )
    return (host, port, secure), (host, DEFAULT_GRPC_PORT, secure)


def _endpoint(url: AnyHttpUrl) -> tuple[str, int, bool]:
    return url.host or "", url.port or 80, url.scheme == "https"


class Server:
    """A connection to a Weaviate server, which is opened on first use."""

    def __init__(self, url: AnyHttpUrl, settings: Settings) -> None:
        self._http, self._grpc = endpoints(url, settings.weaviate_grpc_url)
        if self._http[:2] == self._grpc[:2]:
            raise UsageError(
                "Weaviate's HTTP and gRPC need different ports or hosts; check FAULTBOOK_WEAVIATE_GRPC_URL."
            )
        self._key = settings.weaviate_api_key
        self._client: weaviate.WeaviateClient | None = None
        self._lock = Lock()
        self.address = f"{url.scheme}://{url.host}:{url.port}"

    def call(self, action: Callable[[weaviate.WeaviateClient], T]) -> T:
        """Return the result of the action on the client, with retries. The action must be safe to repeat.

        Raise IndexUnavailable if the server refuses access, or still fails after ATTEMPTS tries.
        """
        retrying = Retrying(
            retry=retry_if_exception(lambda error: isinstance(error, _FAILURES) and not _is_refusal(error)),
            stop=stop_after_attempt(ATTEMPTS),
            wait=wait_exponential(0.5),
            reraise=True,
        )
        try:
            return retrying(lambda: action(self._ready_client()))
        except _FAILURES as error:
            if isinstance(error, UnexpectedStatusCodeError) and error.status_code == 422:
                raise IndexUnavailable(
                    f"Weaviate at {self.address} is up, but rejects the request: {error.error}"
                ) from error
            if _is_refusal(error):
                raise IndexUnavailable(
                    f"Weaviate at {self.address} refused access. Check FAULTBOOK_WEAVIATE_API_KEY and its rights."
                ) from error
            cause = " ".join(str(_root_cause(error)).split())[:300]
            raise IndexUnavailable(
                f"Weaviate at {self.address} (gRPC port {self._grpc[1]}) is down or failing, after {ATTEMPTS} tries: "
                f"{cause}\nStart it, or check FAULTBOOK_WEAVIATE_URL and FAULTBOOK_WEAVIATE_GRPC_URL."
            ) from error

    def close(self) -> None:
        with self._lock:
            if self._client:
                self._client.close()
            self._client = None

    def _ready_client(self) -> weaviate.WeaviateClient:
        """Return the client, connecting if need be. Raise an error if the server is not ready."""
        with self._lock:
            if self._client is None:
                self._client = weaviate.connect_to_custom(
                    *self._http,
                    *self._grpc,
                    auth_credentials=Auth.api_key(self._key.get_secret_value()) if self._key else None,
                    # With TLS the environment may name a private certificate authority. Without, its proxy is unwanted.
                    additional_config=AdditionalConfig(
                        timeout=Timeout(init=5, query=30, insert=90), trust_env=self._http[2]
                    ),
                    skip_init_checks=True,  # they include asking a public package index for the newest client
                )
            client = self._client
        # On a dead server the client's own gRPC retries take a minute; this takes a millisecond.
        if not client.is_ready():
            raise WeaviateConnectionError("the server does not answer as ready")
        return client


def _is_refusal(error: BaseException) -> bool:
    """Return whether the server denied access or rejected the request, which no retry will change."""
    return isinstance(error, UnexpectedStatusCodeError) and error.status_code in (401, 403, 422)


def _root_cause(error: BaseException) -> BaseException:
    """Return the earliest error in the chain that has a message.

    The client's own message leaves out what went wrong, such as a certificate that is not trusted.
    """
    earlier = error.__cause__ or error.__context__
    return _root_cause(earlier) if earlier and str(earlier) else error
