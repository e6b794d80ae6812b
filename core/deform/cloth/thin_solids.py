"""Thin solid obstacles, seen as the one wall that the garment belongs on.

Cloth that has gone right through a thin solid, such as a solidified jacket, is not inside it, but it is
behind that wall.
"""

from collections.abc import Sequence

import numpy as np

from ...base import Bools, Floats, Ints, Steps, dot, group_argmax, group_sums, norm
from ...mesh import Mesh, area_vectors, components
from ...world import Body
from .cloth_mesh import ClothMesh
from .obstacles import Obstacles
from .sides import voters, votes

_THIN = 0.03  # Thickness, as a share of the square root of the area.
_WALL = 0.15  # The least share of its shell's area that a wall has.
_SQUARELY = 0.9  # The cosine below which cloth is beside a wall's hem, not over the wall.


def with_single_walls(
    bodies: Sequence[Body], obstacles: Obstacles, cloth_mesh: ClothMesh
) -> Steps[list[Body]]:
    """The bodies without their thin shells, then one that has a wall of each. Empty if there are none."""
    corners = obstacles.triangles - obstacles.triangles.mean(axis=(1, 2), keepdims=True)
    first, areas, sheet = corners[:, 0], area_vectors(corners), obstacles.sheet
    area, volume = group_sums(sheet, np.array([norm(areas) / 2, dot(areas, first) / 6]), sheet.max() + 1)
    thickness = (2 * np.abs(volume) / np.maximum(area, 1e-100))[sheet]
    is_thin = thickness < _THIN * np.sqrt(area[sheet])
    is_thin &= obstacles.placed.bounds_inside(obstacles.body, obstacles.face)
    thin = np.flatnonzero(is_thin)
    if not len(thin):
        return []

    rows, triangles = _as_rows(obstacles.triangles[..., thin])
    shells = yield from ClothMesh.of(rows[None], triangles)
    wall = _walls(shells, thickness[thin])
    is_wall = group_sums(wall, shells.area, len(thin))[wall] > _WALL * area[sheet[thin]]
    cloth = yield from _cloth_over(shells, cloth_mesh, wall, is_wall)
    favoured = group_argmax(sheet[thin], np.where(is_wall, cloth[wall], -np.inf), len(area))[sheet[thin]]
    has_wall = (favoured >= 0) & is_wall[favoured]
    if not has_wall.any():
        return []

    replaced = np.isin(np.arange(len(sheet)), thin[has_wall])
    changed = np.unique(obstacles.body[replaced]).tolist()
    kept = [body for number, body in enumerate(bodies) if number not in changed]
    for number in changed:
        if (rest := (obstacles.body == number) & ~replaced).any():
            kept.append(
                Body("", Mesh(*_as_rows(obstacles.triangles[..., rest])), hollow=bodies[number].hollow)
            )
    faces = thin[has_wall & (wall == wall[favoured])]
    return [*kept, Body("", Mesh(*_as_rows(obstacles.triangles[..., faces])), hollow=True)]


def _as_rows(triangles: Floats) -> tuple[Floats, Ints]:
    rows = triangles.T.reshape(-1, 3)
    return rows, np.arange(len(rows)).reshape(-1, 3)


def _walls(shells: ClothMesh, thickness: Floats) -> Ints:
    """Sheets that end where the surface turns within about its thickness, as it does round a hem."""
    first, second = shells.links
    middles = shells.triangles.mean(axis=1)
    change = shells.normals[:, first] - shells.normals[:, second]
    turn, step = norm(change), np.abs(dot(middles[:, first] - middles[:, second], change))
    gentle = turn * turn * thickness[first] <= step + 0.02 * thickness[first]
    return components(len(thickness), first[gentle], second[gentle])


def _cloth_over(shells: ClothMesh, cloth_mesh: ClothMesh, wall: Ints, is_wall: Bools) -> Steps[Floats]:
    """For each wall, the votes of the cloth that is nearest to it."""
    sample = voters(np.full(len(cloth_mesh.area), len(cloth_mesh.area)))
    points = cloth_mesh.triangles[..., sample].mean(axis=1)
    face, weights = yield from shells.anchors(points, reach=0.1 * cloth_mesh.size)
    offset, normal = points - shells.points_at(face, weights), shells.normals[:, face]
    counted = (face >= 0) & is_wall[face] & (np.abs(dot(offset, normal)) >= _SQUARELY * norm(offset))
    sample, face, offset, normal = sample[counted], face[counted], offset[:, counted], normal[:, counted]
    return group_sums(
        wall[face], (yield from votes(cloth_mesh, sample, offset, normal, wall[face])), len(wall)
    )
