"""Which triangles a ray passes through.

Corners are projected along the ray and tested in two dimensions, as in Woop, Benthin and Wald,
"Watertight ray/triangle intersection" (2013). The two faces at an edge compute the same number for it with
opposite signs, so no ray leaks between them. One exactly on an edge hits both, so `ray_cast` nudges them.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..base import Batch, Floats, Ints, cross, dot, take_last, unit
from .bvh import BVH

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
    root_boxes = tree.boxes.take(tree.roots(mesh), axis=0).T
    size = (np.abs(root_boxes[:3]) + root_boxes[3:]).sum(axis=0)
    origins = origins + _NUDGE * size
    frames = ray_frames(directions)
    slowness = np.broadcast_to(1 / np.where(np.abs(directions) > 1e-12, directions, 1e-12), origins.shape)
    rough = np.vstack([origins, slowness, 1e-6 * (size + np.abs(origins).sum(axis=0))]).astype(np.float32)

    def step(front: Ints) -> tuple[Ints, Ints]:
        ray, family = front
        boxes, row = tree.child_boxes(family), take_last(rough, ray)[:, None]
        middle, spread = (boxes[:3] - row[:3]) * row[3:6], (boxes[3:] + row[6]) * np.abs(row[3:6])
        enter, leave = (middle - spread).max(axis=0), (middle + spread).min(axis=0)
        return tree.enter(ray, family, (enter if both_ways else np.maximum(enter, 0)) <= leave)

    for ray, face in tree.search(mesh, step):
        corners = np.ascontiguousarray(vertices.take(faces.take(face, axis=0), axis=0).T)
        corners = corners - take_last(origins, ray)[:, None]
        hit, facing, ahead = ray_hits(corners, frames if frames.shape[2] == 1 else take_last(frames, ray))
        kept = slice(None) if both_ways else ahead > 0
        yield Hits(ray[hit][kept], face[hit][kept], facing[kept], ahead[kept])


def ray_frames(directions: Floats) -> Floats:
    """Shape (coordinate, axis, n): two axes across each unit direction, and then that itself."""
    across = unit(cross(directions, np.eye(3)[:, np.abs(directions).argmin(axis=0)]))
    return np.stack([across, cross(directions, across), directions], axis=1)


def ray_hits(corners: Floats, frames: Floats) -> tuple[Ints, Floats, Floats]:
    """Which triangles the whole line passes through, and the `facing` and `ahead` of each such hit.

    `corners`, (axis, corner, n), are measured from the ray's origin. `frames` are from `ray_frames`.
    """
    x, y, along = dot(frames[:, 0], corners), dot(frames[:, 1], corners), frames[:, 2]
    weights = np.array([x[k - 2] * y[k - 1] - y[k - 2] * x[k - 1] for k in range(3)])
    hit = np.flatnonzero((weights.min(axis=0) >= 0) != (weights.max(axis=0) <= 0))
    weights, z = take_last(weights, hit), dot(along if along.shape[1] == 1 else take_last(along, hit), take_last(corners, hit))
    total = weights.sum(axis=0)
    return hit, np.sign(total), dot(weights, z) / total
