"""Compare `core.convex_parts` with V-HACD and CoACD, at 16 hulls of 32 vertices.

Needs `pip install vhacdx libigl scipy`, and the meshes and the scorer in ../shared/cases.
Run: python benchmarks/colliders.py
V-HACD runs here. CoACD takes minutes, so its errors are read from colliders.json.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import vhacdx

from elbowroom import core

CASES = Path(__file__).resolve().parents[2] / "shared" / "cases"
HULLS, VERTICES = 16, 32
FLOORS = np.array([0.005, 0.0005])  # Worst and mean errors below these count as these.


def ours(vertices, triangles):
    parts = core.convex_parts(core.Mesh(vertices, triangles), HULLS, VERTICES)
    return [hull.vertices for hull in parts.hulls]


def vhacd(vertices, triangles):
    faces = np.column_stack([np.full(len(triangles), 3), triangles]).astype(np.uint32).ravel()
    found = vhacdx.compute_vhacd(
        vertices, faces, maxConvexHulls=HULLS, maxNumVerticesPerCH=VERTICES, asyncACD=False
    )
    return [corners for corners, _ in found]


def errors(scores):
    worst = max(scores["bulge_max"], scores["gap_max"])
    return np.maximum([worst, scores["bulge_mean"] + scores["gap_mean"]], FLOORS)


def main() -> None:
    sys.path.append(str(CASES))
    from collider_score import score

    meshes, listed = np.load(CASES / "colliders.npz"), json.loads((CASES / "colliders.json").read_text())
    ratios, seconds = [], []
    print(f"{'Mesh':8} hulls   worst  ratio    mean  ratio      gap   ours  V-HACD")
    for name, peers in listed.items():
        mesh = meshes[f"{name}_vertices"].astype(float), meshes[f"{name}_triangles"]
        scores, times = [], []
        for method in ours, vhacd:
            start = time.process_time()
            hulls = method(*mesh)
            times.append(time.process_time() - start)
            scores.append(score(*mesh, hulls)._asdict())
        mine, *others = map(errors, [*scores, *([peers["coacd"]] if "coacd" in peers else [])])
        ratio = mine / np.min(others, axis=0)
        ratios.append(ratio)
        seconds.append(times)
        print(
            f"{name:8} {scores[0]['hulls']:5} {mine[0]:7.2%} {ratio[0]:6.2f} {mine[1]:7.2%} {ratio[1]:6.2f} "
            f"{scores[0]['gap_max']:8.0e} {times[0]:4.1f} s {times[1]:5.1f} s"
        )
    worst, mean = np.exp(np.log(ratios).mean(axis=0))
    total = np.sum(seconds, axis=0)
    print(f"Over the better peer's: worst error {worst:.2f}, mean error {mean:.2f} (geometric means)")
    print(f"CPU time over V-HACD's: {total[0] / total[1]:.2f}")


if __name__ == "__main__":
    main()
