"""Sets of pairs of bodies, and rules that pick among pairs."""

from collections.abc import Callable

import numpy as np

from ..base import Bools, Ints

PairRule = Callable[[Ints, Ints], Bools]


def are_among(pairs: Ints, listed: Ints) -> Bools:
    """For (2, n) pairs and (2, k) pairs, in the order given."""
    ours, theirs = (each[0].astype(np.int64) << 32 | each[1] for each in (pairs, listed))
    return np.isin(ours, theirs)


def all_but(listed: Ints) -> PairRule | None:
    """The rule that leaves out these (2, k) pairs, in either order."""
    both_ways = np.hstack([listed, listed[::-1]])
    return (lambda first, second: ~are_among(np.array([first, second]), both_ways)) if listed.size else None


def both_rules(one: PairRule | None, other: PairRule | None) -> PairRule | None:
    if one is None or other is None:
        return one or other
    return lambda first, second: one(first, second) & other(first, second)
