"""What a scan has measured of each pair over time: its gaps, and the intervals in which it clashes."""

from collections import defaultdict

import numpy as np

from ..base import Floats, Ints, Steps, chunks
from ..results import FindingKey, Interval
from .frame_sampler import Measures

_SLICE = 16_384


class GapLog:
    def __init__(self, names: list[str]) -> None:
        self._names = names
        self.points: defaultdict[FindingKey, list[tuple[float, float]]] = defaultdict(list)
        self.intervals: defaultdict[FindingKey, list[Interval]] = defaultdict(list)
        self.unproven: set[FindingKey] = set()
        self._still: tuple[Ints, Measures, int] | None = None  # From that frame on, and not yet taken in.
        self._still_until = 0

    def names_of(self, pair: list[int]) -> FindingKey:
        return FindingKey(self._names[pair[0]], self._names[pair[1]])

    def add_still(self, body_ids: Ints, found: Measures, start: int, end: int) -> Steps[None]:
        """Pairs that stay as they are. They are held back until `flush`, so that they can be prolonged."""
        yield from self.flush()
        self._still, self._still_until = (body_ids, found, start), end

    def prolong(self, body_ids: Ints, end: int) -> bool:
        """Whether this is the very array of still pairs that was added last. If so it lasts until `end`."""
        if not self._still or self._still[0] is not body_ids:
            return False
        self._still_until = end
        return True

    def flush(self) -> Steps[None]:
        if self._still:
            (body_ids, found, start), self._still = self._still, None
            cell = np.tile(np.arange(body_ids.shape[1]), 2)
            frame = np.repeat([float(start), float(self._still_until)], body_ids.shape[1])
            yield from self.add(body_ids, cell, frame, found.keep(cell))

    def add(self, body_ids: Ints, cell: Ints, frame: Floats, found: Measures) -> Steps[None]:
        """Take in all that was measured of some cells, whose pairs are the columns of `body_ids`."""
        order = np.lexsort((frame, cell))
        cell, frame, found = cell[order], frame[order], found.keep(order)
        # An interval reaches to the clear moments on either side, unless it ends on a whole frame.
        whole = frame == np.floor(frame)
        same_cell = np.diff(cell, prepend=-1, append=-1) == 0
        goes_on = same_cell & np.r_[False, found.clash] & np.r_[found.clash, False]
        opens, closes = (
            np.flatnonzero(found.clash & ~goes_on[:-1]),
            np.flatnonzero(found.clash & ~goes_on[1:]),
        )
        starts, ends = frame[opens - ~whole[opens]], frame[closes + ~whole[closes]]
        for part in chunks(len(opens), _SLICE):
            spans = zip(starts[part].tolist(), ends[part].tolist(), strict=True)
            for pair, span in zip(body_ids.T[cell[opens[part]]].tolist(), spans, strict=True):
                self.intervals[self.names_of(pair)].append(span)
            yield
        for part in chunks(len(cell), _SLICE):
            points = zip(frame[part].tolist(), found.gap[part].tolist(), strict=True)
            for pair, point in zip(body_ids.T[cell[part]].tolist(), points, strict=True):
                self.points[self.names_of(pair)].append(point)
            yield
