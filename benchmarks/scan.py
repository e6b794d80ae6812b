"""A cold scan without pushes beside the `BVHTree` script, both given the same world-space arrays.

Needs bpy and ../shared/models. Run: python benchmarks/scan.py
"""

from functools import partial

import numpy as np
from peer import Arrays, bvh_script, placed, world_arrays
from timing import best_times

from elbowroom import core

MODELS = {
    "arm": "asm_so101_arm.glb",
    "drive": "asm_cycloidal_drive_mm.glb",
    "duplex": "asm_duplex_building.glb",
    "jungle": "asm_jungle_level.glb",
}
ODD_ANGLE = core.transforms.compose(rotation=(0.8, 0.31, -0.43, 0.27))


def cold_scan(objects: list[Arrays]) -> list[core.Finding]:
    return core.scan([core.Body(str(k), core.Mesh(*arrays), np.eye(4)) for k, arrays in enumerate(objects)])


def main() -> None:
    models = {name: world_arrays(file) for name, file in MODELS.items()}
    print(f"{'Model':14} {'objects':>7} {'triangles':>9} {'ours':>8} {'peer':>8} {'ratio':>6}")

    def row(name: str, objects: list[Arrays], peer: partial[object]) -> None:
        ours, theirs = best_times(partial(cold_scan, objects), peer)
        triangles = sum(len(t) for _, t in objects)
        print(f"{name:14} {len(objects):7} {triangles:9} {ours:7.3f}s {theirs:7.3f}s {ours / theirs:6.2f}")

    for name, objects in models.items():
        row(name, objects, partial(bvh_script, objects))
    turned = [placed(*arrays, ODD_ANGLE) for arrays in models["duplex"]]
    print("Against our scan of the duplex as it is:")
    row("duplex turned", turned, partial(cold_scan, models["duplex"]))


if __name__ == "__main__":
    main()
