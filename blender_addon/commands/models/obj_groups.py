"""An OBJ's groups are objects to some programs. To others they are patches of one, as for each material."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from ....core.base import Floats, Ints
from ....core.mesh import components
from ...scene.geometry import mesh_geometry
from ...ui.wording import listed
from .importing import Import


def join_patches(model: Import, materials: Sequence[str], only_name: str | None) -> None:
    """Join groups that meet at open edges, if they enclose a solid or their names say that they are one.

    Each patch alone has no inside, so what is buried in the whole would be missed.
    """
    imported: list[Any] = list(bpy.data.objects)
    objects = [obj for obj in imported if obj.type == "MESH" and obj.data.polygons]
    geometries = [mesh_geometry(obj.data) for obj in objects]
    corners = [each.points[each.triangles].astype(float) for each in geometries]
    joined = []
    for members in _meeting(list(map(_open_edges, corners))):
        names = [objects[each].name for each in members]
        whole = np.concatenate([corners[each] for each in members])
        if _is_solid(whole) or _are_named_as_one(names, materials):
            patches = [objects[each] for each in members]
            with bpy.context.temp_override(active_object=patches[0], selected_editable_objects=patches):
                bpy.ops.object.join()
            if only_name and len(bpy.data.objects) == 1:
                patches[0].name = only_name
            else:
                joined.append(" + ".join(names[:3]) + " + ..." * (len(names) > 3))
    if joined:
        model.notices.append(
            f"Groups that form one surface are one object, named for the first: {listed(joined, 5)}."
        )


def _open_edges(corners: Floats) -> Floats:
    """Edges, (n, 2, 3), that an odd number of the triangles (m, 3, 3) have."""
    edges = np.stack([corners, np.roll(corners, -1, axis=1)], axis=2).reshape(-1, 2, 3)
    edges = edges[(edges[:, 0] != edges[:, 1]).any(axis=1)]
    _, first, counts = np.unique(_keys(edges)[0], return_index=True, return_counts=True)
    unpaired: Floats = edges[first[counts % 2 == 1]]
    return unpaired


def _keys(edges: Floats) -> tuple[Ints, Ints]:
    """A number for each edge, the same whichever way it runs, and 0 or 1 for the way."""
    points = np.ascontiguousarray(edges.reshape(-1, 3) + 0.0).view("V24").ravel()
    ends = np.unique(points, return_inverse=True)[1].astype(np.int64).reshape(-1, 2)
    return ends.min(axis=1) * len(points) + ends.max(axis=1), (ends[:, 0] > ends[:, 1]).astype(np.int64)


def _meeting(open_edges: Sequence[Floats]) -> list[list[int]]:
    """The sets of groups that are linked by edges which just two of them share, running opposite ways."""
    if not sum(map(len, open_edges)):
        return []
    group = np.repeat(np.arange(len(open_edges)), list(map(len, open_edges)))
    keys, ways = _keys(np.concatenate(open_edges))
    order = np.argsort(keys, kind="stable")
    _, starts, counts = np.unique(keys[order], return_index=True, return_counts=True)
    one, other = order[starts[counts == 2]], order[starts[counts == 2] + 1]
    is_link = ways[one] != ways[other]
    labels = components(len(open_edges), group[one[is_link]], group[other[is_link]])
    sets = defaultdict(list)
    for member, label in enumerate(labels.tolist()):
        sets[label].append(member)
    return [members for members in sets.values() if len(members) > 1]


def _is_solid(corners: Floats) -> bool:
    """Closed, and facing outward. The floor, walls and ceiling of a room face inward, and stay apart."""
    return not len(_open_edges(corners)) and bool(np.linalg.det(corners - corners[0, 0]).sum() > 0)


def _are_named_as_one(names: Sequence[str], materials: Sequence[str]) -> bool:
    """Whether the names differ only by a material's, or by the number that Blender gives to a repeat."""
    endings = "|".join(map(re.escape, sorted(materials, key=len, reverse=True)))
    return len({re.sub(rf"({endings})?(\.\d{{3,}})?$", "", name) for name in names}) == 1
