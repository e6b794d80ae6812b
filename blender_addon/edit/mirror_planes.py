"""Keeping the two halves of a Mirror modifier joined."""

from typing import NamedTuple

import bpy
import numpy as np

from ...core.base import Floats

_STRAYS = 0.1


class MirrorPlane(NamedTuple):
    """In the object's local space."""

    equation: Floats  # (4,): the height above the plane.
    rise: Floats  # (3,): the offset that adds 1 to the height.
    thickness: float
    clips: bool

    def heights(self, points: Floats) -> Floats:
        heights: Floats = points @ self.equation[:3] + self.equation[3]
        return heights

    def bounds(self, points: Floats) -> bool:
        """Whether the mesh is one half, give or take some strays. A whole one has no seam here to keep."""
        heights = self.heights(points)
        fewer, more = sorted([(heights > self.thickness).sum(), (heights < -self.thickness).sum()])
        return bool(fewer <= _STRAYS * more)

    def hold(self, points: Floats, offsets: Floats) -> Floats:
        """Offsets that keep points on the plane there, and with Clipping keep others from crossing it."""
        height = self.heights(points)
        climb = offsets @ self.equation[:3]
        crossing = self.clips & (height * (height + climb) < 0)
        excess = np.where(np.abs(height) <= self.thickness, climb, np.where(crossing, height + climb, 0.0))
        held: Floats = offsets - excess[:, None] * self.rise
        return held


def mirror_planes(obj: bpy.types.Object, points: Floats) -> list[MirrorPlane]:
    planes = []
    for modifier in obj.modifiers:
        if not isinstance(modifier, bpy.types.MirrorModifier) or not modifier.show_viewport:
            continue
        if not modifier.use_clip and not modifier.use_mirror_merge:
            continue
        to_mirror = np.eye(4)
        if modifier.mirror_object:
            to_mirror = np.array(
                modifier.mirror_object.matrix_world.inverted_safe() @ obj.matrix_world, float
            )
        rises = np.linalg.pinv(to_mirror[:3, :3])
        # A vertex merges when it is within the threshold of its image, which is twice as far as the plane.
        thickness = modifier.merge_threshold / (1 if modifier.use_clip else 2)
        for axis in np.flatnonzero(np.array(modifier.use_axis)):
            plane = MirrorPlane(to_mirror[axis], rises[:, axis], thickness, modifier.use_clip)
            if plane.clips or plane.bounds(points):
                planes.append(plane)
    return planes
