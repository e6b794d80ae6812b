"""What the writers of text share."""

import re
from collections.abc import Callable, Iterable
from typing import TypeVar

from ..base import Floats, Ints, Job, Progress, T, paced, reporting
from ..results import Finding, ScanResult, undecided_text

S = TypeVar("S")

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")  # Not even as a reference.


def for_each(function: Callable[[S], T], items: Iterable[S], size: int = 2048) -> Job[list[T]]:
    """With pauses, since a report can have a hundred thousand findings."""
    return reporting(paced(function, items, size), Progress("Writing the report", 1.0))


def encoded(text: str) -> bytes:
    """A file's name can hold what UTF-8 cannot."""
    return text.encode(errors="backslashreplace")


def numbers_text(numbers: Floats | Ints) -> str:
    """Joined by spaces, with the digits that single precision needs."""
    return " ".join(f"{number:.9g}" for number in numbers.ravel().tolist())


def frame_text(frame: float) -> str:
    return f"{round(frame, 3) + 0.0:.10g}"


def verdict_text(finding: Finding) -> str:
    return finding.verdict + " (assumed)" * finding.assumed + " (undecided)" * finding.undecided


def doubts(result: ScanResult) -> list[str]:
    """Sentences on why a result may not be clear though nothing in it fails. Skipped objects are not here."""
    sentences = [] if result.has_a_pair else ["There were not the two objects that a check needs."]
    if undecided := result.undecided():
        sentences.append(undecided_text(undecided))
    if sampled := "; ".join(key.text for key in result.in_doubt()):
        sentences.append(
            f"In some frames these could only be sampled, so a brief clash could be missed: {sampled}."
        )
    if unsure := "; ".join(key.text for key in result.unsure()):
        sentences.append(
            f"The baseline did not measure these, so it cannot tell whether they are worse: {unsure}."
        )
    return sentences
