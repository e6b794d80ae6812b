"""Where the displayed surface is in an obstacle or close to one: at its vertices, edges and faces."""

from dataclasses import dataclass, replace

import numpy as np

from ...base import Batch, Bools, Floats, Ints, Steps, chunks, group_any, group_sums, norm, unit
from ...mesh import closest_pairs, components, crossings, gap_by_planes
from ...world import REAL
from .nearby import boxes_of
from .obstacles import Obstacles

_FAR_SHORT = 0.7  # Of the gap. A face with a corner nearer than this is moved by that corner first.


@dataclass(frozen=True)
class ClothContacts(Batch):
    """Points of the displayed surface."""

    face: Ints
    points: Floats
    height: Floats  # Over the obstacle: negative within it, and 0 where the two surfaces cross.
    outward: Floats
    crossing: Floats  # The length of the crossing that it stands for, if it does.
    is_surface: Bools  # It was found by measuring from an obstacle that has no inside.

    def released(self, which: Bools) -> "ClothContacts":
        """Those that are behind a surface stay there, and only keep their gap from it."""
        sign = np.where(which, -1.0, 1.0)
        return replace(self, height=sign * self.height, outward=sign * self.outward)


def find_cloth_contacts(
    obstacles: Obstacles, points: Floats, faces: Ints, active: Ints, gap: float, reach: float
) -> Steps[ClothContacts]:
    """For the `active` ones of the (corner, m) faces: all within `gap`, and vertices within `reach`."""
    vertices, first = np.unique(faces[:, active].ravel(), return_index=True)
    at_vertices, vertex = yield from _at_points(
        obstacles, active[first % len(active)], points[:, vertices], reach
    )
    heights_of = np.full(points.shape[1], np.inf)
    # Whether a surface holds a vertex is not known until the crossings are.
    height = np.where(at_vertices.is_surface, np.maximum(at_vertices.height, 0), at_vertices.height)
    np.minimum.at(heights_of, vertices[vertex], height)
    corners = heights_of[faces[:, active]]

    # A face is dealt with through its corners while they are all held, and its gap while one is far short.
    tried = corners.max(axis=0) >= 0
    margin = np.where(corners.min(axis=0) > _FAR_SHORT * gap, gap, 0.0)
    crossed, close = yield from _between_faces(obstacles, points, faces, active[tried], margin[tried], gap)
    cut, group, count = np.unique(crossed.face, return_inverse=True, return_counts=True)
    # Where a bump comes through a large face, its top is about in the middle of the crossings.
    middles = group_sums(group, crossed.points, len(cut)) / count
    in_faces, _ = yield from _at_points(obstacles, cut, middles, 0.0)
    return ClothContacts.joined([at_vertices, in_faces, crossed, close.keep(~np.isin(close.face, cut))])


def uncrossed_released(contacts: ClothContacts, welded: Ints, count: int) -> ClothContacts:
    """To be behind a surface is clipping only for cloth that goes through it. `welded` join the contacts."""
    clipping = np.flatnonzero(contacts.height <= 0)
    ends = welded[:, clipping]
    piece = components(count, ends[:2].ravel(), ends[1:].ravel())[welded[0]]
    through = group_any(piece[contacts.crossing > 0], count)
    return contacts.released(contacts.is_surface & (contacts.height < 0) & ~through[piece])


def _at_points(
    obstacles: Obstacles, face: Ints, points: Floats, reach: float
) -> Steps[tuple[ClothContacts, Ints]]:
    found = yield from obstacles.distances(points, reach)
    point, crossing = found.point, np.zeros(len(found))
    contacts = ClothContacts(
        face[point], points[:, point], found.height, found.outward, crossing, found.is_surface
    )
    return contacts, point


def _between_faces(
    obstacles: Obstacles, points: Floats, faces: Ints, active: Ints, margin: Floats, gap: float
) -> Steps[tuple[ClothContacts, ClothContacts]]:
    """Where faces cross, and the closest points of those that come within their margin."""
    triangles = points.take(faces[:, active], axis=1)
    centre, half = boxes_of(triangles)
    parts = [np.zeros((2, 0), dtype=np.intp)]
    for found in obstacles.faces.overlaps(centre, half + margin):
        ours, theirs = triangles.take(found[0], axis=2), obstacles.triangles.take(found[1], axis=2)
        parts.append(found[:, gap_by_planes(ours, theirs) <= margin[found[0]]])
        yield
    pairs = np.hstack(parts)
    crossed, close = [], []
    for part in list(chunks(pairs.shape[1], 2048)) or [slice(0)]:
        face, other = pairs[:, part]
        ours, theirs = triangles.take(face, axis=2), obstacles.triangles.take(other, axis=2)
        met, ends = crossings(ours, theirs)
        length = np.maximum(norm(ends[:, 1] - ends[:, 0]), 1e-9 * gap)
        crossed.append(
            _on_faces(active[face[met]], ends.mean(axis=1), 0 * length, obstacles.normals(other[met]), length)
        )

        kept = np.flatnonzero((margin[face] > 0) & obstacles.placed.is_of(REAL, obstacles.face[other]))
        face, other = face[kept], other[kept]
        on_ours, on_theirs = closest_pairs(ours.take(kept, axis=2), theirs.take(kept, axis=2))
        distance = norm(on_ours - on_theirs)
        near = np.flatnonzero(distance < gap)
        distance, away = distance[near], unit(on_ours - on_theirs)[:, near]
        away = np.where(distance > 1e-4 * gap, away, obstacles.normals(other[near]))
        close.append(_on_faces(active[face[near]], on_ours[:, near], distance, away, 0 * distance))
        yield
    return ClothContacts.joined(crossed), ClothContacts.joined(close)


def _on_faces(face: Ints, points: Floats, height: Floats, outward: Floats, crossing: Floats) -> ClothContacts:
    return ClothContacts(face, points, height, outward, crossing, np.zeros(len(face), dtype=bool))
