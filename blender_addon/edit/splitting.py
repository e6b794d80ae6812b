"""Splitting a slider into a left and a right one, at the mesh's own plane of symmetry."""

import bpy
import numpy as np

from ...core.base import Floats
from ...core.deform import left_shares, symmetry_plane
from ...core.transforms import inverse, transform_points
from ..ui.wording import shortened
from . import mesh_data
from . import shape_keys as keys

_SLIGHT = 0.01  # Of the longest offset: what moves less does not count toward the slider's width.


def split_slider(obj: bpy.types.Object, key: bpy.types.ShapeKey, blend: float) -> str:
    """Split it on the meshes that it carries too. Returns what to tell the user.

    The slider itself is kept. Raises ValueError, with nothing changed, where it cannot be split.
    """
    if (leader := keys.leader_of(key)) != key:
        raise ValueError(
            f"{key.name} follows {leader.name} of {keys.owner_of(leader).user.name}. Split that one"
        )
    lengths = np.linalg.norm(np.nan_to_num(_offsets(key)), axis=1)
    if not lengths.any():
        raise ValueError(f"{key.name} moves nothing yet, so there is nothing to split")
    bpy.context.evaluated_depsgraph_get()  # Brings the matrices up to date.
    carried = keys.followers_of(key)
    rest, beside = mesh_data.rest_points(mesh_data.mesh_of(obj)), [_rest_in(obj, each) for each, _ in carried]
    plane = symmetry_plane(rest, beside)
    width = 2 * blend * float(np.abs(plane.heights(rest[lengths > _SLIGHT * lengths.max()])).max())
    # Rounding must not put a vertex of the centre line on one side.
    width = max(width, 1e-4 * float(np.nanmax(np.abs(rest))))

    halves = _add_halves(obj, key, left_shares(plane.heights(rest), width))
    for (holder, name), points in zip(carried, beside, strict=True):
        whole = next(each for each in keys.sliders(holder) if each.name == name)
        shares = left_shares(plane.heights(points), width)
        for half, leading in zip(_add_halves(holder, whole, shares), halves, strict=True):
            keys.follow(half, leading)
    told = f"Split {key.name} into {halves[0].name} and {halves[1].name}"
    if keys.driver_of(key) or keys.is_keyframed(keys.owner_of(key), key.name):
        return f"{told}. They start at 0, since it is animated"
    for half in halves:
        half.value = key.value
    key.value = 0.0
    return told


def _offsets(key: bpy.types.ShapeKey) -> Floats:
    return mesh_data.key_points(key).astype(float) - mesh_data.key_points(key.relative_key)


def _rest_in(obj: bpy.types.Object, other: bpy.types.Object) -> Floats:
    matrix = inverse(np.array(obj.matrix_world, float)) @ np.array(other.matrix_world, float)
    return transform_points(matrix, mesh_data.rest_points(mesh_data.mesh_of(other)))


def _add_halves(obj: bpy.types.Object, key: bpy.types.ShapeKey, left: Floats) -> list[bpy.types.ShapeKey]:
    offsets, halves = _offsets(key), []
    stem = shortened(key.name, keys.LONGEST_NAME - 2)
    for side, shares in ("L", left), ("R", 1 - left):
        half = keys.add_slider(obj, f"{stem}.{side}")
        mesh_data.set_key_points(half, mesh_data.key_points(key.relative_key) + offsets * shares[:, None])
        half.slider_min, half.slider_max = -10.0, key.slider_max  # Each limits the other.
        for field in "slider_min", "relative_key", "vertex_group", "mute":
            setattr(half, field, getattr(key, field))
        half.value = 0.0
        halves.append(half)
    mesh_data.mesh_of(obj).update_tag()
    return halves
