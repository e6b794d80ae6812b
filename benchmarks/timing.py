"""How every benchmark measures: the best of a few turns, taken in alternation."""

import time
from collections.abc import Callable

# Not CPU time, which would charge Blender's trees for their idle threads. So keep the machine quiet.
clock = time.perf_counter


def best_times(*works: Callable[[], object], turns: int = 5) -> list[float]:
    """Seconds for each piece of work. They alternate, so a busy machine slows all alike."""
    best = [float("inf")] * len(works)
    for _ in range(turns):
        for index, work in enumerate(works):
            start = clock()
            work()
            best[index] = min(best[index], clock() - start)
    return best
