"""Support points of large hulls by hill climbing, as in Cameron, "Enhancing GJK" (1997).

1. Look the direction up in a cube map, which gives a vertex that is near the top, and often the top itself.
2. Move to the highest neighbour until none is higher.

Departures: Cameron starts from the last query's answer, which a batch does not have. And vertices with very
many neighbours are kept out of the graph, and tried directly.
"""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..base import TINY, Bools, Floats, Ints, Job, Progress, chunks, dot, expand_ranges, starts_of
from .hull import Polytope, polytopes_job
from .shapes import Hull

_CELLS_PER_VERTEX = 4
_MOST_VISITS = 1e7  # To neighbours, at worst, in building a cube map.
_MOST_NEIGHBOURS = 128  # A vertex with more, such as a cone's apex, is a hub: tried directly, not climbed to.
_CHUNK = 2**16  # Neighbours looked at in one go.


class _Graph(NamedTuple):
    """The vertices of one hull or more. Neighbours are stored as steps, so graphs join end to end."""

    snapped: Floats
    degrees: Ints
    first_edges: Ints
    edges: Ints  # What to add to a vertex's index to reach each neighbour.

    def climb(self, vertices: Ints, directions: Floats) -> Ints:
        """Move to the highest neighbour until none is higher. On a convex hull that is the very top."""
        vertices = vertices.astype(np.intp)
        heights = dot(self.snapped.take(vertices, axis=1), directions)
        moving = np.arange(len(vertices))
        while len(moving):
            degrees, moved = self.degrees[vertices[moving]], []
            for part in chunks(len(moving), 1 + _CHUNK * len(moving) // int(degrees.sum(dtype=np.int64))):
                rows, counts = moving[part], degrees[part]
                here = vertices[rows]
                edges, owner = expand_ranges(self.first_edges[here], counts)
                there = self.edges[edges] + here[owner]
                rises = dot(self.snapped.take(there, axis=1), directions.take(rows[owner], axis=1))
                tops = np.maximum.reduceat(rises, starts_of(counts))
                better = tops > heights[rows]
                best = np.flatnonzero(rises == np.where(better, tops, np.inf)[owner])
                vertices[rows[owner[best]]] = there[best]
                heights[rows] = tops
                moved.append(rows[better])
            moving = np.concatenate(moved)
        return vertices


class _Prepared(NamedTuple):
    points: Floats  # (3, v), about the hull's centre.
    hubs: Floats  # (h, 3), likewise. The graph is the hull of all the other vertices.
    graph: _Graph
    steps: Floats  # Takes a direction into the grid's frame.
    resolution: int
    starts: Ints  # For each cell of the cube map, the top vertex at one of its corners.
    settled: Bools  # That vertex is the top at all four corners, and so all over the cell.


_prepared: WeakKeyDictionary[Hull, _Prepared] = WeakKeyDictionary()


class ClimbedHulls:
    """Support points of several large hulls, which `prepare_hulls` must have seen."""

    def __init__(self, hulls: Sequence[Hull]) -> None:
        parts = [_prepared[hull] for hull in hulls]
        self._first_vertices = starts_of(np.array([part.points.shape[1] for part in parts]))
        self._resolutions = np.array([part.resolution for part in parts])
        self._first_cells = starts_of(6 * self._resolutions**2)
        self._steps = np.stack([part.steps.T for part in parts], axis=-1)
        self._points, _, self._graph, _, _, self._starts, self._settled = parts[0]
        self._hubs = np.concatenate([part.hubs for part in parts]).T.copy()
        self._hub_counts = np.array([len(part.hubs) for part in parts])
        self._first_hubs = starts_of(self._hub_counts)
        if len(parts) > 1:
            self._points = np.concatenate([part.points for part in parts], axis=1)
            self._starts = np.concatenate([part.starts for part in parts])
            self._settled = np.concatenate([part.settled for part in parts])
            snapped = np.concatenate([part.graph.snapped for part in parts], axis=1)
            degrees = np.concatenate([part.graph.degrees for part in parts])
            edges = np.concatenate([part.graph.edges for part in parts])
            self._graph = _Graph(snapped, degrees, starts_of(degrees), edges)

    def support(self, hulls: Ints, directions: Floats) -> Floats:
        stretched = dot(self._steps.take(hulls, axis=2), directions)
        cells = self._first_cells[hulls] + _cells(stretched, self._resolutions[hulls])
        vertices = self._first_vertices[hulls] + self._starts[cells]
        rows = np.flatnonzero(~self._settled[cells])
        vertices[rows] = self._graph.climb(vertices[rows], stretched.take(rows, axis=1))
        points = self._points.take(vertices, axis=1)
        if self._hubs.size:
            hubs, rows = expand_ranges(self._first_hubs[hulls], self._hub_counts[hulls])
            rises = dot(self._hubs[:, hubs] - points[:, rows], directions[:, rows])
            higher = np.flatnonzero(rises > 0)
            higher = higher[np.argsort(rises[higher])]  # The last write wins.
            points[:, rows[higher]] = self._hubs[:, hubs[higher]]
        return points


def prepare_hulls(hulls: Sequence[Hull]) -> Job[None]:
    """Build each hull's edges and cube map, which are kept for as long as the hull lives."""
    new = [hull for hull in hulls if hull not in _prepared]
    polytopes = yield from polytopes_job([hull.points for hull in new])
    for hull, polytope in zip(new, polytopes, strict=True):
        points, hubs, graph = hull.points[polytope.picks], np.empty((0, 3)), _graph_of(polytope)
        if (is_hub := graph.degrees > _MOST_NEIGHBOURS).any():
            points, hubs = points[~is_hub], points[is_hub]
            (polytope,) = yield from polytopes_job([points])
            points, graph = points[polytope.picks], _graph_of(polytope)
        tops = yield from _cube_map(graph)
        starts = tops[:, :-1, :-1]
        settled = (starts == tops[:, 1:, :-1]) & (starts == tops[:, :-1, 1:]) & (starts == tops[:, 1:, 1:])
        centre = hull._bounds[0]
        _prepared[hull] = _Prepared(
            points=(points - centre).T.copy(),
            hubs=hubs - centre,
            graph=graph,
            steps=polytope.steps,
            resolution=starts.shape[1],
            starts=starts.astype(np.int32).ravel(),
            settled=settled.ravel(),
        )


def _graph_of(polytope: Polytope) -> _Graph:
    count = len(polytope.picks)
    triangles = polytope.triangles if len(polytope.triangles) else np.array([[0, 0, count - 1]])
    triangles = triangles.astype(np.int64)
    starts, ends = triangles.ravel(), triangles[:, [1, 2, 0]].ravel()
    starts, ends = np.divmod(np.unique([starts * count + ends, ends * count + starts]), count)
    degrees = np.bincount(starts)
    snapped = np.ascontiguousarray(polytope.snapped)
    return _Graph(snapped, degrees, starts_of(degrees), (ends - starts).astype(np.int32))


def _cube_map(graph: _Graph) -> Job[Ints]:
    """The top vertex at every cell corner, (6, r + 1, r + 1). Each level starts from the one before."""
    # Some hulls, such as a helix's, grow new hubs when the old ones go, and each cell may then visit one.
    wanted = np.sqrt(min(_CELLS_PER_VERTEX * len(graph.degrees), _MOST_VISITS / graph.degrees.max()) / 6)
    tops: Ints = (_corner_directions(2).T @ graph.snapped).argmax(axis=1).reshape(6, 3, 3)
    while (resolution := tops.shape[1] - 1) < wanted:
        nearest = np.arange(2 * resolution + 1) // 2
        vertices, directions = tops[:, nearest][:, :, nearest].ravel(), _corner_directions(2 * resolution)
        for part in chunks(len(vertices), 2**14):
            vertices[part] = graph.climb(vertices[part], directions[:, part].copy())
            yield Progress("Preparing hulls", resolution / wanted)
        tops = vertices.reshape(6, len(nearest), len(nearest))
    return tops


def _corner_directions(resolution: int) -> Floats:
    u, v = np.meshgrid(*[np.linspace(-1, 1, resolution + 1)] * 2, indexing="ij")
    sides = [np.roll([np.full_like(u, sign), u, v], axis, axis=0) for axis in range(3) for sign in (1, -1)]
    return np.stack(sides, axis=1).reshape(3, -1)


def _cells(directions: Floats, resolutions: Ints) -> Ints:
    x, y, z = np.abs(directions)
    axis = np.where((x >= y) & (x >= z), 0, np.where(y >= z, 1, 2))
    turned = np.concatenate([directions, directions[:2]])
    main, u, v = turned.take((axis + np.arange(3)[:, None]) * len(axis) + np.arange(len(axis)))
    across = (np.array([u, v]) / np.maximum(np.abs(main), TINY) + 1) * (resolutions / 2)
    row, column = np.minimum(across.astype(np.intp), resolutions - 1)
    return ((2 * axis + (main < 0)) * resolutions + row) * resolutions + column
