"""Floating objects. Whatever is visible can hold one up, also if it is ignored or out of a scan's scope."""

from collections.abc import Collection, Sequence

import numpy as np

from ...core import Finding
from ...core.base import Job
from ...core.scan import Scanner, find_floating
from .reading import SceneBodies


def floating_among(
    everything: SceneBodies,
    found: Sequence[Finding] | None,
    tolerance: float | None,
    checked: Collection[str],
    ignored: Collection[int],
) -> Job[list[Finding]]:
    """The groups with one of the `checked` bodies. `found` is a scan of every pair, if there is one."""
    if found is None or everything.can_collide:
        found = yield from Scanner().scan(everything.bodies, tolerance)
    rank = [
        (body.name in checked) * (1 if each.owner in ignored or each.source in ignored else 2)
        for body, each in zip(everything.bodies, everything.instances, strict=True)
    ]
    return (yield from find_floating(everything.bodies, found, tolerance, np.array(rank, np.intp)))
