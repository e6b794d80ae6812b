"""A batch of body pairs under judgement, and the faces where each pair comes close.

A *side* is a pair seen one way round: on side `2 * pair + k`, body `k` is the *probe* whose points
are looked at, and the other body is the *target*.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..base import Bools, Floats, Ints
from .placed_meshes import GUESSED, REAL, PlacedMeshes


@dataclass(frozen=True)
class MeshPairs:
    placed: PlacedMeshes
    bodies: Ints  # (2, n)
    tolerance: Floats

    def __len__(self) -> int:
        return len(self.tolerance)

    def keep(self, pairs: Ints | Bools) -> "MeshPairs":
        return MeshPairs(self.placed, self.bodies[:, pairs], self.tolerance[pairs])

    def without_guesses(self) -> "MeshPairs":
        return replace(self, placed=self.placed.without_guesses())

    def have_guesses(self) -> Bools:
        guessed: Bools = (self.placed.solid[self.bodies] & GUESSED).any(axis=0)
        return guessed

    def pushed(self, shifts: Floats) -> "MeshPairs":
        """With each pair's second body translated by its column."""
        placed = self.placed.copies(self.bodies.ravel(), np.hstack([np.zeros_like(shifts), shifts]))
        return MeshPairs(placed, np.arange(self.bodies.size).reshape(2, -1), self.tolerance)

    def box_overlap(self) -> Floats:
        """A move this long along one of its axes parts the two boxes, so no intrusion is deeper."""
        placed, here, there = self.placed, self.bodies.ravel(), self.bodies[::-1].ravel()
        relative = placed.relative(here, there)
        reach = placed.half_size(here) + (np.abs(relative[:, :3]) * placed.half_size(there)).sum(axis=1)
        overlap = (reach - np.abs(relative[:, 3])) / np.linalg.norm(placed.to_local[:, :3, here], axis=1)
        least: Floats = overlap.reshape(6, -1).min(axis=0)
        return least

    def within_box(self, side: Ints, slack: Floats) -> Bools:
        """Whether the probe's outermost points are all within the target's box, grown by each pair's slack."""
        outermost = self.placed.outermost(self.probe(side)).reshape(3, -1)
        gaps = self.placed.box_gap(np.tile(self.target(side), 6), outermost).reshape(6, -1)
        within: Bools = gaps.max(axis=0) <= slack[side >> 1]
        return within

    def probe(self, side: Ints) -> Ints:
        return self.bodies.T.take(side)

    def target(self, side: Ints) -> Ints:
        return self.probe(side ^ 1)

    def only_present(self, found: Ints) -> Ints:
        """The columns of (pair, face, face) without those on the cap of a shell that is taken for hollow."""
        kinds = REAL | self.placed.solid.take(self.bodies.take(found[0], axis=1))
        return found.compress(self.placed.is_of(kinds, found[1:]).all(axis=0), axis=1)

    def triangles(self, pair: Ints, faces: Ints) -> tuple[Floats, Floats]:
        """The world corners of (2, n) faces, one of each body."""
        first, second = self.bodies.take(pair, axis=1)
        return self.placed.triangles(first, faces[0]), self.placed.triangles(second, faces[1])


def sides_of(pairs: Ints) -> Ints:
    sides: Ints = (2 * pairs[:, None] + np.arange(2)).ravel()
    return sides
