"""The vertices and edges that can touch something, in the world, now and one step ago.

Each belongs to one of its faces, so that a pair of faces leads to few tests and none is made twice (Curtis,
Tamstorf and Manocha, "Fast collision detection for deformable models using representative-triangles", 2008).
What is flat, or concave on a solid, never touches first, and belongs to no face.
"""

import numpy as np

from ...base import Bools, Floats, Ints, Steps, dot, starts_of, unit
from ...mesh import area_vectors, edge_keys
from ...world import REAL, PlacedMeshes

_FLAT = 1e-5  # The sine of a fold that is only rounding.
_AROUND = np.arange(6)[:, None]


class Features:
    """Bodies are added as they are met. Indices are into these arrays, and -1 stands for none.

    Attributes:
        points, before: (3, vertices).
        around: (6, vertices): neighbours, some of them repeated.
        edges: (4, edges): the two ends, and the far corner of each face at the edge.
        corners, own_vertices, own_edges: (3, faces).
        is_solid: For each face, whether it looks out of a solid.
    """

    def __init__(self, home: PlacedMeshes) -> None:
        self._home, self._has = home, np.zeros(len(home), dtype=bool)
        self._face_offset = np.zeros(len(home), np.intp)
        self._moving: tuple[Floats, Ints] = np.zeros((3, 0)), np.zeros(0, np.intp)
        self.points: Floats = np.zeros((3, 0))
        self.before: Floats = self.points
        self.is_solid: Bools = np.zeros(0, dtype=bool)
        self.around, self.edges = np.zeros((6, 0), np.intp), np.zeros((4, 0), np.intp)
        self.corners = self.own_vertices = self.own_edges = np.zeros((3, 0), np.intp)

    @classmethod
    def of(cls, home: PlacedMeshes, moving: Ints) -> Steps["Features"]:
        features = cls(home)
        yield from features.add(moving)
        moving = np.unique(moving)
        features._moving = features.points.copy(), moving[home.vertices_of(moving)[1]]
        return features

    def move(self, motions: Floats) -> None:
        """Put the moving bodies where (bodies, 3, 4) take them from their homes."""
        points, body = self._moving
        self.points, self.before = self.before, self.points
        each = motions.transpose(1, 2, 0).take(body, axis=2)
        self.points[:, : len(body)] = (each[:, :3] * points).sum(axis=1) + each[:, 3]

    def faces(self, body: Ints, face: Ints) -> Ints:
        """From their numbers in the mesh set."""
        return self._face_offset.take(body) + face

    def add(self, bodies: Ints) -> Steps[None]:
        """As they are at home. Those that are here already are passed over."""
        home, bodies = self._home, np.unique(bodies[~self._has[bodies]])
        if not len(bodies):
            return
        mesh_set, mesh = home.mesh_set, home.mesh[bodies]
        (vertex, vertex_owner), (face, owner) = home.vertices_of(bodies), home.faces_of(bodies)
        points = home.vertices(bodies[vertex_owner], vertex)
        corners = home.corner_vertices(bodies[owner], face) + home.vertex_shifts(bodies)[owner]
        is_solid = home.bounds_inside(bodies[owner], face)
        yield
        sides = np.flatnonzero(np.tile(home.is_of(REAL, face), 3))  # Corner times faces, plus face.
        edges, side, can_touch = _edges(points, corners, is_solid, sides)
        yield
        vertex_count, edge_count = self.points.shape[1], self.edges.shape[1]
        own_vertices, own_edges = np.full((2, corners.size), -1)
        own_edges[side[can_touch]] = edge_count + np.arange(can_touch.sum())
        used, place = np.unique(corners.ravel()[sides], return_index=True)
        is_corner = np.bincount(edges[:2, can_touch].ravel(), minlength=len(vertex))[used] > 1
        own_vertices[sides[place[is_corner]]] = vertex_count + used[is_corner]
        tails, heads = edges[:2].ravel(), edges[1::-1].ravel()
        valence = np.bincount(tails, minlength=len(vertex))
        heads = np.append(heads[np.argsort(tails, kind="stable")], 0)
        around = heads[starts_of(valence) + _AROUND * valence // len(_AROUND)]

        first_face = len(self.is_solid) + starts_of(home.face_count(bodies))
        self._face_offset[bodies], self._has[bodies] = first_face - mesh_set.face_starts[mesh], True
        self.points, self.before = np.hstack([self.points, points]), np.hstack([self.before, points])
        self.around = np.hstack([self.around, vertex_count + around])
        self.edges = np.hstack([self.edges, vertex_count + edges[:, can_touch]])
        self.corners = np.hstack([self.corners, vertex_count + corners])
        self.own_vertices = np.hstack([self.own_vertices, own_vertices.reshape(3, -1)])
        self.own_edges = np.hstack([self.own_edges, own_edges.reshape(3, -1)])
        self.is_solid = np.append(self.is_solid, is_solid)


def _edges(points: Floats, corners: Ints, is_solid: Bools, sides: Ints) -> tuple[Ints, Ints, Bools]:
    """Each edge once, the side of a face that stands for it, and whether it can touch anything."""
    tail, head, apex = (np.roll(corners, -by, axis=0).ravel()[sides] for by in range(3))
    keys = edge_keys(tail, head)
    order = np.argsort(keys, kind="stable")
    first = np.flatnonzero(np.diff(keys[order], prepend=-1))
    count = np.diff(first, append=len(order))
    one, other = order[first], order[first + (count > 1)]
    edges, face = np.array([tail[one], head[one], apex[one], apex[other]]), sides[one] % len(is_solid)
    start, end, near, far = points.take(edges, axis=1).swapaxes(0, 1)
    across = far - start - unit(end - start) * dot(far - start, unit(end - start))
    fold = dot(unit(area_vectors(np.stack([start, end, near], axis=1))), unit(across))
    is_folded = np.where(is_solid[face], -fold, np.abs(fold)) > _FLAT
    return edges, sides[one], (count != 2) | is_folded | (dot(across, near - start) > 0)
