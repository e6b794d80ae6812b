"""From the mouse and keyboard to a move in the world, with the locks of Blender's Move."""

import string
from collections.abc import Callable

import bpy
import numpy as np
from mathutils import Vector

from ...core.base import Floats, unit
from .units import metres_in, metres_per_unit
from .viewport import Viewport

PRECISE = 0.1
_END_ON = 0.3  # An axis that is foreshortened to less than this is moved along by dragging up and down.


class Drag:
    """Adds up the mouse's steps, so that Shift and turning the view never make the vertex jump."""

    def __init__(
        self, start: Floats, matrix: Floats, normal: Callable[[], Floats], viewport: Viewport
    ) -> None:
        self.lock = ""  # "X", "Local X", "Normal", ...
        self.typed = ""
        self._start, self._normal = start, normal
        self._axes = dict(zip("XYZ", np.eye(3), strict=True))
        self._axes |= {f"Local {name}": unit(matrix[:3, index]) for index, name in enumerate("XYZ")}
        self._free: Floats = np.zeros(3)
        self._along = 0.0
        self._mouse: Vector | None = viewport.mouse

    @property
    def axis(self) -> Floats | None:
        """A typed number with no lock goes along the normal."""
        lock = self.lock or ("Normal" if self.typed else "")
        if lock == "Normal" and lock not in self._axes:
            self._axes[lock] = self._normal()
        return self._axes.get(lock)

    def move(self, scene: bpy.types.Scene) -> Floats:
        axis = self.axis
        if axis is None:
            return self._free
        return axis * (self.number() * _typing_unit(scene) if self.typed else self._along)

    def follow_mouse(self, viewport: Viewport, precise: bool) -> None:
        if self._mouse is not None:
            here = self._start + self._free
            step = viewport.mouse_at_depth_of(here) - viewport.mouse_at_depth_of(here, self._mouse)
            step *= PRECISE if precise else 1.0
            self._free = self._free + step
            self._along += self._distance_along(step, viewport)
        self._mouse = viewport.mouse

    def let_go_of_mouse(self) -> None:
        """While the view is being turned, the mouse's travel is not ours."""
        self._mouse = None

    def press(self, event: bpy.types.Event, viewport: Viewport) -> bool:
        """Returns whether the key meant anything."""
        if event.value != "PRESS" or event.ctrl or event.oskey:
            return False
        character = event.ascii.replace(",", ".")
        if event.type in ("X", "Y", "Z", "N"):
            cycle = ["", "Normal"] if event.type == "N" else ["", event.type, f"Local {event.type}"]
            self.lock = cycle[(cycle.index(self.lock) + 1) % len(cycle) if self.lock in cycle else 1]
            self._along = self._distance_along(self._free, viewport)
        elif event.type == "BACK_SPACE":
            self.typed = self.typed[:-1]
        elif character == "-":
            self.typed = self.typed[1:] if self.typed.startswith("-") else f"-{self.typed}"
        elif character and character in string.digits + ("" if "." in self.typed else "."):
            self.typed += character
        else:
            return False
        return True

    def number(self) -> float:
        return float(self.typed) if self.typed.strip("-.") else 0.0

    def _distance_along(self, step: Floats, viewport: Viewport) -> float:
        axis = self.axis
        if axis is None:
            return 0.0
        _, up, back = viewport.axes
        sight = viewport.sight_to(self._start)
        on_screen = axis - sight * (axis @ back) / (sight @ back)
        length = float(np.linalg.norm(on_screen))
        return float(step @ up if length < _END_ON else step @ on_screen / length**2)


def _typing_unit(scene: bpy.types.Scene) -> float:
    """In Blender units, the unit that lengths are shown in."""
    units = scene.unit_settings
    assert units
    if units.system == "NONE":
        return 1.0
    name = units.length_unit.lower()
    if name == "adaptive":
        name = "m" if units.system == "METRIC" else "ft"
    return metres_in(name) / metres_per_unit(scene)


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
            return f" along {self.drag.lock or 'X'}" + (f" [{self.drag.typed}]" if self.drag.typed else "")
        return f" locking {self._plane}" if self._plane else ""

    def press(self, event: bpy.types.Event, viewport: Viewport) -> bool:
        """Returns whether the key meant anything."""
        if event.value == "PRESS" and event.type in ("X", "Y", "Z") and not (event.ctrl or event.oskey):
            self._plane = event.type if event.shift and self._plane != event.type else ""
            if event.shift:
                self.drag.lock = self.drag.typed = ""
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
