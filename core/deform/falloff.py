"""The falloff curves of Blender's proportional editing."""

from collections.abc import Callable

import numpy as np

from ..base import Floats

# From closeness, which is 1 at the centre and 0 at the radius, to weight.
FALLOFFS: dict[str, Callable[[Floats], Floats]] = {
    "SMOOTH": lambda t: t * t * (3 - 2 * t),
    "SPHERE": lambda t: np.sqrt(t * (2 - t)),
    "ROOT": np.sqrt,
    "INVERSE_SQUARE": lambda t: t * (2 - t),
    "SHARP": np.square,
    "LINEAR": lambda t: t,
    "CONSTANT": lambda t: (t > 0).astype(np.float64),
}


def checked_falloff(name: str) -> str:
    if not isinstance(name, str) or name not in FALLOFFS:
        raise ValueError(f"falloff must be one of {', '.join(FALLOFFS)}, not {name!r}")
    return name


def closeness_of(distances: Floats, radius: float) -> Floats:
    if radius == 0:
        return np.where(distances == 0, 1.0, 0.0)
    return np.maximum(1 - distances / radius, 0.0)
