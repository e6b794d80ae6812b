"""Whether the robot arm's snug parts still find their sockets after they have been nudged.

Each listed push, less the nudge, frees its pair. So it is an upper bound on the shortest.

Needs bpy and ../shared. Run: python benchmarks/snug.py
"""

import json

import numpy as np
from peer import model_bodies, shared

from elbowroom import core
from elbowroom.core.transforms import compose

NUDGES, TRIES = (0.0, 0.0002, 0.002), 5  # In metres, the standard deviation along each axis.


def main() -> None:
    case, random = json.loads(shared("cases/snug.json").read_text()), np.random.default_rng(1)
    bodies = {body.name: body for body in model_bodies(case["model"])}
    for size in NUDGES:
        ratios = []
        for row in case["pairs"] * TRIES:
            a, b, nudge = bodies[row["a"]], bodies[row["b"]], size * random.normal(size=3)
            turn = compose(rotation=random.normal(size=4))
            push = core.push_out(
                core.Body("a", a.shape, turn @ a.matrix),
                core.Body("b", b.shape, turn @ compose(nudge) @ b.matrix),
            )
            ratios.append(np.linalg.norm(push) / np.linalg.norm(row["push"] - nudge))
        close = sum(ratio <= 1.1 for ratio in ratios)
        print(f"Nudged by {size * 1000:g} mm: {close} of {len(ratios)} within 10%, worst {max(ratios):.2f}")


if __name__ == "__main__":
    main()
