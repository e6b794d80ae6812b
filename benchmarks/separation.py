"""Time `core.separation` beside Coal called from Python, and on large hulls beside small ones.

Needs `pip install coal scipy`. Run: python benchmarks/separation.py
"""

import coal
import numpy as np
from scipy.spatial import ConvexHull
from timing import best_times

from elbowroom import core
from elbowroom.core.base import Floats
from elbowroom.core.transforms import compose

POSES = 2000
RANDOM = np.random.default_rng(0)


def on_unit_sphere(count: int) -> Floats:
    points = RANDOM.normal(size=(count, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    return points


def poses(nearest: float, farthest: float) -> tuple[Floats, Floats]:
    """Both shapes turned at random, with their centres this far apart."""
    offsets = on_unit_sphere(POSES) * RANDOM.uniform(nearest, farthest, (POSES, 1))
    turns = RANDOM.normal(size=(2, POSES, 4))
    return compose(rotation=turns[0]), compose(offsets, turns[1])


def coal_hull(points: Floats) -> object:
    vertices, triangles = coal.StdVec_Vec3s(), coal.StdVec_Triangle()
    vertices.extend(points)
    triangles.extend(coal.Triangle(*corners) for corners in ConvexHull(points).simplices.tolist())
    return coal.Convex(vertices, triangles)


def against_coal(title: str, matrices_a: Floats, matrices_b: Floats) -> None:
    """Coal's shapes, transforms and request are made beforehand, so only its queries are timed."""
    points_a, points_b = on_unit_sphere(32), on_unit_sphere(32)
    a, b, coal_a, coal_b = core.Hull(points_a), core.Hull(points_b), coal_hull(points_a), coal_hull(points_b)
    placed = [
        [coal.Transform3s(matrix[:3, :3], matrix[:3, 3]) for matrix in pair]
        for pair in zip(matrices_a, matrices_b, strict=True)
    ]
    request, result = coal.DistanceRequest(), coal.DistanceResult()

    def ours() -> Floats:
        return core.separation(a, matrices_a, b, matrices_b).distance

    def theirs() -> list[float]:
        distances = []
        for pose_a, pose_b in placed:
            result.clear()
            distances.append(coal.distance(coal_a, pose_a, coal_b, pose_b, request, result))
        return distances

    report(title, "Coal", *best_times(ours, theirs, turns=15))
    print(f"    the answers differ by at most {np.abs(ours() - theirs()).max():.0e}")


def large_against_small(title: str, large: core.Hull, matrices_a: Floats, matrices_b: Floats) -> None:
    """The first turn prepares the hulls, and the best turn is a later one."""
    small = core.Hull(on_unit_sphere(500))
    times = best_times(
        lambda: core.separation(large, matrices_a, large, matrices_b),
        lambda: core.separation(small, matrices_a, small, matrices_b),
    )
    report(title, "500 points", *times)


def report(title: str, peer: str, ours: float, theirs: float) -> None:
    each = 1e6 / POSES
    print(f"{title}: {ours * each:.1f} us a pose; {peer} {theirs * each:.1f} us; ratio {ours / theirs:.2f}")


def main() -> None:
    apart, deep = poses(2.1, 4.0), poses(0.2, 1.0)
    against_coal("32 points, apart", *apart)
    against_coal("32 points, deep", *deep)
    large = core.Hull(on_unit_sphere(50_000))
    large_against_small("50,000 points, apart", large, *apart)
    large_against_small("50,000 points, deep", large, *deep)


if __name__ == "__main__":
    main()
