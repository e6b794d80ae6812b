"""Parts of the solid between planes. Cuts clip the real triangles, so all the surface is in some piece."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from ..base import Bools, Floats, dot, unit
from ..bounds import plane_intersections
from .solid import Solid

_ON_PLANE = 2e-6


@dataclass(frozen=True, eq=False)
class SolidPiece:
    solid: Solid
    triangles: Floats  # (axis, corner, n)
    normals: Floats  # As the solid's.
    walls: Floats  # (4, k): the piece is where each normal times a point is less than the offset.

    @classmethod
    def whole(cls, solid: Solid) -> "SolidPiece":
        return cls(solid, solid.triangles, solid.normals, np.zeros((4, 0)))

    @cached_property
    def corners(self) -> Floats:
        """Where three walls meet inside the solid. With the triangles' corners, they span the piece."""
        if self.walls.shape[1] < 3:
            return np.zeros((3, 0))
        a, b, c = (self.walls[:, each] for each in np.array([*combinations(range(len(self.walls.T)), 3)]).T)
        points, do_meet = plane_intersections(a, b, c, 1e-6)
        heights = _heights(self.walls[..., None], points[:, None])
        is_corner = do_meet & (heights < _ON_PLANE).all(axis=0)
        points, is_on = points[:, is_corner], np.abs(heights[:, is_corner]) < _ON_PLANE
        # Each is judged just within the piece, since a wall may lie along a face.
        inward = -unit((self.walls[:3, :, None] * is_on).sum(axis=1))
        return points[:, self.solid.holds(points + 1e-4 * inward)]

    @cached_property
    def points(self) -> Floats:
        return np.hstack([self.triangles.reshape(3, -1), self.corners])

    def cut(self, plane: Floats) -> list["SolidPiece | None"]:
        """What is below the plane and what is above it. A side is None if it holds none of the solid."""
        height = _heights(plane, self.triangles)
        height[np.abs(height) < _ON_PLANE] = 0
        is_below, is_above = (height < 0).any(axis=0), (height > 0).any(axis=0)
        # A face in the plane goes with the solid behind it.
        is_flush, looks_up = ~is_below & ~is_above, dot(self.normals, plane[:3]) >= 0
        crossed = is_below & is_above
        parts, is_part_above = _clipped(self.triangles[..., crossed], height[:, crossed])
        triangles = np.concatenate([self.triangles[..., ~crossed], parts], axis=2)
        normals = np.hstack([self.normals[:, ~crossed], np.tile(self.normals[:, crossed], 3)])
        side = np.append((is_above | is_flush & ~looks_up)[~crossed], is_part_above)
        halves = (
            SolidPiece(
                self.solid, triangles[..., kept], normals[:, kept], np.column_stack([self.walls, wall])
            )
            for kept, wall in ((~side, plane), (side, -plane))
        )
        return [half if half.points.size else None for half in halves]


def _heights(plane: Floats, points: Floats) -> Floats:
    return dot(plane, points) - plane[3]


def _clipped(triangles: Floats, height: Floats) -> tuple[Floats, Bools]:
    """Each crossed triangle as three, in three runs, and which of those are above."""
    is_lone_above = (height > 0).sum(axis=0) == 1
    order = (
        np.where(is_lone_above, height.argmax(axis=0), height.argmin(axis=0)) + np.arange(3)[:, None]
    ) % 3
    lone, b, c = np.take_along_axis(triangles, order[None], axis=1).swapaxes(0, 1)
    at_lone, at_b, at_c = np.take_along_axis(height, order, axis=0)
    p, q = (lone + (end - lone) * (at_lone / (at_lone - at_end)) for end, at_end in ((b, at_b), (c, at_c)))
    parts = np.concatenate([np.stack(each, axis=1) for each in ((lone, p, q), (p, b, c), (p, c, q))], axis=2)
    return parts, np.concatenate([is_lone_above, ~is_lone_above, ~is_lone_above])
