"""Which vertices follow a grabbed one, and how closely, as in Blender's proportional editing.

1. Measure each vertex's distance from it, straight or over the surface (`surface_distance.py`).
2. Turn distances into weights by the falloff.
3. With a mirror, do the same for the mirror image, and blend the two pulls.

Departure: copies of a vertex along a seam get one weight, so that the seam stays closed.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..base import TINY, Floats, Ints, checked_length, chunks, group_any
from ..transforms import inverse, transform_points
from .falloff import FALLOFFS, checked_falloff, closeness_of
from .surface import Surface
from .surface_distance import surface_distances
from .symmetry import SymmetryPlane, symmetry_plane

_COARSE = 1.15  # Triangles that reach this many radii from the centre are long for the radius.
_MOST_PAIRS = 20_000_000  # Of carried and grabbed vertices; past this, the grabbed ones are sampled.


@dataclass(frozen=True)
class Brush:
    radius: float = 0.0
    falloff: str = "SMOOTH"
    connected: bool = False
    mirror: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "radius", checked_length(self.radius, "radius"))
        checked_falloff(self.falloff)


class Influence(NamedTuple):
    vertices: Ints  # In order.
    response: Floats  # (k, 3, 3): from the grabbed vertex's move to each vertex's, both in world space.


class _Field(NamedTuple):
    """Closeness, from 1 at the centre of a pull to just over 0 at its radius."""

    vertices: Ints
    closeness: Floats

    def spread_over(self, vertices: Ints) -> Floats:
        """The values at a superset of the vertices."""
        values = np.zeros(len(vertices))
        values[np.searchsorted(vertices, self.vertices)] = self.closeness
        return values


def mirror_plane_of(surfaces: Sequence[Surface]) -> SymmetryPlane:
    """The first surface's plane of symmetry at rest, in its local space."""
    to_local = inverse(surfaces[0].matrix)
    return symmetry_plane(
        surfaces[0].rest, [transform_points(to_local @ each.matrix, each.rest) for each in surfaces[1:]]
    )


def influences(
    surfaces: Sequence[Surface], vertex: int, brush: Brush, plane: SymmetryPlane | None = None
) -> list[Influence]:
    """The influence on each surface of grabbing a vertex of the first. The others are carried along.

    `plane` is `mirror_plane_of(surfaces)`, if that is known already.
    """
    center = surfaces[0].world(vertex)
    fields = _fields(surfaces, center, brush, vertex)
    if brush.mirror:
        return _mirrored(surfaces, vertex, brush, fields, plane or mirror_plane_of(surfaces))
    weigh = FALLOFFS[brush.falloff]
    return [Influence(field.vertices, weigh(field.closeness)[:, None, None] * np.eye(3)) for field in fields]


def _fields(surfaces: Sequence[Surface], center: Floats, brush: Brush, source: int | None) -> list[_Field]:
    straight = [straight_distances(surface, center, brush.radius) for surface in surfaces]
    found = straight
    if brush.connected and brush.radius and len(straight[0][0]):
        grabbed = surfaces[0]
        vertices, direct = straight[0]
        source = int(vertices[np.argmin(direct)]) if source is None else source
        over = np.maximum(direct, _connected_distances(grabbed, source, vertices, brush.radius))
        # A carried mesh is not joined to this one, so it takes the detour of the surface beside it.
        directness = (direct + TINY) / (over + TINY)
        found = [(vertices, over)]
        for surface, (near, distances) in zip(surfaces[1:], straight[1:], strict=True):
            beside = _interpolated(grabbed.world(vertices) - center, directness, surface.world(near) - center)
            found.append((near, distances / np.maximum(beside, 1e-12)))
    fields = [_Field(vertices, closeness_of(distances, brush.radius)) for vertices, distances in found]
    return [_Field(vertices[closeness > 0], closeness[closeness > 0]) for vertices, closeness in fields]


def straight_distances(surface: Surface, center: Floats, radius: float) -> tuple[Ints, Floats]:
    """Copies all get the distance of the nearest of them."""
    vertices, distances = surface.around(center, radius)
    first = surface.first_copies(vertices)
    copies = np.flatnonzero(first != np.arange(len(first)))
    np.minimum.at(distances, first[copies], distances[copies])
    distances[distances <= surface.tolerance * np.linalg.norm(surface.matrix[:3, :3], -2)] = 0.0
    return vertices, distances[first]


