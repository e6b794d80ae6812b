"""Work that goes on between events with no operator, in slices too short to notice."""

import time
from collections.abc import Callable, Iterator

import bpy

_SLICE_SECONDS = 0.02


class BackgroundTask:
    """Runs `work()` from a timer. With no window there are no timers: drain `work()` yourself."""

    def __init__(self, work: Callable[[], Iterator[object]]) -> None:
        self._work = work
        self._steps: Iterator[object] | None = None
        self._timer = self._advance  # Blender knows a timer by its identity.

    @property
    def is_running(self) -> bool:
        return bool(bpy.app.timers.is_registered(self._timer))

    def start(self, delay: float = 0.0) -> None:
        """Start afresh, dropping any run that is under way."""
        self.stop()
        bpy.app.timers.register(self._timer, first_interval=delay)

    def stop(self) -> None:
        if self.is_running:
            bpy.app.timers.unregister(self._timer)
        self._steps = None

    def _advance(self) -> float | None:
        self._steps = steps = self._steps or self._work()
        deadline = time.perf_counter() + _SLICE_SECONDS
        for _ in steps:
            if time.perf_counter() > deadline:
                return 0.01
        return None
