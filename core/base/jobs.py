"""Long work is a generator that yields its progress, so a caller can pause or cancel it."""

from collections.abc import Callable, Generator, Iterable
from itertools import islice
from typing import NamedTuple, TypeVar

T = TypeVar("T")
P = TypeVar("P")


class Progress(NamedTuple):
    stage: str
    fraction: float  # Of this stage, from 0 to 1.


Job = Generator[Progress, None, T]
Steps = Generator[None, None, T]  # Inner work that can pause but does not know how far along the whole is.


def reporting(steps: Generator[object, None, T], progress: P) -> Generator[P, None, T]:
    """Pass on the pauses of inner work, giving the same progress at each."""
    while True:
        try:
            next(steps)
        except StopIteration as stop:
            return stop.value
        yield progress


def paced(function: Callable[[P], T], items: Iterable[P], size: int = 2048) -> Steps[list[T]]:
    """`list(map(function, items))`, with a pause after every `size` items."""
    results: list[T] = []
    remaining = map(function, items)
    while True:
        results += (some := list(islice(remaining, size)))
        if len(some) < size:
            return results
        yield


def finish(job: Generator[object, None, T]) -> T:
    """Run a job to its end."""
    while True:
        try:
            next(job)
        except StopIteration as stop:
            return stop.value
