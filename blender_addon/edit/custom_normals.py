"""Keeping a mesh's shading as its surface is reshaped.

Blender turns a custom normal with the faces round its own vertex. The two sides of a split seam have
different faces, so left alone they turn apart and the seam shows as a crease.
"""

from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.base import Floats, Ints, group_any, group_sums, unit
from ...core.deform import Faces, smooth_groups, turned_normals
from ..scene.fields import positions, read
from . import mesh_data


class NewNormals(NamedTuple):
    faces: Faces  # All of the mesh's.
    corners: Ints
    normals: Floats


def corner_normals(mesh: bpy.types.Mesh) -> Floats:
    return read(mesh.corner_normals, "vector", np.float32, 3)


def evened(normals: Floats, groups: Ints) -> Floats:
    """One normal for each smooth group, so that rounding cannot build up into a crease."""
    return unit(group_sums(groups, normals.T, len(groups)))[:, groups].T


def turn_normals(mesh: bpy.types.Mesh, before: Floats, after: Floats, moved: Ints) -> NewNormals | None:
    """The normals that must change, if any. Call once the mesh holds `after`."""
    topology = mesh_data.Topology(mesh, before)
    surface = topology.surface()
    had_custom = mesh.has_custom_normals
    if not had_custom and (mesh.normals_domain == "FACE" or not surface.has_copies(moved)):
        return None
    faces = topology.faces
    tilted, _ = faces.select(faces.touching(group_any(moved, len(before))))
    if not len(tilted.corners):
        return None

    # A normal turns at each vertex of a tilted face, and at that vertex's copies, which may lie beyond.
    ring = np.unique(tilted.corners)
    center = surface.world(int(moved[0]))
    nearby, _ = surface.around(center, float(np.nanmax(surface.distances(ring, center))))
    place = np.arange(len(before))
    place[nearby] = nearby[surface.first_copies(nearby)]
    turning = group_any(place[ring], len(before))[place]
    patch, corners = faces.select(faces.touching(turning))

    mesh_data.set_positions(mesh, before)
    normals = np.nan_to_num(corner_normals(mesh)[corners])
    mesh_data.set_positions(mesh, after)
    groups = smooth_groups(place[patch.corners], normals)
    chosen = turning[patch.corners]
    if not had_custom:
        spans_seam = group_any(groups[patch.corners != patch.corners[groups]], len(groups))[groups]
        chosen &= spans_seam & read(mesh.polygons, "use_smooth", np.bool_)[faces.owners[corners]]
        if not chosen.any():
            return None
    turned = turned_normals(evened(normals, groups), before, after, patch, groups)
    return NewNormals(faces, corners[chosen], turned[chosen])


def set_corner_normals(mesh: bpy.types.Mesh, faces: Faces, corners: Ints, normals: Floats) -> None:
    """Change some corners' normals and leave the rest as they are stored."""
    attribute: Any = mesh.attributes.get("custom_normal")
    if attribute and attribute.data_type == "FLOAT_VECTOR":  # From Blender 4.5, plain vectors on any domain.
        vectors = read(attribute.data, "vector", np.float32, 3)
        owners = {"POINT": faces.corners, "FACE": faces.owners}.get(attribute.domain)
        vectors[corners if owners is None else owners[corners]] = normals
        attribute.data.foreach_set("vector", vectors.ravel())
        mesh_data.set_positions(mesh, positions(mesh))  # Drops the cached normals.
        return

    # Blender can only encode all of them at once. Zero stands for the automatic normal.
    stored = read(attribute.data, "value", np.int32, 2) if attribute else None
    every = corner_normals(mesh) if mesh.has_custom_normals else np.zeros((len(faces.corners), 3), np.float32)
    every[corners] = normals
    mesh.normals_split_custom_set(every)  # type: ignore[arg-type]
    if stored is not None:
        data = mesh_data.attribute_data(mesh, "custom_normal")
        stored[corners] = read(data, "value", np.int32, 2)[corners]
        data.foreach_set("value", stored.ravel())
        mesh_data.set_positions(mesh, positions(mesh))
