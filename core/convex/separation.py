"""The signed distance between convex shapes, with its normal and a point on each.

1. Shrink spheres to points and capsules to segments, and scale each pair to unit size.
2. Find the distance by `gjk.py`, and where the shapes overlap, the depth by `epa.py`.
3. Where that runs out of vertices, finish by `normal_search.py`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..base import Bools, Floats, Ints, Job, Progress, checked_matrices, chunks, finish, norm, read_only
from .epa import epa
from .gjk import gjk
from .normal_search import least_depth
from .shapes import ConvexShape, Hull, Primitive
from .supports import MinkowskiDifference, Witness, shape_table

_CHUNK = 4096
_SEARCH_CHUNK = 32
_WITNESS_AIM = 1e-9  # Of the pair's size, as is the next.
_WITNESS_LIMIT = 2e-7


@dataclass(frozen=True, eq=False)
class Separation:
    """What `separation` returns, in world space. `point_b - point_a` is `distance * normal`.

    `distance` and `converged` are scalars, and the others are (3,). For a batch they are (n,) and (n, 3).
    """

    distance: Floats  # Negative: the depth of the overlap.
    normal: Floats  # Unit, from a to b. Moving b by `-distance * normal` leaves the pair touching.
    point_a: Floats
    point_b: Floats
    converged: Bools  # If not, the true distance is `distance` or more, so an overlap is never missed.


def separation(a: ConvexShape, matrix_a: ArrayLike, b: ConvexShape, matrix_b: ArrayLike) -> Separation:
    """How far apart two convex shapes are, or how deep in each other, in world space.

    Each matrix is affine, and may scale, shear, mirror or flatten its shape. It is (4, 4), or (n, 4, 4) for
    a batch of poses, and a single matrix is shared by the other's batch.

    Raises ValueError for a shape that is not convex, such as a `Mesh`, for a matrix that is not finite and
    affine, and for batches of different lengths.
    """
    for name, shape in (("a", a), ("b", b)):
        if not isinstance(shape, Primitive | Hull):
            raise ValueError(f"{name} must be a convex shape, such as a Hull, not {type(shape).__name__}")
    poses_a, poses_b = checked_matrices(matrix_a, "matrix_a"), checked_matrices(matrix_b, "matrix_b")
    batch_a, batch_b = poses_a.reshape(-1, 4, 4), poses_b.reshape(-1, 4, 4)
    if len(batch_a) != len(batch_b) and 1 not in (len(batch_a), len(batch_b)):
        raise ValueError(f"matrix_a has {len(batch_a)} poses but matrix_b has {len(batch_b)}")
    batch_a, batch_b = np.broadcast_arrays(batch_a, batch_b)
    only = np.zeros(len(batch_a), np.intp)
    batch = finish(_separate([a], only, batch_a, [b], only, batch_b))
    if poses_a.ndim == 3 or poses_b.ndim == 3:
        return batch
    return Separation(
        batch.distance[0], batch.normal[0], batch.point_a[0], batch.point_b[0], batch.converged[0]
    )


def separate_pairs_job(
    shapes: Sequence[ConvexShape], matrices: Floats, first: Ints, second: Ints
) -> Job[Separation]:
    """`separation` of the bodies `first` and `second`, as one batch. The input is not checked."""
    side_a, side_b = _distinct(shapes, first), _distinct(shapes, second)
    return (yield from _separate(*side_a, matrices[first], *side_b, matrices[second]))


def _distinct(shapes: Sequence[ConvexShape], bodies: Ints) -> tuple[list[ConvexShape], Ints]:
    used, places = np.unique(bodies, return_inverse=True)
    numbering: dict[ConvexShape, int] = {}
    numbers = [numbering.setdefault(shapes[body], len(numbering)) for body in used.tolist()]
    return list(numbering), np.array(numbers, np.intp)[places]


def _separate(
    shapes_a: Sequence[ConvexShape],
    numbers_a: Ints,
    matrices_a: Floats,
    shapes_b: Sequence[ConvexShape],
    numbers_b: Ints,
    matrices_b: Floats,
) -> Job[Separation]:
    count = len(numbers_a)
    distance, converged = np.empty(count), np.empty(count, bool)
    normal, point_a, point_b = np.empty((3, count, 3))
    table_a = yield from shape_table(shapes_a, np.bincount(numbers_a, minlength=len(shapes_a)))
    table_b = yield from shape_table(shapes_b, np.bincount(numbers_b, minlength=len(shapes_b)))
    for part in chunks(count, _CHUNK):
        a, centre_a = table_a.place(numbers_a[part], matrices_a[part])
        b, centre_b = table_b.place(numbers_b[part], matrices_b[part])
        offset = centre_b - centre_a
        (a, radius_a), (b, radius_b) = a.cores(), b.cores()
        size = np.ldexp(1.0, np.frexp(a.reach() + b.reach() + norm(offset))[1])  # A power of 2 loses nothing.
        for lengths in (a.linear, b.linear, offset):
            lengths *= 1 / size
        contact = yield from _solve(MinkowskiDifference(a, b, offset))
        between, on_a = contact.witness.reshape(2, 3, -1) * size
        distance[part], converged[part] = contact.gap * size - radius_a - radius_b + 0.0, contact.converged
        normal[part] = contact.normal.T + 0.0  # Adding 0 turns -0 into 0.
        point_a[part] = (centre_a + (on_a + radius_a * contact.normal)).T
        point_b[part] = (centre_a + (on_a - between - radius_b * contact.normal)).T
        yield Progress("Distances", part.stop / count)
    return Separation(
        read_only(distance), read_only(normal), read_only(point_a), read_only(point_b), read_only(converged)
    )


def _solve(pairs: MinkowskiDifference) -> Job[Witness]:
    contact, overlapping, tetrahedra = gjk(pairs)
    if len(rows := np.flatnonzero(overlapping)):
        contact.put(rows, (yield from _depths(pairs.keep(rows), tetrahedra)))
    return contact


def _depths(pairs: MinkowskiDifference, tetrahedra: Floats) -> Job[Witness]:
    contact, seeds = yield from epa(pairs, tetrahedra)
    unsettled = np.flatnonzero(~contact.converged)
    for part in chunks(len(unsettled), _SEARCH_CHUNK):
        rows = unsettled[part]
        hard = pairs.keep(rows)
        contact.normal[:, rows] = normal = yield from least_depth(hard, seeds[..., rows])
        # A polytope has too many dips for the search to be sure of the lowest.
        contact.gap[rows], contact.converged[rows] = hard.gap_along(normal), hard.is_curved()

    # Where the witness is off the normal, move B until the pair touches, and let GJK find where it does.
    push = -contact.gap * contact.normal
    if len(rows := np.flatnonzero(norm(contact.witness[:3] - push) > _WITNESS_AIM)):
        moved = pairs.keep(rows)
        witness = gjk(moved._replace(offset=moved.offset + push[:, rows])).contact.witness
        contact.converged[rows] &= norm(witness) <= _WITNESS_LIMIT
        witness[:3] += push[:, rows]
        contact.witness[:, rows] = witness
    return contact
