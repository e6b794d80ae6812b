"""The place where a pair meets, as geometry to draw and to look at."""

from collections.abc import Callable, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from ... import core
from ...core.base import Floats, Job
from ...core.convex import tessellate
from ...core.query import crossing_curves
from ...core.transforms import transform_points

BodyByName = Callable[[str], core.Body]

NO_SEGMENTS = np.empty((0, 2, 3))

_BOX_EDGES = np.array(
    [(corner, corner | bit) for corner in range(8) for bit in (1, 2, 4) if not corner & bit]
)
_BOX_CORNERS = np.array([[corner >> axis & 1 for axis in range(3)] for corner in range(8)], bool)


_diagonals: WeakKeyDictionary[core.Body, float] = WeakKeyDictionary()  # Live asks again at each move.


def diagonal(body: core.Body) -> float:
    if body not in _diagonals:
        _diagonals[body] = 2 * float(np.linalg.norm(core.world_bounds(body.shape, body.matrix).extents))
    return _diagonals[body]


def inner_and_outer(a: core.Body, b: core.Body) -> tuple[core.Body, core.Body]:
    """Of a contained pair."""
    return (a, b) if diagonal(a) < diagonal(b) else (b, a)


def outlines(findings: Sequence[core.Finding], body: BodyByName) -> Job[list[Floats]]:
    """Segments (n, 2, 3) for each finding: where the surfaces cross, or a box round a hidden body."""
    crossing = [finding for finding in findings if finding.verdict == "penetrating" and not finding.region]
    curves = yield from crossing_curves([(body(finding.a), body(finding.b)) for finding in crossing])
    curve_of = dict(zip(crossing, curves, strict=True))
    curve_of |= {finding: finding.region.curve for finding in findings if finding.region}
    curve_of |= {each: inner_box(each, body) for each in findings if each.is_clash and each not in curve_of}
    return [curve_of.get(finding, NO_SEGMENTS) for finding in findings]


def inner_box(finding: core.Finding, body: BodyByName) -> Floats:
    """The edges of a box round the smaller body."""
    inner, _ = inner_and_outer(body(finding.a), body(finding.b))
    box = core.world_bounds(inner.shape, np.eye(4))
    corners = np.where(_BOX_CORNERS, box.maximum, box.minimum)
    return transform_points(inner.matrix, corners)[_BOX_EDGES]


def shape_edges(body: core.Body) -> Floats:
    """The edges of a hull or a collision shape, which the viewport does not show. Empty for a mesh."""
    if isinstance(body.shape, core.Mesh):
        return NO_SEGMENTS
    size = float(core.world_bounds(body.shape, np.eye(4)).extents.max())
    vertices, triangles = tessellate(body.shape, 0.02 * size)
    edges = np.unique(np.sort(triangles[:, [(0, 1), (1, 2), (2, 0)]].reshape(-1, 2)), axis=0)
    return transform_points(body.matrix, vertices)[edges]


def ball_round(finding: core.Finding, body: BodyByName, segments: Floats) -> tuple[Floats, float]:
    """The centre and radius of a ball round the contact, with enough of the pair to recognise it."""
    points = [finding.point_a, finding.point_b]
    if finding.push is not None:
        points.append(finding.point_b + finding.push)
    box = core.AABB.from_points(np.concatenate([points, segments.reshape(-1, 3)]))
    smaller = min(diagonal(body(finding.a)), diagonal(body(finding.b)))
    return box.center, max(float(np.linalg.norm(box.extents)), (0.05 if finding.region else 0.25) * smaller)
