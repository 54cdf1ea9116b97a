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
    """The contents of a vocabulary file."""

    model_config = ConfigDict(extra="forbid")

    modes: dict[str, list[str]] = {}
    other: dict[str, list[str]] = {}


@dataclass(frozen=True)
class ModeMention:
    """A failure mode that a sentence names or denies. `start` and `end` are offsets in the sentence."""

    mode: str
    sentence: str
    denied: bool
    start: int = 0
    end: int = 0


@dataclass(frozen=True)
class Vocabulary:
    """The terms for failure modes and parts. A term that maps to None looks like a mode but is not one."""

    mode_of_term: dict[str, str | None]
    mode_pattern: re.Pattern[str]
    part_pattern: re.Pattern[str]

    def mentions(self, text: str) -> list[ModeMention]:
        """Return each mention of a failure mode in the text, denied or not."""
        return [
            ModeMention(mode, sentence, is_denied(sentence.lower(), *match.span()), *match.span())
            for sentence in sentences(text)
            for match in self.mode_pattern.finditer(sentence.lower())
            if (mode := self.mode_of_term[_normalise_term(match[1])])
        ]

    def modes(self, text: str) -> list[str]:
        """Return the failure modes that the text names without denying them: "no pitting was found" is not pitting."""
        return list(dict.fromkeys(mention.mode for mention in self.mentions(text) if not mention.denied))

    def parts(self, text: str) -> list[str]:
        """Return the parts that the text names, each once."""
        return list(dict.fromkeys(self.part_pattern.findall(text.lower())))


@cache
def load_vocabulary(extra: Path | None) -> Vocabulary:
    """Return the built-in vocabulary, extended by the TOML file `extra` if given. It is read once in each process.

    Raise UsageError if that file cannot be read.
    """
    sources = [_File(**tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text("utf-8")))]
    if extra:
        try:
            sources.append(_File(**tomllib.loads(decode(extra.read_bytes()))))
        except (OSError, UnreadableFile, tomllib.TOMLDecodeError, ValidationError) as error:
            raise UsageError(f"Cannot read the vocabulary file {extra}: {error}") from error
    terms: dict[str, str | None] = {}
    for source in sources:
        terms |= {_normalise_term(term): mode for mode, spellings in source.modes.items() for term in spellings}
        terms |= dict.fromkeys(map(_normalise_term, source.other.get("not_modes", [])))
    parts = [_normalise_term(part) for source in sources for part in source.other.get("parts", [])]
    return Vocabulary(terms, _any_of(list(terms)), _any_of(parts))


def _normalise_term(term: str) -> str:
    return " ".join(term.lower().replace("-", " ").split())


def _any_of(terms: list[str]) -> re.Pattern[str]:
    """Return a pattern that matches any of the terms or its plural, longest first, but not before "-free"."""
    longest_first = sorted(filter(None, terms), key=len, reverse=True)
    choices = "|".join("[- ]".join(map(re.escape, term.split())) for term in longest_first)
    return re.compile(rf"\b({choices})(?:e?s)?\b(?!-free)")
