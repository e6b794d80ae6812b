"""A cold self-check of 250,000 triangles beside building a `BVHTree` and overlapping it with itself.

Needs bpy. Run: python benchmarks/self_check.py
"""

from functools import partial

import bpy  # noqa: F401  It makes `mathutils` importable.
import numpy as np
from mathutils.bvhtree import BVHTree
from peer import Arrays
from timing import best_times

from elbowroom import core


def knot(radius: float, rings: int = 1250, segments: int = 100) -> Arrays:
    """A tube round a trefoil. Its strands meet from a radius of about 0.6."""
    t, angle = (np.arange(count)[:, None] * 2 * np.pi / count for count in (rings, segments))
    path = np.hstack([np.sin(t) + 2 * np.sin(2 * t), np.cos(t) - 2 * np.cos(2 * t), -np.sin(3 * t)])
    ahead = np.roll(path, -1, axis=0) - np.roll(path, 1, axis=0)
    side = np.cross(ahead, (0, 0, 1))
    side, up = (each / np.linalg.norm(each, axis=1, keepdims=True) for each in (side, np.cross(ahead, side)))
    vertices = path[:, None] + radius * (np.cos(angle) * side[:, None] + np.sin(angle) * up[:, None])
    here = np.arange(rings * segments).reshape(rings, segments)
    quads = np.stack([here, np.roll(here, -1, 1), np.roll(here, (-1, -1), (0, 1)), np.roll(here, -1, 0)], -1)
    return vertices.reshape(-1, 3), quads[..., [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def split(mesh: Arrays) -> Arrays:
    return mesh[0][mesh[1].ravel()], np.arange(mesh[1].size).reshape(-1, 3)


def ours(mesh: Arrays) -> list[core.Finding]:
    return core.scan([core.Body("Knot", core.Mesh(*mesh))], self_check=True)


def peer(mesh: Arrays) -> int:
    tree = BVHTree.FromPolygons(mesh[0].tolist(), mesh[1].tolist(), all_triangles=True)
    return len(tree.overlap(tree))


def main() -> None:
    print(f"{'Mesh':22} {'regions':>7} {'ours':>8} {'peer':>8} {'ratio':>6}")
    for name, mesh in (
        ("clean", knot(0.4)),
        ("through itself", knot(0.7)),
        ("that, all seams split", split(knot(0.7))),
    ):
        mine, theirs = best_times(partial(ours, mesh), partial(peer, mesh), turns=3)
        print(f"{name:22} {len(ours(mesh)):7} {mine:7.3f}s {theirs:7.3f}s {mine / theirs:6.2f}")


if __name__ == "__main__":
    main()
