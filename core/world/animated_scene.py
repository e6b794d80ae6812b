"""Where a search gets its bodies from, at any moment that it asks for."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

import numpy as np

from ..base import Bools, Floats, Ints, Steps
from .body import Body

Moment = Mapping[int, Body | None]  # The bodies that may differ from their rest. None is not there.


class AnimatedScene(ABC):
    """Bodies over time. Each is known by its place in these lists, which may grow."""

    names: list[str]
    rest: list[Body | None]
    finest = 2.0**-40  # Of a frame. What changes within so short a time is a jump.

    @abstractmethod
    def at(self, frame: float) -> Steps[Moment]: ...

    def key_times(self, first: int, last: int) -> Floats:
        """The moments between whole frames at which a motion may turn."""
        return np.zeros(0)

    def time_step(self, frame: float) -> float:
        """Round this frame, `at` rounds the time to a multiple of this power of two. At 0, it does not."""
        return 0.0

    def wanted(self, pairs: Ints) -> Bools:
        """Which of (2, n) pairs of bodies are to be checked."""
        return np.ones(pairs.shape[1], dtype=bool)

    def checks_itself(self, body_id: Ints) -> Bools:
        """Which bodies a self-check takes in."""
        return np.ones(len(body_id), dtype=bool)

    def movable(self, body_id: Ints) -> Bools:
        """Such a body is `b` against one that is not."""
        return np.zeros(len(body_id), dtype=bool)
