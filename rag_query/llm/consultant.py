"""The LLM as one question sees it: its grade, and calls whose failure becomes a note."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rag_query.llm.exam import Grade, sit_exam
from rag_query.progress import Progress
from rag_query.toolkit import Toolkit
from rag_store.models.chat import EndpointDown, Llm, LlmFailed


@dataclass
class Consultant:
    """An LLM with its grade. Once its endpoint `is_down`, it is asked nothing more about this question."""

    llm: Llm
    progress: Progress
    grade: Grade
    is_down: bool = False

    @contextmanager
    def trying(self, step: str) -> Iterator[None]:
        """Announce a step, and end it with a note if the LLM fails."""
        self.progress.announce(step)
        try:
            yield
        except LlmFailed as error:
            self.is_down = self.is_down or isinstance(error, EndpointDown)
            self.progress.notes.append(failure_note(error))


def consultant_for(kit: Toolkit, progress: Progress) -> Consultant | None:
    """Return the LLM that the settings name, or None if there is none or, with a note, if it cannot sit the exam."""
    if not (model := kit.workspace.settings.llm_model):
        return None
    llm = Llm(model, kit.workspace)
    try:
        return Consultant(llm, progress, sit_exam(llm))
    except LlmFailed as error:
        progress.notes.append(failure_note(error))
        return None


def failure_note(error: LlmFailed) -> str:
    return f"Answered without the LLM, which failed: {str(error).rstrip('.')}."
