"""Finding failure modes and parts in text."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from rag_store.errors import UnreadableFile, UsageError
from rag_store.files.encoding import decode
from rag_store.language.negation import is_denied
from rag_store.language.text import sentences


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    modes: dict[str, list[str]] = {}
    other: dict[str, list[str]] = {}


@dataclass(frozen=True)
class ModeMention:
    mode: str
    sentence: str
    denied: bool
    start: int = 0
    end: int = 0


@dataclass(frozen=True)
class Vocabulary:
    mode_of_term: dict[str, str | None]
    mode_pattern: re.Pattern[str]
    part_pattern: re.Pattern[str]

    def mentions(self, text: str) -> list[ModeMention]:
        return [
            ModeMention(mode, sentence, is_denied(sentence.lower(), *match.span()), *match.span())
            for sentence in sentences(text)
            for match in self.mode_pattern.finditer(sentence.lower())
            if (mode := self.mode_of_term[_spaced(match[1])])
        ]

    def modes(self, text: str) -> list[str]:
        """Those that the text names without denying them: "no pitting was found" is not pitting."""
        return list(dict.fromkeys(mention.mode for mention in self.mentions(text) if not mention.denied))

    def parts(self, text: str) -> list[str]:
        return list(dict.fromkeys(self.part_pattern.findall(text.lower())))


@cache
def load_vocabulary(extra: Path | None) -> Vocabulary:
    sources = [_File(**tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text("utf-8")))]
    if extra:
        try:
            sources.append(_File(**tomllib.loads(decode(extra.read_bytes()))))
        except (OSError, UnreadableFile, tomllib.TOMLDecodeError, ValidationError) as error:
            raise UsageError(f"Cannot read the vocabulary file {extra}: {error}") from error
    terms: dict[str, str | None] = {}
    for source in sources:
        terms |= {_spaced(term): mode for mode, spellings in source.modes.items() for term in spellings}
        terms |= dict.fromkeys(map(_spaced, source.other.get("not_modes", [])))
    parts = [_spaced(part) for source in sources for part in source.other.get("parts", [])]
    return Vocabulary(terms, _any_of(list(terms)), _any_of(parts))


def _spaced(term: str) -> str:
    return " ".join(term.lower().replace("-", " ").split())


def _any_of(terms: list[str]) -> re.Pattern[str]:
    longest_first = sorted(filter(None, terms), key=len, reverse=True)
    choices = "|".join("[- ]".join(map(re.escape, term.split())) for term in longest_first)
    return re.compile(rf"\b({choices})(?:e?s)?\b(?!-free)")
