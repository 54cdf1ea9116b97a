"""Reporting an answer's steps while it is being worked out."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import TypeVar

from rag_query.progress import OnStep

T = TypeVar("T")


def start(work: Callable[[OnStep], T]) -> tuple[Iterator[str], Future[T]]:
    """Start the work in a thread. Return the steps that it announces, which end when it does, and its result."""
    steps: SimpleQueue[str | None] = SimpleQueue()
    pool = ThreadPoolExecutor(1)
    result = pool.submit(work, steps.put)
    result.add_done_callback(lambda _: steps.put(None))
    pool.shutdown(wait=False)
    return (step for step in iter(steps.get, None) if step), result
