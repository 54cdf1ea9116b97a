"""Asking an LLM at any OpenAI-compatible endpoint for JSON of a given form."""

import json
import re
from typing import TypeVar

import openai
from openai.types.chat import ChatCompletionMessageParam
from pydantic import BaseModel, ValidationError

from rag_store.models.remote import openai_client
from rag_store.settings import Settings

M = TypeVar("M", bound=BaseModel)

RETRIES = 1


class LlmFailed(Exception):
    """The endpoint failed, or its reply was not what was asked for."""


class Llm:
    """A chat model whose replies are validated against a pydantic model."""

    def __init__(self, model: str, settings: Settings) -> None:
        self.model = model
        self._client = openai_client(settings.llm_seconds, RETRIES)

    def ask(self, instructions: str, data: dict[str, object], form: type[M], max_tokens: int) -> M:
        """Send the instructions and the data, and return the reply as a `form`.

        Text from reports goes in `data`, which is sent as JSON in the user's turn, and never among the instructions.
        """
        user_message = json.dumps(data, ensure_ascii=False)
        return self.reply_to(
            [{"role": "system", "content": instructions}, {"role": "user", "content": user_message}], form, max_tokens
        )

    def reply_to(self, messages: list[ChatCompletionMessageParam], form: type[M], max_tokens: int) -> M:
        """Send the messages and return the reply as a `form`, or raise LlmFailed."""
        try:
            reply = self._client.chat.completions.create(
                model=self.model,
                messages=messages,
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": form.__name__, "schema": form.model_json_schema()},
                },
                max_completion_tokens=max_tokens,
            )
            text = reply.choices[0].message.content or ""
        except openai.OpenAIError as error:
            raise LlmFailed(f"{type(error).__name__}: {str(error)[:200]}") from error
        except (AttributeError, IndexError, TypeError, ValueError) as error:  # the client does not validate replies
            raise LlmFailed("its reply was not a chat completion") from error
        try:
            # Some servers ignore response_format, and the model then wraps its JSON in prose or a code fence.
            return form.model_validate_json(match[0] if (match := re.search(r"(?s)\{.*\}", text)) else text)
        except ValidationError as error:
            raise LlmFailed("its reply was not the JSON that was asked for") from error
