"""The yes-or-no question under every search for free space: is a mover clear after this translation?

A *mover* is one body or several that go together. A *pose* is a mover with a translation.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..base import (
    CLASH_DEPTH,
    CORNER,
    FACE_REACH,
    GAP_ACCURACY,
    PUSH_SKIN,
    Batch,
    Bools,
    Floats,
    Ints,
    Steps,
    chunks,
    chunks_by_weight,
    dot,
    golden,
    group_any,
    group_ranks,
    norm,
    ranks_in_runs,
)
from ..mesh import CHUNK, closest_pairs, crossings, gap_by_planes
from ..world import MeshPairs, PlacedMeshes, pair_margins
from .intrusion import shell_probes
from .offset_surface import corner_offsets
from .point import inside, nearest
from .traversal import candidate_faces

_MOST_SHRUNK = 100_000  # Faces of one body; beyond that the shrinking costs more than the search.
# A pose with fewer blocking faces is nearly free, so it is worth a wider beam. More faces come within a gap.
_TO_EXPLAIN, _TO_EXPLAIN_A_GAP = 4, 32
_BEAM, _WIDE_BEAM = 28, 80
_FEW = 32  # Candidates for which the thinner beam would cost more than it saves.


@dataclass(frozen=True)
class CandidatePairs(Batch):
    """Pairs of bodies that a pose may bring together."""

    pose: Ints
    bodies: Ints  # (2, n): the one that stays, then the one that moves.
    tolerance: Floats

    def blocking(self, found: Ints) -> "BlockingFaces":
        """From columns of (candidate, still face, moving face)."""
        met = self.keep(found[0])
        return BlockingFaces(met.pose, met.bodies, found[1:], met.tolerance)


@dataclass(frozen=True)
class BlockingFaces(Batch):
    """Pairs of faces that block a pose."""

    pose: Ints
    bodies: Ints
    faces: Ints
    tolerance: Floats

    @classmethod
    def none(cls) -> "BlockingFaces":
        return cls(np.zeros(0, np.intp), np.zeros((2, 0), np.intp), np.zeros((2, 0), np.intp), np.zeros(0))

    def turns(self) -> Ints:
        """An order within each pose, whose first few are spread over all its faces."""
        return group_ranks(self.pose, golden(ranks_in_runs(self.pose)))


@dataclass(frozen=True)
class OverlapTest:
    placed: PlacedMeshes
    candidates: Callable[[Ints, Floats], CandidatePairs]  # From movers and their translations.
    gap: float  # To leave, besides the bodies' margins.
    offsets: Floats  # (axis, corner, faces of the moving bodies), after one face that stays as it is.
    offset_start: Ints  # Per body, less its first face.
    is_shrunk: Bools

    @classmethod
    def of(
        cls,
        placed: PlacedMeshes,
        moving: Ints,
        candidates: Callable[[Ints, Floats], CandidatePairs],
        gap: float,
    ) -> Steps["OverlapTest"]:
        moving = np.unique(moving)
        moving = moving[
            (placed.solid[moving] != 0) & (placed.face_count(moving) <= _MOST_SHRUNK) & (gap == 0)
        ]
        offsets = [np.zeros((3, 3, 1), dtype=np.float32)]
        for part in chunks_by_weight(placed.face_count(moving), 2 * CHUNK):
            face, owner = placed.faces_of(moving[part])
            body = moving[part][owner]
            moves = yield from corner_offsets(placed, body, face, owner, np.arange(len(face)))
            offsets.append(moves.astype(np.float32) * placed.bounds_inside(body, face))
        start = np.zeros(len(placed.mesh), dtype=np.intp)
        start[moving] = 1 + placed.face_shifts(moving)
        return cls(placed, candidates, gap, np.dstack(offsets), start, group_any(moving, len(placed.mesh)))

    @classmethod
    def within(cls, pairs: MeshPairs, gap: float) -> Steps["OverlapTest"]:
        """Each pair's second body is a mover, and the first is all that is in its way."""

        def candidates(mover: Ints, _shifts: Floats) -> CandidatePairs:
            return CandidatePairs(np.arange(len(mover)), pairs.bodies[:, mover], pairs.tolerance[mover])

        return (yield from cls.of(pairs.placed, pairs.bodies[1], candidates, gap))

    def gaps(self, bodies: Ints) -> Floats:
        """The room to leave between (2, n) pairs."""
        return self.gap + pair_margins(self.placed.margins, bodies).sum(axis=0)

    def room(self, blocking: BlockingFaces, away: Floats) -> Floats:
        """How far apart `triangles` are, along `away`, when the bodies just touch or keep the gap."""
        _, shrunken = self.triangles(blocking, np.zeros_like(away))
        whole = self.placed.triangles(blocking.bodies[1], blocking.faces[1])
        shrinkage = dot(shrunken, away[:, None]).min(axis=0) - dot(whole, away[:, None]).min(axis=0)
        return self.gaps(blocking.bodies) + np.maximum(shrinkage, GAP_ACCURACY / 2 * blocking.tolerance)

    def triangles(self, blocking: BlockingFaces, shifts: Floats) -> tuple[Floats, Floats]:
        """The still faces and the moving ones, shrunk and then translated by a column each."""
        body, face = blocking.bodies[1], blocking.faces[1]
        shrink = self.offsets.take((self.offset_start.take(body) + face) * self.is_shrunk.take(body), axis=2)
        moving = self.placed.triangles(body, face) + (
            shifts[:, None] - shrink * (PUSH_SKIN * blocking.tolerance)
        )
        return self.placed.triangles(blocking.bodies[0], blocking.faces[0]), moving

    def blocked(self, mover: Ints, shifts: Floats) -> Steps[Bools]:
        return (yield from self.test(mover, shifts))[0]

    def test(self, mover: Ints, shifts: Floats, explain: int = 0) -> Steps[tuple[Bools, BlockingFaces]]:
        """Which poses are blocked, and some of the faces that block each, sorted by pose.

        To `explain`, give the width of a beam. Which faces it finds does not depend on the other poses.
        """
        blocked, blocking = np.zeros(len(mover), dtype=bool), [BlockingFaces.none()]
        everything = self.candidates(mover, shifts)
        for part in chunks(len(everything.pose), CHUNK // 2):
            met = everything.keep(part)
            # Most poses of a search are blocked, and a thin beam through the trees usually finds where.
            beam = explain or (_WIDE_BEAM if len(met.pose) < _FEW else _BEAM)
            blocking += yield from self._cross(met, shifts, blocked, (beam, 8 * beam, 0), explain > 0)
            yield from self._swallow(met, shifts, blocked)
        faces = BlockingFaces.joined(blocking)
        return blocked, faces.keep(np.lexsort((*faces.faces, *faces.bodies, faces.pose)))

    def _posed(self, met: CandidatePairs, shifts: Floats) -> MeshPairs:
        return MeshPairs(self.placed, met.bodies, met.tolerance).pushed(shifts.take(met.pose, axis=1))

    def _cross(
        self, met: CandidatePairs, shifts: Floats, blocked: Bools, beams: Sequence[int], explain: bool
    ) -> Steps[list[BlockingFaces]]:
        """Marks blocked poses, and returns what blocks them."""
        met = met.keep(~blocked[met.pose])
        if not len(met.pose):
            return []
        pairs, blocking, counts = self._posed(met, shifts), [], np.zeros(len(blocked), dtype=np.intp)
        gaps = self.gaps(met.bodies)
        reach = gaps + CORNER * PUSH_SKIN * met.tolerance
        enough = np.where(gaps > 0, _TO_EXPLAIN_A_GAP, _TO_EXPLAIN) if explain else 1
        for found in candidate_faces(pairs.placed, pairs.bodies, reach, beams=beams, repeatable=explain):
            if found.shape[1]:
                near = met.blocking(pairs.only_present(found))
                blocking.append(near.keep(self._too_close(near, shifts.take(near.pose, axis=1))))
                blocked[blocking[-1].pose] = True
                counts += np.bincount(blocking[-1].pose, minlength=len(blocked))
                reach[counts.take(met.pose) >= enough] = -1
            yield
        return blocking

    def _too_close(self, near: BlockingFaces, shifts: Floats) -> Ints:
        still, moving = self.triangles(near, shifts)
        crossed = crossings(still, moving)[0]
        if not (gap := self.gaps(near.bodies)).any():
            return crossed
        least = np.maximum(gap - PUSH_SKIN * near.tolerance * ~self.is_shrunk[near.bodies[1]], gap / 2)
        at_least = gap_by_planes(still, moving)
        maybe = np.flatnonzero((at_least < least) & ~group_any(crossed, len(near)))
        distance = norm(np.subtract(*closest_pairs(still[..., maybe], moving[..., maybe])))
        return np.concatenate([crossed, maybe[distance < least[maybe]]])

    def _swallow(self, met: CandidatePairs, shifts: Floats, blocked: Bools) -> Steps[None]:
        """Where no faces cross, a shell is wholly inside the other body or wholly out, so one point tells."""
        tried = ~blocked[met.pose] & self.placed.solid[met.bodies].any(axis=0)
        if not tried.any():
            return
        met = met.keep(tried)
        both = self._posed(met, shifts).both_ways().into_solids()
        placed = both.pairs.placed
        # A body of one shell can only be inside another if it is within that one's box.
        may_fit = (placed.shell_count(both.probe) > 1) | both.within_box(FACE_REACH)
        for ordered, shell, on_skin, outward in shell_probes(both.keep(may_fit)):
            is_solid = placed.bounds_inside(ordered.probe, placed.mesh_set.shell_face[shell])
            points = on_skin - CLASH_DEPTH * outward * is_solid
            held = yield from inside(placed, ordered.target, points)
            ordered, target = ordered.keep(held), ordered.target[held]
            flush = PUSH_SKIN * ordered.tolerance
            found = yield from nearest(placed, target, points[:, held], placed.solid[target], flush)
            blocked[met.pose[ordered.pair[np.isinf(found.distance)]]] = True
