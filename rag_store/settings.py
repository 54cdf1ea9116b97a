"""Settings, from flags, FAULTBOOK_* variables and the workspace's faultbook.toml, in that order."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any, Literal
from zoneinfo import ZoneInfo

import platformdirs
from pydantic import AnyHttpUrl, Field, IPvAnyNetwork, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict, SettingsError

from rag_store.errors import UnreadableFile, UsageError
from rag_store.files.encoding import decode

DEFAULT_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
SETTINGS_FILE = "faultbook.toml"

_NUMBER_WORD = r"(?:\s+(?:no\b\.?|nr\b\.?|number|id|ref\b\.?|reference|code)|\s*#)"
_ID = r"((?-i:(?!NO |ID )[A-Z]{2,4} (?=\d{3}))?(?=[\w/.-]*\d)[A-Za-z0-9]+(?:[-/_.][A-Za-z0-9]+)*)"


class Settings(BaseSettings):
    """All of Faultbook's settings, with their defaults. An unknown key is refused."""

    model_config = SettingsConfigDict(env_prefix="FAULTBOOK_", env_ignore_empty=True, extra="forbid", frozen=True)

    embedder: str = DEFAULT_EMBEDDER
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    reader: str = "deepset/roberta-base-squad2"
    witness: str = "google/flan-t5-base"
    nli: str = "cross-encoder/nli-MiniLM2-L6-H768"
    device: str = "cpu"
    cache_dir: Path = Field(default_factory=lambda: platformdirs.user_cache_path("faultbook"))

    min_confidence: float = Field(default=0.6, ge=0, le=1)

    llm_model: str | None = None
    judge_model: str | None = None
    questions_file: Path | None = None
    llm_seconds: float = Field(default=60, gt=0)
    llm_context_tokens: int = Field(default=3000, ge=800)
    llm_reply_tokens: int = Field(default=8000, ge=100)
    llm_images: bool = False

    workers: int = Field(default_factory=lambda: usable_cores(), ge=1)
    commit_seconds: float = Field(default=60, ge=0)
    grace_seconds: float = Field(default=600, ge=0)
    page_seconds: float = Field(default=120, gt=0)
    max_file_mb: float = Field(default=500, gt=0)
    max_unpacked_mb: float = Field(default=2000, gt=0)
    max_pages: int = Field(default=5000, ge=1)
    max_megapixels: float = Field(default=250, gt=0)
    max_cells: int = Field(default=20_000_000, ge=1)
    max_nesting: int = Field(default=5, ge=0)
    max_attachments: int = Field(default=500, ge=0)
    strict: bool = False

    watch: list[Path] = []
    watch_seconds: int = Field(default=15, ge=1)
    settle_seconds: float = Field(default=5, ge=0)
    schedule_cron: str = "0 2 * * *"
    schedule_timezone: str = "UTC"
    broker_url: SecretStr | None = None

    case_id_patterns: list[str] = [
        rf"(?i)\b(?:case|inquiry|enquiry|investigation|accident|incident|occurrence){_NUMBER_WORD}?\s*[:|]?\s*{_ID}",
        rf"(?i)\b(?:report|job|docket|file|project|order|rma|ncr|ref\b\.?|reference){_NUMBER_WORD}?\s*[:|]?\s*{_ID}",
    ]
    client_id_patterns: list[str] = [
        rf"(?i)\b(?:client|customer)(?:\s+(?:no\b\.?|number|id|code))?\s*[:|]?\s*{_ID}",
        r"(?im)(?:^|\|)\s*(?:client|customer)(?: name)?\s*(?::\s*\|?|\|)\s*([^\s|][^\n|]{0,58}?)\s*(?:\||$)",
    ]
    date_order: Literal["day-first", "month-first"] | None = None
    vocabulary_file: Path | None = None

    weaviate_url: AnyHttpUrl | None = None
    weaviate_grpc_url: AnyHttpUrl | None = None
    weaviate_api_key: SecretStr | None = None
    weaviate_fused: bool = False
    weaviate_alpha: float = Field(default=0.5, ge=0, le=1)

    token: SecretStr | None = Field(default=None, min_length=16)
    trusted_proxies: list[IPvAnyNetwork] = []
    user_header: str | None = None
    session_hours: float = Field(default=12, gt=0, le=24 * 366)
    audit_days: int = Field(default=730, ge=2, le=36_500)
    dagster_url: AnyHttpUrl = AnyHttpUrl("http://127.0.0.1:3000")

    sql_seconds: float = Field(default=20, gt=0)
    sql_rows: int = Field(default=100_000, ge=1)
    sql_memory_mb: int = Field(default=1000, ge=16)

    @field_validator("case_id_patterns", "client_id_patterns")
    @classmethod
    def _validate_id_patterns(cls, patterns: list[str]) -> list[str]:
        for pattern in patterns:
            try:
                groups = re.compile(pattern).groups
            except re.error as error:
                raise ValueError(f"{pattern!r} is not a regular expression: {error}") from error
            if groups > 1:
                raise ValueError(f"{pattern!r} has {groups} groups; use one group around the id, or none")
        return patterns

    @field_validator("schedule_timezone")
    @classmethod
    def _validate_timezone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (KeyError, OSError, ValueError) as error:
            raise ValueError(f"{name!r} is not a time zone such as Europe/Oslo") from error
        return name


def usable_cores() -> int:
    """Return the number of CPU cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def load_settings(home: Path, **flags: Any) -> Settings:
    """Return a workspace's settings: flags override variables, which override its file. Raise UsageError if wrong."""
    path = home / SETTINGS_FILE
    try:
        file_settings = tomllib.loads(decode(path.read_bytes())) if path.is_file() else {}
        return Settings(**{**file_settings, **EnvSettingsSource(Settings)(), **flags})
    except (tomllib.TOMLDecodeError, UnreadableFile) as error:
        raise UsageError(f"{path}: {error}") from error
    except SettingsError as error:
        raise UsageError(f"A FAULTBOOK_* variable that holds a list must be JSON: {error}") from error
    except ValidationError as error:
        problems = "; ".join(
            f"{problem['loc'][0]}: {'no such setting' if problem['type'] == 'extra_forbidden' else problem['msg']}"
            for problem in error.errors()
        )
        raise UsageError(f"Wrong setting in {path} or a FAULTBOOK_* variable. {problems}") from error
