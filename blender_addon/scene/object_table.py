"""Finding objects again in another session, with no pointer that would keep a deleted one alive."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from .geometry import digest_of

# An object's full name, and a mark by which it is known if it was renamed while the add-on was off.
Entry = tuple[str, str]


def entry_of(obj: Any) -> Entry:
    vertices: Any = obj.data.vertices if obj.type == "MESH" else ()
    ends = [*vertices[0].co, *vertices[-1].co] if len(vertices) else []
    place = [*obj.location, *obj.rotation_euler, *obj.rotation_quaternion, *obj.scale]
    return obj.name_full, obj.type + digest_of(np.array([len(vertices), *ends, *place]))[:8].hex()


def find_again(entries: Sequence[Entry]) -> list[int]:
    """The `session_uid` of each. One that is gone gets a negative number of its own."""
    unclaimed = {obj.name_full: obj for obj in bpy.data.objects}
    found = [unclaimed.pop(name, None) for name, _ in entries]
    lost: defaultdict[str, list[int]] = defaultdict(list)
    for place, (obj, (_, mark)) in enumerate(zip(found, entries, strict=True)):
        if obj is None:
            lost[mark].append(place)
    for obj in unclaimed.values() if lost else ():
        if places := lost.get(entry_of(obj)[1]):
            found[places.pop(0)] = obj
    return [obj.session_uid if obj else -1 - place for place, obj in enumerate(found)]
