"""What the queries of distance and depth answer with."""

from dataclasses import dataclass

import numpy as np

from ..base import Batch, Floats, scatter_min
from ..world import OrderedPairs


@dataclass(frozen=True)
class Proximity(Batch):
    """Two points for each pair, one on each body, and the gap or the depth that they prove."""

    length: Floats
    points: Floats  # (body, axis, pairs)

    @classmethod
    def none(cls, count: int, length: float = 0.0) -> "Proximity":
        return cls(np.full(count, length), np.zeros((2, 3, count)))

    def deepen(self, ordered: OrderedPairs, depth: Floats, on_probe: Floats, on_target: Floats) -> None:
        """Take in those of these depths that are a pair's greatest so far. Points are (3, n)."""
        best = scatter_min(-self.length, ordered.pair, -depth)
        pair, probe = ordered.pair[best], ordered.probe_is_b[best]
        self.length[pair] = depth[best]
        self.points[probe, :, pair], self.points[1 - probe, :, pair] = on_probe.T[best], on_target.T[best]
