"""Which triangles a ray passes through.

Corners are projected along the ray and tested in two dimensions, as in Woop, Benthin and Wald,
"Watertight ray/triangle intersection" (2013). The two faces at an edge compute the same number for it with
opposite signs, so no ray leaks between them. One exactly on an edge hits both, so `ray_cast` nudges them.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ..base import Batch, Floats, Ints, chunks, cross, dot, take_last, unit
from .bvh import BVH, CHUNK, for_children, take_families

# A share of the mesh's size, so that no ray runs exactly along an edge or a face.
_NUDGE = np.array([[0.7548776662], [0.5698402910], [0.4301597090]]) * 1e-9
AXES = np.eye(3)[..., None]  # Each is a direction that any number of rays can share.


@dataclass(frozen=True)
class Hits(Batch):
    ray: Ints
    face: Ints
    facing: Floats  # 1 where the face looks the way that the ray goes, else -1.
    ahead: Floats  # How far along the ray.


def ray_cast(
    tree: BVH,
    vertices: Floats,
    faces: Ints,
    mesh: Ints,
    origins: Floats,
    directions: Floats,
    both_ways: bool = False,
) -> Iterator[Hits]:
    """Batches of every hit of each ray on its mesh, in that mesh's frame.

    `origins` are (3, n), and the unit `directions` (3, n) or (3, 1). Vertices and faces are rows.
    """
    for part in chunks(len(mesh), 2 * CHUNK):
        ways = directions if directions.shape[1] == 1 else np.ascontiguousarray(directions[:, part])
        root_boxes = take_last(tree.boxes, tree.roots(mesh[part]))
        size = sum(np.abs(root_boxes[k]) + root_boxes[3 + k] for k in range(3))
        starts = np.ascontiguousarray(origins[:, part]) + _NUDGE * size
        slack = 1e-6 * (size + np.abs(starts).sum(axis=0))
        frames = ray_frames(ways)
        for ray, face in tree.search(mesh[part], _box_test(tree, starts, ways, slack, both_ways)):
            corners = np.ascontiguousarray(vertices.take(faces.take(face, axis=0), axis=0).T)
            corners = corners - take_last(starts, ray)[:, None]
            hit, facing, ahead = ray_hits(corners, frames if frames.shape[2] == 1 else take_last(frames, ray))
            kept = slice(None) if both_ways else ahead > 0
            yield Hits(part.start + ray[hit][kept], face[hit][kept], facing[kept], ahead[kept])


def _box_test(
    tree: BVH, origins: Floats, directions: Floats, slack: Floats, both_ways: bool
) -> Callable[[Ints], tuple[Ints, Ints]]:
    """The step of a search, which enters the boxes that each ray passes within `slack` of."""
    is_upward = not both_ways and np.array_equal(directions, AXES[2])
    slowness = 1 / np.where(np.abs(directions) > 1e-12, directions, 1e-12)
    rows = [origins, slack] if is_upward else [origins, slack, np.broadcast_to(slowness, origins.shape)]
    rough = for_children(np.vstack(rows))

    def upward(front: Ints) -> tuple[Ints, Ints]:
        ray, family = front
        boxes, row = tree.child_boxes(family), take_families(rough, ray)
        offset = np.subtract(row[:3], boxes[:3], out=boxes[:3])
        np.abs(offset[:2], out=offset[:2])
        offset -= boxes[3:]
        near = offset <= row[3]
        return tree.enter(ray, family, near[0] & near[1] & near[2])

    def oblique(front: Ints) -> tuple[Ints, Ints]:
        ray, family = front
        boxes, row = tree.child_boxes(family), take_families(rough, ray)
        middle, spread = boxes[:3], boxes[3:]
        middle -= row[:3]
        middle *= row[4:]
        spread += row[3]
        spread *= np.abs(row[4:], out=row[4:])
        enter = np.subtract(middle, spread, out=row[:3]).max(axis=0)
        leave = np.add(middle, spread, out=middle).min(axis=0)
        return tree.enter(ray, family, enter <= leave if both_ways else (enter <= leave) & (leave >= 0))

    return upward if is_upward else oblique


def ray_frames(directions: Floats) -> Floats:
    """Shape (coordinate, axis, n): two axes across each unit direction, and then that itself."""
    x, y, z = np.abs(directions)
    is_x, is_z = (x <= y) & (x <= z), (z < x) & (z < y)  # The axis that it is furthest from.
    across = unit(cross(directions, np.array([is_x, ~(is_x | is_z), is_z], dtype=float)))
    return np.stack([across, cross(directions, across), directions], axis=1)


def ray_hits(corners: Floats, frames: Floats) -> tuple[Ints, Floats, Floats]:
    """Which triangles the whole line passes through, and the `facing` and `ahead` of each such hit.

    `corners`, (axis, corner, n), are measured from the ray's origin. `frames` are from `ray_frames`.
    """
    x, y, along = dot(frames[:, 0], corners), dot(frames[:, 1], corners), frames[:, 2]
    weights = np.array([x[k - 2] * y[k - 1] - y[k - 2] * x[k - 1] for k in range(3)])
    hit = np.flatnonzero((weights.min(axis=0) >= 0) != (weights.max(axis=0) <= 0))
    weights, z = (
        take_last(weights, hit),
        dot(along if along.shape[1] == 1 else take_last(along, hit), take_last(corners, hit)),
    )
    total = weights.sum(axis=0)
    return hit, np.sign(total), dot(weights, z) / total
