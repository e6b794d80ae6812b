"""Pairs of tracks, each seen from its larger body, so that moving together is no motion at all."""

from dataclasses import dataclass

import numpy as np

from ...base import Batch, Bools, Floats, Ints, inverted_matrices
from ...world import margin_table, pair_margins
from .motion_bounds import DISTRUST, even
from .tracks import Tracks, largest_surprise, path_length


@dataclass(frozen=True)
class TrackPairs(Batch):
    tracks: Tracks
    pair: Ints  # (2, n) tracks: the *target*, which is the larger, and the *probe*.
    tolerance: Floats
    travel: Floats  # The furthest that a point of one goes, as the other sees it.
    stray: Floats  # How far the motion may be, in any direction, from what its samples show.

    @classmethod
    def of(cls, tracks: Tracks, pair: Ints, tolerance: Floats) -> "TrackPairs":
        pair = np.where(np.less(*tracks.diagonal[pair]), pair[::-1], pair)
        target, probe = (tracks.matrices[:, track] for track in pair)
        corners = tracks.corners(pair[1], target_views(target) @ probe)
        surprise = largest_surprise(corners) + tracks.surprise[pair].sum(axis=0)
        stray = DISTRUST * np.maximum(surprise - tolerance / 2, 0)  # Less than that may be rounding.
        return cls(
            tracks, pair, tolerance, path_length(corners) + tracks.creep[pair].sum(axis=0) + stray, stray
        )

    @property
    def margin(self) -> Floats:
        return pair_margins(margin_table(self.tracks.bodies), self.pair).sum(axis=0)

    @property
    def size(self) -> Floats:
        return self.tracks.diagonal[self.pair[1]]

    @property
    def unmatched(self) -> Bools:
        return self.tracks.unmatched[self.pair].any(axis=0)

    def box_gap(self) -> Floats:
        """A lower bound on the gap throughout, from the world boxes alone. Negative where they overlap."""
        centre, half = self.tracks.swept_boxes()
        target, probe = self.pair
        return (np.abs(centre[:, target] - centre[:, probe]) - half[:, target] - half[:, probe]).max(axis=0)


def target_views(target: Floats) -> Floats:
    """From the world at each sample to a frame where the target stands square and still."""
    upright = np.tile(np.eye(4), (target.shape[1], 1, 1))
    if target.shape[1]:
        upright[:, :3, :3] = np.linalg.qr(target[len(even(target)) // 2, :, :3, :3], mode="r")
    return upright @ inverted_matrices(target)
