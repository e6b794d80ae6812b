"""Two surfaces clash when they cross and no move within the tolerance undoes that.

Mostly one pair of faces proves it. Otherwise each surface must get to both sides of the other, and they must
still cross after small moves in some fifty directions.
"""

import numpy as np

from ..base import (
    FLUSH,
    SURFACE_MOVE,
    SURFACE_SLAB,
    Bools,
    Floats,
    Ints,
    Steps,
    best_first,
    chunks,
    group_any,
    scatter_min,
    spread_directions,
    unit,
)
from ..mesh import CHUNK, area_vectors, closest_pairs, crossings, overlap_depth
from ..world import MeshPairs
from .face_pairs import FacePairs
from .offset_surface import OffsetSurface
from .proximity import Proximity

_DIRECTIONS = 48


def cross_surfaces(pairs: MeshPairs, deepest: Proximity, near: FacePairs) -> Steps[Bools]:
    """Which pairs clash so. Their depth is the move that would part their two most entangled faces."""
    near = _between_surfaces(pairs, near)
    if not len(near):
        return np.zeros(len(pairs), dtype=bool)
    depth, worst = yield from _entangled_faces(pairs, near)
    clash = depth > pairs.tolerance

    # Faces may each be too small to prove it, or cross exactly at their edges.
    doubtful = near.keep(~clash[near.pair])
    through = yield from _pass_through(pairs, doubtful)
    if (through >= 0).any():
        stuck = yield from _stuck(pairs, doubtful, through)
        worst[stuck] = np.flatnonzero(~clash[near.pair])[through[stuck]]
        depth[stuck] = pairs.tolerance[stuck]
        clash |= stuck
    _record(pairs, deepest, near, np.flatnonzero(clash), depth, worst)
    return clash


def _between_surfaces(pairs: MeshPairs, near: FacePairs) -> FacePairs:
    return near.keep((near.real(pairs.placed) & ~near.solid(pairs)).all(axis=0))


def entangle_surfaces(pairs: MeshPairs, deepest: Proximity, near: FacePairs) -> Steps[None]:
    """The quick part of `cross_surfaces`: only single pairs of faces that prove a clash count."""
    if len(near := _between_surfaces(pairs, near)):
        depth, worst = yield from _entangled_faces(pairs, near)
        _record(pairs, deepest, near, np.flatnonzero(depth > pairs.tolerance), depth, worst)


def _record(
    pairs: MeshPairs, deepest: Proximity, near: FacePairs, pair: Ints, depth: Floats, worst: Ints
) -> None:
    deepest.deepen(pairs.ordered(pair, 0), depth[pair], *closest_pairs(*near.triangles(pairs, worst[pair])))


def _entangled_faces(pairs: MeshPairs, near: FacePairs) -> Steps[tuple[Floats, Ints]]:
    """Per pair: the depth and contact of two crossing faces. It stops at one over the tolerance."""
    depth, worst = np.zeros(len(pairs)), np.full(len(pairs), -1)
    reach = -near.plane_gap
    deep = np.flatnonzero(reach > pairs.tolerance.take(near.pair))
    pair = near.pair[deep]
    for items in best_first(pair, reach[deep], lambda k: (depth <= pairs.tolerance)[pair[k]], first=4):
        first, second = near.triangles(pairs, deep[items])
        crossed, _ = crossings(first, second)
        overlap = overlap_depth(first[..., crossed], second[..., crossed])
        best = scatter_min(-depth, pair[items[crossed]], -overlap)
        winners = items[crossed[best]]
        depth[pair[winners]], worst[pair[winners]] = overlap[best], deep[winners]
        yield
    return depth, worst


def _pass_through(pairs: MeshPairs, near: FacePairs) -> Steps[Ints]:
    """Per pair, a contact where each body gets to both sides of a shell of the other, or -1."""
    found = np.full(len(pairs), -1)
    leaves_plane = np.maximum(-near.lowest, near.highest) > FLUSH * SURFACE_SLAB * pairs.tolerance[near.pair]
    if not leaves_plane.any():
        return found
    offset = yield from OffsetSurface.of(pairs, near, np.ones_like(leaves_plane), leaves_plane)
    mesh_set = pairs.placed.mesh_set
    keys = offset.index.astype(np.int64) * len(mesh_set.shell_face) + mesh_set.face_shell[offset.target_face]
    sheets, sheet = np.unique(keys, return_inverse=True)
    crossing = np.full((2, len(sheets)), -1)
    for part in chunks(len(sheet), CHUNK):
        items = np.arange(part.start, part.stop)
        for met, outward in zip(crossing, (SURFACE_SLAB, -SURFACE_SLAB), strict=True):
            crossed = offset.crossings(items[met[sheet[items]] < 0], outward)[0]
            met[sheet[crossed]] = crossed
        yield
    proofs = crossing[0, (crossing >= 0).all(axis=0)]
    both_ways = group_any(offset.index[proofs], 2 * len(pairs)).reshape(-1, 2).all(axis=1)
    found[offset.ordered(proofs).pair] = np.nonzero(leaves_plane)[1][proofs]
    return np.where(both_ways, found, -1)


def _stuck(pairs: MeshPairs, near: FacePairs, through: Ints) -> Steps[Bools]:
    """Which pairs still cross after every small move: all round, and along the crossing faces' normals."""
    tried = np.flatnonzero(through >= 0)
    normals = np.stack([unit(area_vectors(t)) for t in near.triangles(pairs, through[tried])], axis=2)
    spread = np.broadcast_to(spread_directions(_DIRECTIONS)[:, None], (3, len(tried), _DIRECTIONS))
    # The normals are tilted a little, or faces that cross at their edges would slide along them.
    tilt = 0.01 * spread[..., 7:8]
    moves = np.concatenate([spread, tilt + normals, tilt - normals], axis=2) * (
        SURFACE_MOVE * pairs.tolerance[tried, None]
    )
    free = np.ones(moves.shape[1:], dtype=bool)
    near = near.keep(through[near.pair] >= 0)
    row = np.searchsorted(tried, near.pair)
    for items in best_first(row, -near.plane_gap, lambda k: free.any(axis=1)[row[k]], first=8, size=256):
        item, move = np.nonzero(free[row[items]])
        first, second = (triangles.take(item, axis=2) for triangles in near.triangles(pairs, items))
        crossed, _ = crossings(first, second + moves[:, row[items[item]], move][:, None])
        free[row[items[item[crossed]]], move[crossed]] = False
        yield
    return group_any(tried[~free.any(axis=1)], len(pairs))
