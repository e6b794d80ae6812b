"""What goes into a scan and what comes out."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, read_only
from ..checks import checked_matrix
from ..convex.shapes import ConvexShape
from ..mesh.mesh import Mesh

Verdict = Literal["duplicate", "contained", "penetrating", "touching", "near"]
CLASHES = ("duplicate", "contained", "penetrating")


@dataclass(frozen=True, eq=False, init=False)
class Body:
    """A named shape in the world. `hollow` says that a shell which only seems solid has no inside."""

    name: str
    shape: Mesh | ConvexShape
    matrix: Floats
    hollow: bool

    def __init__(
        self, name: str, shape: Mesh | ConvexShape, matrix: ArrayLike | None = None, hollow: bool = False
    ) -> None:
        if not isinstance(name, str):
            raise ValueError(f"a body's name must be text, not {type(name).__name__}")
        if not isinstance(shape, Mesh | ConvexShape):
            raise ValueError(
                f"the shape of {name} must be a Mesh or a convex shape, not {type(shape).__name__}"
            )
        placement = np.eye(4) if matrix is None else checked_matrix(matrix)
        if _is_flat(placement):
            raise ValueError("the matrix has zero scale")
        vars(self).update(name=name, shape=shape, matrix=read_only(placement), hollow=bool(hollow))


def _is_flat(matrix: Floats) -> bool:
    # Plain floats: a scene makes thousands of bodies, and NumPy's overhead would dominate.
    (a, b, c), (d, e, f), (g, h, i) = matrix[:3, :3].tolist()
    volume = a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)
    return bool(abs(volume) <= 1e-9 * math.hypot(a, d, g) * math.hypot(b, e, h) * math.hypot(c, f, i))


@dataclass(frozen=True, eq=False)
class Finding:
    """A pair that clashes, touches or is near. `b` is the body that a user would move."""

    a: str
    b: str
    verdict: Verdict
    gap: float
    intrusion: float  # The deepest found, so a lower bound.
    push: Floats | None  # A translation of b that ends the clash.
    point_a: Floats  # The closest points, or the two ends of the intrusion.
    point_b: Floats
    assumed: bool = False  # The verdict rests on taking a shell with holes for a solid.
    tolerance: float = 0.0  # As applied to this pair.
    precision_limited: bool = False  # Single-precision coordinates raised that tolerance.
    undecided: bool = False  # It reads as touching, but that tolerance is coarse enough to hide a clash.

    @property
    def is_clash(self) -> bool:
        return self.verdict in CLASHES


def worst_first(finding: Finding) -> tuple[bool, float, str, str]:
    """The sort key of a list of findings."""
    return not finding.is_clash, -finding.intrusion if finding.is_clash else finding.gap, finding.a, finding.b
