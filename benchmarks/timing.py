"""How every benchmark measures: CPU time, the best of a few turns, taken in alternation."""

import time
from collections.abc import Callable


def best_times(*works: Callable[[], object], turns: int = 5) -> list[float]:
    """Seconds for each piece of work. They alternate, so a busy machine slows all alike."""
    best = [float("inf")] * len(works)
    for _ in range(turns):
        for index, work in enumerate(works):
            start = time.process_time()
            work()
            best[index] = min(best[index], time.process_time() - start)
    return best
