"""Compare `core.oriented_bounds` with trimesh's, and time every kind of bound on a million points.

Needs `pip install trimesh scipy`. Run: python benchmarks/bounds.py
The six parts are read from ../shared/cases/parts.npz, and are left out where that is absent.
"""

from functools import partial
from pathlib import Path

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation
from timing import best_times, clock

from elbowroom import core
from elbowroom.core.base import Floats
from elbowroom.core.bounds import (
    bounding_capsule_job,
    bounding_hull_job,
    bounding_sphere_job,
    oriented_bounds_job,
    point_bounds_job,
)

PARTS = Path(__file__).resolve().parents[2] / "shared" / "cases" / "parts.npz"
RANDOM = np.random.default_rng(0)
POSES, CLOUDS = 5, 400


def turned(points: Floats) -> Floats:
    return Rotation.from_quat(RANDOM.normal(size=4)).apply(points)


def on_sphere(count: int) -> Floats:
    points = RANDOM.normal(size=(count, 3))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def volume_ratio(points: Floats) -> float:
    return float(core.oriented_bounds(points).volume / trimesh.bounds.oriented_bounds(points)[1].prod())


def parts() -> None:
    if not PARTS.exists():
        print(f"Skipped the parts: {PARTS.name} is absent")
        return
    print(f"{'Part':8} {'ours':>9} {'trimesh':>9} {'time':>6} {'worst volume':>13}")
    for key, vertices in np.load(PARTS).items():
        if key.endswith("_vertices"):
            poses = [turned(vertices) for _ in range(POSES)]
            fits = core.oriented_bounds, trimesh.bounds.oriented_bounds
            ours, theirs = np.mean(
                [best_times(*(partial(f, p) for f in fits), turns=2) for p in poses], axis=0
            )
            times = f"{ours * 1e3:6.0f} ms {theirs * 1e3:6.0f} ms {ours / theirs:5.1f}x"
            print(f"{key.removesuffix('_vertices'):8} {times} {max(map(volume_ratio, poses)):12.5f}x")


def random_clouds() -> None:
    makers = [on_sphere, lambda n: RANDOM.normal(size=(n, 3)), lambda n: RANDOM.random((n, 3))]
    counts = np.geomspace(4, 300, CLOUDS).round().astype(int)
    ratios = [
        volume_ratio(turned(makers[index % 3](count) * 10 ** RANDOM.uniform(-1, 0, 3)))
        for index, count in enumerate(counts)
    ]
    print(f"\n{CLOUDS} clouds of 4 to 300 points, volume over trimesh's:", end=" ")
    print(f"least {min(ratios):.3f}x, median {np.median(ratios):.4f}x, worst {max(ratios):.5f}x")


def million_points() -> None:
    """The longest step is the longest that Blender's interface would have to wait."""
    smooth = on_sphere(1_000_000) * (3, 2, 1)
    bumpy = smooth * (1 + 0.1 * np.sin(5 * smooth).prod(axis=1, keepdims=True))
    jobs = {
        "AABB": partial(point_bounds_job, matrices=np.eye(4)),
        "OBB": oriented_bounds_job,
        "Sphere": bounding_sphere_job,
        "Capsule": bounding_capsule_job,
        "Hull of 129": partial(bounding_hull_job, max_vertices=129),
        "Hull": bounding_hull_job,
    }
    for title, points in ("bumpy", turned(bumpy)), ("smooth, all on the hull", turned(smooth)):
        print(f"\nA million points, {title}:")
        for name, job in jobs.items():
            times = [clock(), *(clock() for _ in job(points)), clock()]
            total, longest = times[-1] - times[0], np.diff(times).max()
            print(f"  {name:12} {total:6.2f} s, longest step {longest * 1e3:4.0f} ms")


if __name__ == "__main__":
    parts()
    random_clouds()
    million_points()
