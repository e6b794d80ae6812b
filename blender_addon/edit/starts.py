"""Where objects were before a move, so that it can be keyed and reported as it really went."""

from collections.abc import Collection
from typing import Any

import bpy
import numpy as np

from ..scene.objects import find_objects, unique_name
from .keying import key_moves

_ROUNDING = 4 * float(np.finfo(np.float32).eps)  # Of the largest coordinate.


class Starts:
    """It holds no Blender data."""

    def __init__(self, objects: Collection[Any]) -> None:
        bpy.context.evaluated_depsgraph_get()
        self._places = {obj.session_uid: (np.array(obj.location), _in_world(obj)) for obj in objects}

    def count_moved(self) -> int:
        """A child whose location only makes up for its parent's move is not counted."""
        count = 0
        for uid, obj in find_objects(self._places.keys()).items():
            location, start = self._places[uid]
            rounding = (
                _ROUNDING * np.abs(np.array([location, obj.location[:], start])).max() if obj.parent else 0.0
            )
            count += bool(np.abs(_in_world(obj) - start).max() > rounding)
        return count

    def key(self) -> list[str]:
        """Call it once the move is final. Names those whose move the animation will take back."""
        changed = {
            obj: axes
            for uid, obj in find_objects(self._places.keys()).items()
            if (axes := np.flatnonzero(np.array(obj.location) != self._places[uid][0]).tolist())
        }
        return [unique_name(obj) for obj in key_moves(changed)]


def _in_world(obj: Any) -> Any:
    return np.array(obj.matrix_world.translation)
