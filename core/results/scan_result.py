"""What a scan found, with the settings needed to read it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from ..base import Job
from .finding import Finding
from .review import Review
from .timeline import Animation

Pictures = Mapping[Finding, bytes]  # PNGs.
COLLECTION_FIELDS = ("collection_a", "collection_b")


class Omission(Protocol):
    """Something that was not checked."""

    @property
    def name(self) -> str: ...

    @property
    def reason(self) -> str: ...


@dataclass(frozen=True)
class Report:
    """Lengths are in Blender units."""

    model: str  # The file's name, without its folder.
    metres_per_unit: float
    tolerance: float | None  # None where each pair had its own.
    clearance: float
    findings: Sequence[Finding]  # Worst first.
    skipped: Sequence[Omission] = ()
    shape: str = "mesh"  # How objects were seen: "mesh", "hull" or "physics".
    notices: Sequence[str] = ()  # Sentences on what limits the result.
    animation: Animation | None = None  # For a scan of a range of frames.
    review: Review = Review()
    # In a scan of one collection against another: the one that `a` is from, and the one that `b` is from.
    collections_of: Callable[[Finding], tuple[str, ...]] = lambda _: ()
    # How the HTML page is to show things. Whoever has the model sets these.
    format_length: Callable[[float], str] = "{:.4g} units".format
    draw_pictures: Callable[[Sequence[Finding]], Job[Pictures]] | None = None
    pictures: Pictures = field(default_factory=dict)  # Those drawn so far.
