"""The push that ends a clash, checked before it is given out.

Convex pairs get EPA's, which is the shortest. For others, EPA on the hulls would push twice too far, so their
translations are searched (`push_search.py`).
"""

from collections.abc import Generator
from dataclasses import replace

import numpy as np

from ..base import FACE_REACH, NO_CLASH, PUSH_SKIN, RECHECK, Bools, Floats, Ints, Steps, chunks_by_weight
from ..query import INSET, OverlapTest, Proximity, duplicates, enclosed, find_clashes
from ..transforms import compose
from ..world import MeshPairs, Pairs, PlacedMeshes
from .push_problem import PushProblem
from .push_search import shortest_pushes, straight_pushes

_BATCH_FACES = 2_000_000
_Work = Generator[object, None, Floats]


def find_pushes(
    pairs: Pairs, deepest: Proximity, front: Floats, freedom: Floats | None = None, gap: float = 0.0
) -> _Work:
    """Translations of each pair's `b`, (3, n), given its deepest point and its `surface_fronts`.

    `freedom` is a 3x3 projection onto the directions allowed, and `gap` the room to leave.
    """
    pushes = np.full((3, len(pairs)), np.nan)
    if freedom is None and len(convex := np.flatnonzero((yield from pairs.are_convex()))):
        pushes[:, convex] = yield from _convex_pushes(
            pairs.keep(convex), gap + pairs.margins.sum(axis=0)[convex]
        )
    if len(rest := np.flatnonzero(np.isnan(pushes[0]))):
        meshes, _ = yield from pairs.keep(rest).as_meshes()
        allowed = np.repeat((np.eye(3) if freedom is None else freedom)[..., None], len(rest), 2)
        for part in chunks_by_weight(meshes.placed.face_count(meshes.bodies[1]), _BATCH_FACES):
            found = deepest.keep(rest[part]), front[:, rest[part]], allowed[..., part]
            pushes[:, rest[part]] = yield from mesh_pushes(meshes.keep(part), *found, gap)
    return pushes


def _convex_pushes(pairs: Pairs, gap: Floats) -> _Work:
    """EPA's answer, or NaN where it fails the check or the shapes are flat."""
    found = yield from pairs.separations()
    pushes = found.normal * (gap - found.distance)[:, None]
    after = yield from pairs.moved(compose(pushes)).separations()
    is_sound = np.abs(after.distance - gap) <= PUSH_SKIN * pairs.tolerance
    return np.where(is_sound & (gap - found.distance > NO_CLASH * pairs.tolerance), pushes.T, np.nan)


def mesh_pushes(
    pairs: MeshPairs, deepest: Proximity, front: Floats, freedom: Floats, gap: float, is_quick: bool = False
) -> Steps[Floats]:
    """`freedom` is (3, 3, pairs). A quick search is less sure to find the shortest."""
    placed, count = pairs.placed, len(pairs)
    overlap_test = yield from OverlapTest.within(pairs, gap)
    gaps = overlap_test.gaps(pairs.bodies)
    axes = face_directions(placed, pairs.bodies).reshape(3, -1, count)
    seed_directions = np.concatenate([np.subtract(*deepest.points)[:, None], front[:, None], axes], axis=1)
    clear_of_all = 3 * (placed.diagonal(pairs.bodies).sum(axis=0) + 2 * gaps + 4 * pairs.tolerance)
    problem = PushProblem(
        overlap_test,
        seed_directions,
        freedom,
        front,
        deepest.length,
        clear_of_all,
        pairs.tolerance,
        gaps,
        pairs.bodies,
        is_quick,
    )
    pushes = yield from shortest_pushes(problem)

    def by_verdict(mover: Ints, shifts: Floats) -> Steps[Bools]:
        free = shifts.any(axis=0)
        if free.any():
            free[free] = ~(
                yield from still_clash(pairs.keep(mover[np.nonzero(free)[1]]).pushed(shifts[:, free]))
            )
        return free

    # Copies of a surface, or a body under one, clash though no faces cross. Those are searched by verdicts.
    if len(failed := np.flatnonzero((yield from still_clash(pairs.pushed(np.nan_to_num(pushes)))))):
        pushes[:, failed] = yield from straight_pushes(problem, by_verdict, failed)
    return pushes


def face_directions(placed: PlacedMeshes, bodies: Ints) -> Floats:
    """The six ways that each body's box faces, (3, 6, *bodies.shape)."""
    normals = placed.to_local[:, :3, bodies].swapaxes(0, 1)
    return np.concatenate([normals, -normals], axis=1)


def still_clash(pairs: MeshPairs) -> Steps[Bools]:
    """Stricter than a scan, so that no rounding of the pushed body's position can undo the answer."""
    same = yield from duplicates(replace(pairs, tolerance=FACE_REACH * pairs.tolerance))
    found = yield from find_clashes(
        replace(pairs, tolerance=RECHECK * pairs.tolerance), Proximity.none(len(pairs)), same
    )
    return found.clash | (yield from enclosed(pairs, Proximity.none(len(pairs)), ~found.clash, 1.5 * INSET))
