"""Conservative advancement, for all pairs and frames at once.

Time advances only over a *span* in which a pair is proven not to clash, nor to come closer than it is
known to. Any other span is halved. So the steps are those of the classic method, but found from the top
down, which lets each round handle every pair in one batch. What is done in one frame never depends on
another, so a range can be cut at any whole frame.
"""

from dataclasses import dataclass

import numpy as np

from ..base import FIT_ERROR, PROOF_GIVE, Bools, Floats, Ints, Steps, chunks_by_weight, scatter_min
from ..query import TOUCHING, TrackPairs, Tracks, keep_apart, sample_frames
from .frame_sampler import FrameSampler, Measures

_GAP_ERROR = 1e-3  # Of the smallest gap, on top of that.
# Spans of one pair in one frame that may be open at once. Beyond that, the moments measured must do.
_MOST_IN_CONTACT, _MOST_SPANS = 64, 2048
_BATCH = 1_000_000  # Vertices that deform, plus the next for each span.
_SPAN_WEIGHT = 500


@dataclass(frozen=True)
class Spans:
    """All are of one length. A *cell* is one pair in one whole frame."""

    cell: Ints
    start: Floats
    ends: Measures  # (2, n)

    def __len__(self) -> int:
        return len(self.cell)

    def keep(self, kept: Ints | Bools) -> "Spans":
        return Spans(self.cell[kept], self.start[kept], self.ends.keep(kept))

    def halves(self, middle: Measures, length: float) -> "Spans":
        columns = zip(vars(self.ends).values(), vars(middle).values(), strict=True)
        ends = Measures(*(np.block([[old[0], new], [new, old[1]]]) for old, new in columns))
        return Spans(np.tile(self.cell, 2), np.concatenate([self.start, self.start + length / 2]), ends)


