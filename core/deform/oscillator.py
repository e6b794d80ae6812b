"""A damped spring with unit mass, solved in closed form. No step is too long and no spring too stiff."""

import math
from typing import NamedTuple


class Step(NamedTuple):
    """Each is what one unit of (offset, velocity, steady force) at the start has become at the end."""

    offset: tuple[float, float, float]
    velocity: tuple[float, float, float]


def oscillator_step(stiffness: float, damping: float, time: float) -> Step:
    """Solves x'' = force - stiffness x - damping x'."""
    half, natural = damping / 2, math.sqrt(stiffness)
    rate = math.sqrt(abs(half - natural)) * math.sqrt(half + natural)
    # The decaying cosine, and the decaying sine over its rate; hyperbolic where the spring is overdamped.
    if rate == 0:
        cosine = math.exp(-half * time)
        sine = cosine * time
    elif half < natural:
        decay, angle = math.exp(-half * time), rate * math.fmod(time, math.tau / rate)
        cosine, sine = decay * math.cos(angle), decay * math.sin(angle) / rate
    else:
        slow, lost = math.exp(-stiffness / (half + rate) * time), -math.expm1(-2 * rate * time)
        cosine, sine = slow * (1 - lost / 2), slow * lost / (2 * rate)

    kept = cosine + half * sine
    if 1 - kept > 1e-8 and stiffness:
        pushed = (1 - kept) / stiffness
    elif damping * time > 1e-6:  # The spring hardly acts within this step, or has come full circle.
        pushed = (time - sine) / damping if natural * time < 1 or half >= natural else 0.0
    else:
        pushed = time * time / 2 if natural * time < 1 else 0.0
    return Step((kept, sine, pushed), (-stiffness * sine, cosine - half * sine, sine))


def settling_time(stiffness: float, damping: float, fraction: float) -> float:
    """About how long a spring let go from rest takes to keep within this fraction of its first offset."""
    half, natural = damping / 2, math.sqrt(stiffness)
    slowest = half if half <= natural else stiffness / (half + math.sqrt(half * half - stiffness))
    return (2 - math.log(fraction)) / slowest if slowest else math.inf
