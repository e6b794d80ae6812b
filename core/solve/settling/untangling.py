"""A start with no overlaps, however the movers were thrown together.

1. What is sunk in something that stays, or in a far larger mover, is lifted out as for a drop.
2. Movers that overlap each other are shrunk until they do not. They grow back while they settle, and so
   make room for each other gently, as in Lubachevsky and Stillinger's packings (1990).
3. One that jams between walls before it is full size is taken to the top of the heap.
"""

import numpy as np

from ...base import (
    Bools,
    Floats,
    Ints,
    Steps,
    dot,
    golden,
    group_any,
    group_sums,
    norm,
    spread_directions,
    unit,
)
from ..drop import FAR_LARGER
from ..lifting import lift_out
from ..movers import Movers, in_conflict
from ..rooms import UP
from .surroundings import Surroundings

_SCALES = 0.92, 0.8, 0.65, 0.5, 0.35, 0.2, 0.1, 0.04, 0.01


def lift(movers: Movers, is_free: Bools, freedom: Floats) -> Steps[Bools]:
    """Sets the movers' shifts, where their `freedom` allows. Returns those that have no way out."""
    size, is_wedged = movers.sizes(), np.zeros(movers.count, dtype=bool)
    yield from movers.stand_in_the_way(np.ones(movers.count, dtype=bool))
    pairs = movers.pairs_round(np.arange(movers.count))
    ends = movers.mover[pairs.bodies]
    differ = (ends >= 0).all(axis=0) & (size[ends].max(axis=0) > FAR_LARGER * size[ends].min(axis=0))
    ends = movers.mover[(yield from in_conflict(pairs.keep(differ)))[0].bodies]
    is_large = group_any(np.where(np.greater(*size[ends]), ends[0], ends[1]), movers.count)
    height = np.ptp(movers.world.centre[2]) + 2 * movers.world.half[2].max()
    for wave, obstacles in (is_free & is_large, ~is_free), (is_free & ~is_large, ~is_free | is_large):
        yield from movers.stand_in_the_way(obstacles)
        caught, _ = yield from in_conflict(movers.pairs_round(np.flatnonzero(wave)))
        if len(mover := np.unique(movers.mover[caught.bodies[1]])):
            shifts = yield from lift_out(
                movers, mover, caught.bodies, np.outer(-2 * height * UP, np.ones(len(mover)))
            )
            allowed = np.einsum("nij,jn->in", freedom[mover], shifts)
            movers.shifts[:, mover] = np.where(norm(allowed - shifts) < 1e-6 * norm(shifts), allowed, 0)
            is_wedged[mover] = np.isnan(shifts[0])
    return is_wedged


def shrink(scene: Surroundings, is_free: Bools) -> Steps[Bools]:
    """Returns the movers that overlap something however small they are made."""
    movers, bodies = scene.movers, scene.bodies
    suspects, anchor = is_free, None
    for scale in *_SCALES, 0.0:
        pairs = yield from scene.pairs(scene.placed(), suspects, np.zeros(movers.count))
        ends = movers.mover[(yield from in_conflict(pairs))[0].bodies]
        suspects = group_any(ends[ends >= 0], movers.count) & is_free
        if not (scale and suspects.any()):
            break
        anchor = _anchors(scene, ends) if anchor is None else anchor
        factor = np.where(suspects, np.minimum(scale / bodies.scale, 1), 1)
        bodies.position += (anchor - bodies.position) * (1 - factor)[:, None]
        bodies.scale *= factor
    return suspects


def take_to_the_top(scene: Surroundings, chosen: Bools) -> Steps[None]:
    """Each goes straight up until its bounding sphere is over the others', unless a ceiling is in the way."""
    bodies, present = scene.bodies, scene.is_present
    headroom = yield from scene.free_distance(
        scene.placed(), np.where(chosen, np.arange(len(chosen)), -1), upward=True
    )
    can_rise = chosen & (bodies.joints.freedom[:, 2, 2] > 1 - 1e-9)
    for mover in sorted(np.flatnonzero(can_rise).tolist(), key=lambda each: bodies.position[each, 2]):
        x, y, z = (bodies.position - bodies.position[mover]).T
        squares = (bodies.radius + bodies.radius[mover]) ** 2 - x**2 - y**2
        is_in_the_way = (squares > 0) & present & (np.arange(len(present)) != mover)
        rise = (z[is_in_the_way] + np.sqrt(squares[is_in_the_way])).max(initial=0)
        bodies.position[mover, 2] += rise * (rise < headroom[mover])


def _anchors(scene: Surroundings, ends: Ints) -> Floats:
    """For each mover, a point within its hull to shrink towards: away from what it overlaps, and its own."""
    movers, bodies, placed = scene.movers, scene.bodies, scene.placed()
    count, (first, second) = movers.count, ends[:, ends[0] >= 0]
    apart = unit((bodies.position[first] - bodies.position[second]).T)
    away = unit(group_sums(first, apart, count) - group_sums(second, apart, count))
    away = unit(away + 0.3 * spread_directions(max(count, 2))[:, :count]) * (2 + 3 * golden(np.arange(count)))
    vertex, owner = placed.vertices_of(movers.moving)
    mover = movers.mover[movers.moving[owner]]
    spokes = placed.vertices(movers.moving[owner], vertex) - bodies.position[mover].T
    weight = np.exp(dot(spokes, away[:, mover]) / bodies.radius[mover])
    offset = (
        group_sums(mover, spokes * weight, count) / np.maximum(group_sums(mover, weight, count), 1e-9)
    ).T
    return bodies.position + (bodies.joints.freedom @ offset[..., None])[..., 0]
