"""The closest pair between two groups of bodies, however far apart they are."""

import numpy as np

from ....core import Body, Finding
from ....core.base import Bools, Floats, Ints, Job, norm
from ....core.scan import Scanner
from ....core.world import World


def closest_pair(bodies: list[Body], in_second: Bools, tolerance: float | None = None) -> Job[Finding]:
    """The worst clash between the groups, or else the least gap. Its `b` is from the second group."""
    world = yield from World.of(bodies)
    groups = np.flatnonzero(~in_second), np.flatnonzero(in_second)
    # Any one pair's gap bounds the answer, and a likely pair leaves few others to try.
    one = _nearest(world.centre, groups[0], world.centre[:, groups[1]].mean(axis=1))
    other = _nearest(world.centre, groups[1], world.centre[:, one])
    one = _nearest(world.centre, groups[0], world.centre[:, other])
    span = norm(
        np.abs(world.centre[:, one] - world.centre[:, other]) + world.half[:, [one, other]].sum(axis=1)
    )
    (likely,) = yield from Scanner().scan(
        [bodies[one], bodies[other]], tolerance, 2 * float(span), movable=np.array([False, True])
    )
    if len(bodies) == 2:
        return likely

    bound = 1.001 * likely.gap + float(world.most_tolerance(tolerance).max())
    low, high = world.centre - world.half, world.centre + world.half
    near = np.concatenate(
        [
            own[_box_gap(low[:, own], high[:, own], *_enclosure(low, high, rest)) <= bound]
            for own, rest in (groups, groups[::-1])
        ]
    )
    low, high, side = low[:, near], high[:, near], in_second[near]

    def may_be_closer(first: Ints, second: Ints) -> Bools:
        gap = _box_gap(low[:, first], high[:, first], low[:, second], high[:, second])
        wanted: Bools = (side[first] != side[second]) & (gap <= bound)
        return wanted

    chosen = [bodies[index] for index in near.tolist()]
    findings = yield from Scanner().scan(chosen, tolerance, bound, wanted=may_be_closer, movable=side)
    return findings[0]


def _nearest(points: Floats, among: Ints, target: Floats) -> int:
    return int(among[norm(points[:, among] - target[:, None]).argmin()])


def _enclosure(low: Floats, high: Floats, members: Ints) -> tuple[Floats, Floats]:
    return low[:, members].min(axis=1, keepdims=True), high[:, members].max(axis=1, keepdims=True)


def _box_gap(low: Floats, high: Floats, other_low: Floats, other_high: Floats) -> Floats:
    return norm(np.maximum(np.maximum(low - other_high, other_low - high), 0.0))
