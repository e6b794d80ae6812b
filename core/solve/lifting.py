"""Taking movers out of a clash before they fall, without passing through a ceiling, a wall or a floor."""

from collections.abc import Callable

import numpy as np

from ..base import Bools, Floats, Ints, Steps, dot, norm, unit
from ..query import BlockingFaces, shape_cast
from ..world import are_among
from .clear_place import nearest_clear_place
from .movers import Movers
from .supports import levels

_DETOUR = 4.0  # Straight up is preferred until it is this many times as far as another way out.
_LEVEL = 0.2  # A face that looks up or down by less than this is a wall.


def lift_out(movers: Movers, mover: Ints, clashing: Ints, motion: Floats) -> Steps[Floats]:
    """Shifts, (3, n), to a clear place to fall from along `motion`. NaN where there is none.

    `clashing` has the (2, k) pairs of bodies that these movers start in a clash with.
    """
    up, search = -unit(motion), np.arange(len(mover))
    centre, half = (column[:, mover] for column in movers.boxes())
    top, size = dot(half, np.abs(up)), movers.sizes()[mover]
    overlap_test = yield from movers.overlap_test(mover)

    def is_ceiling(blocking: BlockingFaces) -> Bools:
        height, facing, is_sheet = levels(movers, overlap_test.placed, blocking, centre, up)
        overhead = (height > 0) & (facing < -_LEVEL)
        # A sheet that looks up is the ground, unless three quarters of the mover are under it.
        overhead |= is_sheet & (height > top[blocking.pose] / 2) & (np.abs(facing) > _LEVEL)
        # Things of a size that fall together may pile up in any order.
        other = blocking.bodies[0]
        is_peer = (movers.mover[other] >= 0) & (movers.world.diagonal[other] < 1.5 * size[blocking.pose])
        return overhead & ~is_peer

    def is_floor(blocking: BlockingFaces) -> Bools:
        height, facing, is_sheet = levels(movers, overlap_test.placed, blocking, centre, up)
        return (height < 0) & (np.where(is_sheet, np.abs(facing), facing) > _LEVEL)

    def reach(shifts: Floats, stops: Callable[[BlockingFaces], Bools] | None) -> Steps[Floats]:
        """The share of each shift that is open. Of a body that it is in, only these faces stop a mover."""

        def counts(blocking: BlockingFaces) -> Bools:
            is_clear = ~are_among(blocking.bodies, clashing)
            return is_clear | stops(blocking) if stops else is_clear

        shifts = np.nan_to_num(shifts)
        met = movers.candidates(mover, shifts / 2, np.abs(shifts) / 2)
        met = met.keep(shifts.any(axis=0)[met.pose])
        return (yield from shape_cast(overlap_test, met, np.zeros_like(shifts), shifts, False, counts)).time

    def if_open(shifts: Floats) -> Steps[Floats]:
        along = dot(shifts, up) / np.maximum(norm(shifts), 1e-100)
        rising = yield from reach(shifts * (along > _LEVEL), is_ceiling)
        sinking = yield from reach(shifts * (along < -_LEVEL), is_floor)
        level = yield from reach(shifts * (np.abs(along) <= _LEVEL), None)
        return np.where(np.min([rising, sinking, level], axis=0) > 0.99, shifts, np.nan)

    def if_clear(shifts: Floats, share: Floats) -> Steps[Floats]:
        shifts = shifts * np.where(np.isfinite(share), share, 0.0)
        return np.where((yield from overlap_test.blocked(search, shifts)) | np.isinf(share), np.nan, shifts)

    straight = yield from nearest_clear_place(movers, mover, up[:, None] * up, 0.0, up, minds_barriers=False)
    anywhere = yield from nearest_clear_place(
        movers, mover, np.repeat(np.eye(3)[..., None], len(mover), axis=2), 0.0, up
    )
    is_straight = ~(norm(straight) > _DETOUR * norm(anywhere)) & (dot(straight, up) > 0)
    # A drop is no cause to cross the room.
    anywhere = np.where(norm(anywhere - up * dot(anywhere, up)) <= 2 * norm(half), anywhere, np.nan)
    nearest = np.where(is_straight, straight, anywhere)
    best = yield from if_open(nearest)
    if np.isfinite(best).all():
        return best

    # A search can miss a tight place. Against the ceiling and on the floor are the two ends of any such.
    to_floor = yield from reach(motion, is_floor)
    # With nothing beneath it, what a mover is stuck in is the ground, however thin.
    is_ground = np.isinf(to_floor) & np.isinf((yield from reach(nearest, None)))
    for shifts in (
        (yield from if_clear(-motion, (yield from reach(-motion, is_ceiling)))),
        (yield from if_clear(motion, to_floor)),
        np.where(is_ground, nearest, np.nan),
        (yield from if_open(anywhere)),
    ):
        best = np.where(np.isnan(best), shifts, best)
    return best
