"""What goes into a scan and what comes out."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..base import Floats, checked_matrix, read_only
from ..convex import ConvexShape
from ..mesh import Mesh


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


def index_by_name(bodies: Sequence[Body]) -> dict[str, int]:
    for body in bodies:
        if not isinstance(body, Body):
            raise ValueError(f"bodies must each be a Body, not {type(body).__name__}")
    index = {body.name: number for number, body in enumerate(bodies)}
    if len(index) < len(bodies):
        ((name, _),) = Counter(body.name for body in bodies).most_common(1)
        raise ValueError(f"each body needs a name of its own, but {name!r} is used more than once")
    return index
