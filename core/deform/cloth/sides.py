"""Which side of a sheet the garment belongs on: each piece of cloth votes for the side that it lies on.

Votes go by area, not by depth, so that one deep fold cannot carry a jacket under a shirt.
"""

import numpy as np

from ...base import TINY, Bools, Floats, Ints, Steps, dot, group_sums, low_discrepancy, norm
from .cloth_mesh import ClothMesh

_VOTERS = 2000  # For each sheet, about.
_NEAREST = 0.7  # Cloth is the nearest layer if no other is within this share of its distance.
_THICKNESS = 0.03  # Of the garment's size.
_FAR_SIDE = 2.0  # A cushion belongs where its top is, not where its sunken underside is.
_ALONG = 0.7  # The cosine from which cloth runs along a sheet, not through it.


def voters(among: Ints) -> Ints:
    """An even choice of items, each of which is `among` so many. Every nth would follow a grid's columns."""
    return np.flatnonzero(low_discrepancy(len(among)) * among < _VOTERS)


def votes(cloth_mesh: ClothMesh, face: Ints, offset: Floats, normal: Floats, sheet: Ints) -> Steps[Floats]:
    """The weight of these faces, each at an `offset` from a `sheet` that has this `normal` there."""
    if not len(face):
        return np.zeros(0)
    count = sheet.max() + 1
    asked = voters(np.bincount(sheet)[sheet])
    face, offset, normal, number = face[asked], offset[:, asked], normal[:, asked], sheet[asked]
    feet = cloth_mesh.triangles[..., face].mean(axis=1) - offset
    distance, area = norm(offset), cloth_mesh.area[face]
    nearest, weights = yield from cloth_mesh.anchors(feet)
    is_nearest = norm(cloth_mesh.points_at(nearest, weights) - feet) >= _NEAREST * distance
    # Beyond the nearest layer lies the garment's own far side or, round a sheet that wraps it, a sleeve.
    flatness = norm(group_sums(number, normal * area, count)) / (group_sums(number, area, count) + TINY)
    belongs = np.where(distance < _THICKNESS * cloth_mesh.size, 1.0, flatness[number] ** 2)
    weight = np.zeros(len(sheet))
    weight[asked] = area * np.where(is_nearest, 1.0, _FAR_SIDE * belongs)
    return weight


def beyond_a_layer(cloth_mesh: ClothMesh, points: Floats, toward: Floats, distance: Floats) -> Steps[Bools]:
    """Whether other cloth lines the sheet that is this far `toward` from each point.

    That is how a sleeve hangs beside a vest. It has not come through the vest, and is not put back under it.
    """
    beyond = distance > _THICKNESS * cloth_mesh.size
    feet = (points + toward * distance)[:, beyond]
    face, weights = yield from cloth_mesh.anchors(feet, reach=_THICKNESS * cloth_mesh.size)
    apart = norm(cloth_mesh.points_at(face, weights) - feet)
    is_along = np.abs(dot(cloth_mesh.normals[:, face], toward[:, beyond])) > _ALONG
    beyond[beyond] = (face >= 0) & is_along & (apart < distance[beyond] / 2)
    return beyond