class TimeSearch:
    """Settles (2, n) pairs of bodies, each over the frame that follows its `frame`."""

    def __init__(self, sampler: FrameSampler, body_ids: Ints, frame: Floats, deforming: int = 0) -> None:
        self._sampler, self._samples = sampler, sampler.samples
        self._body_ids, self._frame, self._deforming = body_ids, frame, deforming
        self._closest, self._closest_at = np.full(len(frame), np.inf), frame.copy()
        self._fitted = np.zeros(len(frame), dtype=bool)
        self.seen: list[tuple[Ints, Floats, Measures]] = []  # Cells, frames, and what was measured there.
        self.unproven = np.zeros(len(frame), dtype=bool)

    def run(self, precision: float, first_only: bool = False) -> Steps[None]:
        """Find where clashes start and end to within `precision`, or just where the first one starts."""
        cell, length = np.arange(len(self._frame)), 1.0
        ends = yield from self._measure(np.tile(cell, 2), np.concatenate([self._frame, self._frame + 1]))
        spans = Spans(cell, self._frame, Measures(*(column.reshape(2, -1) for column in vars(ends).values())))
        if self._samples.fits:
            error = sum(self._samples.fit_errors(body_id, self._frame) for body_id in self._body_ids)
            self._fitted = error < FIT_ERROR * np.nan_to_num(spans.ends.tolerance.min(axis=0), posinf=0.0)
        while len(spans) and length / 2 >= self._samples.scene.finest:
            if first_only:
                spans = spans.keep(spans.start < self.first_clash())
            changes = np.not_equal(*spans.ends.clash)
            open_ = changes & (length > precision)
            unmatched = np.zeros(len(spans), dtype=bool)
            for rows in self._batches(spans, np.flatnonzero(~changes)):
                open_[rows], unmatched[rows] = yield from self._in_doubt(spans.keep(rows), length)
            spans = self._within_budget(spans.keep(open_), unmatched[open_])
            middle = yield from self._measure(
                spans.cell, spans.start + length / 2, self._guess(spans, length)
            )
            spans, length = spans.halves(middle, length), length / 2
            self._samples.keep_only(np.append(sample_frames(spans.start, length), self._frame.max() + 1))

    def first_clash(self) -> float:
        return min(float(frame[found.clash].min(initial=np.inf)) for _, frame, found in self.seen)

    def _measure(self, cell: Ints, frame: Floats, guess: Floats | float = np.nan) -> Steps[Measures]:
        found = yield from self._sampler.measure(self._body_ids[:, cell], frame, self._fitted[cell], guess)
        records = scatter_min(self._closest, cell, found.gap)
        self._closest_at[cell[records]] = frame[records]
        self.seen.append((cell, frame, found))
        return found

    def _guess(self, spans: Spans, length: float) -> Floats:
        """Near the end of a clash, and far from its deepest moment, the depth is not worth measuring."""
        is_far = np.abs(spans.start + length / 2 - self._closest_at[spans.cell]) > 2 * length
        return np.where(np.not_equal(*spans.ends.clash) & is_far, spans.ends.gap.min(axis=0) / 2, np.nan)

    def _batches(self, spans: Spans, rows: Ints) -> list[Ints]:
        rows = rows[np.argsort(spans.start[rows], kind="stable")]
        weights = _SPAN_WEIGHT + self._deforming * (np.diff(spans.start[rows], prepend=-np.inf) > 0)
        return [rows[part] for part in chunks_by_weight(weights, _BATCH)]

    def _in_doubt(self, spans: Spans, length: float) -> Steps[tuple[Bools, Bools]]:
        """Which spans may hide what their ends do not show, and which have a body that cannot be followed."""
        frames, body_ids = sample_frames(spans.start, length), self._body_ids[:, spans.cell]
        fitted = self._fitted[spans.cell]
        yield from self._samples.read(frames, fitted)
        tracks, place = yield from Tracks.of(
            self._samples, body_ids.ravel(), np.tile(frames, 2), np.tile(fitted, 2)
        )
        doubt, unmatched = np.zeros((2, len(spans)), dtype=bool)
        there = np.flatnonzero((place.reshape(2, -1) >= 0).all(axis=0))
        spans = spans.keep(there)
        tolerance = np.nan_to_num(spans.ends.tolerance.min(axis=0), posinf=0.0)
        pairs = TrackPairs.of(tracks, place.reshape(2, -1)[:, there], tolerance)
        closest = np.clip(self._closest[spans.cell], 0, self._sampler.clearance)
        distance = closest * (1 - _GAP_ERROR) - PROOF_GIVE * tolerance
        distance += pairs.margin

        clash = spans.ends.clash[0]
        unsure = ~clash & (pairs.box_gap() <= distance) & ((pairs.travel > tolerance / 2) | pairs.unmatched)
        if len(tried := np.flatnonzero(unsure & ~pairs.unmatched)):
            unsure[tried] = ~(yield from keep_apart(pairs.keep(tried), distance[tried]))
        doubt[there] = unsure | clash & _may_part(pairs, -spans.ends.gap, length)
        unmatched[there] = pairs.unmatched
        return doubt, unmatched

    def _within_budget(self, spans: Spans, unmatched: Bools) -> Spans:
        """A search for a thin wall keeps few spans open. One that cannot succeed doubles them."""
        steady = np.equal(*spans.ends.clash)
        in_contact = steady & (unmatched | (spans.ends.verdict <= TOUCHING).all(axis=0))
        dropped = np.zeros(len(spans), dtype=bool)
        for kind, most in (in_contact, _MOST_IN_CONTACT), (steady, _MOST_SPANS):
            dropped |= kind & (np.bincount(spans.cell[kind], minlength=len(self._frame)) >= most)[spans.cell]
        self.unproven[spans.cell[dropped & ~spans.ends.clash[0]]] = True
        return spans.keep(~dropped)


def _may_part(pairs: TrackPairs, depth: Floats, length: float) -> Bools:
    """Whether to look between two moments of a clash, for a clear spell or a deeper moment.

    To miss one errs on the safe side, so a wheel that rolls sunk in the road is not followed for ever.
    """
    both = depth.sum(axis=0)
    if length == 1:
        return pairs.travel > np.maximum(both / 20, pairs.tolerance)
    is_steady = depth.min(axis=0) > 0.7 * depth.max(axis=0)
    could = pairs.travel > np.maximum(both, pairs.size / 100)
    return could & ((length > np.where(is_steady, 1 / 8, 1 / 64)) | (pairs.travel > pairs.size / 4))
