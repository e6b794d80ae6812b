"""Lengths and volumes as people read them."""

from collections.abc import Sequence

import numpy as np

Unit = tuple[str, float]  # Its symbol, and its length in metres.

_DIGITS = 4
_EXPONENTS = {1: "", 3: "³"}


def format_measure(value: float, metres_per_unit: float, units: Sequence[Unit], power: int = 1) -> str:
    """A length, or with a `power` of 3 a volume, to four significant digits: `250 mm`.

    It is shown in the first of `units`, largest first, that it fills. With no units it is a bare number.
    """
    if not units:
        return _number(value)
    value *= metres_per_unit**power
    # Just under 1 counts as 1, since it will be rounded to that.
    reach = (abs(value) * 1.00005) ** (1 / power) or metres_per_unit
    symbol, size = next((unit for unit in units if unit[1] <= reach), units[-1])
    return f"{_number(value / size**power)} {symbol}{_EXPONENTS[power]}"


def format_share(share: float) -> str:
    """As a percentage that reads 0% or 100% only if it is."""
    if 0 < share < 0.001 or 0.999 < share < 1 - 1e-6:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}".replace(".0%", "%")


def _number(value: float) -> str:
    if abs(value) >= 10**_DIGITS:
        return f"{value:.0f}"
    if 0 < abs(value) < 1e-6:
        return f"{value:.2g}"
    return np.format_float_positional(value + 0.0, precision=_DIGITS, fractional=False, trim="-")
