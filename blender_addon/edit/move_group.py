"""From chosen objects to core's movers, and from the movers' shifts back to locations."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...core.base import Floats, Ints
from ...core.solve import allows
from ..scene.objects import find_objects, unique_name
from ..scene.reading import SceneBodies
from .keying import depth_of
from .locks import freedom_of, location_space, why_held

Narrowing = Callable[[Floats], Floats]  # From what an object's locks allow to what this move does.


@dataclass(frozen=True)
class _Mover:
    uid: int
    name: str
    freedom: Floats
    location: Floats  # At the start.
    to_location: Floats  # From a shift in the world to a change of location. Locked rows are zero.
    carrier: int  # The nearest mover among its ancestors, or -1.


class MoveGroup:
    """The chosen objects that can move, each with what it instances and the descendants that ride along.

    A chosen descendant is a mover of its own, unless its locks keep it from undoing its carrier's shift.
    `together` is for one shift for all: then every descendant rides, and lights and empties come too.
    """

    def __init__(
        self,
        chosen: Collection[Any],
        reading: SceneBodies,
        narrow: Narrowing | None = None,
        together: bool = False,
    ) -> None:
        owners = [instance.owner for instance in reading.instances]
        objects = find_objects(set(owners))
        self._movers: list[_Mover] = []
        self.held: dict[str, str] = {}  # Why each chosen object that stays does so.
        self.unread: dict[str, str] = {}  # And why each that was skipped has no body.
        self.names = sorted(map(unique_name, chosen))
        places = {name: place for place, name in enumerate(self.names)}
        place_of = {obj: places[unique_name(obj)] for obj in chosen}
        self._chosen_of = {uid: _inherited(obj, place_of) for uid, obj in objects.items()}
        with_bodies = set(self._chosen_of.values())
        skipped = {name: reason for name, reason, _ in reading.skipped}

        numbers: dict[Any, int] = {}
        for obj in sorted(chosen, key=lambda obj: (depth_of(obj), place_of[obj])):
            name, carrier = self.names[place_of[obj]], _inherited(obj.parent, numbers)
            if together and carrier >= 0:
                continue
            if place_of[obj] not in with_bodies:
                if name in skipped:
                    self.unread[name] = skipped[name]
                if not together:
                    continue
            reason = why_held(obj)
            if carrier >= 0 and (reason or not allows(freedom_of(obj), self._movers[carrier].freedom)):
                continue
            freedom = np.zeros((3, 3)) if reason else freedom_of(obj)
            if narrow:
                freedom = narrow(freedom)
            if not freedom.any():
                self.held[name] = reason or "is locked in that direction"
                continue
            numbers[obj] = len(self._movers)
            to_location = np.linalg.inv(location_space(obj)) * ~np.array(obj.lock_location)[:, None]
            self._movers.append(
                _Mover(obj.session_uid, name, freedom, np.array(obj.location), to_location, carrier)
            )

        mover_of = {uid: _inherited(obj, numbers) for uid, obj in objects.items()}
        self.mover: Ints = np.array([mover_of[owner] for owner in owners], dtype=np.intp)  # Per body, or -1.

    def __len__(self) -> int:
        return len(self._movers)

    @property
    def freedom(self) -> Floats:
        return np.array([mover.freedom for mover in self._movers])

    @property
    def mover_names(self) -> list[str]:
        return [mover.name for mover in self._movers]

    @property
    def mover_uids(self) -> list[int]:
        return [mover.uid for mover in self._movers]

    @property
    def objects(self) -> list[Any]:
        """The movers, in order. Valid for the current event only."""
        found = find_objects(set(self.mover_uids))
        return [found[uid] for uid in self.mover_uids]

    def movers_of(self, uids: Collection[int]) -> dict[int, int]:
        """The mover that each of these objects goes with, or -1."""
        objects = find_objects({*uids, *self.mover_uids})
        numbers = {objects[uid]: number for number, uid in enumerate(self.mover_uids) if uid in objects}
        return {uid: _inherited(objects.get(uid), numbers) for uid in uids}

    def chosen_of(self, reading: SceneBodies) -> Ints:
        """For each body, the place in `names` of the nearest chosen object at or above it, or -1."""
        return np.array([self._chosen_of.get(each.owner, -1) for each in reading.instances], dtype=np.intp)

    def shift(self, shifts: Floats) -> None:
        """Put each mover this far, in the world, from where it started."""
        objects = find_objects({mover.uid for mover in self._movers})
        for mover, shift in zip(self._movers, shifts, strict=True):
            own = shift - shifts[mover.carrier] if mover.carrier >= 0 else shift
            location = (mover.location + mover.to_location @ own).tolist()
            if (obj := objects.get(mover.uid)) and list(obj.location[:]) != location:
                obj.location = location
        bpy.context.evaluated_depsgraph_get()

    def restore(self) -> None:
        self.shift(np.zeros((len(self), 3)))


def _inherited(obj: Any, numbers: dict[Any, int]) -> int:
    """The number of the object or of its nearest ancestor that has one, or -1."""
    while obj is not None and obj not in numbers:
        obj = obj.parent
    return numbers.get(obj, -1)
