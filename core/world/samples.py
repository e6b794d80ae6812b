"""The moments of a scene that a search has read, and the polynomials that stand in for others."""

from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..base import Bools, Floats, Ints, Steps, paced
from ..mesh import Mesh
from .animated_scene import Moment
from .body import Body
from .retiming import RetimedScene


def pose_key(body: Body) -> Hashable:
    return body.name, body.shape, body.matrix.tobytes()


class Fit(NamedTuple):
    """A body's motion through one whole frame, as a polynomial."""

    body: Body
    coefficients: Floats  # (5, 4, 4), highest power first.
    vertices: Floats | None  # (5, vertices, 3), likewise, if its mesh deforms.
    error: float  # At a moment that was not used to make it. Infinite if its triangles change.

    def at(self, share: float) -> Body:
        powers, shape = np.array([share**4, share**3, share**2, share, 1.0]), self.body.shape
        if self.vertices is not None and isinstance(shape, Mesh):
            shape = Mesh(np.einsum("p,pvk->vk", powers, self.vertices), shape.triangles)
        return replace(self.body, shape=shape, matrix=(self.coefficients.T @ powers).T)


class Samples:
    """The moments of a scene that are in use, each read once.

    A moment is dear, so a body whose motion is smooth enough may be taken from its fit instead.
    """

    def __init__(self, scene: RetimedScene) -> None:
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
