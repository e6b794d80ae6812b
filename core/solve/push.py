"""The push that ends a clash, checked before it is given out."""

from collections.abc import Generator
from dataclasses import replace

import numpy as np

from ..base import Bools, Floats, Ints, Steps, chunks_by_weight
from ..query import (
    INSET,
    OverlapTest,
    Proximity,
    deepen,
    duplicates,
    enclosed,
    find_clashes,
    sample_crossings,
    surface_fronts,
)
from ..world import MeshPairs, PlacedMeshes, World
from .depenetration import shorten_by_depenetration
from .push_search import PushSearch, shortest_pushes, straight_pushes

_BATCH_FACES = 300_000
_Work = Generator[object, None, Floats]


def find_pushes(
    world: World,
    pairs: Ints,
    tolerance: Floats,
    deepest: Proximity,
    freedom: Floats | None = None,
    gap: float = 0.0,
    refine: bool = True,
) -> _Work:
    """Translations of each pair's second body, (3, n). With `refine`, `deepest` is refined in place.

    `freedom` is a 3x3 projection onto the directions allowed.
    """
    pushes = np.full((3, len(tolerance)), np.nan)
    if freedom is None and len(convex := np.flatnonzero((yield from world.are_convex(pairs)))):
        pushes[:, convex] = yield from _convex_pushes(world, pairs[:, convex], tolerance[convex], gap)
    for searched in False, True:
        chosen = np.flatnonzero(np.isnan(pushes[0]) == searched)
        if not len(chosen) or not (searched or refine):
            continue
        meshes, error = yield from world.mesh_pairs(pairs[:, chosen], tolerance[chosen], coarse=not searched)
        for part in chunks_by_weight(meshes.placed.face_count(meshes.bodies[1]), _BATCH_FACES):
            batch, which = meshes.keep(np.arange(part.start, part.stop)), chosen[part]
            found = deepest.keep(which)
            crossing = yield from sample_crossings(batch)
            yield from deepen(batch, found, crossing, thorough=refine)
            deepest.length[which], deepest.points[..., which] = found.length, found.points
            if searched:
                front = surface_fronts(batch, crossing)
                allowed = np.repeat((np.eye(3) if freedom is None else freedom)[..., None], len(batch), 2)
                pushes[:, which] = yield from mesh_pushes(batch, found, front, allowed, gap)
    return pushes


def _convex_pushes(world: World, pairs: Ints, tolerance: Floats, gap: float) -> _Work:
    """EPA's answer, or NaN where it fails the check or the shapes are flat."""
    found = yield from world.separations(pairs)
    pushes = found.normal * (gap - found.distance)[:, None]
    after = yield from world.separations(pairs, pushes)
    is_sound = (np.abs(after.distance - gap) <= tolerance / 4) & (gap - found.distance > tolerance / 2)
    return np.where(is_sound, pushes.T, np.nan)


def mesh_pushes(
    pairs: MeshPairs, deepest: Proximity, front: Floats, freedom: Floats, gap: float, surveys: int = 2
) -> Steps[Floats]:
    """`freedom` is (3, 3, pairs). Fewer `surveys` make it quicker, and less sure to be the shortest."""
    placed, count = pairs.placed, len(pairs)
    overlap_test = yield from OverlapTest.within(pairs, gap)
    axes = face_directions(placed, pairs.bodies).reshape(3, -1, count)
    seed_directions = np.concatenate([np.subtract(*deepest.points)[:, None], front[:, None], axes], axis=1)
    clear_of_all = 3 * (placed.diagonal(pairs.bodies).sum(axis=0) + 2 * gap + 4 * pairs.tolerance)
    searches = PushSearch(
        overlap_test.blocked, seed_directions, freedom, front, deepest.length, clear_of_all, pairs.tolerance
    )
    pushes = yield from shortest_pushes(searches, overlap_test, surveys, pairs.bodies)
    if not gap:
        yield from shorten_by_depenetration(pushes, pairs, deepest, searches, overlap_test)

    # Copies of a surface, or a body under one, clash though no faces cross. Those are searched by verdicts.
    failed = np.flatnonzero((yield from still_clash(pairs.pushed(np.nan_to_num(pushes)))))
    if len(failed):

        def by_verdict(mover: Ints, shifts: Floats) -> Steps[Bools]:
            return (yield from still_clash(pairs.keep(failed[mover]).pushed(shifts)))

        pushes[:, failed] = yield from straight_pushes(searches.keep(failed, by_verdict))
    return pushes


def face_directions(placed: PlacedMeshes, bodies: Ints) -> Floats:
    """The six ways that each body's box faces, (3, 6, *bodies.shape)."""
    normals = placed.to_local[:, :3, bodies].swapaxes(0, 1)
    return np.concatenate([normals, -normals], axis=1)


def still_clash(pairs: MeshPairs) -> Steps[Bools]:
    """Stricter than a scan, so that no rounding of the pushed body's position can undo the answer."""
    same = yield from duplicates(replace(pairs, tolerance=2 * pairs.tolerance))
    found = yield from find_clashes(
        replace(pairs, tolerance=0.7 * pairs.tolerance), Proximity.none(len(pairs)), same
    )
    return found.clash | (yield from enclosed(pairs, Proximity.none(len(pairs)), ~found.clash, 1.5 * INSET))
