"""What movers stand on, and whether a face is a floor or a ceiling to them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..base import Batch, Bools, Floats, Ints, Steps, dot, group_any, group_argmax, norm, unit
from ..mesh import area_vectors
from ..query import BlockingFaces, CandidatePairs, OverlapTest, shape_cast
from ..world import PlacedMeshes
from .movers import Movers
from .rooms import UP


class Levels(NamedTuple):
    height: Floats  # Of the face over the mover's centre.
    facing: Floats  # 1 if the face looks straight up, and -1 if down. A room's faces look into it.
    is_sheet: Bools


def levels(
    movers: Movers, placed: PlacedMeshes, blocking: BlockingFaces, centre: Floats, up: Floats
) -> Levels:
    """Of the still face of each blocking pair. `centre` and `up` have a column for each pose."""
    body, face = blocking.bodies[0], blocking.faces[0]
    up = up[:, blocking.pose]
    corners = placed.triangles(body, face) - centre[:, None, blocking.pose]
    normal = unit(area_vectors(corners))
    facing, heights = dot(normal, up), dot(corners, up[:, None])
    # A large face may slope, so its plane is taken where the mover is.
    on_plane = dot(normal, corners[:, 0]) / np.where(np.abs(facing) > 1e-9, facing, 1e-9)
    is_sheet = ~placed.bounds_inside(body, face)
    has_no_front = is_sheet & ~placed.mesh_set.shell_has_front[placed.mesh_set.face_shell[face]]
    facing = np.where(movers.is_room[body], -facing, np.where(has_no_front, np.abs(facing), facing))
    return Levels(np.clip(on_plane, heights.min(axis=0), heights.max(axis=0)), facing, is_sheet)


STEEP = 0.5  # Nothing stands on a face that looks up by less than this, a slope of 60 degrees.

_BROAD = 2.0  # A body this many times a mover's size is ground or furniture to it, and not its like.
_SUNK_IN_BROAD, _SUNK_IN_LIKE = 0.5, 0.25  # Of the height. Any deeper, and it is not standing.


@dataclass(frozen=True)
class Supports(Batch):
    """Pairs of a body and a mover over it."""

    mover: Ints
    bodies: Ints  # (2, n): the lower body, then the mover's.
    height: Floats  # How far the mover can sink before they touch. Negative if it is sunk in.
    normal: Floats
    is_broad: Bools  # The lower body is ground or furniture to the mover.
    is_centred: Bools  # The mover's middle is over the lower body.
    offset: Floats  # Between the two's middles, level, as a share of the lower body's size.
    tolerance: Floats
    margin: Floats  # The height at which it rests.

    @property
    def stood_on(self) -> Ints:
        """Columns of (lower body, mover)."""
        return np.array([self.bodies[0], self.mover])

    def best(self, score: Floats) -> "Supports":
        """One for each mover that has any, in the movers' order."""
        present, place = np.unique(self.mover, return_inverse=True)
        return self.keep(group_argmax(place, score, len(present))) if len(present) else self

    def main(self) -> "Supports":
        """The highest floor that each mover is sunk in, or else what it comes nearest to resting on.

        Of several at one level, it is the one most squarely under the mover.
        """
        distance = np.maximum(np.abs(self.height) - 2 * self.tolerance, 0)
        is_floor = self.is_broad & self.is_centred & (self.height < 0)
        return self.best(np.where(is_floor, distance, -distance) - self.tolerance * self.offset)

    def centred(self, count: int) -> Bools:
        return group_any(self.mover[self.is_centred], count)


def find_supports(movers: Movers, reach: Floats) -> Steps[Supports]:
    """Whatever each mover touches from above, is sunk a little into, or is within its `reach` over."""
    world, everyone = movers.world, np.arange(movers.count)
    reach = reach + 2 * world.margins[0].max() / STEEP
    centre, half = movers.boxes()
    met = movers.candidates(everyone, -UP[:, None] * reach / 2, UP[:, None] * reach / 2)
    mover, lower = met.pose, met.bodies[0]
    centre, half, each = centre[:, mover], half[:, mover], np.arange(len(mover))
    is_broad = world.diagonal[lower] > _BROAD * 2 * norm(half)
    lift = 2 * met.tolerance + 2 * np.where(
        is_broad, _SUNK_IN_BROAD * half[2], _SUNK_IN_LIKE * np.minimum(half[2], world.half[2, lower])
    )
    fall = lift + reach[mover] + met.tolerance
    up = np.broadcast_to(UP[:, None], centre.shape)

    def only_its_pair(pair: Ints, _shifts: Floats) -> CandidatePairs:
        return CandidatePairs(np.arange(len(pair)), met.bodies[:, pair], met.tolerance[pair])

    overlap_test = yield from OverlapTest.of(movers.placed(), movers.moving, only_its_pair, 0.0)

    def is_floor(blocking: BlockingFaces) -> Bools:
        height, facing, is_sheet = levels(movers, overlap_test.placed, blocking, centre, up)
        return (height < blocking.tolerance) & (np.where(is_sheet, np.abs(facing), facing) > STEEP)

    impacts = yield from shape_cast(
        overlap_test, only_its_pair(each, up), up * lift, -up * fall, True, is_floor
    )
    lands = np.isfinite(impacts.time) & (impacts.time > 0) & (impacts.normal[2] > STEEP)
    height = np.where(lands, impacts.time, 0.0) * fall - lift
    # One cup that overlaps another is over that one's floor, but does not stand on it.
    doubted = np.flatnonzero(lands & ~is_broad)
    lands[doubted] = ~(
        yield from overlap_test.blocked(
            doubted, (up * (met.tolerance + overlap_test.gaps(met.bodies) - height))[:, doubted]
        )
    )

    foot = centre - up * dot(centre - impacts.point, impacts.normal) / np.maximum(impacts.normal[2], STEEP)
    is_centred = overlap_test.placed.box_gap(lower, foot) <= 0.05 * norm(half)
    offset = np.hypot(*(centre - world.centre[:, lower])[:2]) / world.diagonal[lower]
    return Supports(
        mover,
        met.bodies,
        height,
        impacts.normal,
        is_broad,
        is_centred,
        offset,
        met.tolerance,
        overlap_test.gaps(met.bodies),
    ).keep(lands)
