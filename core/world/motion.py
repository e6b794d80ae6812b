"""A body's pose as a function of time."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base import Floats, unit
from ..transforms import compose, decompose

_FUNCTION_SPANS = 8  # A motion of which nothing is known is first looked at in this many spans.


@dataclass(frozen=True)
class Motion:
    """`matrix_at` gives the body's matrix at each time from 0 to 1. It is smooth within each span."""

    matrix_at: Callable[[float], Any]
    spans: int = _FUNCTION_SPANS

    @classmethod
    def about(cls, start: Floats, origin: Floats, axis: Floats, angle: float) -> "Motion":
        """A steady turn from the matrix `start` about a unit axis through `origin`, in radians."""
        return cls(
            lambda time: turn_about(origin, axis, time * angle) @ start, 1 + int(abs(angle) * 2 / np.pi)
        )

    @classmethod
    def through(cls, matrices: Floats, name: str = "the motion") -> "Motion":
        """Through (n, 4, 4) matrices at even intervals. The origin goes straight, and turns are short.

        Raises ValueError if some of them are mirrored and others not.
        """
        place, rotation, scale, shear = decompose(matrices)
        if (scale[:, 0] * scale[0, 0] < 0).any():
            raise ValueError(f"{name} mirrors the body, which no motion can do")
        axes, angles = _turns(rotation[1:] @ rotation[:-1].swapaxes(1, 2))

        def matrix_at(time: float) -> Floats:
            key = min(int(time * len(axes)), len(axes) - 1)
            share = time * len(axes) - key
            where, size, skew = (x[key] + share * (x[key + 1] - x[key]) for x in (place, scale, shear))
            turn = turn_about(np.zeros(3), axes[key], share * angles[key])[:3, :3]
            return compose(where, turn @ rotation[key], size, skew)

        return cls(matrix_at, len(axes))


def turn_about(origin: Floats, axis: Floats, angle: float) -> Floats:
    """The 4x4 matrix of a right-handed turn about a unit axis through a point."""
    turn = compose(rotation=(np.cos(angle / 2), *np.sin(angle / 2) * axis))
    turn[:3, 3] = origin - turn[:3, :3] @ origin
    return turn


def _turns(rotations: Floats) -> tuple[Floats, Floats]:
    """The axis and angle of each of (n, 3, 3) rotations. The axis is its eigenvector, even at half a turn."""
    axes = np.linalg.eigh(rotations + rotations.swapaxes(1, 2))[1][..., -1]
    sines = (rotations - rotations.swapaxes(1, 2))[:, [2, 0, 1], [1, 2, 0]] / 2
    cosine = (np.trace(rotations, axis1=1, axis2=2) - 1) / 2
    axes = np.where(cosine[:, None] > 0, unit(sines.T).T, axes)
    return axes, np.arctan2((sines * axes).sum(axis=1), cosine)
