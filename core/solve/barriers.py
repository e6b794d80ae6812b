"""Walls, floors and ceilings, which a mover must not be sent through though it is clear on the far side."""

from dataclasses import dataclass

import numpy as np

from ..base import Bools, Floats, Ints, Steps, group_any, norm, unit
from ..mesh import SURFACE, ray_cast
from ..query import BlockingFaces, OverlapTest
from ..world import REAL, PlacedMeshes
from .movers import Movers

_LARGE = 3.0  # A still body this many times a mover's size is a barrier to it.


def looks_into_room(placed: PlacedMeshes, body: Ints, face: Ints) -> Bools:
    """The faces of a shell are stored looking out of it. Those of a hollow one are met from inside."""
    return ~placed.bounds_inside(body, face) & ~placed.is_of(1 << SURFACE, face)


def passes_through(movers: Movers, mover: Ints, shifts: Floats, only_rooms: bool = False) -> Steps[Bools]:
    """Whether each shift takes the mover's centre into a barrier, or through it.

    It may come out of a solid, and out to the front of a sheet that it is in already.
    """
    centre, half = (column[:, mover] for column in movers.boxes())
    met = movers.candidates(mover, shifts / 2, np.abs(shifts) / 2)
    body = met.bodies[0]
    is_barrier = np.isin(body, movers.closed_rooms)
    if not only_rooms:
        is_large = movers.world.diagonal[body] > _LARGE * 2 * norm(half)[met.pose]
        is_barrier |= (is_large | movers.is_room[body]) & (movers.mover[body] < 0)
    met = met.keep(is_barrier & shifts.any(axis=0)[met.pose])
    placed, body, passed = movers.placed(), met.bodies[0], np.zeros(len(mover), dtype=bool)
    if not len(body):
        return passed
    mesh_set, start = placed.mesh_set, placed.local(body, centre[:, met.pose])
    way = placed.local(body, (centre + shifts)[:, met.pose]) - start
    for hits in ray_cast(
        mesh_set.tree, mesh_set.vertices, mesh_set.faces, placed.mesh[body], start, unit(way)
    ):
        pose, share = met.pose[hits.ray], hits.ahead / norm(way[:, hits.ray])
        to_front = (hits.facing > 0) != looks_into_room(placed, body[hits.ray], hits.face)
        is_in_it = (np.abs(shifts[:, pose]) * share <= half[:, pose]).all(axis=0)
        comes_out = to_front & (is_in_it | placed.bounds_inside(body[hits.ray], hits.face))
        passed |= group_any(pose[(share < 1) & ~comes_out & placed.is_of(REAL, hits.face)], len(mover))
        yield
    return passed


@dataclass(frozen=True)
class WithinBarriers(OverlapTest):
    """Poses beyond a barrier are blocked too. Searches are numbered as `searched` is."""

    movers: Movers
    searched: Ints

    @classmethod
    def round(cls, movers: Movers, mover: Ints, gap: float) -> Steps["WithinBarriers"]:
        return cls(**vars((yield from movers.overlap_test(mover, gap))), movers=movers, searched=mover)

    def test(self, mover: Ints, shifts: Floats, explain: int = 0) -> Steps[tuple[Bools, BlockingFaces]]:
        blocked, blocking = yield from super().test(mover, shifts, explain)
        blocked[~blocked] = yield from passes_through(
            self.movers, self.searched[mover[~blocked]], shifts[:, ~blocked]
        )
        return blocked, blocking