def _connected_distances(surface: Surface, source: int, vertices: Ints, radius: float) -> Floats:
    center = surface.world(source)
    triangles = surface.triangles_around(vertices)
    used = group_any(triangles, len(surface.points))
    reach = float(np.fmax.reduce(surface.distances(np.flatnonzero(used), center), initial=radius))
    if reach > _COARSE * radius:
        # Long triangles can cross the ball with no corner in it, so the patch must take in more.
        wider, distances = surface.around(center, 3 * reach)
        wider = wider[distances <= np.sort(distances)[: 4 * len(vertices) + 2000][-1]]
        triangles = surface.triangles_around(np.union1d(vertices, wider))
        used[triangles] = True
    used[vertices] = True
    patch = np.flatnonzero(used)
    patch = patch[np.isfinite(surface.points[patch]).all(axis=1)]
    node = np.full(len(used), -1, dtype=np.int32)
    node[patch] = surface.first_copies(patch)
    triangles = node[triangles]
    triangles = triangles[triangles.min(axis=1, initial=0) >= 0]
    distances = surface_distances(surface.world(patch), triangles, int(node[source]), 3 * reach)
    return np.take(distances, node[vertices])


def _interpolated(points: Floats, values: Floats, at: Floats) -> Floats:
    """Shepard's inverse-distance mean, steep enough that the nearest few points decide it."""
    stride = len(points) * len(at) // _MOST_PAIRS + 1
    points, values = points[::stride], values[::stride]
    squares = (points * points).sum(axis=1)
    result = np.empty(len(at))
    for part in chunks(len(at), 200_000 // len(points) + 1):
        apart = np.maximum((at[part] ** 2).sum(axis=1)[:, None] + squares - 2 * at[part] @ points.T, 1e-60)
        weights = np.square(np.square(apart.min(axis=1, keepdims=True) / apart))
        result[part] = weights @ values / weights.sum(axis=1)
    return result


def _mirrored(
    surfaces: Sequence[Surface], vertex: int, brush: Brush, near: list[_Field], plane: SymmetryPlane
) -> list[Influence]:
    """Join the pull with its image in a plane of the first surface's local space."""
    grabbed = surfaces[0]
    height = np.append(plane.normal, -plane.offset) @ np.linalg.inv(grabbed.matrix)
    along_x = np.outer(grabbed.matrix[:, :3] @ plane.normal, height)  # Onto the normal, in world space.
    images = [replace(each, matrix=(np.eye(4) - 2 * along_x) @ each.matrix) for each in surfaces]
    on_center_line = abs(plane.heights(grabbed.points[vertex])) <= max(grabbed.tolerance, plane.thickness)
    far = _fields(images, grabbed.world(vertex), brush, vertex if on_center_line else None)

    weigh = FALLOFFS[brush.falloff]
    overlap = float(far[0].closeness[far[0].vertices == vertex].sum())  # Of the image, at the grabbed vertex.
    results = []
    for surface, ours, theirs in zip(surfaces, near, far, strict=True):
        vertices = np.union1d(ours.vertices, theirs.vertices)
        one, other = ours.spread_over(vertices), theirs.spread_over(vertices)
        weight = _joined(weigh(one), weigh(other), float(weigh(np.array(overlap))))

        # In X the two pulls oppose each other, so the move fades from the grabbed vertex to the centre line.
        side = np.zeros(len(vertices))
        if not on_center_line and overlap < 1:
            side = np.clip((one - other) / (one + other) * (1 + overlap) / (1 - overlap), -1, 1)
            x = surface.world(vertices) @ height[:3] + height[3]
            side[np.abs(x) <= grabbed.tolerance] = 0.0
        response = weight[:, None, None] * (np.eye(3) + (side - 1)[:, None, None] * along_x[:3, :3])
        results.append(Influence(vertices, response[surface.first_copies(vertices)]))
    return results


def _joined(one: Floats, other: Floats, overlap: float) -> Floats:
    """A union of two weights with no crease, as their maximum would have.

    It is 1 at the grabbed vertex, where `other` is `overlap`. It is either weight where the other is 0,
    and both where the two pulls are one.
    """
    scale = 1 - overlap + overlap * (one + other) / (1 + overlap)
    return one + other - one * other / np.maximum(scale, TINY)
