"""The garment's own faces as one welded mesh, and the nearest places on it to other points."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...base import SEAM, TINY, Floats, Ints, Steps, cross, dot, group_any, norm, scatter_min, unit
from ...mesh import area_vectors, closest_points, components, edge_keys, weld
from ...world import BoxIndex
from .garment import in_every_image
from .nearby import boxes_of

_CREASE = 0.35  # The cosine below which two faces are not one sheet, as at the hem of a thick garment.


class Anchors(NamedTuple):
    face: Ints
    weights: Floats  # (corner, n)


@dataclass(frozen=True)
class ClothMesh:
    """The garment's own faces, in all its images, with seams sewn up. Arrays are axis-first."""

    points: Floats  # (3, images * n)
    faces: Ints  # (corner, m)
    welded: Ints  # As `faces`, with each vertex replaced by its first copy.
    triangles: Floats
    index: BoxIndex
    area: Floats
    normals: Floats  # They agree across `links`, but may look in or out.
    links: Ints  # (2, k): faces that meet smoothly.
    size: float

    @classmethod
    def of(cls, images: Floats, triangles: Ints) -> Steps["ClothMesh"]:
        faces, rows = in_every_image(images, triangles), images.reshape(-1, 3)
        points = rows.T.copy()
        corners = points.take(faces, axis=1)
        centre, half = boxes_of(corners)
        size = float(norm(np.ptp(centre, axis=1) + 2 * half.max(axis=1)))
        welded = weld(rows, SEAM * size).take(faces)
        yield
        index = yield from BoxIndex.of(centre, half)
        areas = area_vectors(corners)
        normals, links = _sheets(welded, unit(areas))
        yield
        return cls(points, faces, welded, corners, index, norm(areas) / 2, normals, links, size)

    def anchors(self, points: Floats, reach: float = np.inf) -> Steps[Anchors]:
        """The nearest place on this mesh to each point. Its face is -1 if none is within about `reach`."""
        distance, face = np.full(points.shape[1], np.inf), np.full(points.shape[1], -1)
        waiting, near = np.arange(len(face)), 1e-5 * self.size
        while len(waiting) and near < 2 * reach:
            for place, tried in self.index.overlaps(points[:, waiting], np.full((3, len(waiting)), near)):
                asked = points.take(waiting[place], axis=1)
                apart = norm(closest_points(self.triangles.take(tried, axis=2), asked) - asked)
                best = scatter_min(distance, waiting[place], apart)
                face[waiting[place[best]]] = tried[best]
                yield
            waiting, near = waiting[distance[waiting] > near], max(2 * near, 2e-3 * self.size)
        return Anchors(face, corner_weights(self.triangles.take(face, axis=2), points))

    def points_at(self, face: Ints, weights: Floats) -> Floats:
        """Where these anchors are."""
        return (self.triangles[..., face] * weights).sum(axis=1)

    def patches(self, faces: Ints) -> Ints:
        """For each face, a label that it shares with its sheet, as far as that is near `faces`."""
        touched = group_any(self.welded[:, faces], self.points.shape[1])
        near = touched[self.welded].any(axis=0)
        return components(len(near), *self.links[:, near[self.links].all(axis=0)])


def corner_weights(triangles: Floats, points: Floats) -> Floats:
    """The barycentric coordinates of each triangle's nearest point, (corner, n)."""
    spokes = triangles - closest_points(triangles, points)[:, None]
    areas = norm(cross(spokes[:, [1, 2, 0]], spokes[:, [2, 0, 1]]))
    lengths = norm(spokes)
    # A face with no area goes by the distances to its corners.
    flat = areas.sum(axis=0) <= 1e-9 * lengths.max(axis=0) ** 2
    weights = np.where(flat, lengths[[1, 2, 0]] * lengths[[2, 0, 1]] + TINY, areas)
    return weights / weights.sum(axis=0)


def _sheets(welded: Ints, normals: Floats) -> tuple[Floats, Ints]:
    """Normals turned to agree with their neighbours' however the faces are wound, and those neighbours."""
    count = welded.shape[1]
    tail, head = welded.ravel(), welded[[1, 2, 0]].ravel()
    edge = edge_keys(tail, head)
    order = np.argsort(edge)
    shared = np.flatnonzero(np.diff(edge[order]) == 0)
    halves = np.array([order[shared], order[shared + 1]])
    links, opposed = halves % count, tail[halves[0]] == tail[halves[1]]
    smooth = dot(normals[:, links[0]], normals[:, links[1]]) * np.where(opposed, -1, 1) > _CREASE
    links, opposed = links[:, smooth], opposed[smooth]
    # Each face is two nodes, one for each side. The side in the lower component is the front.
    first, second = links
    side = components(
        2 * count,
        np.concatenate([first, first + count]),
        np.concatenate([second + count * opposed, second + count * ~opposed]),
    )
    return np.where(side[:count] <= side[count:], normals, -normals), links
