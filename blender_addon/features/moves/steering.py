"""Where the mouse and keys would have a slide go: a `Drag`, with Shift X, Y and Z to lock a plane."""

import bpy
import numpy as np

from ....core.base import Floats, unit
from ...ui.drag import Drag
from ...ui.events import is_key_press
from ...ui.viewport import Viewport

_EDGE_ON = 0.1  # A plane seen at a smaller sine than this is not followed along the line of sight.


class Steering:
    def __init__(self, matrix: Floats, viewport: Viewport) -> None:
        """`matrix` has the point that follows the mouse, and the axes that count as local."""
        self._start = matrix[:3, 3]
        self.drag = Drag(self._start, matrix, lambda: np.eye(3)[0], viewport)  # A bare number goes along X.
        self._plane = ""  # The axis that Shift locked out.

    @property
    def limit(self) -> Floats:
        """The directions that the keys allow."""
        if (axis := self.drag.axis) is not None:
            return np.outer(axis, axis)
        return np.diag([float(name != self._plane) for name in "XYZ"])

    @property
    def label(self) -> str:
        if self.drag.axis is not None:
            typed = f" [{self.drag.typed.text}]" if self.drag.typed else ""
            return f" along {self.drag.lock or 'X'}{typed}"
        return f" locking {self._plane}" if self._plane else ""

    def press(self, event: bpy.types.Event, viewport: Viewport) -> bool:
        """Returns whether the key meant anything."""
        if is_key_press(event) and event.type in ("X", "Y", "Z"):
            self._plane = event.type if event.shift and self._plane != event.type else ""
            if event.shift:
                self.drag.lock = self.drag.typed.text = ""
                return True
        return event.type != "N" and self.drag.press(event, viewport)

    def target(self, scene: bpy.types.Scene, viewport: Viewport) -> Floats:
        move = self.drag.move(scene)
        if self.drag.axis is not None or not self._plane:
            return move
        normal = "XYZ".index(self._plane)
        to_start, sight = viewport.sight_to(self._start), viewport.sight_to(self._start + move)
        sines = np.array([unit(to_start)[normal], unit(sight)[normal]])
        if not ((sines > _EDGE_ON).all() or (sines < -_EDGE_ON).all()):  # Edge on, or over the horizon.
            return self.limit @ move
        on_plane: Floats = move - sight * move[normal] / sight[normal]
        return on_plane
