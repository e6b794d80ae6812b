"""Brute-force answers for convex pairs, which share no code with the solver.

A body is a pair (shape, matrix). The signed distance is the widest gap along any unit direction.
"""

import itertools

import numpy as np
from scipy.optimize import minimize, nnls
from scipy.spatial import ConvexHull

from elbowroom import core

_SIGNS = np.array(list(itertools.product((-1, 1), repeat=3)))
_GRID = np.random.default_rng(0).normal(size=(3000, 3))
_GRID /= np.linalg.norm(_GRID, axis=1, keepdims=True)


def _lumps(body):
    """The body as the hull of ellipsoids: their centres, and their maps of the unit ball."""
    shape, matrix = body
    r, h = getattr(shape, "radius", 0), getattr(shape, "half_height", 0)
    ends = [(0, 0, -h), (0, 0, h)]
    match shape:
        case core.Hull():
            centres, radii = shape.points, (0, 0, 0)
        case core.Box():
            centres, radii = _SIGNS * shape.half_extents, (0, 0, 0)
        case core.Ellipsoid():
            centres, radii = [(0, 0, 0)], shape.radii
        case core.Cylinder():
            centres, radii = ends, (r, r, 0)
        case core.Cone():
            centres, radii = ends, [(r, r, 0), (0, 0, 0)]
        case _:
            centres, radii = ends, (r, r, r)
    radii = np.broadcast_to(radii, np.shape(centres))
    return centres @ matrix[:3, :3].T + matrix[:3, 3], matrix[:3, :3] * radii[:, None]


def _heights(lumps, directions):
    centres, maps = lumps
    heights = centres @ directions.T
    return heights + np.linalg.norm(directions @ maps, axis=-1) if maps.any() else heights


def reach(body, directions):
    return _heights(_lumps(body), np.atleast_2d(directions)).max(axis=0)


def gap_along(a, b, directions):
    return -reach(a, directions) - reach(b, np.negative(directions))


def pair_size(a, b):
    return max(np.linalg.norm(reach(body, np.eye(3)) + reach(body, -np.eye(3))) for body in (a, b))


def signed_distance(a, b, starts=6):
    """Good to about 1e-9 for polytopes. For curved shapes, the best that a search finds: never too great."""
    lumps_a, lumps_b = _lumps(a), _lumps(b)
    size = pair_size(a, b) or 1
    lumps_a, lumps_b = (((c - a[1][:3, 3]) / size, m / size) for c, m in (lumps_a, lumps_b))
    directions = _GRID
    if not lumps_a[1].any() and not lumps_b[1].any():
        points = (lumps_a[0][:, None] - lumps_b[0]).reshape(-1, 3)
        points = np.tile(points, (4, 1)) if len(points) < 4 else points
        hull = ConvexHull(points, qhull_options="QJ")
        p, q = (points[hull.simplices[:, order].ravel()] for order in ([0, 1, 2], [1, 2, 0]))
        shares = -(p * (q - p)).sum(axis=1) / np.maximum(((q - p) ** 2).sum(axis=1), 1e-300)
        feet = p + shares.clip(0, 1)[:, None] * (q - p)
        directions = np.concatenate([hull.equations[:, :3], -feet[feet.any(axis=1)]])
        return gap_along(a, b, directions / np.linalg.norm(directions, axis=1, keepdims=True)).max()
    gaps, best = gap_along(a, b, directions), []
    for _ in range(starts):
        start = directions[gaps.argmax()]
        best += [start, _climb(lumps_a, lumps_b, start)]
        gaps[directions @ start > 0.9] = -np.inf
    return gap_along(a, b, np.array(best)).max()


def _climb(lumps_a, lumps_b, start):
    """Minimise the sum of two bounds on the heights, which is smooth where the heights' maxima are not."""

    def slack(x):
        n = x[None, :3] / np.linalg.norm(x[:3])
        return np.concatenate([x[3] - _heights(lumps_a, n)[:, 0], x[4] - _heights(lumps_b, -n)[:, 0]])

    found = minimize(
        lambda x: x[3] + x[4],
        [*start, _heights(lumps_a, start[None]).max(), _heights(lumps_b, -start[None]).max()],
        jac=lambda x: np.array([0.0, 0, 0, 1, 1]),
        method="SLSQP",
        constraints={"type": "ineq", "fun": slack},
        options={"ftol": 1e-14, "maxiter": 100},
    ).x[:3]
    return found / np.linalg.norm(found)


def distance_outside(body, point):
    """About how far a point is outside a body whose matrix is invertible; zero or less if it is inside."""
    shape, matrix = body
    local = np.linalg.solve(matrix[:3, :3], point - matrix[:3, 3])
    across, z = np.hypot(*local[:2]), local[2]
    r, h = getattr(shape, "radius", 0), getattr(shape, "half_height", 0)
    match shape:
        case core.Hull():
            corners = shape.points - local
            scale = np.abs(corners).max() or 1
            system = np.vstack([corners.T / scale, np.ones(len(corners))])
            excess = nnls(system, [0, 0, 0, 1])[1] * scale
        case core.Box():
            excess = (np.abs(local) - shape.half_extents).max()
        case core.Ellipsoid():
            excess = (np.linalg.norm(local / shape.radii) - 1) * shape.radii.min()
        case core.Cylinder():
            excess = max(across - r, abs(z) - h)
        case core.Cone():
            excess = max(-h - z, (2 * h * across + r * (z - h)) / np.hypot(2 * h, r))
        case _:
            excess = np.hypot(across, max(abs(z) - h, 0)) - r
    return excess * np.linalg.svd(matrix[:3, :3], compute_uv=False)[-1]


def is_closed_like_a_ball(vertices, triangles):
    """Every edge is walked once each way, and Euler's formula holds."""
    edges = {(int(t[k - 1]), int(t[k])) for t in triangles for k in range(3)}
    paired = len(edges) == 3 * len(triangles) and all((end, start) in edges for start, end in edges)
    return paired and len(triangles) == 2 * len(vertices) - 4


def signed_volume(vertices, triangles):
    return np.linalg.det(vertices[triangles]).sum() / 6
