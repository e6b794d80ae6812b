"""A mesh being reshaped by hand, and springs that let it wobble."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..base import (
    Floats,
    Ints,
    checked_array,
    checked_direction,
    checked_length,
    checked_matrix,
    checked_vector,
    dot,
    group_any,
    read_only,
)
from ..mesh import Mesh, ray_frames, ray_hits
from ..transforms import inverse, transform_points
from .faces import Faces
from .falloff import FALLOFFS, checked_falloff, closeness_of
from .influence import Brush, influences, straight_distances
from .normals import group_normals
from .oscillator import oscillator_step
from .surface import Surface


class Deformer:
    """Keeps a mesh's original vertices and a displaced copy. `matrix`, (4, 4), puts the mesh in the world.

    Points and directions are (3,), in world space. The arrays that it gives are read-only, and later edits
    do not change them. Raises ValueError if `mesh` is no `Mesh`, or `matrix` is not affine or has zero scale.
    So do the methods, for an argument that is not finite, has the wrong shape or is out of range.
    """

    def __init__(self, mesh: Mesh, matrix: ArrayLike | None = None) -> None:
        if not isinstance(mesh, Mesh):
            raise ValueError(f"mesh must be a Mesh, not {type(mesh).__name__}")
        self._mesh = mesh
        self._faces = Faces.of_triangles(mesh.triangles)
        self._matrix = np.eye(4) if matrix is None else checked_matrix(matrix)
        self._to_local = inverse(self._matrix)[:3, :3]
        self._normals: Floats | None = None
        self._place(mesh.vertices)

    @property
    def original(self) -> Floats:
        """In local space, shape (n, 3)."""
        return self._mesh.vertices

    @property
    def vertices(self) -> Floats:
        """As displaced, in local space, shape (n, 3)."""
        return self._surface.points

    @property
    def world_vertices(self) -> Floats:
        """As displaced, in world space, shape (n, 3)."""
        return read_only(transform_points(self._matrix, self.vertices))

    @property
    def normals(self) -> Floats:
        """Of the displaced vertices, in local space. Copies share one, and a vertex with no face has zero."""
        if self._normals is None:
            first = self._first_copies
            normals = group_normals(self.vertices, self._faces, first[self._faces.corners], len(first))
            self._normals = read_only(normals[first])
        return self._normals

    def nearest_vertex(self, point: ArrayLike) -> int:
        """The index of the displaced vertex that is nearest to `point`."""
        return self._surface.nearest(checked_vector(point, "point"))[0]

    def nearest_to_ray(self, origin: ArrayLike, direction: ArrayLike, *, through: bool = False) -> int:
        """The vertex pointed at: one of the first triangle hit, or with no hit the nearest to the ray.

        With `through`, it is the nearest to the ray even if the surface hides it.
        """
        start, heading = checked_vector(origin, "origin"), checked_direction(direction, "direction")
        triangles = self._mesh.triangles[:0] if through else self._mesh.triangles
        return _nearest_to_ray(self.world_vertices, triangles, start, heading)

    def move(
        self,
        vertex: int,
        target: ArrayLike,
        radius: float = 0.0,
        falloff: str = "SMOOTH",
        *,
        connected: bool = False,
        mirror: bool = False,
    ) -> None:
        """Move a vertex, given by its index, and its copies to `target`. Those within `radius` follow.

        `falloff` names a curve of Blender's proportional editing. With `connected`, distance is measured over
        the surface. With `mirror`, the move is mirrored in the mesh's own plane of symmetry near local X = 0.
        """
        if not isinstance(vertex, int | np.integer) or not 0 <= vertex < len(self.original):
            raise ValueError(f"vertex must index the {len(self.original)} vertices, not be {vertex!r}")
        move = checked_vector(target, "target") - self._surface.world(vertex)
        (influence,) = influences([self._surface], vertex, Brush(radius, falloff, connected, mirror))
        vertices = self.vertices.copy()
        vertices[influence.vertices] += influence.response @ move @ self._to_local.T
        self._place(vertices)

    def blend(self, amount: float) -> None:
        """Go this fraction of the way, from 0 to 1, back to the original."""
        fraction = checked_array(amount, "amount")
        if fraction.ndim or not 0 <= fraction <= 1:
            raise ValueError(f"amount must be one number from 0 to 1, not {amount!r}")
        self._place(self.original + (self.vertices - self.original) * (1 - fraction))

    def reset(self) -> None:
        """Put every vertex back where it was in the mesh."""
        self._place(self.original)

    def _place(self, vertices: Floats) -> None:
        read_only(vertices)
        self._surface = Surface(vertices, self._matrix, self._triangles_around, self.original, vertices)
        self._normals = None

    def _triangles_around(self, vertices: Ints) -> Ints:
        return self._mesh.triangles[self._faces.touching(group_any(vertices, len(self.original)))]

    @cached_property
    def _first_copies(self) -> Ints:
        return self._surface.first_copies(np.arange(len(self.original)))


class Springs:
    """Ties each vertex of a deformer, with unit mass, to where it is now. `step` moves the vertices.

    `stiffness` is force per length, and `damping` force per speed. Points and forces are (3,), in world
    space. Raises ValueError, as do the methods, for a number that is not finite, or a negative setting,
    radius or time.
    """

    def __init__(self, deformer: Deformer, stiffness: float = 20.0, damping: float = 5.0) -> None:
        if not isinstance(deformer, Deformer):
            raise ValueError(f"deformer must be a Deformer, not {type(deformer).__name__}")
        self._stiffness = checked_length(stiffness, "stiffness")
        self._damping = checked_length(damping, "damping")
        self._deformer = deformer
        self._at_rest = deformer._surface
        self._rest = deformer.vertices
        self._velocities = np.zeros_like(self._rest)
        self._forces = np.zeros_like(self._rest)

    def apply_force(self, point: ArrayLike, force: ArrayLike, radius: float, falloff: str = "SMOOTH") -> None:
        """Press throughout the next step: in full at `point`, and weakening to nothing at `radius`."""
        center, vector = checked_vector(point, "point"), checked_vector(force, "force")
        radius, weigh = checked_length(radius, "radius"), FALLOFFS[checked_falloff(falloff)]
        # Measured at rest, so that a dent does not slip out from under a steady force.
        vertices, distances = straight_distances(self._at_rest, center, radius)
        weights = weigh(closeness_of(distances, radius))
        self._forces[vertices] += weights[:, None] * (self._deformer._to_local @ vector)

    def step(self, time: float) -> None:
        """Advance exactly, by any length of time."""
        step = oscillator_step(self._stiffness, self._damping, checked_length(time, "time"))
        state = np.array([self._deformer.vertices - self._rest, self._velocities, self._forces])
        offsets, self._velocities = np.tensordot(np.array(step), state, axes=1)
        self._forces[:] = 0.0
        self._deformer._place(self._rest + offsets)


def _nearest_to_ray(points: Floats, triangles: Ints, origin: Floats, direction: Floats) -> int:
    """The corner nearest the ray of the first triangle hit, else the nearest vertex. `direction` is unit."""
    spokes = (points - origin).T
    beside = spokes - np.maximum(dot(spokes, direction), 0.0) * direction[:, None]
    misses = dot(beside, beside)

    hit, _, ahead = ray_hits(spokes[:, triangles.T], ray_frames(direction[:, None]))
    if not (ahead >= 0).any():
        return int(np.argmin(misses))
    corners = triangles[hit[np.where(ahead >= 0, ahead, np.inf).argmin()]]
    return int(corners[np.argmin(misses[corners])])
