"""What is done to answer one question, noted as it happens."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

OnStep = Callable[[str], None]


@dataclass
class Progress:
    """The `route` and `follow_ups` go into the answer's trace, and the `notes` to the user."""

    on_step: OnStep | None = None
    route: list[str] = field(default_factory=list)
    follow_ups: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    timings: dict[str, float] = field(default_factory=dict)

    def announce(self, step: str) -> None:
        """Tell whoever is waiting for the answer what is being done now."""
        if self.on_step:
            self.on_step(step)

    @contextmanager
    def timed(self, stage: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.timings[stage] = round(time.perf_counter() - started, 3)
