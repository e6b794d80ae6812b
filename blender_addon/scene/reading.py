"""What reading the scene gives: bodies, where each came from, and what was skipped."""

from dataclasses import dataclass, field

import numpy as np

from ... import core
from ...core.base import Bools, Floats, Ints, Job
from ...core.convex import ConvexShape
from ...core.results import Skipped
from ...core.scan import Scanner
from ...core.world import PairRule, both_rules
from .instances import Instance

Shape = core.Mesh | ConvexShape


@dataclass
class SceneBodies:
    """`instances` has an entry for each body. Loose parts share theirs.

    What is read for bounds has instances and no bodies, since flat and faceless things have bounds too.
    """

    bodies: list[core.Body] = field(default_factory=list)
    instances: list[Instance] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    can_collide: PairRule | None = None  # Picks among pairs of bodies. None takes them all.

    def scan(
        self,
        scanner: Scanner,
        tolerance: float | None,
        clearance: float,
        wanted: PairRule | None = None,
        movable: Bools | None = None,
        self_check: Bools | bool = False,
    ) -> Job[list[core.Finding]]:
        """Of the `wanted` pairs, those that can collide."""
        pairs = both_rules(wanted, self.can_collide)
        if self.can_collide and np.any(self_check):
            self_check = self.can_collide(*[np.arange(len(self.bodies))] * 2) & self_check
        return scanner.scan(
            self.bodies, tolerance, clearance, wanted=pairs, movable=movable, self_check=self_check
        )

    def scan_across(
        self,
        scanner: Scanner,
        tolerance: float | None,
        clearance: float,
        sides: tuple[Bools, Bools],
        first_side_moves: bool,
        self_check: bool,
    ) -> Job[list[core.Finding]]:
        """One side against the other. A self-check is of the first."""
        first, second = sides

        def across(one: Ints, other: Ints) -> Bools:
            return first[one] & second[other] | second[one] & first[other]

        wanted = None if first.all() and second.all() else across
        return self.scan(
            scanner, tolerance, clearance, wanted, first if first_side_moves else None, first & self_check
        )

    def admits(self, instance: Instance) -> bool:
        """Whether the geometry can be checked. If not, it is listed as skipped."""
        if not len(instance.geometry.triangles):
            self.skipped.append(Skipped(instance.name, "has no faces", is_broken=False))
        elif not instance.geometry.is_finite:
            self.skipped.append(Skipped(instance.name, "has a NaN or infinite vertex", is_broken=True))
        else:
            return True
        return False

    def add(
        self,
        instance: Instance,
        name: str,
        shape: Shape,
        matrix: Floats,
        *,
        hollow: bool = False,
        margin: float = 0.0,
    ) -> bool:
        """Add a body, or list its instance as skipped and return False."""
        try:
            self.bodies.append(core.Body(name, shape, matrix, hollow, margin))
        except ValueError:
            self.skip_for_matrix(instance, matrix)
            return False
        self.instances.append(instance)
        return True

    def add_skipped(self, causes: list[Skipped]) -> None:
        """These replace what is listed under the same names: a missing cache is why there are no faces."""
        names = {each.name for each in causes}
        self.skipped = [each for each in self.skipped if each.name not in names] + causes

    def skip_for_matrix(self, instance: Instance, matrix: Floats) -> None:
        reason = "has zero scale" if np.isfinite(matrix).all() else "has a NaN or infinite transform"
        self.skipped.append(Skipped(instance.name, reason, is_broken=True))


def has_something_to_check(first: Bools, second: Bools, self_check: bool) -> bool:
    """For the bodies that are on each side."""
    return bool(first.any() and (self_check or (second.any() and (first | second).sum() > 1)))
