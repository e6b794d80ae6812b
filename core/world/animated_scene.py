"""Where a search gets its bodies from, at any moment that it asks for."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..base import Bools, Floats, Ints, Steps, paced
from .body import Body

Moment = Mapping[int, Body | None]  # The bodies that may differ from their rest. None is not there.


class AnimatedScene(ABC):
    """Bodies over time. Each is an *body*, known by its place in these lists, which may grow."""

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


def pose_key(body: Body) -> Hashable:
    return body.name, body.shape, body.matrix.tobytes()


class Fit(NamedTuple):
    """A rigid body's motion through one whole frame, as a polynomial."""

    body: Body
    coefficients: Floats  # (5, 4, 4), highest power first.
    error: float  # At a moment that was not used to make it. Infinite if the body is not rigid.

    def at(self, share: float) -> Body:
        matrix = (self.coefficients.T @ [share**4, share**3, share**2, share, 1.0]).T
        return replace(self.body, matrix=matrix)


class Samples:
    """The moments of a scene that are in use, each read once.

    A moment is dear, so an body whose motion is smooth enough may be taken from its fit instead.
    """

    def __init__(self, scene: AnimatedScene) -> None:
        self.scene = scene
        self.fits: dict[tuple[int, float], Fit] = {}  # By body and whole frame.
        self._moments: dict[float, Moment] = {}

    def read(self, frames: Floats, fitted: Bools | bool = False) -> Steps[None]:
        for frame in np.unique(frames[(frames % 1 == 0) | ~np.asarray(fitted)]).tolist():
            if frame not in self._moments:
                self._moments[frame] = yield from self.scene.at(frame)
                yield

    def keep_only(self, frames: Floats) -> None:
        self._moments = {
            frame: self._moments[frame] for frame in np.unique(frames).tolist() if frame in self._moments
        }

    def fit_errors(self, body_id: Ints, frame: Floats) -> Floats:
        keys = zip(body_id.tolist(), frame.tolist(), strict=True)
        return np.array([self.fits[key].error if key in self.fits else 0.0 for key in keys])

    def movers(self) -> Ints:
        return np.array(sorted(set().union(*self._moments.values())), dtype=np.intp)

    def bodies(
        self, body_id: Ints, frame: Floats, fitted: Bools | bool = False
    ) -> Steps[tuple[list[Body], Ints]]:
        """The distinct poses of bodies at frames, and the place of each among them, or -1 if not there."""
        body_id, frame, fitted = np.broadcast_arrays(body_id, frame, fitted)
        frames, moment = np.unique(frame.ravel(), return_inverse=True)
        keys = (2 * body_id.astype(np.int64) + fitted).ravel() * len(frames) + moment
        asked, place = np.unique(keys, return_inverse=True)
        kind, when = np.divmod(asked, max(len(frames), 1))
        bodies: list[Body] = []
        numbers: dict[Hashable, int] = {}

        def number(body: Body | None) -> int:
            if body is None:
                return -1
            found = numbers.setdefault(pose_key(body), len(bodies))
            if found == len(bodies):
                bodies.append(body)
            return found

        poses = map(self._body, (kind >> 1).tolist(), frames[when].tolist(), (kind & 1).tolist())
        return bodies, np.array((yield from paced(number, poses)), dtype=np.intp)[place].reshape(
            body_id.shape
        )

    def _body(self, body_id: int, frame: float, fitted: bool) -> Body | None:
        whole, share = divmod(frame, 1)
        if not (fitted and share):
            return self._moments[frame].get(body_id, self.scene.rest[body_id])
        fit = self.fits.get((body_id, whole))
        return fit.at(share) if fit else self.scene.rest[body_id]  # Only those that stand still have none.
