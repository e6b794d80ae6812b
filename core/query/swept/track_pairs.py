"""Pairs of tracks, each seen from its larger body, so that moving together is no motion at all."""

from dataclasses import dataclass

import numpy as np

from ...base import Bools, Floats, Ints
from .motion_bounds import DISTRUST, even
from .tracks import Tracks, largest_surprise, path_length


@dataclass(frozen=True)
class Passes:
    tracks: Tracks
    pair: Ints  # (2, n) tracks: the *host*, which is the larger, and the *guest*.
    tolerance: Floats
    travel: Floats  # The furthest that a point of one goes, as the other sees it.
    stray: Floats  # How far the motion may be, in any direction, from what its samples show.

    @classmethod
    def of(cls, tracks: Tracks, pair: Ints, tolerance: Floats) -> "Passes":
        pair = np.where(np.less(*tracks.diagonal[pair]), pair[::-1], pair)
        host, guest = (tracks.matrices[:, track] for track in pair)
        corners = tracks.corners(pair[1], host_views(host) @ guest)
        surprise = largest_surprise(corners) + tracks.surprise[pair].sum(axis=0)
        stray = DISTRUST * np.maximum(surprise - tolerance / 2, 0)  # Less than that may be rounding.
        return cls(
            tracks, pair, tolerance, path_length(corners) + tracks.creep[pair].sum(axis=0) + stray, stray
        )

    def __len__(self) -> int:
        return len(self.travel)

    def keep(self, kept: Ints | Bools) -> "Passes":
        return Passes(
            self.tracks, self.pair[:, kept], self.tolerance[kept], self.travel[kept], self.stray[kept]
        )

    @property
    def size(self) -> Floats:
        size: Floats = self.tracks.diagonal[self.pair[1]]
        return size

    @property
    def unmatched(self) -> Bools:
        either: Bools = self.tracks.unmatched[self.pair].any(axis=0)
        return either

    def box_gap(self) -> Floats:
        """A lower bound on the gap throughout, from the world boxes alone. Negative where they overlap."""
        centre, half = self.tracks.swept_boxes()
        host, guest = self.pair
        gap: Floats = (np.abs(centre[:, host] - centre[:, guest]) - half[:, host] - half[:, guest]).max(
            axis=0
        )
        return gap


def host_views(host: Floats) -> Floats:
    """From the world at each sample to a frame where the host stands square and still."""
    upright = np.tile(np.eye(4), (host.shape[1], 1, 1))
    if host.shape[1]:
        upright[:, :3, :3] = np.linalg.qr(host[len(even(host)) // 2, :, :3, :3], mode="r")
    views: Floats = upright @ np.linalg.inv(host)
    return views
