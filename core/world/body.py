"""What goes into a scan."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..base import Floats, Ints, checked_length, checked_matrix, read_only
from ..convex import ConvexShape, Sphere
from ..mesh import Mesh


@dataclass(frozen=True, eq=False, init=False)
class Body:
    """A named shape in the world.

    Args:
        name: What findings call it.
        shape: A `Mesh` or a convex shape. Bodies may share one.
        matrix: Any affine (4, 4) matrix that acts on column vectors. None is the identity.
        hollow: Whether a shell that only seems solid has no inside.
        margin: A rigid body's collision margin, by which the shape is grown all round, in world units.

    Raises:
        ValueError: An argument is of the wrong kind, or the matrix has zero scale.
    """

    name: str
    shape: Mesh | ConvexShape
    matrix: Floats
    hollow: bool
    margin: float

    def __init__(
        self,
        name: str,
        shape: Mesh | ConvexShape,
        matrix: ArrayLike | None = None,
        hollow: bool = False,
        margin: float = 0.0,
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
        margin = checked_length(margin, "margin") if margin else 0.0
        vars(self).update(
            name=name, shape=shape, matrix=read_only(placement), hollow=bool(hollow), margin=margin
        )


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


def margin_table(bodies: Sequence[Body]) -> Floats:
    """Shape (3, n): each body's margin, its margin against a sphere, and whether it is a sphere.

    Bullet has a routine of its own for a sphere on triangles, which ignores their margin.
    """
    margin = np.array([body.margin for body in bodies], dtype=float)
    if not margin.any():
        return np.zeros((3, len(bodies)))
    is_mesh, is_sphere = (
        np.array([isinstance(body.shape, kind) for body in bodies]) for kind in (Mesh, Sphere)
    )
    return np.array([margin, margin * ~is_mesh, is_sphere])


def pair_margins(table: Floats, pairs: Ints) -> Floats:
    """How far each body of (2, n) pairs is grown against the other."""
    return np.where(table[2].take(pairs[::-1]), table[1].take(pairs), table[0].take(pairs))
