"""Which obstacles are clothes that are worn over the garment.

A jacket and a body are both shells with holes, which scans take for solids. A jacket has the wider openings,
or has another solid inside it.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...base import OF_DIAGONAL, Floats, Ints, Job, Steps, group_sums, norm, reporting
from ...mesh import area_vectors
from ...query import inside
from ...world import GUESSED, REAL, Body, World
from .cloth_mesh import ClothMesh
from .garment import Garment
from .obstacles import PREPARING, Obstacles
from .sides import voters

# Shares of a shell's area.
_WIDE = 0.03  # Its openings. A hem, a collar and cuffs are wider than this, and eyes and a mouth are not.
_WORN = 0.4  # The area of other solids within it.


def outer_layers(garment: Garment, bodies: Sequence[Body]) -> Job[list[int]]:
    """The bodies that seem to be clothes over the garment. They are to be taken as hollow."""
    world = yield from World.of(bodies)
    placed, _ = yield from world.as_meshes(OF_DIAGONAL * world.diagonal)
    if not (placed.solid & GUESSED).any():
        return []
    cloth_mesh = yield from reporting(ClothMesh.of(garment.images, garment.triangles), PREPARING)
    solid = yield from Obstacles.of(bodies, cloth_mesh)
    area = norm(area_vectors(solid.triangles))
    is_open = solid.placed.is_of(GUESSED & solid.placed.solid[solid.body], solid.face)
    is_real = solid.placed.is_of(REAL, solid.face)
    cloth, holes = (
        group_sums(solid.body, area * is_open * part, len(bodies)) for part in (is_real, ~is_real)
    )
    worn = yield from reporting(_solids_within(solid, area * is_real, np.flatnonzero(cloth)), PREPARING)
    is_clothing = (holes > _WIDE * cloth) | (worn > _WORN * cloth)
    if not is_clothing.any():
        return []
    opened = [replace(body, hollow=True) if is_clothing[n] else body for n, body in enumerate(bodies)]
    hollow = yield from Obstacles.of(opened, cloth_mesh)
    is_over = is_open & is_real & (hollow.sides[hollow.sheet] < 0)
    over = group_sums(solid.body, area * is_over, len(bodies))
    return np.flatnonzero(is_clothing & (over > cloth / 2)).tolist()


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
