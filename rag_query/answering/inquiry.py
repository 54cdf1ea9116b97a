"""A question as it was asked, and the state in which it is handed to the agents."""

from collections.abc import Sequence
from dataclasses import dataclass

from rag_query.analysis import Intent
from rag_query.answers import Agent
from rag_query.filters import Filters
from rag_query.llm.consultant import Consultant
from rag_query.progress import Progress
from rag_query.retrieval.ranking import Scored
from rag_query.toolkit import Toolkit


@dataclass(frozen=True)
class Request:
    """A question and how it is to be answered. The fields are the arguments of `Library.ask`."""

    question: str
    filters: Filters
    agent: Agent | None
    min_confidence: float
    explain: bool
    scope: Sequence[str]
    previous: str | None


@dataclass(frozen=True)
class Inquiry:
    """A parsed question with the passages found for it, best first, and the means of answering it."""

    request: Request
    intent: Intent
    retrieved: list[Scored]
    kit: Toolkit
    progress: Progress
    consultant: Consultant | None

    @property
    def llm(self) -> Consultant | None:
        """Return the LLM, unless none is set or its endpoint has failed."""
        return self.consultant if self.consultant and not self.consultant.is_down else None
