"""What a few samples say of a motion between them. Every assumption about that is in this file.

Values have the samples on their first axis: evenly spaced ones, and in a long span a *probe* after
those. The probe is off the beat, so that whole turns between even samples cannot pass for stillness.
"""

import numpy as np

from ...base import Floats

_LONG = np.array([0, 1 / 4, 1 / 2, 3 / 4, 1, 13 / 32 - 1 / 512])  # The probe is a golden section of a beat.
_SHORT = np.array([0, 1 / 2, 1])
_SHORTEST_LONG = 1 / 32
_QUARTIC = np.linalg.inv(np.vander(_LONG[:5], 5))
# Weights of the samples: the probe less the quartic's value there, and their fourth difference.
_SURPRISES = np.array([[*-np.vander(_LONG[5:], 5)[0] @ _QUARTIC, 1], np.array([1, -4, 6, -4, 1, 0]) / 16])
DISTRUST = 8.0  # A motion may stray this many times as far as its samples do from a smooth curve.


def sample_frames(start: Floats, length: float) -> Floats:
    """Shape (samples, spans)."""
    return start + length * (_LONG if length >= _SHORTEST_LONG else _SHORT)[:, None]


def even(values: Floats) -> Floats:
    return values[:5]


def limits(values: Floats) -> tuple[Floats, Floats]:
    """The least and most reached. A smooth bend adds an eighth of its second difference, a corner half."""
    values = even(values)
    bend = (values[:-2] + values[2:]) / 2 - values[1:-1]
    low = values.min(axis=0) - np.maximum(bend.max(axis=0), 0)
    return low, values.max(axis=0) - np.minimum(bend.min(axis=0), 0)


def quartic(values: Floats) -> Floats:
    """The coefficients of the curve through a long span's even samples, highest power first."""
    coefficients = np.einsum("ks,s...->k...", _QUARTIC, even(values) - values[0])
    coefficients[-1] = values[0]
    return coefficients


def surprises(values: Floats) -> Floats:
    """How far the samples are from smooth: the probe from their quartic, and they from any cubic."""
    if len(values) < len(_LONG):
        return np.zeros((2, *values.shape[1:]))
    return np.einsum("ks,s...->k...", _SURPRISES, values - values[0])
