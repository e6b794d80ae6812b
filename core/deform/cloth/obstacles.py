"""What the garment has to clear. A solid holds the points inside it, and a surface those behind it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...base import (
    OF_DIAGONAL,
    Batch,
    Bools,
    Floats,
    Ints,
    Job,
    Progress,
    Steps,
    dot,
    group_any,
    group_sums,
    norm,
    reporting,
    unit,
)
from ...mesh import area_vectors, edge_ends, edge_keys
from ...query import inside, nearest
from ...world import REAL, Body, BoxIndex, PlacedMeshes, World
from .cloth_mesh import ClothMesh
from .nearby import boxes_of
from .sides import votes

PREPARING = Progress("Preparing meshes", 1.0)

_FRONT_BIAS = 1.1  # A surface with no solid by it may be a body. Its front counts this many times.
_SURFACE_REACH = 0.3  # Of the garment's size: how far behind a surface it is looked for.


@dataclass(frozen=True)
class DistanceSamples(Batch):
    """One for each point and each obstacle that holds it or is within reach of it."""

    point: Ints
    height: Floats  # Negative where it is held.
    outward: Floats  # (3, n): the shortest way out, or away.
    is_surface: Bools


@dataclass(frozen=True)
class Obstacles:
    placed: PlacedMeshes
    boxes: BoxIndex  # Of the bodies.
    body: Ints  # For each of their faces, as are the next four.
    face: Ints
    triangles: Floats
    faces: BoxIndex
    sheet: Ints  # The face's shell, numbered across the bodies.
    on_boundary: Bools  # For each face of the mesh set: whether it touches an open edge.
    sides: Floats  # For each sheet that is a surface: 1 if the garment belongs in front, -1 if behind.
    surface_reach: float

    @classmethod
    def of(cls, bodies: Sequence[Body], cloth_mesh: ClothMesh) -> Job["Obstacles"]:
        world = yield from World.of(bodies)
        placed, _ = yield from world.as_meshes(OF_DIAGONAL * world.diagonal)
        return (yield from reporting(cls._indexed(placed, world, cloth_mesh), PREPARING))

    @classmethod
    def _indexed(cls, placed: PlacedMeshes, world: World, cloth_mesh: ClothMesh) -> Steps["Obstacles"]:
        boxes = yield from BoxIndex.of(world.centre, world.half)
        face, body = placed.faces_of(np.arange(len(world)))
        triangles = placed.triangles(body, face)
        yield
        faces = yield from BoxIndex.of(*boxes_of(triangles))
        sheet = _sheets(placed, body, face)
        on_boundary = _touch_a_boundary(placed, np.unique(face[~placed.bounds_inside(body, face)]))
        sides, reach = np.ones(sheet.max() + 1), _SURFACE_REACH * cloth_mesh.size
        unsided = cls(placed, boxes, body, face, triangles, faces, sheet, on_boundary, sides, reach)
        return replace(unsided, sides=(yield from unsided._choose_sides(cloth_mesh)))

    def in_front_of(self, body: int) -> "Obstacles":
        """The same, with the garment to end in front of this body's surfaces."""
        sides = self.sides.copy()
        sides[self.sheet[self.body == body]] = 1
        return replace(self, sides=sides)

    def normals(self, which: Ints) -> Floats:
        """Of some of `triangles`, looking to where the garment belongs."""
        is_solid = self.placed.bounds_inside(self.body[which], self.face[which])
        side = np.where(is_solid, 1.0, self.sides[self.sheet[which]])
        return unit(area_vectors(self.triangles.take(which, axis=2)) * side)

    def distances(self, points: Floats, reach: float) -> Steps[DistanceSamples]:
        point, body, held = yield from self._in_solids(points, reach)
        asked = points[:, point]
        found = yield from nearest(
            self.placed, body, asked, self.placed.solid[body], np.where(held, np.inf, reach)
        )
        # Nothing has to keep a gap from the cap over a hole.
        near = np.isfinite(found.distance) & (held | self.placed.is_of(REAL, found.face))
        normal = unit(area_vectors(self.placed.triangles(body[near], found.face[near])))
        offset = (asked - found.points)[:, near]
        solids = self._samples(point[near], offset, normal, held[near], is_surface=False)

        point, offset, normal, sheet, squarely = yield from self._by_surfaces(points, reach)
        normal *= self.sides[sheet]
        behind = squarely & (dot(offset, normal) < 0)
        near = behind | (norm(offset) < reach)
        surfaces = self._samples(point[near], offset[:, near], normal[:, near], behind[near], is_surface=True)
        return DistanceSamples.joined([solids, surfaces])

    def hold(self, points: Floats) -> Steps[Bools]:
        """Which points are inside a solid or behind a surface."""
        point, _, held = yield from self._in_solids(points, 0.0)
        by_surface, offset, normal, sheet, squarely = yield from self._by_surfaces(points, 0.0)
        behind = squarely & (dot(offset, normal) * self.sides[sheet] < 0)
        return group_any(np.concatenate([point[held], by_surface[behind]]), points.shape[1])

    def _samples(
        self, point: Ints, offset: Floats, normal: Floats, held: Bools, is_surface: bool
    ) -> DistanceSamples:
        sign, distance = np.where(held, -1.0, 1.0), norm(offset)
        outward = np.where(distance > 1e-6 * self.surface_reach, unit(offset) * sign, normal)
        return DistanceSamples(point, distance * sign, outward, np.full(len(point), is_surface))

    def _bodies_near(self, points: Floats, reach: float, among: Bools) -> Ints:
        if not among.any() or not points.size:
            return np.zeros((2, 0), dtype=np.intp)
        found = np.hstack(list(self.boxes.overlaps(points, np.full_like(points, reach))))
        return found[:, among[found[1]]]

    def _in_solids(self, points: Floats, reach: float) -> Steps[tuple[Ints, Ints, Bools]]:
        point, body = self._bodies_near(points, reach, self.placed.solid != 0)
        return point, body, (yield from inside(self.placed, body, points[:, point]))

    def _by_surfaces(self, points: Floats, reach: float) -> Steps[tuple[Ints, Floats, Floats, Ints, Bools]]:
        """Points near surfaces: the offset from each, its normal and sheet, and if it is not off the edge."""
        placed, reach = self.placed, max(reach, self.surface_reach)
        kinds = placed.mesh_set.kinds[placed.mesh] & REAL & ~placed.solid
        point, body = self._bodies_near(points, reach, kinds != 0)
        found = yield from nearest(placed, body, points[:, point], kinds[body], reach)
        near = np.isfinite(found.distance)
        point, body, face = point[near], body[near], found.face[near]
        offset = points[:, point] - found.points[:, near]
        normal = unit(area_vectors(placed.triangles(body, face)))
        squarely = ~self.on_boundary[face] | (np.abs(dot(unit(offset), normal)) > 0.999)
        return point, offset, normal, _sheets(placed, body, face), squarely

    def _choose_sides(self, cloth_mesh: ClothMesh) -> Steps[Floats]:
        point, offset, normal, sheet, squarely = yield from self._by_surfaces(
            cloth_mesh.triangles.mean(axis=1), 0.0
        )
        point, sheet = point[squarely], sheet[squarely]
        offset, normal = offset[:, squarely], normal[:, squarely]
        weight, height = (yield from votes(cloth_mesh, point, offset, normal, sheet)), dot(offset, normal)
        ahead, behind = (
            group_sums(sheet, weight * side, len(self.sides)) for side in (height > 0, height < 0)
        )
        mesh_set, has_front = self.placed.mesh_set, np.zeros(len(self.sides), dtype=bool)
        has_front[self.sheet] = mesh_set.shell_has_front[mesh_set.face_shell[self.face]]
        bias = np.where(has_front & (not self.placed.solid.any()), _FRONT_BIAS, 1.0)
        return np.where(behind > bias * ahead, -1.0, 1.0)


def _sheets(placed: PlacedMeshes, body: Ints, face: Ints) -> Ints:
    return placed.shell_shifts(np.arange(len(placed)))[body] + placed.mesh_set.face_shell[face]


def _touch_a_boundary(placed: PlacedMeshes, faces: Ints) -> Bools:
    mesh_set = placed.mesh_set
    tail = mesh_set.faces[faces[placed.is_of(REAL, faces)]]
    edges, uses = np.unique(edge_keys(tail, tail[:, [1, 2, 0]]), return_counts=True)
    on_boundary = group_any(edge_ends(edges[uses == 1]), len(mesh_set.vertices))
    return on_boundary[mesh_set.faces].any(axis=1)
