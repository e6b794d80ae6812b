"""What tells a body from its like when their numbers have changed: where it is, and how it lies."""

import math
import re
from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..base import Floats

_NUMBERS = re.compile(r"(?: #\d+)?'*(?: \(part \d+\)'*)?$")
_REPEAT = re.compile(r"\.\d{3,}(?= > |$)")


class Label(NamedTuple):
    """A body's name in two halves. The stem stands for its objects, and the suffix may change at any edit."""

    stem: Hashable
    suffix: str  # " #12", " (part 2)", or nothing.

    @classmethod
    def of(cls, name: str) -> "Label":
        stem = _NUMBERS.sub("", name)
        return cls(stem, name[len(stem) :])


def without_repeats(stem: Hashable) -> str:
    """`Bolt` for `Bolt.001`. An importer numbers the objects of one name in whatever order it meets them."""
    return _REPEAT.sub("", str(stem))


@dataclass(frozen=True, eq=False, slots=True)
class Site:
    """Where a body was seen. Its *kin* are the bodies whose names differ from its own only by numbers."""

    matrix: Floats  # (4, 4): local to world.
    outline: Floats  # (3, 6), from `outline_of`.
    holder: Floats | None = None  # (4, 4): that of the object which it is an instance or a part of.
    kin: int = 1  # How many there are, itself included.
    frame: float = 0.0  # The scene's, at the time.
    leeway: float = math.inf  # So far from here, a body cannot be one of its kin that has stayed in place.


def outline_of(points: Floats) -> Floats:
    """As columns: three axes of the points' spread, their mean, and the corners of their box.

    Neither the order of the points (n, 3) matters, nor whether a transform has been applied to them.
    """
    points = np.asarray(points, dtype=np.float64)
    mean = points.mean(axis=0)
    variances, axes = np.linalg.eigh((points - mean).T @ (points - mean) / len(points))
    spread = axes * np.sqrt(np.maximum(variances, 0))
    return np.column_stack([spread, mean, points.min(axis=0), points.max(axis=0)])
