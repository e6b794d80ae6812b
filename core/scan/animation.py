"""A scan of a range of frames, a block of them at a time.

1. The scene is put on a clock that has every keyframe at a whole number (`RetimedScene`).
2. Boxes round each body's path give the pairs that can come close in each frame (`SweptBroadPhase`).
3. Those are proven clear or measured (`TimeSearch`). Pairs that stand still are measured once.
4. The moments measured become intervals and gap curves (`GapLog`), and each pair's worst one a finding.
5. If asked for, each mesh is then checked against itself (`self_animation.py`).
"""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import compress

import numpy as np

from ..base import Job, Progress, Steps, checked_length, paced, reporting
from ..results import (
    AnimatedFinding,
    Curve,
    Finding,
    FindingKey,
    ScanResult,
    ScanSettings,
    Timeline,
    as_curve,
    united,
    worst_first,
)
from ..world import AnimatedScene, RetimedScene, Samples
from .frame_sampler import FrameSampler, Measures, worst_findings
from .gap_log import GapLog
from .self_animation import scan_selves
from .swept_broad_phase import SweptBroadPhase
from .time_search import TimeSearch

PRECISION = 2.0**-10  # Of a frame, for the ends of intervals.
_MOST_FRAMES = 64  # In a block. Fewer mean more rounds, each with its fixed cost; more take more memory.
_BLOCK = 150_000  # Vertices that deform in a block's frames, plus the next for each pair or mover in each.
_PAIR_WEIGHT = 10


def scan_frames(
    scene: AnimatedScene,
    first: int,
    last: int,
    tolerance: float | None = None,
    clearance: float = 0.0,
    self_check: bool = False,
) -> Job[ScanResult]:
    """What is found from frame `first` to frame `last`. The result has a timeline."""
    if last < first:
        raise ValueError(f"the range ends at frame {last}, before it starts at frame {first}")
    tolerance = None if tolerance is None else checked_length(tolerance, "tolerance")
    retimed = RetimedScene(scene, first, last)
    sampler = FrameSampler(Samples(retimed), tolerance, checked_length(clearance, "clearance"))
    broad_phase, log = SweptBroadPhase(sampler), GapLog(scene.names)
    start, count = 0, 2
    while True:
        end = min(start + count, retimed.end)
        frames = f"Frames {math.floor(retimed.frame_at(start))} to {math.ceil(retimed.frame_at(end))}"
        progress = Progress(frames, start / max(retimed.end, 1))
        weight = yield from reporting(_scan_block(sampler, broad_phase, log, start, end), progress)
        if end == retimed.end:
            break
        start, count = end, min(max(_BLOCK // weight, 1), 16 * count, _MOST_FRAMES)

    findings = yield from reporting(
        worst_findings(list(sampler.worst.values())), Progress("Measuring depths", 1.0)
    )
    listing = _timeline(sampler, log, findings, retimed.frame_at, first, last)
    result = yield from reporting(listing, Progress("Listing findings", 1.0))
    if not self_check:
        return result
    own = yield from scan_selves(retimed, first, last, tolerance, sampler.horizon)
    settings = result.settings._replace(self_check=True)
    return replace(result, settings=settings, findings=sorted([*result.findings, *own], key=worst_first))


def _timeline(
    sampler: FrameSampler,
    log: GapLog,
    findings: list[Finding],
    frame_at: Callable[[float], float],
    first: int,
    last: int,
) -> Steps[ScanResult]:
    def curve_of(names: FindingKey) -> Curve:
        return as_curve(
            ((frame_at(time), gap) for time, gap in log.points[names]), first, last, sampler.horizon
        )

    def comes_close(names: FindingKey) -> bool:
        return any(gap < sampler.horizon for _, gap in curve_of(names))

    def over_time(finding: Finding) -> AnimatedFinding:
        names = finding.key
        return AnimatedFinding(
            **vars(finding),
            frames=united((frame_at(start), frame_at(end)) for start, end in log.intervals[names]),
            worst_frame=frame_at(sampler.worst[names].frame),
            gap_curve=curve_of(names),
            most_buried=sampler.most_buried.get((finding.a, finding.b), 0.0),
        )

    yield from log.flush()
    animated = yield from paced(over_time, findings)
    others = [names for names in log.points if names not in sampler.worst]
    close = sorted(compress(others, (yield from paced(comes_close, others))))
    distant = dict(zip(close, (yield from paced(curve_of, close)), strict=True))
    settings = ScanSettings(tolerance=sampler.tolerance, clearance=sampler.clearance)
    timeline = Timeline(first, last, distant, sorted(log.unproven))
    return ScanResult(settings, sorted(animated, key=worst_first), timeline=timeline)


def _scan_block(
    sampler: FrameSampler, broad_phase: SweptBroadPhase, log: GapLog, start: int, end: int
) -> Steps[int]:
    """Returns the weight of a frame."""
    close = yield from broad_phase.candidates(
        np.arange(start, max(end, start + 1), dtype=float), min(end - start, 1)
    )
    movers = len(sampler.samples.movers())
    still = close.still if end > start else np.hstack([close.still, close.moving])
    if not log.prolong(still, end):
        yield from log.add_still(still, (yield from sampler.measure_still(still, start)), start, end)
    if end > start and len(close.frame):
        search = TimeSearch(sampler, close.moving, close.frame, close.deforming)
        yield from search.run(PRECISION)
        cells, frames, measures = zip(*search.seen, strict=True)
        found = Measures.joined(measures)
        yield from log.add(close.moving, np.concatenate(cells), np.concatenate(frames), found)
        log.unproven.update(map(log.names_of, close.moving[:, search.unproven].T.tolist()))
    sampler.samples.keep_only(np.array([float(end)]))
    return 1 + close.deforming + _PAIR_WEIGHT * (movers + len(close.frame) // max(end - start, 1))
