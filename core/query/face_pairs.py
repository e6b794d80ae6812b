"""The faces where each pair of bodies comes close."""

from dataclasses import dataclass

import numpy as np

from ..base import FACE_REACH, FLUSH, SURFACE_SLAB, Batch, Bools, Floats, Ints, Steps, group_any
from ..mesh import heights, plane_gap
from ..world import REAL, MeshPairs, PlacedMeshes
from .traversal import candidate_faces, too_many_faces

CROWDED = 100_000  # Pairs of faces for one pair of bodies, beyond which flush ones are not all listed.
MOST_CONTACTS = 12_000_000


@dataclass(frozen=True)
class FacePairs(Batch):
    """Pairs of faces within `FACE_REACH`. Row `k` of an array is about the face of body `k`."""

    pair: Ints
    faces: Ints  # (2, n)
    lowest: Floats  # (2, n): of the face's corners, over the other face's plane.
    highest: Floats

    @property
    def plane_gap(self) -> Floats:
        """A lower bound on the faces' distance; negative if each reaches through the other's plane."""
        return np.maximum(self.lowest, -self.highest).max(axis=0)

    def real(self, placed: PlacedMeshes) -> Bools:
        """Which faces are the user's own, not caps."""
        return placed.is_of(REAL, self.faces)

    def solid(self, pairs: MeshPairs) -> Bools:
        """Which faces bound their body's inside."""
        return pairs.placed.bounds_inside(pairs.bodies.take(self.pair, axis=1), self.faces)

    def triangles(self, pairs: MeshPairs, which: Ints) -> tuple[Floats, Floats]:
        return pairs.triangles(self.pair[which], self.faces.take(which, axis=1))


def face_pairs_among(pairs: MeshPairs, found: Ints, reach: Floats) -> FacePairs:
    """The (pair, face, face) columns that neither face's plane shows to be out of reach."""
    first, second = pairs.triangles(found[0], found[1:])
    height = np.array([heights(first, second), heights(second, first)], dtype=np.float32)
    close = np.flatnonzero(np.maximum(*map(plane_gap, height)) <= reach.take(found[0]))
    height, found = height.take(close, axis=2), found.take(close, axis=1)
    return FacePairs(found[0], found[1:], height.min(axis=1), height.max(axis=1))


def find_face_pairs(pairs: MeshPairs, wanted: Bools, beam: int = 0) -> Steps[FacePairs]:
    chosen, reach = np.flatnonzero(wanted), FACE_REACH * pairs.tolerance
    if not len(chosen):
        return FacePairs(chosen, np.zeros((2, 0), np.intp), np.zeros((2, 0)), np.zeros((2, 0)))
    parts, counts = [], np.zeros(len(pairs), dtype=np.intp)
    for found in candidate_faces(
        pairs.placed, pairs.bodies[:, chosen], reach[chosen], beams=[beam], repeatable=True
    ):
        found[0] = chosen.take(found[0])
        near = face_pairs_among(pairs, found, reach)
        if counts.max(initial=0) > CROWDED:
            near = _thinned(pairs, near, counts > CROWDED)
        parts.append(near)
        counts += np.bincount(near.pair, minlength=len(pairs))
        if counts.sum() > MOST_CONTACTS:
            raise too_many_faces(pairs.placed, pairs.bodies[:, counts.argmax()], MOST_CONTACTS)
        yield
    near = FacePairs.joined(parts)  # Sorted, since the order in which they come depends on the other pairs.
    faces = near.faces[0].astype(np.int64) * len(pairs.placed.mesh_set.faces) + near.faces[1]
    return near.keep(np.argsort(faces))


def _thinned(pairs: MeshPairs, near: FacePairs, crowded: Bools) -> FacePairs:
    """Two fans lying flush meet in millions of pairs that cannot cross. One for each face is enough."""
    flush = (
        np.maximum(-near.lowest, near.highest).max(axis=0) < FLUSH * SURFACE_SLAB * pairs.tolerance[near.pair]
    )
    spare = np.flatnonzero(flush & crowded[near.pair])
    kept = ~group_any(spare, len(near))
    for faces in near.faces:
        kept[spare[np.unique(near.pair[spare] << 32 | faces[spare], return_index=True)[1]]] = True
    return near.keep(kept)
