"""What the writers of text share."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from ..base import Job, Progress, paced, reporting

S = TypeVar("S")
T = TypeVar("T")


def for_each(function: Callable[[S], T], items: Iterable[S], size: int = 2048) -> Job[list[T]]:
    """With pauses, since a report can have a hundred thousand findings."""
    return reporting(paced(function, items, size), Progress("Writing the report", 1.0))


def encoded(text: str) -> bytes:
    """A file's name can hold what UTF-8 cannot."""
    return text.encode(errors="backslashreplace")
