"""Where many parallel rays hit a body, if they lie in a few parallel planes, the slices.

As in a scanline renderer, each face is cut by the slices that it spans, and each cut is hit by a run of its
slice's rays. So no ray descends a tree. The two faces at an edge compute the same point for it, so no ray
leaks between them.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..base import Batch, Bools, Floats, Ints, dot, expand_ranges, packed, take_last, unit
from ..mesh import area_vectors, for_children, take_families
from ..world import PlacedMeshes

# (out or back, the corner before the slice or the one beyond, a bit for each corner that is beyond it)
_EDGES = np.array(
    [
        [[0, 2, 0, 2, 1, 1, 0, 0], [0, 0, 1, 0, 2, 2, 1, 0]],
        [[0, 1, 2, 2, 0, 1, 0, 0], [0, 0, 1, 1, 2, 0, 2, 0]],
    ],
    dtype=np.int64,
)


class Scanlines(NamedTuple):
    """Rays in groups. Each group has a frame, in which its rays run along z through the unit square."""

    origin: Floats  # (3, groups)
    axes: Floats  # (coordinate, axis, groups): unit vectors, square and right-handed.
    size: Floats  # (2, groups): of the square, in the world.
    group: Ints  # Of each slice. Slices are sorted by group, and then by x.
    x: Floats
    slice: Ints  # Of each ray. Rays are sorted by slice, and then by y.
    y: Floats


@dataclass(frozen=True)
class ScanlineHits(Batch):
    ray: Ints
    which: Ints  # The body's place in the list.
    face: Ints
    ahead: Floats
    slope: Floats  # The face's unit normal along the ray. It is negative where the ray enters.


def scanline_hits(placed: PlacedMeshes, body: Ints, group: Ints, lines: Scanlines) -> Iterator[ScanlineHits]:
    """Batches, in no order, of every hit on each body by the whole lines of its `group`."""
    size = np.vstack([lines.size, np.ones(lines.size.shape[1])])[:, group]
    to_world = placed.to_world[..., body]
    to_world[:, 3] -= lines.origin[:, group]
    to_frame = dot(lines.axes[:, :, None, group], to_world[:, None]) / size[:, None]
    slices, rays = packed(lines.group, lines.x), packed(lines.slice, lines.y)
    for which, face in faces_over_square(placed, body, to_frame):
        x, y, z = placed.mesh_set.vertices.take(placed.corner_vertices(body.take(which), face), axis=0).T
        rows = take_last(to_frame, which)[:, :, None]
        corners = rows[:, 0] * x.T + rows[:, 1] * y.T + rows[:, 2] * z.T + rows[:, 3]
        passed = np.searchsorted(slices, packed(group.take(which), corners[0]))
        first = passed.min(axis=0)
        cut, item = expand_ranges(first, passed.max(axis=0) - first)
        (y0, z0), (y1, z1) = _cut_ends(corners, item, take_last(passed, item) > cut, lines.x.take(cut))
        start, end = (np.searchsorted(rays, packed(cut, each)) for each in (y0, y1))
        steepness = np.abs(unit(area_vectors(corners * take_last(size, which)[:, None]))[2])
        slope = np.copysign(np.maximum(steepness, 1e-30).take(item), end - start)
        ray, hit = expand_ranges(np.minimum(start, end), np.abs(end - start))
        share = np.clip((lines.y.take(ray) - y0.take(hit)) / (y1 - y0).take(hit), 0, 1)
        ahead, item = z0.take(hit) + share * (z1 - z0).take(hit), item.take(hit)
        yield ScanlineHits(ray, which.take(item), face.take(item), ahead, slope.take(hit))


def faces_over_square(
    placed: PlacedMeshes, body: Ints, to_frame: Floats, most: float = np.inf
) -> Iterator[Ints]:
    """Batches of (place in the list, face) for the faces whose boxes a frame's rays may meet.

    The list for a body breaks off at some time after it has passed `most`.
    """
    tree, rows = placed.mesh_set.tree, to_frame[:2].swapaxes(0, 1)
    reach = 0.5 + 1e-5 * (dot(np.abs(rows), placed.half_size(body)) + np.abs(rows[3]) + 1)
    table = for_children(np.concatenate([rows[:3], [rows[3] - 0.5, reach]]))

    counts = np.zeros(len(body), dtype=np.intp)

    def step(front: Ints) -> tuple[Ints, Ints]:
        which, family = front.compress(counts.take(front[0]) <= most, axis=1)
        boxes, row = tree.child_boxes(family)[:, None], take_families(table, which)
        near = np.abs(dot(row, boxes[:3]) + row[3]) <= dot(np.abs(row[:3]), boxes[3:]) + row[4]
        front, leaves = tree.enter(which, family, near[0] & near[1])
        counts[:] += np.bincount(leaves[0], minlength=len(body))
        return front, leaves

    return tree.search(placed.mesh[body], step)


def _cut_ends(corners: Floats, item: Ints, is_beyond: Bools, x: Floats) -> list[Floats]:
    """The y and z at which each face's outline passes its slice on the way out, and on the way back."""
    flat, ends = corners.reshape(3, -1), []
    pattern = is_beyond[0] + 2 * is_beyond[1].view(np.int8) + 4 * is_beyond[2].view(np.int8)
    for edge in _EDGES * corners.shape[2]:
        near, far = (take_last(flat, corner.take(pattern) + item) for corner in edge)
        far -= near
        ends.append(near[1:] + far[1:] * np.clip((x - near[0]) / far[0], 0, 1))
    return ends
