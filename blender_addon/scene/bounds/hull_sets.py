"""Several hulls for one thing, and a thickness for what is flat."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .... import core
from ....core.base import Floats, Job, Progress
from ....core.bounds import thickened
from ....core.decompose import convex_parts_job
from ..geometry import Geometry
from ..instances import Instance
from .arrangement import split_motion
from .kinds import BOXES, Bound
from .subjects import Grouping

_ALIKE = 2.0**-18  # Stretches that differ by less share a decomposition.
_MOST_THICKNESS = 0.02  # Of the flat thing's diagonal.

_Placed = tuple[Geometry | core.Mesh, Floats]


class Bulge(NamedTuple):
    """Where a set of hulls stands farthest from its object, and how far. In world space."""

    point: Floats
    length: float
    share: float  # Of the object's diagonal.


class HullSet(NamedTuple):
    """The bounds of one object, one loose part or the whole selection."""

    owner: int
    bounds: list[Bound]
    bulge: Bulge | None = None


def hull_sets_job(
    found: dict[int, list[Instance]], grouping: Grouping, max_hulls: int, max_vertices: int, max_error: float
) -> Job[list[HullSet]]:
    """The instances must have faces. Copies with the same proportions are decomposed once."""
    groups = yield from _groups_job(found, grouping)
    known: dict[object, core.ConvexParts] = {}
    fits = []
    for number, (owner, placed) in enumerate(groups):
        shapes = tuple(shape for shape, _ in placed)
        # An uneven scale is applied first, since it changes which cuts are best and how large a bulge is.
        motion, rest = split_motion(np.array([matrix for _, matrix in placed]))
        key = shapes, (np.rint(rest[:, :3, :3] / _ALIKE) + 0.0).tobytes(), (rest[:, :3, 3] + 0.0).tobytes()
        if key not in known:
            job = convex_parts_job(_joined(shapes, rest), max_hulls, max_vertices, max_error)
            known[key] = yield from _as_step(job, number, len(groups))
        parts, scale = known[key], float(np.linalg.norm(motion[:3, 0]))
        point = motion[:3, :3] @ parts.worst_point + motion[:3, 3]
        bulge = Bulge(point, parts.error * parts.diagonal * scale, parts.error)
        fits.append(HullSet(owner, [Bound("HULL", motion, np.zeros(3), hull) for hull in parts.hulls], bulge))
    return fits


def with_thickness(bound: Bound, thickness: float, max_vertices: int | None) -> Bound:
    """A flat box or hull made `thickness` thick, or less if it is small. Any other bound as it is."""
    thickness = min(thickness, _MOST_THICKNESS * 2 * float(np.linalg.norm(bound.extents))) or thickness
    if not bound.is_flat:
        return bound
    if bound.hull:
        # About its own middle, and with the world's lengths, whatever the object's scale.
        matrix = np.eye(4)
        matrix[:3, 3] = bound.center
        hull = core.bounding_hull(bound.to_world(bound.hull.vertices) - bound.center)
        cap = max_vertices or max(2 * len(hull.vertices), 8)
        return replace(bound, matrix=matrix, hull=thickened(hull, thickness, cap))
    half_sizes = np.maximum(bound.half_sizes, thickness / 2)
    return replace(bound, half_sizes=half_sizes) if bound.kind in BOXES else bound


def _groups_job(found: dict[int, list[Instance]], grouping: Grouping) -> Job[list[tuple[int, list[_Placed]]]]:
    groups: list[tuple[int, list[_Placed]]] = []
    for owner, instances in found.items():
        if grouping != "PART":
            groups.append((owner, [(each.geometry, each.matrix) for each in instances]))
            continue
        for each in instances:
            parts = yield from each.geometry.parts_job()
            groups += [(owner, [(part, each.matrix)]) for part in parts]
    if grouping == "WHOLE":
        return [(groups[0][0], [each for _, placed in groups for each in placed])]
    return groups


def _joined(shapes: Sequence[Geometry | core.Mesh], matrices: Floats) -> core.Mesh:
    points, triangles, count = [], [], 0
    for shape, matrix in zip(shapes, matrices, strict=True):
        mesh = shape.mesh if isinstance(shape, Geometry) else shape
        points.append(mesh.vertices @ matrix[:3, :3].T + matrix[:3, 3])
        triangles.append(count + (mesh.triangles[:, ::-1] if np.linalg.det(matrix) < 0 else mesh.triangles))
        count += len(mesh.vertices)
    return core.Mesh(np.concatenate(points), np.concatenate(triangles))


def _as_step(job: Job[core.ConvexParts], number: int, total: int) -> Job[core.ConvexParts]:
    while True:
        try:
            progress = next(job)
        except StopIteration as end:
            parts: core.ConvexParts = end.value
            return parts
        yield Progress(progress.stage, (number + progress.fraction) / total)
