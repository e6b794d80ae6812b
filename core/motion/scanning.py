"""A scan of a range of frames: a search of each block of them, and the record that they add up to."""

from collections import defaultdict

import numpy as np

from ..arrays import Floats, Ints
from ..checks import checked_length
from ..clash.records import worst_first
from ..jobs import Job, Progress, Steps, reporting
from .candidates import Sieve
from .joining import as_curve, united
from .measures import Gauge, Measures, refined
from .records import AnimatedFinding, Interval, Names, Timeline
from .search import Search
from .stage import Samples, Stage

PRECISION = 2.0**-10  # Of a frame, for the ends of intervals.
_MOST_FRAMES = 64  # In a block. Fewer mean more rounds, each with its fixed cost; more take more memory.
_BLOCK = 150_000  # Vertices that deform in a block's frames, plus the next for each pair or mover in each.
_PAIR_WEIGHT = 10


def scan_frames(
    stage: Stage, first: int, last: int, tolerance: float | None = None, clearance: float = 0.0
) -> Job[Timeline]:
    if last < first:
        raise ValueError(f"the range ends at frame {last}, before it starts at frame {first}")
    tolerance = None if tolerance is None else checked_length(tolerance, "tolerance")
    gauge = Gauge(Samples(stage), tolerance, checked_length(clearance, "clearance"))
    sieve, log = Sieve(gauge), _Log(stage.names)
    start, count = first, 2
    while True:
        end = min(start + count, last)
        progress = Progress(f"Frames {start} to {end}", (start - first) / max(last - first, 1))
        weight = yield from reporting(_scan_block(gauge, sieve, log, start, end), progress)
        if end == last:
            break
        start, count = end, min(max(_BLOCK // weight, 1), 4 * count, _MOST_FRAMES)

    worst = list(gauge.worst.values())
    findings = yield from reporting(refined(worst), Progress("Measuring depths", 1.0))
    curves = {names: as_curve(log.points[names], first, last, gauge.horizon) for names in sorted(log.points)}
    animated = [
        AnimatedFinding(
            **vars(finding),
            frames=united(log.intervals[names]),
            worst_frame=each.frame,
            gap_curve=curves.pop(names),
        )
        for names, each, finding in zip(gauge.worst, worst, findings, strict=True)
    ]
    distant = {
        names: curve for names, curve in curves.items() if min(gap for _, gap in curve) < gauge.horizon
    }
    return Timeline(first, last, sorted(animated, key=worst_first), distant, sorted(log.unproven))


def _scan_block(gauge: Gauge, sieve: Sieve, log: "_Log", start: int, end: int) -> Steps[int]:
    """Returns the weight of a frame."""
    close = yield from sieve.candidates(
        np.arange(start, max(end, start + 1), dtype=float), min(end - start, 1)
    )
    movers = len(gauge.samples.movers())
    still = close.still if end > start else np.hstack([close.still, close.moving])
    found, cell = (yield from gauge.measure_still(still, start)), np.tile(np.arange(still.shape[1]), 2)
    log.add(still, cell, np.repeat([float(start), float(end)], still.shape[1]), found.keep(cell))
    if end > start and len(close.frame):
        search = Search(gauge, close.moving, close.frame, close.deforming)
        yield from search.run(PRECISION)
        cells, frames, measures = zip(*search.seen, strict=True)
        found = Measures(*map(np.concatenate, zip(*(vars(each).values() for each in measures), strict=True)))
        log.add(close.moving, np.concatenate(cells), np.concatenate(frames), found)
        log.unproven.update(map(log.names_of, close.moving[:, search.unproven].T.tolist()))
    gauge.samples.keep_only(np.array([float(end)]))
    return 1 + close.deforming + _PAIR_WEIGHT * (movers + len(close.frame))


class _Log:
    def __init__(self, names: list[str]) -> None:
        self._names = names
        self.points: defaultdict[Names, list[tuple[float, float]]] = defaultdict(list)
        self.intervals: defaultdict[Names, list[Interval]] = defaultdict(list)
        self.unproven: set[Names] = set()

    def names_of(self, pair: list[int]) -> Names:
        return self._names[pair[0]], self._names[pair[1]]

    def add(self, actors: Ints, cell: Ints, frame: Floats, found: Measures) -> None:
        """Take in all that was measured of some cells, whose pairs are the columns of `actors`."""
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
        for pair, start, end in zip(
            actors.T[cell[opens]].tolist(), starts.tolist(), ends.tolist(), strict=True
        ):
            self.intervals[self.names_of(pair)].append((start, end))
        pairs, pair = np.unique(actors, axis=1, return_inverse=True)
        pair = pair.ravel()[cell]
        order = np.argsort(pair, kind="stable")
        points = np.split(np.array([frame, found.gap]).T[order], np.flatnonzero(np.diff(pair[order])) + 1)
        for each, some in zip(pairs.T.tolist(), points, strict=False):
            self.points[self.names_of(each)] += map(tuple, some.tolist())
