"""Movers as rigid bodies: what they weigh, how they may move, and where they are."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...base import TINY, Bools, Floats, Ints, dot, group_limits, group_sums, norm, unit
from ...mesh import area_vectors
from ...transforms import compose
from ..movers import Movers

# The centre of mass is put this far off, in radii, so that nothing stays balanced on an edge.
_OFF_CENTRE = 1e-3 * np.array([0.74, 0.56, 0.37])
_LIGHTEST = 1e-3  # Of the heaviest mover. Greater ratios only make the steps ill-conditioned.
_ROUND = 0.95  # The least ratio of its nearest to its farthest face, for a ball.


class Joints(NamedTuple):
    """How each mover may move, in the world at the start. Axes that it lacks are zero."""

    origin: Floats  # (movers, 3)
    freedom: Floats  # (movers, 3, 3): projects onto the ways in which that origin may go.
    axes: Floats  # (movers, 3, 3): projects onto the axes that it may turn about, and that stay as they are.
    own_axis: Floats  # (movers, 3): one more that turns with it, as the inner one of a gimbal does.


@dataclass
class RigidBodies:
    """Arrays have a row for each mover. A mover turns and grows about its pivot."""

    joints: Joints
    mass: Floats
    radius: Floats  # About the pivot, at full size.
    face_size: Floats
    is_round: Bools
    home: Floats  # Of the pivot.
    lever: Floats  # From the pivot to the centre of mass, at home.
    position: Floats
    rotation: Floats
    scale: Floats

    @classmethod
    def of(cls, movers: Movers, joints: Joints) -> "RigidBodies":
        """For its centre of mass, a solid is filled evenly and a surface is a shell.

        Mass is area to the power of 1.5, so it grows as a volume does, and a sheet has some too.
        """
        placed, count = movers.home, movers.count
        face, owner = placed.faces_of(movers.moving)
        body = movers.moving[owner]
        mover, middle = movers.mover[body], movers.boxes()[0] - movers.shifts
        corners = placed.triangles(body, face) - middle[:, None, mover]
        normals, sums = area_vectors(corners), corners.sum(axis=1)
        volume = dot(corners[:, 0], normals) / 6 * placed.bounds_inside(body, face)
        area = group_sums(mover, norm(normals) / 2, count) + TINY
        shell = norm(normals) / 2 * 1e-4 * np.sqrt(area)[mover] + TINY
        centre = group_sums(mover, sums * (volume / 4 + shell / 3), count) / (
            group_sums(mover, volume + shell, count) + TINY
        )
        spokes = corners - centre[:, None, mover]
        to_planes = np.abs(dot(spokes[:, 0], unit(normals))) + np.where(normals.any(axis=0), 0, np.inf)
        low, high = group_limits(mover, np.array([to_planes, norm(spokes).max(axis=0)]), count)
        size, centre = np.maximum(high[1], TINY), (centre + middle).T
        is_locked = np.trace(joints.freedom, axis1=1, axis2=2) < 2.5
        pivot = np.where(is_locked[:, None], joints.origin, centre)
        first = movers.moving[
            np.searchsorted(movers.mover[movers.moving], np.arange(count)).clip(max=len(movers.moving) - 1)
        ]
        off_centre = (size * (placed.axes(first) * _OFF_CENTRE[:, None]).sum(axis=1)).T
        return cls(
            joints,
            mass=np.maximum(area**1.5, _LIGHTEST * area.max() ** 1.5),
            radius=size + norm((centre - pivot).T),
            face_size=np.sqrt(2 * area / np.bincount(mover, minlength=count).clip(1)),
            is_round=low[0] > _ROUND * size,
            home=pivot,
            lever=centre - pivot + off_centre,
            position=pivot + movers.shifts.T,
            rotation=np.tile(np.eye(3), (count, 1, 1)),
            scale=np.ones(count),
        )

    def motions(self) -> Floats:
        """(movers, 3, 4): from where each started to where it is, at the size that it has grown to."""
        return self._about_pivots(self.rotation * self.scale[:, None, None])

    def rigid_motions(self) -> Floats:
        """(movers, 4, 4): the same at full size."""
        last_rows = np.broadcast_to(np.eye(4)[3], (len(self.home), 1, 4))
        return np.concatenate([self._about_pivots(self.rotation), last_rows], axis=1)

    def travel(self, since: tuple[Floats, Floats] | None = None) -> Floats:
        """The most that a point of each is from where it was at home, or at that position and rotation."""
        position, rotation = since or (self.home, np.eye(3))
        turned = np.linalg.norm(self.rotation - rotation, axis=(1, 2)) / np.sqrt(2)
        return norm((self.position - position).T) + turned * self.radius

    def ways(self, mover: Ints) -> tuple[Floats, Floats]:
        """(n, 3, 3) each: the translations and the turns that these movers can make, as columns."""
        axes, own = self.joints.axes[mover], self.rotation[mover] @ self.joints.own_axis[mover, :, None]
        return self.joints.freedom[mover], axes + own * self._spare_column(mover)[:, None]

    def advance(self, mover: Ints, shift: Floats, turn: Floats) -> None:
        """By so much, (n, 3), along each of their `ways`."""
        self.position[mover] += (self.joints.freedom[mover] @ shift[..., None])[..., 0]
        inner = self.joints.own_axis[mover] * (turn * self._spare_column(mover)).sum(axis=1, keepdims=True)
        outer = (self.joints.axes[mover] @ turn[..., None])[..., 0]
        self.rotation[mover] = _rotations(outer) @ self.rotation[mover] @ _rotations(inner)

    def pose(self) -> tuple[Floats, Floats]:
        """A copy of the positions and rotations, for `travel` to measure from."""
        return self.position.copy(), self.rotation.copy()

    def go_home(self, mover: Bools) -> None:
        self.position[mover], self.rotation[mover], self.scale[mover] = self.home[mover], np.eye(3), 1

    def _about_pivots(self, linear: Floats) -> Floats:
        return np.concatenate([linear, self.position[..., None] - linear @ self.home[..., None]], axis=2)

    def _spare_column(self, mover: Ints) -> Floats:
        """The unit mix of the three turns that stands for the own axis. The other axes do not use it."""
        own = self.joints.own_axis[mover]
        return unit((own - (self.joints.axes[mover] @ own[..., None])[..., 0]).T).T


def _rotations(turns: Floats) -> Floats:
    """The matrices of (n, 3) rotation vectors."""
    angle = norm(turns.T)[:, None]
    quaternions = np.hstack([np.cos(angle / 2), turns / 2 * np.sinc(angle / (2 * np.pi))])
    return compose(rotation=quaternions)[:, :3, :3]
