"""Which pairs can come close in which frames."""

from dataclasses import dataclass

import numpy as np

from ..base import OF_DIAGONAL, Floats, Ints, Steps, chunks
from ..query import Tracks, sample_frames
from ..world import BoxIndex, collected, margin_table, overlaps_among
from .frame_sampler import FrameSampler


@dataclass(frozen=True)
class SweptPairs:
    """Pairs of bodies, (2, n), each in the order of their names."""

    still: Ints
    moving: Ints
    frame: Floats  # For each moving pair, the whole frame after which it may come close.
    deforming: int  # Vertices that deform in a frame, on average.


class SweptBroadPhase:
    """Keeps what it knows of the still bodies for as long as they stay still."""

    def __init__(self, sampler: FrameSampler) -> None:
        self._sampler, self._scene = sampler, sampler.samples.scene
        self._movers: Ints | None = None
        self._stills = np.zeros(0, dtype=np.intp)
        self._index: BoxIndex | None = None
        self._still_pairs = np.zeros((2, 0), dtype=np.intp)

    def candidates(self, frames: Floats, length: float) -> Steps[SweptPairs]:
        """For the spans that start at these frames."""
        samples = self._sampler.samples
        moments = sample_frames(frames, length)
        yield from samples.read(moments)
        movers = samples.movers()
        if self._movers is None or not np.array_equal(movers, self._movers):
            self._movers = movers
            yield from self._index_stills(np.setdiff1d(np.arange(len(self._scene.rest)), movers), frames[0])
        body_id, span = np.tile(movers, len(frames)), np.repeat(np.arange(len(frames)), len(movers))
        tracks, place = yield from Tracks.of(samples, body_id, moments[:, span])
        body_id, span, place = body_id[place >= 0], span[place >= 0], place[place >= 0]
        centre, half = yield from self._boxes(tracks, place)
        if length:
            keys = zip(body_id.tolist(), frames[span].tolist(), strict=True)
            samples.fits = dict(zip(keys, map(tracks.fits().__getitem__, place.tolist()), strict=True))
        found = [np.zeros((3, 0), dtype=np.intp)]
        if self._index and len(body_id):
            ours, theirs = yield from collected(self._index.overlaps(centre, half))
            found.append(np.array([body_id[ours], self._stills[theirs], span[ours]]))
        for number in range(len(frames)):
            if len(rows := np.flatnonzero(span == number)) > 1:
                among = yield from overlaps_among(centre[:, rows], half[:, rows])
                ours, theirs = rows[(yield from collected(among))]
                found.append(np.array([body_id[ours], body_id[theirs], span[ours]]))
        columns = np.hstack(found)
        yield
        columns = columns[:, self._scene.wanted(columns[:2])]
        moving = self._by_name(columns[:2])
        deforming = sum(points.shape[1] for points in tracks.points.values())
        return SweptPairs(self._still_pairs, moving, frames[columns[2]], deforming // len(frames))

    def _index_stills(self, stills: Ints, frame: float) -> Steps[None]:
        tracks, place = yield from Tracks.of(self._sampler.samples, stills, np.full((3, len(stills)), frame))
        self._stills, self._index = stills[place >= 0], None
        self._still_pairs = np.zeros((2, 0), dtype=np.intp)
        if len(self._stills):
            centre, half = yield from self._boxes(tracks, place[place >= 0])
            self._index = yield from BoxIndex.of(centre, half)
            among = (found[:, found[0] < found[1]] for found in self._index.overlaps(centre, half))
            pairs = self._stills[(yield from collected(among))]
            self._still_pairs = self._by_name(pairs[:, self._scene.wanted(pairs)])
            yield

    def _boxes(self, tracks: Tracks, place: Ints) -> Steps[tuple[Floats, Floats]]:
        """Grown so that those of any close pair overlap."""
        centre, half = np.empty((2, 3, len(place)))
        for part in chunks(len(place), 8192):
            centre[:, part], half[:, part] = tracks.swept_boxes(place[part])
            yield
        tolerance = self._sampler.tolerance or 2 * OF_DIAGONAL * tracks.diagonal[place]
        half += self._sampler.horizon / 2 + tolerance + margin_table(tracks.bodies)[0, place]
        return centre, half + 1e-6 * (np.abs(centre) + half).max(axis=0)

    def _by_name(self, pairs: Ints) -> Ints:
        names = self._scene.names
        rank = np.argsort(sorted(range(len(names)), key=names.__getitem__))
        return np.where(np.greater(*rank[pairs]), pairs[::-1], pairs)
