"""The default check, and its verdicts alone, beside the `BVHTree` script. All start from bare arrays.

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


def cold_scan(objects: list[Arrays], push: bool = False) -> list[core.Finding]:
    return core.scan([core.Body(str(k), core.Mesh(*arrays)) for k, arrays in enumerate(objects)], push=push)


def main() -> None:
    models = {name: world_arrays(file) for name, file in MODELS.items()}
    print("Model  objects triangles     peer  verdicts  ratio  default  ratio")
    for name, objects in models.items():
        works = partial(bvh_script, objects), partial(cold_scan, objects), partial(cold_scan, objects, True)
        peer, verdicts, whole = best_times(*works, turns=3)
        print(
            f"{name:6} {len(objects):7} {sum(len(t) for _, t in objects):9} {peer:7.3f}s "
            f"{verdicts:8.3f}s {verdicts / peer:6.1f} {whole:7.2f}s {whole / peer:6.1f}"
        )
    turned = [placed(*arrays, ODD_ANGLE) for arrays in models["duplex"]]
    ratio = np.divide(*best_times(partial(cold_scan, turned), partial(cold_scan, models["duplex"])))
    print(f"The duplex's verdicts at an odd angle take {ratio:.1f} times as long as upright")


if __name__ == "__main__":
    main()
