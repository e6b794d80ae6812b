"""What a search for pushes is asked: which movers, which ways they may go, and what each way costs."""

from dataclasses import dataclass

import numpy as np

from ..base import Batch, Floats, Ints, dot, norm, unit
from ..query import OverlapTest

BACK_COST = 4.0  # Leaving by the back of a surface counts as this many times as far.
CLOSE_ENOUGH = 1.01  # A push that is within this factor of a lower bound ends its search.


@dataclass(frozen=True)
class PushProblem(Batch):
    """Each item is a mover, numbered as `overlap_test` has them."""

    overlap_test: OverlapTest
    seed_directions: Floats  # (3, k, n): directions worth trying first, led by the best.
    freedom: Floats  # (3, 3, n): projects onto the directions allowed.
    front: Floats  # Of the surface in the way, or zero.
    at_least: Floats  # No shorter translation can be free.
    at_most: Floats  # Where to give up.
    tolerance: Floats
    gap: Floats  # The most room that it is to leave.
    pairs: Ints | None = None  # (2, n) bodies, if each mover is one body with only one other in its way.
    is_quick: bool = False  # A longer push will do, since it is only a step of some larger work.

    def cost(self, mover: Ints, shifts: Floats) -> Floats:
        """For shifts of shape (3, k, len(mover))."""
        length = norm(shifts)
        return length * np.where(dot(shifts, self.front[:, None, mover]) < -1e-3 * length, BACK_COST, 1.0)

    def allowed(self, mover: Ints, directions: Floats) -> Floats:
        """The nearest allowed direction to each, scaled to cost 1."""
        directions = np.einsum("ijn,jkn->ikn", self.freedom[..., mover], directions)
        return np.where(
            norm(directions) > 1e-6, directions / np.maximum(self.cost(mover, directions), 1e-6), 0.0
        )

    def allowed_seeds(self, mover: Ints, shared_only: bool = False) -> Floats:
        """Each direction once, and zero where it comes again. Parts that are made to fit share axes."""
        directions = self.allowed(mover, unit(self.seed_directions[..., mover]))
        apart = norm(directions[:, :, None] - directions[:, None])
        is_earlier = np.tri(len(apart), k=-1, dtype=bool)[..., None]
        is_kept = ~((apart < 1e-6) & is_earlier).any(axis=1)
        if shared_only:
            is_kept &= (apart < 0.02).sum(axis=1) > 1
        return directions * is_kept
