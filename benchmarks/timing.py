"""How every benchmark measures: the best of a few turns, taken in alternation."""

import os
import time
from collections.abc import Callable

# CPU time charges Blender's trees for all their threads, busy or spinning, so it is kinder to us.
clock = time.process_time if os.environ.get("CPU_TIME") else time.perf_counter


def best_times(*works: Callable[[], object], turns: int = 5) -> list[float]:
    """Seconds for each piece of work. They alternate, so a busy machine slows all alike."""
    best = [float("inf")] * len(works)
    for _ in range(turns):
        for index, work in enumerate(works):
            start = clock()
            work()
            best[index] = min(best[index], clock() - start)
    return best
