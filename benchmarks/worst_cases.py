"""Scenes in which a tree cannot help, each under a cap on memory and CPU time, beside an easy pair.

Run: python benchmarks/worst_cases.py
"""

import resource
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from timing import clock

from elbowroom import core

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.meshes import ball, body, box, fan, inside_out, joined, pose  # noqa: E402

GIGABYTES, SECONDS = 4, 120
DENSE = ball(1, 500)
TURNED = pose(degrees=(3, 4, 5))


def pair(first, second, matrix, clearance=0.0):
    return [body("a", first), body("b", second, matrix)], clearance


SCENES = {
    "Two dense balls that cross": lambda: pair(DENSE, DENSE, pose((1, 0, 0))),
    "In almost the same place": lambda: pair(DENSE, DENSE, pose((0.002, 0, 0)) @ TURNED),
    "Duplicates, turned": lambda: pair(DENSE, DENSE, TURNED),
    "One in a cavity": lambda: pair(
        joined(ball(1.1), inside_out(DENSE)), DENSE, TURNED @ pose(scale=0.99), 0.05
    ),
    "Fans of 5,000, flush": lambda: pair(fan(5_000), fan(5_000), pose((0.3, 0, 0), (0, 0, 5))),
    "Fans of 20,000, crossing": lambda: pair(fan(20_000), fan(20_000), pose((0.3, 0, 0), (40, 0, 5))),
    "A fan of 100,000 in a ball": lambda: pair(fan(100_000), DENSE, pose((0.6, 0, 0), (40, 0, 5), 0.7)),
    "1,000 copies": lambda: ([body(str(k), box(), np.eye(4)) for k in range(1_000)], 0.0),
    "3,000 copies": lambda: ([body(str(k), box(), np.eye(4)) for k in range(3_000)], 0.0),
}


def run(scene: str) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (GIGABYTES << 30,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS,) * 2)
    bodies, clearance = SCENES[scene]()
    start = clock()
    try:
        outcome = str(dict(Counter(finding.verdict for finding in core.scan(bodies, clearance=clearance))))
    except ValueError as error:
        outcome = f"refused: {error}"
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    print(f"{scene:28} {clock() - start:5.1f}s {megabytes:5} MB  {outcome}")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        run(sys.argv[1])
    else:
        for name in SCENES:
            subprocess.run([sys.executable, __file__, name], check=True)
