"""The solid that hulls are to stand in for, and how far points are outside it, exactly or by a quick look-up.

It is the mesh's faces and whatever they enclose, sealed cavities too. In a shell with holes, what lies close
to a hole is left open. All lengths are shares of the mesh's diagonal, in a frame that fits it.

The look-up keeps, at each node of a grid, the plane through the nearest point of the surface. Unlike
interpolated distances, that reads zero on sharp edges and on sheets thinner than the grid.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..base import Bools, Floats, Steps, chunks, cross, dot, finish, norm, reporting, unit
from ..convex import CORNER_SIGNS
from ..mesh import ASSUMED, CAP, CHUNK, Mesh, area_vectors, closest_points
from ..query import cast_rays, inside, nearest
from ..world import REAL, Body, PlacedMeshes, World
from .grid import SPACING, Grid

# Nearer to a hole than this share of the way to the walls, a quarter of the view is open.
_BY_A_HOLE = 0.6


@dataclass(frozen=True)
class Solid:
    placed: PlacedMeshes
    to_mesh: Floats  # (3, 4): back to the mesh's own coordinates.
    diagonal: float
    triangles: Floats  # (axis, corner, n)
    normals: Floats  # Outward, and zero for a sheet.
    grid: Grid
    planes: NDArray[np.float32]  # (nodes, 4). Zero inside.
    is_filled: Bools  # For each node: inside, though in no shell.
    is_open: Bools  # For each node: outside, though in a shell.

    @classmethod
    def of(cls, mesh: Mesh) -> Steps["Solid"]:
        used = mesh.vertices[np.unique(mesh.triangles)]
        diagonal, body = float(np.linalg.norm(np.ptp(used, axis=0))), np.zeros(1, np.intp)
        if not diagonal:
            raise ValueError("the mesh is a single point")
        to_mesh = np.eye(4)
        to_mesh[:3] = np.column_stack([(yield from _placed(mesh, to_mesh)).axes(body)[..., 0], used[0]])
        to_mesh[:3, :3] *= diagonal
        placed = yield from _placed(mesh, np.linalg.inv(to_mesh))
        face, body = placed.faces_of(body)
        every, is_real = placed.triangles(body, face), placed.is_of(REAL, face)
        triangles = every[..., is_real]
        normals = unit(area_vectors(triangles)) * placed.bounds_inside(body, face)[is_real]

        grid = Grid.around(triangles.reshape(3, -1))
        nodes, (samples, sample_face) = grid.nodes(), (yield from grid.samples(triangles))
        sample = yield from grid.nearest(samples)
        feet = samples.take(sample, axis=1)
        near = np.flatnonzero(norm(nodes - feet) < 2.5 * grid.step)
        for some in (near[part] for part in chunks(len(near), CHUNK)):
            feet[:, some] = closest_points(triangles.take(sample_face[sample[some]], axis=2), nodes[:, some])
            yield
        distance, is_open = norm(nodes - feet), np.zeros(len(sample), dtype=bool)
        if (caps := every[..., placed.is_of(1 << (ASSUMED | CAP), face)]).size:
            holes, _ = yield from grid.samples(caps)
            is_open = norm(nodes - holes[:, (yield from grid.nearest(holes))]) < _BY_A_HOLE * distance
        in_shell = (yield from _in_shells(placed, grid, nodes)) & ~is_open
        is_filled = (yield from grid.walled_in(in_shell | (distance < 0.6 * grid.step))) & ~in_shell

        away = unit(nodes - feet) * ~(in_shell | is_filled)
        planes = np.vstack([away, dot(away, feet)])
        # No point of the surface may read as outside, as one side of a crease would by the other's plane.
        # A face goes on past its samples: into the next cells, and up as steeply as it leans.
        facing, reach = unit(area_vectors(triangles)).take(sample_face, axis=1), SPACING / 2 * grid.step
        for corner in CORNER_SIGNS:
            node = grid.node_at(samples + reach * corner[:, None])
            way = away.take(node, axis=1)
            np.maximum.at(planes[3], node, dot(way, samples) + reach * norm(cross(way, facing)))
            yield
        planes = planes.T.astype(np.float32, order="C")
        return cls(placed, to_mesh[:3], diagonal, triangles, normals, grid, planes, is_filled, is_open)

    def rough_distances(self, points: Floats) -> Floats:
        """Of points (3, ...). They may read too low by about the grid's step."""
        x, y, z, offset = np.moveaxis(self.planes.take(self.grid.node_at(points), axis=0), -1, 0)
        return np.maximum(x * points[0] + y * points[1] + z * points[2] - offset, 0)

    def distances(self, points: Floats) -> Steps[Floats]:
        distance = np.zeros(points.shape[1])
        outside = np.flatnonzero(~(yield from self._holds(points)))
        found = yield from nearest(self.placed, np.zeros_like(outside), points[:, outside], REAL)
        distance[outside] = found.distance
        return distance

    def holds(self, points: Floats) -> Bools:
        """For a few points. The grid answers for those that are well away from the surface."""
        node = self.grid.node_at(points)
        steps = self.grid.step * np.hstack([np.eye(3), -np.eye(3)])
        is_deep = ~self.planes[self.grid.node_at(points[..., None] + steps[:, None]), :3].any(axis=(1, 2))
        is_deep &= ~self.planes[node, :3].any(axis=1)
        near = np.flatnonzero(~is_deep & (self.rough_distances(points) < self.grid.step / 2))
        if len(near):
            is_deep[near] = finish(self._holds(points[:, near]))
        return is_deep

    def in_mesh_frame(self, points: Floats) -> Floats:
        """For rows, (n, 3)."""
        return points @ self.to_mesh[:, :3].T + self.to_mesh[:, 3]

    def _holds(self, points: Floats) -> Steps[Bools]:
        node = self.grid.node_at(points)
        in_shell = yield from inside(self.placed, np.zeros(len(node), np.intp), points)
        return in_shell & ~self.is_open[node] | self.is_filled[node]


def _placed(mesh: Mesh, matrix: Floats) -> Steps[PlacedMeshes]:
    world = yield from reporting(World.of([Body("", mesh, matrix)]), None)
    return (yield from reporting(world.as_meshes(np.full(1, np.inf)), None))[0]


def _in_shells(placed: PlacedMeshes, grid: Grid, nodes: Floats) -> Steps[Bools]:
    """By the winding number along one ray for each column of nodes."""
    height = grid.shape[2]
    feet = nodes[:, ::height]
    body, up = np.zeros(feet.shape[1], np.intp), np.broadcast_to(np.eye(3)[:, 2:], feet.shape)
    hits = yield from cast_rays(placed, body, feet, up)
    above = hits.ray * height + np.ceil(hits.ahead / grid.step).astype(np.intp)
    entries = -hits.facing * placed.bounds_inside(body[hits.ray], hits.face)
    return np.bincount(above, entries, nodes.shape[1]).reshape(-1, height).cumsum(axis=1).ravel() > 0
