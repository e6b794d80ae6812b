"""What Add Bounds made with Blender's names, such as `Chair_OBB`, once an export has dropped its mark."""

import re
from collections import defaultdict
from typing import Any

import bpy
import numpy as np

from ....core.base import Bools, Floats
from ...scene.bounds.kinds import LABELS, ONLY_SHOWN
from ...scene.geometry import geometry_of
from ...scene.objects import BOUNDS_MARK
from ...ui.wording import listed
from .importing import Import

_ENDINGS = "|".join(label for kind, label in LABELS.items() if kind not in ONLY_SHOWN)
_NAME = re.compile(rf"(.+)_({_ENDINGS})(_\d+)?")
_MOST_SAMPLES = 200
_SLACK = 0.02  # Of the bound's size. The flat faces of a sphere for Unreal cut that far into the source.


def mark_plain_bounds(model: Import) -> None:
    """The name is not enough, since `Ship_Hull` may be part of a ship. It must also enclose `Ship`."""
    candidates = defaultdict(list)
    for obj in bpy.data.objects:
        if obj.type == "MESH" and (name := _NAME.fullmatch(obj.name)) and name[1] in bpy.data.objects:
            candidates[name[1], name[2]].append(obj)
    marked = []
    for (source, _), bounds in candidates.items():
        obj = bpy.data.objects[source]
        # USD makes an object that has children an empty, with its mesh as one more child.
        meshes = [
            obj,
            *(each for each in obj.children if obj.type == "EMPTY" and not _NAME.fullmatch(each.name)),
        ]
        points = np.concatenate(list(map(_corners, meshes))).reshape(-1, 3)
        points = points[:: len(points) // _MOST_SAMPLES + 1]
        held = np.array([_holds(_corners(bound), points) for bound in bounds])  # One bound for each part.
        if len(points) and held.any(axis=0).all():
            marked += [bound for bound, row in zip(bounds, held, strict=True) if row.any()]
    for obj in marked:
        obj[BOUNDS_MARK] = True
    if marked:
        names = listed([obj.name for obj in marked], 5)
        model.notices.append(f"Left out as colliders, since they enclose what they are named after: {names}.")


def _corners(obj: Any) -> Floats:
    """Its triangles in world space, (n, 3, 3)."""
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    geometry, matrix = geometry_of(evaluated), np.array(evaluated.matrix_world)
    corners: Floats = geometry.points[geometry.triangles] @ matrix[:3, :3].T + matrix[:3, 3]
    return corners


def _holds(corners: Floats, points: Floats) -> Bools:
    """Which points are behind every face. Only a convex shape holds much in this way."""
    if not len(corners):
        return np.zeros(len(points), bool)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals *= np.sign(np.linalg.det(corners - corners[0, 0]).sum())
    slack = _SLACK * np.ptp(corners, axis=(0, 1)).max() * np.linalg.norm(normals, axis=1)
    held: Bools = (points @ normals.T - (normals * corners[:, 0]).sum(axis=1) < slack + 1e-12).all(axis=1)
    return held & normals.any()
