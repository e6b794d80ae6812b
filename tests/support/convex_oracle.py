"""Brute-force answers for convex pairs, which share no code with the solver.

A body is a pair (shape, matrix). The signed distance is the widest gap along any unit direction.
"""

import itertools

import numpy as np
from scipy.optimize import minimize, nnls
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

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
    """Exact for solid polytopes. For curved shapes, the best that a search finds: never too great."""
    lumps_a, lumps_b = _lumps(a), _lumps(b)
    size = pair_size(a, b)
    lumps_a, lumps_b = (((c - a[1][:3, 3]) / size, m / size) for c, m in (lumps_a, lumps_b))
    directions = _GRID
    if not lumps_a[1].any() and not lumps_b[1].any():
        points = (lumps_a[0][:, None] - lumps_b[0]).reshape(-1, 3)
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


def random_shape(random, kind=None):
    x, y, z = 10 ** random.uniform(-0.7, 0.2, 3)
    return [
        core.Sphere(x),
        core.Box((x, y, z)),
        core.Ellipsoid((x, y, z)),
        core.Capsule(x, y),
        core.Cylinder(x, y),
        core.Cone(x, y),
        core.Hull(random.normal(size=(random.integers(4, 40), 3)) * (x, y, z) / 2),
    ][random.integers(7) if kind is None else kind]


def random_matrix(random, spread=1.0, distort=False):
    """A rigid motion; with `distort`, also stretched, sheared and perhaps mirrored."""
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_quat(random.normal(size=4)).as_matrix()
    if distort:
        stretch = np.diag(random.uniform(0.4, 2, 3) * random.choice([-1, 1], 3))
        matrix[:3, :3] = matrix[:3, :3] @ (stretch + np.triu(random.normal(size=(3, 3)) / 2, 1))
    matrix[:3, 3] = random.normal(size=3) * spread
    return matrix
