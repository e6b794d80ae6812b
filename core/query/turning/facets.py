"""The flat faces that stand for a round surface about the axis, as on a shaft, a bore or a ball joint.

Their corners stick out, so one polygon in another would jam at once. How far they stick out is known.
"""

import numpy as np

from ...base import FLUSH, Floats, Ints, Steps, chunks, chunks_by_weight, dot, group_any, norm, unit
from ...mesh import CHUNK, area_vectors, closest_pairs
from ...world import MeshPairs, PlacedMeshes
from ..traversal import candidate_faces
from .rings import LEVEL, STEEP, moment, radius, ring_boxes

_OFF_CENTRE = 0.25  # Of a facet's width: how far beside it its plane may touch a ring.


class Facets:
    """The sagitta of each face of some bodies: how far its corners stand out. It is zero but for facets.

    A facet is nowhere steep, has a plane that touches a ring within it, and has only such neighbours.
    """

    def __init__(self, start: Ints, sagitta: Floats, largest: Floats) -> None:
        self._start, self._sagitta = start, sagitta
        self.largest = largest  # For each body.

    @classmethod
    def of(cls, placed: PlacedMeshes, bodies: Ints) -> Steps["Facets"]:
        bodies, parts = np.unique(bodies), [np.zeros(0)]
        start, largest = np.zeros(len(placed), np.int64), np.zeros(len(placed))
        counts = placed.face_count(bodies)
        start[bodies] = placed.face_shifts(bodies)
        for some in chunks_by_weight(counts, 16 * CHUNK):
            face, owner = placed.faces_of(bodies[some])
            body, sagitta = bodies[some][owner], np.empty(len(face))
            for part in chunks(len(face), CHUNK):
                sagitta[part] = _sagittas(placed.triangles(body[part], face[part]))
                yield
            vertices = placed.vertex_count(bodies[some])
            shift = placed.vertex_shifts(bodies[some])
            corners = placed.mesh_set.faces.take(face, axis=0).T + shift[owner]
            is_spoiled = group_any(corners[:, sagitta < 0], int(vertices.sum()))
            sagitta[is_spoiled.take(corners).any(axis=0)] = 0
            np.maximum.at(largest, body[sagitta > 0], sagitta[sagitta > 0])
            parts.append(sagitta)
        return cls(start, np.concatenate(parts), largest)

    def rubbing(self, pairs: MeshPairs) -> Steps[tuple[Floats, Floats]]:
        """For each pair, the ring box of the facets that could rub, and how deep they could reach."""
        placed, count = pairs.placed, len(pairs)
        box, deepest = np.full((2, 2, count), np.inf), np.zeros((2, count))
        most = self.largest[pairs.bodies].sum(axis=0)
        asked = np.flatnonzero(most > FLUSH * pairs.tolerance)
        reach = (most + pairs.tolerance)[asked]
        for found in candidate_faces(placed, pairs.bodies[:, asked], reach) if len(asked) else ():
            pair = asked[found[0]]
            sagitta = self._sagitta[self._start[pairs.bodies[:, pair]] + found[1:]]
            round_ = sagitta.sum(axis=0) > FLUSH * pairs.tolerance[pair]
            pair, sagitta = pair[round_], sagitta[:, round_]
            triangles = pairs.triangles(pair, found[1:, round_])
            rubs = (
                norm(np.subtract(*closest_pairs(*triangles))) <= sagitta.sum(axis=0) + pairs.tolerance[pair]
            )
            for side in 0, 1:
                chosen = rubs & (sagitta[side] > FLUSH / 2 * pairs.tolerance[pair])
                low, high = ring_boxes(triangles[side][..., chosen])
                np.minimum.at(box.T, pair[chosen], np.array([low, -high]).T)
                np.maximum.at(deepest[side], pair[chosen], sagitta[side, chosen])
            yield
        return np.array([box[0], -box[1]]), deepest.sum(axis=0)


def _sagittas(triangles: Floats) -> Floats:
    """Negative for a face that is no part of a round surface."""
    normal = unit(area_vectors(triangles))
    normal[2] = 0
    speed, reach = moment(triangles, normal[:, None]), radius(triangles)
    low, high, noise = speed.min(axis=0), speed.max(axis=0), LEVEL * reach.max(axis=0)
    touches = np.maximum(low, -high) <= _OFF_CENTRE * (high - low) + noise
    is_tangential = (np.abs(speed) <= STEEP * reach + noise).all(axis=0)
    sagitta = (reach * radius(normal) - np.abs(dot(triangles, normal[:, None]))).max(axis=0)
    is_level = radius(normal) < LEVEL
    return np.where(touches & is_tangential, np.maximum(sagitta, 0) * ~is_level, -1.0)
