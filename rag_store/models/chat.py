"""Asking an LLM at any OpenAI-compatible endpoint for JSON of a given form."""

import base64
import json
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, ValidationError

from rag_store.models.context_size import OLLAMA, context_size
from rag_store.models.remote import openai_client
from rag_store.workspace import Workspace
from rag_store.workspace.replies import store_reply, stored_reply

if TYPE_CHECKING:
    from openai.types.chat import ChatCompletion

M = TypeVar("M", bound=BaseModel)
Message = dict[str, Any]

RETRIES = 1
# A server may cut a long prompt without a word. No tokenizer gives many fewer tokens than a text has pieces.
MIN_TOKENS_PER_PIECE = 0.8
_PIECE = re.compile(r"[^\W\d]+|\d{1,3}|[^\w\s]+")
# By endpoint and model, the parameters that it has refused. Hosted reasoning models refuse these two.
_refused: dict[tuple[str, str], set[str]] = {}


class LlmFailed(Exception):
    """The endpoint failed, or its reply was not what was asked for."""


class EndpointDown(LlmFailed):
    """The endpoint could not be reached or gave an error, so another request would fare no better."""


class PromptTooLong(LlmFailed):
    """The prompt does not fit the model's context."""


@dataclass
class Usage:
    """The requests sent, with their tokens as the endpoint counts them, and the number answered from the cache."""

    calls: int = 0
    cached: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0
    seconds: float = 0.0


class Llm:
    """A chat model whose replies are validated against a pydantic model, and cached in the workspace."""

    def __init__(self, model: str, workspace: Workspace) -> None:
        self.model, self.workspace, self.usage = model, workspace, Usage()
        self._client = openai_client(workspace.settings.llm_seconds, RETRIES)
        self._refused = _refused.setdefault((str(self._client.base_url), model), set())
        self._is_ollama = False

    def ask(self, instructions: str, data: dict[str, object], form: type[M], png: bytes | None = None) -> M:
        """Send the instructions, the data and any picture, and return the reply as a `form`.

        Text from reports goes in `data`, which is sent as JSON in the user's turn, and never among the instructions.
        """
        content: object = json.dumps(data, ensure_ascii=False)
        if png:
            address = f"data:image/png;base64,{base64.b64encode(png).decode()}"
            content = [{"type": "text", "text": content}, {"type": "image_url", "image_url": {"url": address}}]
        return self.reply_to([{"role": "system", "content": instructions}, {"role": "user", "content": content}], form)

    def reply_to(self, messages: list[Message], form: type[M]) -> M:
        """Return the reply to the messages as a `form`, or raise LlmFailed."""
        request = [str(self._client.base_url), self.model, messages, form.model_json_schema()]
        with suppress(ValidationError):  # none is stored, or it is damaged
            stored = form.model_validate_json(stored_reply(self.workspace, request) or "")
            self.usage.cached += 1
            return stored
        # Some servers ignore the schema, and the model's JSON then follows its thinking or stands in a code fence.
        text = self.text_for(messages, form).rpartition("</think>")[2]
        try:
            reply = form.model_validate_json(text[text.find("{") : text.rfind("}") + 1])
        except ValidationError as error:
            raise LlmFailed("its reply was not the JSON that was asked for") from error
        store_reply(self.workspace, request, reply.model_dump_json())
        return reply

    def text_for(self, messages: list[Message], form: type[BaseModel]) -> str:
        """Send the messages with the form's schema, and return the text of the reply. Raise LlmFailed if it is not whole."""
        started = time.perf_counter()
        try:
            completion = self._send(messages, form)
            choice, counted = completion.choices[0], completion.usage
            text, refusal = choice.message.content or "", choice.message.refusal
            self._is_ollama = completion.system_fingerprint == OLLAMA
        except (AttributeError, IndexError, TypeError, ValueError) as error:  # the client does not validate replies
            raise EndpointDown("its reply was not a chat completion") from error
        finally:
            self.usage.calls += 1
            self.usage.seconds += time.perf_counter() - started
        if counted and counted.prompt_tokens:
            self.usage.prompt_tokens += counted.prompt_tokens
            self.usage.reply_tokens += counted.completion_tokens or 0
            # Ollama cuts it to the size of the context or, in later versions, to half of that.
            is_full = self._is_ollama and counted.prompt_tokens + 1 >= (self.context_size() or inf)
            if is_full or counted.prompt_tokens < MIN_TOKENS_PER_PIECE * _count_pieces(messages):
                raise PromptTooLong(f"it read only {counted.prompt_tokens:,} tokens of the prompt")
        if refusal or choice.finish_reason == "content_filter":
            raise LlmFailed(f"it refused: {(refusal or 'a content filter stopped the reply')[:200]}")
        if choice.finish_reason == "length":
            raise LlmFailed("its reply was cut short by llm_reply_tokens or by the size of its context")
        return text

    def context_size(self) -> int | None:
        """Return how many tokens the model can read, if its server says. Call this after a request has been answered."""
        return context_size(self._client, self.model, is_ollama=self._is_ollama)

    def _send(self, messages: list[Any], form: type[BaseModel]) -> "ChatCompletion":
        """Return the endpoint's reply. If it refuses a parameter by name, send the request again without it."""
        import openai  # slow to import, and most workspaces never need it

        # Ollama reads only max_tokens, and samples at a temperature of 1 unless told.
        cap = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        options: dict[str, Any] = {cap: self.workspace.settings.llm_reply_tokens}
        options |= {} if "temperature" in self._refused else {"temperature": 0}
        schema = openai.pydantic_function_tool(form)["function"]["parameters"]
        options["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": form.__name__, "schema": schema, "strict": True},
        }
        try:
            completion: ChatCompletion = self._client.chat.completions.create(
                model=self.model, messages=messages, **options
            )
        except openai.OpenAIError as error:
            cause = f"{type(error).__name__}: {str(error)[:200]}"
            if not isinstance(error, openai.BadRequestError):
                raise EndpointDown(cause) from error
            if re.search(r"context[ _](?:length|size|window)", str(error)):
                raise PromptTooLong(cause) from error
            if not (
                named := {name for name in ("max_tokens", "temperature") if name in options and name in str(error)}
            ):
                raise EndpointDown(cause) from error
            self._refused |= named
            return self._send(messages, form)
        return completion


def _count_pieces(messages: list[Message]) -> int:
    """Return the number of words, groups of digits and runs of signs in the messages' plain text."""
    return sum(len(_PIECE.findall(message["content"])) for message in messages if isinstance(message["content"], str))
