"""Adding colliders in place of the earlier ones."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any

import bpy

from ..scene.bounds.engines import Naming
from ..scene.bounds.hull_sets import HullSet
from ..scene.bounds.records import colliders_by_source, remember, role_of, untouched
from ..scene.objects import find_objects
from .bound_objects import make_objects
from .collider_colors import paint
from .collider_names import Names


class Replacement:
    """For each source, by `session_uid`, the colliders that have the given role.

    Attributes:
        leaving: Those that will be deleted.
        kept: Those that stay, since the user has worked on them.
    """

    def __init__(self, roles: Mapping[int, str]) -> None:
        self._roles, self._sources = roles, find_objects(roles)
        existing = colliders_by_source()
        self._earlier = {
            uid: [obj for obj in existing.get(source, ()) if role_of(obj) == roles[uid]]
            for uid, source in self._sources.items()
        }
        earlier = [obj for objects in self._earlier.values() for obj in objects]
        self.leaving = set(untouched(earlier))
        self.kept = [obj for obj in earlier if obj not in self.leaving]

    def apply(
        self, fits: Sequence[HullSet], naming: Naming, members: list[str], *, colored: bool
    ) -> list[Any]:
        """Returns the new objects. After an error, nothing has changed."""
        each = [(fit, bound) for fit in fits for bound in fit.bounds]
        names = Names(naming, each[0][1].kind, self.leaving)
        rows = [(self._sources[fit.owner], bound) for fit, bound in each]
        claimed = [names.claim(source.name) for source, _ in rows]
        homes = {uid: self._collections_of(uid) for uid in self._sources}
        meshes = Counter(obj.data for obj in self.leaving)
        unused = [mesh for mesh, users in meshes.items() if mesh.users == users]
        made: list[bpy.types.ID] = []
        numbers: Counter[int] = Counter()
        with ExitStack() as undo:
            undo.callback(bpy.data.batch_remove, made)
            added: list[Any] = make_objects(rows, claimed, naming, made)
            for obj, (fit, _) in zip(added, each, strict=True):
                if homes[fit.owner]:
                    obj.users_collection[0].objects.unlink(obj)
                    for collection in homes[fit.owner]:
                        collection.objects.link(obj)
                if colored:
                    paint(obj, numbers[fit.owner], made)
                numbers[fit.owner] += 1
                remember(obj, self._roles[fit.owner], members, fit.bulge)
            undo.pop_all()
        bpy.data.batch_remove([*self.leaving, *unused])
        for obj, name in zip(added, claimed, strict=True):  # Only now are the names free.
            obj.name = obj.data.name = name
        return added

    def _collections_of(self, uid: int) -> list[Any]:
        """Where the user keeps the colliders that are replaced, as for an export or for another scene."""
        simulated = {scene.rigidbody_world.collection for scene in bpy.data.scenes if scene.rigidbody_world}
        first = next((obj for obj in self._earlier[uid] if obj in self.leaving), None)
        return [each for each in first.users_collection if each not in simulated] if first else []
