"""The part of a reading that a change can affect, so that an update costs little more in a large scene."""

from dataclasses import dataclass

import numpy as np

from ....core import Body
from ....core.base import Bools, Floats, Ints, Job
from ....core.world import World
from ...scene.reading import SceneBodies
from ...scene.request import Request

_MOST_BOX_TESTS = 500_000  # Beyond this, the scanner's tree is quicker.


@dataclass(frozen=True)
class Reach:
    """A box for each body. Two bodies can make a finding only if their boxes overlap."""

    bodies: list[Body]
    centre: Floats  # (3, n)
    half: Floats

    @classmethod
    def of(cls, bodies: list[Body], request: Request) -> Job["Reach"]:
        if not bodies:
            return cls(bodies, np.empty((3, 0)), np.empty((3, 0)))
        world = yield from World.of(bodies)
        return cls(bodies, world.centre, world.reach(request.tolerance, request.clearance))

    def moved_on(self, bodies: list[Body], request: Request) -> Job[tuple["Reach", Bools]]:
        """The boxes of a later list of bodies, and which of those are not in this one."""
        places = {body: place for place, body in enumerate(self.bodies)}
        place = np.array([places.get(body, -1) for body in bodies], dtype=np.intp)
        is_new = place < 0
        new = yield from self.of([bodies[index] for index in np.flatnonzero(is_new).tolist()], request)
        place[is_new] = len(self.bodies) + np.arange(len(new.bodies))
        centre, half = np.hstack([self.centre, new.centre]), np.hstack([self.half, new.half])
        return Reach(bodies, centre[:, place], half[:, place]), is_new

    def around(self, chosen: Bools) -> Ints:
        """The chosen bodies and those that may meet one of them."""
        if np.count_nonzero(chosen) * len(chosen) > _MOST_BOX_TESTS:
            return np.arange(len(chosen))
        offset = np.abs(self.centre[:, None] - self.centre[:, chosen, None])
        return np.flatnonzero(
            (offset <= self.half[:, None] + self.half[:, chosen, None]).all(axis=0).any(axis=0)
        )


def neighbourhood(reading: SceneBodies, reach: Reach, changed: Bools) -> SceneBodies:
    """A reading whose pairs are just those with a changed body."""
    near = reach.around(changed)
    indices, is_changed = near.tolist(), changed[near]
    return SceneBodies(
        [reading.bodies[index] for index in indices],
        [reading.instances[index] for index in indices],
        can_collide=lambda first, second: is_changed[first] | is_changed[second],
    )
