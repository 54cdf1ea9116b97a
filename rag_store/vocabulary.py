"""Finding failure modes and parts in text."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from rag_store.encoding import decode
from rag_store.errors import UnreadableFile, UsageError
from rag_store.text import sentences

_CLAUSE_BREAK = re.compile(
    r";|(?<!found):(?<!seen:)|,? \b(?:but|however|although|though|whereas|while|except|which|because|apart from|other than)\b"
    r"|,(?: and)? (?=(?:the|it|there|this)\b)"
)
# "Bearing No. 2", "no doubt" and "could not rule out" deny nothing.
_NOT_A_DENIAL = re.compile(
    r"\bno\.? ?\d|\bno (?:doubt|longer)\b|\bnot only\b|caused by"
    r"|(?:not|n['’]t|failed to) (?:be )?(?:\w+ly )?(?:prevent|avoid|stop|exclude|rule out)\w*"
)
_DENIED_BEFORE = re.compile(
    r"\b(?:no|not|none|never|neither|nor|without|free (?:of|from)|absence of|rul(?:ed?|es|ing) out|excludes?"
    r"|rather than|instead of|prevents?|avoids?|\w+n['’]t)\b(?:\W+\w+){0,12}?\W*$"
)
# A verb after the denial begins a new statement: "the seal was not replaced and the bearing seized".
_NEW_STATEMENT = re.compile(
    r"\b(?:and (?:the|it|this|a|so)|so|led to|leading to|caus(?:ed|ing)|result(?:ed|ing) in|until|before|after|when)\b"
)
_DENIED_AFTER = re.compile(
    r"(?:(?:,| or| and| nor) [\w-]+(?: [\w-]+)?| damage| cracks?| marks?| (?:of|on|in|at) (?:the )?[\w-]+(?: [\w-]+)?){0,4}"
    r"(?:\s*[:|–-]\s*(?:none|no\b|nil|absent|not )|,? (?:and|but) none\b"
    r"| (?:(?:was|were|is|are|has been|have been|can be|could be|had been) (?:\w+ly |also |therefore )?"
    r"(?:absent|ruled out|excluded|discounted)"
    r"|(?:was|were|is|are|could|has|have) not (?:be |been )?"
    r"(?:found|seen|observed|present|evident|detected|noted|visible|identified|apparent|involved|(?:an?|the) (?:\w+ )?(?:cause|factor))"
    r"|did not (?:occur|contribute|play)|played no))"
)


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
            ModeMention(mode, sentence, _is_denied(sentence.lower(), match), *match.span())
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
    sources = [_File(**tomllib.loads(files("rag_store").joinpath("vocabulary.toml").read_text("utf-8")))]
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


def _is_denied(sentence: str, match: re.Match[str]) -> bool:
    clause = _CLAUSE_BREAK.split(sentence[: match.start()])[-1]
    denial = _DENIED_BEFORE.search(_NOT_A_DENIAL.sub("", clause))
    is_still_denied = denial and not _NEW_STATEMENT.search(denial[0])
    return bool(is_still_denied or _DENIED_AFTER.match(sentence, match.end()))
