"""Are two bodies the same surface in the same place? They are if points all over each lie on the other."""

from collections.abc import Iterator

import numpy as np

from ..base import Bools, Floats, Ints, Steps, chunks, chunks_by_weight, norm
from ..mesh import CHUNK
from ..world import REAL, MeshPairs, OrderedPairs
from .point import nearest

# Barycentric weights of the points tried on each face. On a dense mesh, neighbours share the work.
_CENTRE = np.full((1, 3), 1 / 3)
_ALL_ROUND = np.vstack([np.eye(3), (1 - np.eye(3)) / 2])
_DENSE = 20_000


def duplicates(pairs: MeshPairs) -> Steps[Bools]:
    placed, both = pairs.placed, pairs.both_ways()
    alike: Bools = pairs.ordered(np.arange(len(pairs)), 0).within_box(1.0)
    if not alike.any():
        return alike
    alike[alike] = pairs.ordered(np.flatnonzero(alike), 1).within_box(1.0)
    copies = yield from _match_face_for_face(pairs, alike)
    alike &= ~copies
    both = both.keep(alike[both.pair])
    yield from _rule_out(alike, both.tiled(6), placed.outermost(both.probe).reshape(3, -1))
    for spots, most_faces in (_CENTRE, np.inf), (_ALL_ROUND, _DENSE):
        tried = both.keep(alike[both.pair] & (placed.face_count(both.probe) <= most_faces))
        for ordered, face in _probe_faces(tried, CHUNK // len(spots)):
            real = placed.is_of(REAL, face) & alike[ordered.pair]
            points = spots @ placed.triangles(ordered.probe[real], face[real])
            yield from _rule_out(alike, ordered.keep(real).tiled(len(spots)), points.reshape(3, -1))
    return alike | copies


def _match_face_for_face(pairs: MeshPairs, alike: Bools) -> Steps[Bools]:
    """A plain copy has its faces in the same order, which saves a search for each of them."""
    placed = pairs.placed
    same: Bools = alike & np.equal(*placed.face_count(pairs.bodies))
    first_a, first_b = placed.mesh_set.face_starts[placed.mesh[pairs.bodies]]
    for ordered, face in _probe_faces(pairs.ordered(np.flatnonzero(same), 0), CHUNK):
        twins = placed.triangles(ordered.target, face + (first_b - first_a)[ordered.pair])
        apart = norm(twins - placed.triangles(ordered.probe, face)).max(axis=0)
        same[ordered.pair[apart > ordered.tolerance]] = False
        yield
    return same


def _probe_faces(ordered: OrderedPairs, size: int) -> Iterator[tuple[OrderedPairs, Ints]]:
    placed = ordered.pairs.placed
    for some in map(ordered.keep, chunks_by_weight(placed.face_count(ordered.probe), size)):
        face, owner = placed.faces_of(some.probe)
        for part in chunks(len(face), size):
            yield some.keep(owner[part]), face[part]


def _rule_out(alike: Bools, ordered: OrderedPairs, points: Floats) -> Steps[None]:
    ordered, points = ordered.keep(alike[ordered.pair]), points[:, alike[ordered.pair]]
    found = yield from nearest(ordered.pairs.placed, ordered.target, points, REAL, ordered.tolerance)
    alike[ordered.pair[np.isinf(found.distance)]] = False
