"""Overlaps that are meant, such as a post in the ground, and the moves that leave them as deep."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base import Bools, Floats, Job, Progress, Steps, norm, reporting, unit
from ..query import OverlapTest
from ..world import Body, Pairs, World
from .freedom import in_common, plane_across
from .rooms import UP

_SAME_DEPTH = 0.02  # Of the push.


def along_the_surface(push: Floats) -> Floats:
    """The freedom of a body that this push would take out of another."""
    normal = unit(push)
    if abs(normal[2]) > 1 - 1e-7:
        return plane_across(UP)
    # A post near the edge of the ground comes out sideways soonest, and still must not rise or sink.
    return plane_across(normal) if abs(normal[2]) > 0.5 else in_common(plane_across(normal), plane_across(UP))


@dataclass(frozen=True)
class Overlaps:
    overlap_test: OverlapTest
    pushes: Floats  # (3, n)
    tolerance: Floats

    @classmethod
    def of(cls, pairs: Sequence[tuple[Body, Body]], pushes: Floats, tolerance: Floats) -> Job["Overlaps"]:
        """Each push takes the second body of its pair out of the first."""
        world = yield from World.of([body for pair in pairs for body in pair])
        meshes, _ = yield from Pairs(world, np.arange(2 * len(pairs)).reshape(-1, 2).T, tolerance).as_meshes()
        overlap_test = yield from reporting(OverlapTest.within(meshes, 0.0), Progress("Checking pairs", 1.0))
        return cls(overlap_test, pushes, tolerance)

    def are_kept(self, shifts: Floats) -> Steps[Bools]:
        """Whether each push still just parts its pair, with the second body shifted by a column."""
        each = np.arange(len(self.tolerance))
        spare = unit(self.pushes) * (_SAME_DEPTH * norm(self.pushes) + self.tolerance)
        is_in = yield from self.overlap_test.blocked(each, shifts)
        is_as_deep = yield from self.overlap_test.blocked(each, shifts + self.pushes - spare)
        is_deeper = yield from self.overlap_test.blocked(each, shifts + self.pushes + spare)
        return is_in & is_as_deep & ~is_deeper | ~shifts.any(axis=0)
