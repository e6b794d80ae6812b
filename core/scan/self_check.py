"""Self-check: a finding for each region in which a mesh passes through itself."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..base import Job, Progress, chunks_by_weight, group_argmax, group_limits, paced, read_only, reporting
from ..mesh import Mesh
from ..query import find_self_crossings, measure_self_crossings, resolution
from ..results import Finding, Region
from ..world import Body, World

_BATCH = 200_000  # Triangles.


def self_clashes(bodies: Sequence[Body], tolerance: float | None) -> Job[list[list[Finding]]]:
    """Each body's findings, deepest first. A convex shape has none. Names may repeat."""
    found: list[list[Finding]] = [[] for _ in bodies]
    meshes = [
        (row, len(body.shape.triangles)) for row, body in enumerate(bodies) if isinstance(body.shape, Mesh)
    ]
    rows, sizes = np.array(meshes, dtype=np.int64).reshape(-1, 2).T
    for part in chunks_by_weight(sizes, _BATCH):
        progress = Progress("Checking meshes against themselves", part.start / len(rows))
        batch = rows[part].tolist()
        for body, finding in (
            yield from reporting(_find([bodies[row] for row in batch], tolerance), progress)
        ):
            found[batch[body]].append(finding)
    return found


def _find(bodies: list[Body], asked: float | None) -> Job[list[tuple[int, Finding]]]:
    world = yield from World.of(bodies)
    wanted = world.wanted_tolerance(asked)
    placed, _ = yield from world.as_meshes(wanted)
    tolerance = np.maximum(wanted, resolution(placed))
    progress = Progress("Tracing crossings", 0.0)
    crossed = yield from reporting(find_self_crossings(placed), progress)
    if not len(crossed):
        return []
    deepest, overlap = yield from reporting(measure_self_crossings(placed, crossed, tolerance), progress)
    body_of = crossed.body[np.unique(crossed.curve, return_index=True)[1]]
    worst = group_argmax(overlap, deepest.length, len(overlap))  # The deepest curve stands for its region.
    curves = worst[worst >= 0]
    curves = curves[deepest.length[curves] > tolerance[body_of[curves]]]
    curves = curves[np.lexsort((-deepest.length[curves], body_of[curves]))]
    region = np.full(len(overlap), -1)
    region[curves] = np.arange(len(curves))
    region = region[worst[overlap]][crossed.curve]
    order = np.argsort(region, kind="stable")[np.count_nonzero(region < 0) :]
    crossed, region = crossed.keep(order), region[order]

    frames = placed.mesh_set.frame[placed.mesh[crossed.body], :3].transpose(1, 2, 0)[:, :, None]
    own = (frames[:, :3] * placed.local(crossed.body, crossed.ends)).sum(axis=1) + frames[:, 3]
    boxes = np.array(group_limits(np.tile(region, 2), own.reshape(3, -1), len(curves))).transpose(2, 0, 1)
    starts = np.searchsorted(region, np.arange(len(curves) + 1)).tolist()
    numbers = 1 + np.arange(len(curves)) - np.searchsorted(body_of[curves], body_of[curves])
    triangles, segments = placed.mesh_set.face_source[crossed.faces], read_only(crossed.ends.T.copy())
    points, limited = read_only(deepest.points.transpose(2, 0, 1).copy()), (tolerance > wanted) & (wanted > 0)

    def finding(row: int) -> tuple[int, Finding]:
        curve, part = curves[row], slice(starts[row], starts[row + 1])
        body, faces = bodies[index := int(body_of[curve])], read_only(np.unique(triangles[:, part]))
        assert isinstance(body.shape, Mesh)
        region = Region(
            int(numbers[row]), faces, segments[part], boxes[row], len(body.shape.triangles), faces
        )
        depth, (one, other) = float(deepest.length[curve]), points[curve]
        found = Finding(body.name, body.name, "penetrating", 0.0, depth, None, one, other, region=region)
        return index, replace(
            found, tolerance=float(tolerance[index]), precision_limited=bool(limited[index])
        )

    return (yield from reporting(paced(finding, range(len(curves)), 512), progress))
