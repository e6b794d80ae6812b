"""Are two bodies the same surface in the same place?"""

from collections.abc import Iterator

import numpy as np

from ..base import Bools, Floats, Ints, Steps, chunks, chunks_by_weight, norm
from ..mesh import CHUNK
from ..world import REAL, MeshPairs, sides_of
from .point import nearest

# Barycentric weights of the points tried on each face. On a dense mesh, neighbours share the work.
_CENTRE = np.full((1, 3), 1 / 3)
_ALL_ROUND = np.vstack([np.eye(3), (1 - np.eye(3)) / 2])
_DENSE = 20_000


def duplicates(pairs: MeshPairs) -> Steps[Bools]:
    placed = pairs.placed
    side = np.arange(2 * len(pairs))
    alike: Bools = pairs.within_box(side, pairs.tolerance).reshape(-1, 2).all(axis=1)
    if not alike.any():
        return alike
    copies = yield from _match_face_for_face(pairs, alike)
    alike &= ~copies
    yield from _rule_out(pairs, alike, np.tile(side, 6), placed.outermost(pairs.probe(side)).reshape(3, -1))
    for spots, most_faces in (_CENTRE, np.inf), (_ALL_ROUND, _DENSE):
        sides = sides_of(np.flatnonzero(alike))
        sides = sides[placed.face_count(pairs.probe(sides)) <= most_faces]
        for side, face in _guest_faces(pairs, sides, CHUNK // len(spots)):
            real = placed.is_of(REAL, face) & alike[side >> 1]
            points = spots @ placed.triangles(pairs.probe(side[real]), face[real])
            yield from _rule_out(pairs, alike, np.tile(side[real], len(spots)), points.reshape(3, -1))
    found: Bools = alike | copies
    return found


def _match_face_for_face(pairs: MeshPairs, alike: Bools) -> Steps[Bools]:
    """A plain copy has its faces in the same order, which saves a search for each of them."""
    placed = pairs.placed
    same: Bools = alike & np.equal(*placed.face_count(pairs.bodies))
    first_faces = placed.mesh_set.face_starts[placed.mesh[pairs.bodies]]
    for side, face in _guest_faces(pairs, 2 * np.flatnonzero(same), CHUNK):
        pair = side >> 1
        twins = placed.triangles(pairs.target(side), face - first_faces[0, pair] + first_faces[1, pair])
        apart = norm(twins - placed.triangles(pairs.probe(side), face)).max(axis=0)
        same[pair[apart > pairs.tolerance[pair]]] = False
        yield
    return same


def _guest_faces(pairs: MeshPairs, side: Ints, size: int) -> Iterator[tuple[Ints, Ints]]:
    for some in chunks_by_weight(pairs.placed.face_count(pairs.probe(side)), size):
        face, owner = pairs.placed.faces_of(pairs.probe(side[some]))
        for part in chunks(len(face), size):
            yield side[some][owner[part]], face[part]


def _rule_out(pairs: MeshPairs, alike: Bools, side: Ints, points: Floats) -> Steps[None]:
    side, points = side[alike[side >> 1]], points[:, alike[side >> 1]]
    found = yield from nearest(pairs.placed, pairs.target(side), points, REAL, pairs.tolerance[side >> 1])
    alike[side[np.isinf(found.distance)] >> 1] = False
