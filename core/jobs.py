"""Long work is a generator that yields its progress, so a caller can pause or cancel it."""

from collections.abc import Generator
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Progress(NamedTuple):
    stage: str
    fraction: float  # Of this stage, from 0 to 1.


Job = Generator[Progress, None, T]


def finish(job: Job[T]) -> T:
    """Run a job to its end."""
    while True:
        try:
            next(job)
        except StopIteration as stop:
            result: T = stop.value
            return result
