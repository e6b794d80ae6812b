"""Obstacles that are cloth themselves, seen as the one wall that the garment belongs on.

A jacket and a body are both shells with holes, which scans take for solids. And cloth that has gone right
through a thin solid, such as a solidified jacket, is not inside it, but it is behind that wall."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...base import (
    OF_DIAGONAL,
    Bools,
    Floats,
    Ints,
    Job,
    Progress,
    Steps,
    dot,
    group_argmax,
    group_sums,
    norm,
    reporting,
)
from ...mesh import Mesh, area_vectors, components
from ...query import inside
from ...world import GUESSED, REAL, Body, World
from .garment import ClothMesh, Garment
from .obstacles import Obstacles
from .sides import voters, votes

_THIN = 0.03  # Thickness, as a share of the square root of the area.
_WALL = 0.15  # The least share of its shell's area that a wall has.
_SQUARELY = 0.9  # The cosine below which cloth is beside a wall's hem, not over the wall.


def with_single_walls(bodies: Sequence[Body], obstacles: Obstacles, garment: ClothMesh) -> Steps[list[Body]]:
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
    cloth = yield from _cloth_over(shells, garment, wall, is_wall)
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
    turn = norm(shells.normals[:, first] - shells.normals[:, second])
    step = np.abs(
        dot(middles[:, first] - middles[:, second], shells.normals[:, first] - shells.normals[:, second])
    )
    gentle = turn * turn * thickness[first] <= step + 0.02 * thickness[first]
    return components(len(thickness), first[gentle], second[gentle])


def _cloth_over(shells: ClothMesh, garment: ClothMesh, wall: Ints, is_wall: Bools) -> Steps[Floats]:
    """For each wall, the votes of the cloth that is nearest to it."""
    sample = voters(np.full(len(garment.area), len(garment.area)))
    points = garment.triangles[..., sample].mean(axis=1)
    face, weights = yield from shells.anchors(points, reach=0.1 * garment.size)
    offset, normal = points - (shells.triangles[..., face] * weights).sum(axis=1), shells.normals[:, face]
    counted = (face >= 0) & is_wall[face] & (np.abs(dot(offset, normal)) >= _SQUARELY * norm(offset))
    sample, face, offset, normal = sample[counted], face[counted], offset[:, counted], normal[:, counted]
    return group_sums(wall[face], (yield from votes(garment, sample, offset, normal, wall[face])), len(wall))


# Shares of a shell's area.
_WIDE = 0.03  # Its openings. A hem, a collar and cuffs are wider than this, and eyes and a mouth are not.
_WORN = 0.4  # The area of other solids within it.


def outer_layers(garment: Garment, bodies: Sequence[Body]) -> Job[list[int]]:
    """The bodies that seem to be clothes over the garment. They are to be taken as hollow."""
    world = yield from World.of(bodies)
    placed, _ = yield from world.as_meshes(OF_DIAGONAL * world.diagonal)
    if not (placed.solid & GUESSED).any():
        return []
    preparing = Progress("Preparing meshes", 1.0)
    cloth_mesh = yield from reporting(ClothMesh.of(garment.images, garment.triangles), preparing)
    solid = yield from Obstacles.of(bodies, cloth_mesh)
    area = norm(area_vectors(solid.triangles))
    is_open = solid.placed.is_of(GUESSED & solid.placed.solid[solid.body], solid.face)
    is_real = solid.placed.is_of(REAL, solid.face)
    cloth, holes = (
        group_sums(solid.body, area * is_open * part, len(bodies)) for part in (is_real, ~is_real)
    )
    worn = yield from reporting(_solids_within(solid, area * is_real, np.flatnonzero(cloth)), preparing)
    is_clothing = (holes > _WIDE * cloth) | (worn > _WORN * cloth)
    if not is_clothing.any():
        return []
    opened = [replace(body, hollow=True) if is_clothing[n] else body for n, body in enumerate(bodies)]
    hollow = yield from Obstacles.of(opened, cloth_mesh)
    is_over = is_open & is_real & (hollow.sides[hollow.sheet] < 0)
    over = group_sums(solid.body, area * is_over, len(bodies))
    return [int(number) for number in np.flatnonzero(is_clothing & (over > cloth / 2))]


def _solids_within(obstacles: Obstacles, area: Floats, holders: Ints) -> Steps[Floats]:
    """For each body among `holders`, about how much of the other solids' area lies inside it."""
    faces = np.flatnonzero(obstacles.placed.bounds_inside(obstacles.body, obstacles.face))
    sample = faces[voters(np.full(len(faces), len(faces)))]
    holder, face = np.repeat(holders, len(sample)), np.tile(sample, len(holders))
    holder, face = (each[obstacles.body[face] != holder] for each in (holder, face))
    held = yield from inside(obstacles.placed, holder, obstacles.triangles[..., face].mean(axis=1))
    return (
        group_sums(holder, area[face] * held, len(obstacles.placed.mesh)) * len(faces) / max(len(sample), 1)
    )
