"""The pairs that matter while movers settle, wherever those have got to."""

from dataclasses import dataclass

import numpy as np

from ...base import Bools, Floats, Ints, Steps
from ...query import CandidatePairs, OverlapTest, shape_cast
from ...world import BoxIndex, MeshPairs, Pairs, PlacedMeshes, collected
from ..movers import Movers
from ..rooms import UP
from .rigid_bodies import RigidBodies


@dataclass(frozen=True)
class Surroundings:
    movers: Movers
    bodies: RigidBodies
    is_present: Bools  # For each mover: it has not left the scene.

    def body_motions(self) -> Floats:
        return np.concatenate([self.bodies.motions(), np.eye(3, 4)[None]])[self.movers.mover]

    def placed(self) -> PlacedMeshes:
        return self.movers.home.moved(self.body_motions())

    def pairs(
        self, placed: PlacedMeshes, chosen: Bools, margin: Floats, fall: float = 0.0
    ) -> Steps[MeshPairs]:
        """With a chosen mover as their second body, whose boxes meet once grown by each mover's `margin`.

        With a `fall`, the second's box reaches that much lower, and a pair may come both ways round.
        """
        movers = self.movers
        moving = movers.moving[self.is_present[movers.mover[movers.moving]]]
        centre, half = placed.boxes(moving)
        half = half + margin[movers.mover[moving]] + movers.world.most_tolerance(movers.asked)[moving]
        asked, down = chosen[movers.mover[moving]], UP[:, None] * fall / 2
        indices = [*movers.still, (moving, (yield from BoxIndex.of(centre, half)))]
        other, body = yield from collected(
            np.array([members[found[1]], moving[asked][found[0]]])
            for members, index in indices
            for found in index.overlaps(centre[:, asked] - down, half[:, asked] + np.abs(down))
        )
        first, second = movers.mover[other], movers.mover[body]
        counts = (first < second) | (first > second) & (~chosen[first] | bool(fall))
        if movers.wanted:
            counts[counts] = movers.wanted(other[counts], body[counts])
        pairs = np.array([other[counts], body[counts]], np.intp)
        return MeshPairs(placed, pairs, Pairs.of(movers.world, pairs, movers.asked).tolerance)

    def free_distance(self, placed: PlacedMeshes, group: Ints, upward: bool = False) -> Steps[Floats]:
        """How far each mover's group can fall as one, or rise past other movers. A group of -1 is none."""
        movers, (centre, half) = self.movers, placed.boxes(np.arange(len(placed)))
        height = 2 * float((centre + half)[2].max() - (centre - half)[2].min()) + 2 * self.bodies.radius.sum()
        fall = -height if upward else height
        pairs = yield from self.pairs(placed, group >= 0, np.zeros(movers.count), fall)
        first, second = np.append(group, -2)[movers.mover[pairs.bodies]]
        met = CandidatePairs(second, pairs.bodies, pairs.tolerance).keep(
            first == -2 if upward else first != second
        )
        faces = yield from OverlapTest.of(placed, movers.moving[:0], lambda *_: met, 0.0)
        motion, start = np.outer(-UP * fall, np.ones(movers.count)), np.zeros((3, movers.count))
        start[2, met.pose] = met.tolerance * (placed.solid[met.bodies[1]] == 0)  # A sheet may be just under.
        time = (yield from shape_cast(faces, met, start, motion, clings=not upward)).time
        return np.where(group >= 0, time[group] * height, np.inf)
