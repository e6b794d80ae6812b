"""Conservative advancement, for all pairs and frames at once.

Time advances only over a *span* in which a pair is proven not to clash, nor to come closer than it is
known to. Any other span is halved. So the steps are those of the classic method, but found from the top
down, which lets each round handle every pair in one batch. What is done in one frame never depends on
another, so a range can be cut at any whole frame.
"""

from dataclasses import dataclass
from typing import NamedTuple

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
    travel: Floats  # At most, and the size of the smaller body, as seen in this span or one that holds it.
    size: Floats

    def __len__(self) -> int:
        return len(self.cell)

    def keep(self, kept: Ints | Bools) -> "Spans":
        return Spans(
            self.cell[kept], self.start[kept], self.ends.keep(kept), self.travel[kept], self.size[kept]
        )

    def halves(self, middle: Measures, length: float) -> "Spans":
        columns = zip(vars(self.ends).values(), vars(middle).values(), strict=True)
        ends = Measures(*(np.block([[old[0], new], [new, old[1]]]) for old, new in columns))
        start = np.concatenate([self.start, self.start + length / 2])
        return Spans(np.tile(self.cell, 2), start, ends, np.tile(self.travel, 2), np.tile(self.size, 2))


class _Followed(NamedTuple):
    """What the samples within each span show."""

    unsure: Bools  # Its ends are clear, but it is not proven to be.
    unmatched: Bools  # It has a body that cannot be followed.
    travel: Floats
    size: Floats


class TimeSearch:
    """Settles (2, n) pairs of bodies, each over the frame that follows its `frame`."""

    def __init__(self, sampler: FrameSampler, body_ids: Ints, frame: Floats, deforming: int = 0) -> None:
        self._sampler, self._samples = sampler, sampler.samples
        self._body_ids, self._frame, self._deforming = body_ids, frame, deforming
        self._closest, self._closest_at = np.full(len(frame), np.inf), frame.copy()
        self._fitted = np.zeros(len(frame), dtype=bool)
        frames_at = self._samples.scene.frames_at
        self._duration = frames_at(frame + 1) - frames_at(frame)  # In real frames. A keyframe shortens it.
        self.seen: list[tuple[Ints, Floats, Measures]] = []  # Cells, frames, and what was measured there.
        self.unproven = np.zeros(len(frame), dtype=bool)

    def run(self, precision: float, first_only: bool = False) -> Steps[None]:
        """Find where clashes start and end to within `precision`, or just where the first one starts."""
        cell, length = np.arange(len(self._frame)), 1.0
        ends = yield from self._measure(np.tile(cell, 2), np.concatenate([self._frame, self._frame + 1]))
        ends = Measures(*(column.reshape(2, -1) for column in vars(ends).values()))
        spans = Spans(cell, self._frame, ends, np.full(len(cell), np.inf), np.zeros(len(cell)))
        if self._samples.fits:
            error = sum(self._samples.fit_errors(body_id, self._frame) for body_id in self._body_ids)
            self._fitted = error < FIT_ERROR * np.nan_to_num(spans.ends.tolerance.min(axis=0), posinf=0.0)
        while len(spans) and length / 2 >= self._samples.scene.finest:
            if first_only:
                spans = spans.keep(spans.start < self.first_clash())
            changes = np.not_equal(*spans.ends.clash)
            open_ = changes & (length > precision)
            unmatched = np.zeros(len(spans), dtype=bool)
            clash = spans.ends.clash.all(axis=0)
            # Most clashes are settled by how little they move in the longer span, with no new sample.
            followed = ~changes & (~clash | self._may_part(spans, length))
            for rows in self._batches(spans, np.flatnonzero(followed)):
                found = yield from self._follow(spans.keep(rows), length)
                open_[rows], unmatched[rows], spans.travel[rows], spans.size[rows] = found
            open_ |= clash & followed & self._may_part(spans, length)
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

    def _follow(self, spans: Spans, length: float) -> Steps[_Followed]:
        frames, body_ids = sample_frames(spans.start, length), self._body_ids[:, spans.cell]
        fitted = self._fitted[spans.cell] & (length < 1)  # The fits were made from a whole frame's samples.
        yield from self._samples.read(frames, fitted)
        tracks, place = yield from Tracks.of(
            self._samples, body_ids.ravel(), np.tile(frames, 2), np.tile(fitted, 2)
        )
        found = _Followed(*np.zeros((2, len(spans)), dtype=bool), *np.zeros((2, len(spans))))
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
        found.unsure[there], found.unmatched[there] = unsure, pairs.unmatched
        found.travel[there], found.size[there] = pairs.travel, pairs.size
        return found

    def _may_part(self, spans: Spans, length: float) -> Bools:
        """Whether to look between two moments of a clash, for a clear spell or a deeper moment.

        To miss one errs on the safe side, so a wheel that rolls sunk in the road is not followed for ever.
        """
        depth, travel, frames = -spans.ends.gap, spans.travel, length * self._duration[spans.cell]
        both = depth.sum(axis=0)
        is_steady = depth.min(axis=0) > 0.7 * depth.max(axis=0)
        is_long = (frames > np.where(is_steady, 1 / 8, 1 / 64)) | (travel > spans.size / 4) | (length == 1)
        return np.where(
            frames > 1 / 2,  # So the deepest moment is within a quarter of a frame of one that is measured.
            travel > np.maximum(both / 20, spans.ends.tolerance.min(axis=0)),
            (travel > np.maximum(both, spans.size / 100)) & is_long,
        )

    def _within_budget(self, spans: Spans, unmatched: Bools) -> Spans:
        """A search for a thin wall keeps few spans open. One that cannot succeed doubles them."""
        steady = np.equal(*spans.ends.clash)
        in_contact = steady & (unmatched | (spans.ends.verdict <= TOUCHING).all(axis=0))
        dropped = np.zeros(len(spans), dtype=bool)
        for kind, most in (in_contact, _MOST_IN_CONTACT), (steady, _MOST_SPANS):
            dropped |= kind & (np.bincount(spans.cell[kind], minlength=len(self._frame)) >= most)[spans.cell]
        self.unproven[spans.cell[dropped & ~spans.ends.clash[0]]] = True
        return spans.keep(~dropped)
