"""The cost and length of pushes between concave parts.

Cost is against building two `BVHTree`s and overlapping them once; ours includes preparing both meshes.
Length is against the best known for the listed poses. For fresh poses it is against a search of
2,500 directions, which takes some seconds a pose.

Needs bpy and ../shared/cases. Run: python benchmarks/push.py [FRESH_POSES]
"""

import json
import sys
from functools import partial

import numpy as np
from peer import Arrays, bvh_script, placed, shared
from timing import best_times

from elbowroom import core
from elbowroom.core.base import Floats, finish, spread_directions
from elbowroom.core.query import OverlapTest
from elbowroom.core.world import Pairs, World


def bodies(a: Arrays, b: Arrays, matrix: Floats) -> list[core.Body]:
    return [core.Body("a", core.Mesh(*a), np.eye(4)), core.Body("b", core.Mesh(*b), matrix)]


def push_length(a: Arrays, b: Arrays, matrix: Floats) -> float:
    return float(np.linalg.norm(core.push_out(*bodies(a, b, matrix))))


def searched_length(a: Arrays, b: Arrays, matrix: Floats, ours: float) -> float:
    """The shortest free translation on a grid of directions and radii, up to our own length."""
    layout = finish(World.of(bodies(a, b, matrix)))
    pair = np.array([[0], [1]])
    pairs, _ = finish(Pairs.of(layout, pair, None).as_meshes())
    obstruction, directions = finish(OverlapTest.within(pairs, 0.0)), spread_directions(2500)
    for share in 0.3, 0.45, 0.6, 0.7, 0.76, 0.83, 0.9, 0.95:
        if not finish(obstruction.blocked(np.zeros(2500, dtype=int), directions * share * ours)).all():
            return share * ours
    return ours


def report(title: str, ratios: list[float]) -> None:
    close, middle = sum(ratio <= 1.1 for ratio in ratios), np.median(ratios)
    print(f"{title}: {close} of {len(ratios)} within 10%, median {middle:.3f}, worst {max(ratios):.3f}")


def main(fresh_poses: int) -> None:
    stored = np.load(shared("cases/parts.npz"))
    names = [key.removesuffix("_vertices") for key in stored if key.endswith("_vertices")]
    parts = {name: (stored[f"{name}_vertices"], stored[f"{name}_triangles"]) for name in names}
    lengths, times = [], []
    for case in json.loads(shared("cases/push.json").read_text()):
        a, b, matrix = parts[case["a"]], parts[case["b"]], np.array(case["matrix_b"])
        lengths.append(push_length(a, b, matrix) / case["best_known"])
        times.append(
            best_times(
                partial(push_length, a, b, matrix), partial(bvh_script, [a, placed(*b, matrix)]), turns=2
            )
        )
    report("Listed poses", lengths)
    ours, peer = np.array(times).T
    print(f"Medians: {np.median(ours):.3f}s, peer {np.median(peer):.4f}s, ratio {np.median(ours / peer):.1f}")

    random, lengths = np.random.default_rng(2), []
    while len(lengths) < fresh_poses:
        a, b = (parts[name] for name in random.choice(names, 2))
        matrix = core.transforms.compose(
            random.normal(size=3) * random.uniform(0, 0.3), random.normal(size=4)
        )
        if length := push_length(a, b, matrix):
            lengths.append(length / searched_length(a, b, matrix, length))
    if lengths:
        report("Fresh poses", lengths)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10)
