"""Point sets for the tests of bounds, and oracles that share no code with them."""

from itertools import combinations, product

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

CUBE = np.array(list(product((-1.0, 1.0), repeat=3)))
TETRAHEDRON = np.array([(0.0, 0, 0), (1, 1, 0), (1, 0, 1), (0, 1, 1)])


def turn(random):
    return Rotation.from_quat(random.normal(size=4)).as_matrix()


def on_sphere(random, count):
    points = random.normal(size=(count, 3))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def lathe(sides, *rings):
    """Rings are (radius, height)."""
    angles = np.arange(sides) * 2 * np.pi / sides
    return np.concatenate(
        [np.c_[r * np.cos(angles), r * np.sin(angles), np.full(sides, z)] for r, z in rings]
    )


SOLID = {
    "normal": lambda random, n: random.normal(size=(n, 3)),
    "uniform": lambda random, n: random.random((n, 3)) * (3, 2, 1),
    "round": on_sphere,
    "lattice": lambda random, n: np.r_[random.integers(0, 4, (n, 3)), TETRAHEDRON],
    "wafer": lambda random, n: random.normal(size=(n, 3)) * (1, 1, 1e-4),
    "needle": lambda random, n: random.normal(size=(n, 3)) * (1, 1e-3, 1e-3),
    "outliers": lambda random, n: random.standard_cauchy((n, 3)),
    "lathe": lambda random, n: lathe(3 + n // 6, *(random.random((3, 2)) + 0.1)),
}
AWKWARD = {
    "one point": lambda random, n: random.normal(size=(1, 3)),
    "one point repeated": lambda random, n: np.tile(random.normal(size=3), (n, 1)),
    "two points": lambda random, n: random.normal(size=(2, 3)),
    "triangle": lambda random, n: random.normal(size=(3, 3)),
    "collinear": lambda random, n: random.normal(size=(n, 3)) * (1, 0, 0),
    "almost collinear": lambda random, n: random.normal(size=(n, 3)) * (1, *10 ** random.uniform(-13, -6, 2)),
    "flat": lambda random, n: random.normal(size=(n, 3)) * (1, 1, 0),
    "almost flat": lambda random, n: random.normal(size=(n, 3)) * (1, 1, 10 ** random.uniform(-13, -6)),
    "disc": lambda random, n: lathe(n, (1, 0)),
    "repeated": lambda random, n: np.tile(random.normal(size=(n, 3)), (5, 1)),
    "gridded cube": lambda random, n: np.array(list(product(np.linspace(0, 1, 6), repeat=3))),
}


def variants(make, seed):
    """Clouds of one kind: as made, turned, far off, tiny, huge, and rounded to float32."""
    random = np.random.default_rng(seed)
    for scale, distance in (1, 0), (1, 1e7), (1e-9, 0), (1e9, 0), (1, 100):
        points = make(random, int(random.integers(4, 80))) @ turn(random).T * scale
        yield points + distance * random.normal(size=3)
    yield make(random, 30)
    yield (make(random, 30) @ turn(random).T + 3).astype(np.float32).astype(np.float64)


def rounding(points):
    return 32 * np.spacing(np.abs(points).max()) + 1e-12 * np.ptp(points, axis=0).max()


def smallest_box_on_a_face(points):
    """The least volume of the boxes that lie on a face of the hull, each turned to every edge."""
    hull = ConvexHull(points - points.mean(axis=0))
    corners = hull.points[hull.vertices]
    edges = (hull.points[hull.simplices] - hull.points[np.roll(hull.simplices, 1, axis=1)]).reshape(-1, 3)
    best = np.inf
    for normal in hull.equations[:, :3]:
        across = np.cross(normal, edges)
        lengths = np.linalg.norm(across, axis=1)
        across = across[lengths > 1e-9] / lengths[lengths > 1e-9, None]
        areas = np.ptp(corners @ across.T, axis=0) * np.ptp(corners @ np.cross(normal, across).T, axis=0)
        best = min(best, areas.min() * np.ptp(corners @ normal))
    return best


def smallest_radius(points):
    """Of the spheres through every two, three and four of the points."""
    best = np.inf
    for count in 2, 3, 4:
        for first, *others in combinations(points, count):
            spokes = np.array(others) - first
            center = first + np.linalg.lstsq(spokes, (spokes**2).sum(axis=1) / 2, rcond=None)[0]
            best = min(best, np.linalg.norm(points - center, axis=1).max())
    return best


def distance_to_segment(points, center, axis, half_height):
    offsets = points - center
    return np.linalg.norm(
        offsets - np.outer(np.clip(offsets @ axis, -half_height, half_height), axis), axis=1
    )


def farthest_outside(vertices, points):
    """How far any point is beyond the vertices, along many directions and the normals of their hull."""
    vertices, points = vertices - points[0], points - points[0]
    directions = on_sphere(np.random.default_rng(0), 500)
    if len(vertices) > 3 and np.linalg.svd(vertices - vertices[0])[1][2] > 1e-5 * np.abs(vertices).max():
        directions = np.r_[directions, ConvexHull(vertices).equations[:, :3]]
    return ((points @ directions.T).max(axis=0) - (vertices @ directions.T).max(axis=0)).max()
