"""From the mouse and keyboard to a move in the world, with the locks of Blender's Move."""

import string
from collections.abc import Callable

import bpy
import numpy as np
from mathutils import Vector

from ...core.base import Floats, unit
from .events import is_key_press
from .units import typing_unit
from .viewport import Viewport

PRECISE = 0.1
_END_ON = 0.3  # An axis that is foreshortened to less than this is moved along by dragging up and down.


class TypedNumber:
    """A number that is typed during a move. It is false until something has been."""

    def __init__(self) -> None:
        self.text = ""

    def __bool__(self) -> bool:
        return bool(self.text)

    @property
    def value(self) -> float:
        return float(self.text) if self.text.strip("-.") else 0.0

    def press(self, event: bpy.types.Event) -> bool:
        """Returns whether the key meant anything."""
        if not is_key_press(event):
            return False
        character = event.ascii.replace(",", ".")
        if event.type == "BACK_SPACE":
            self.text = self.text[:-1]
        elif character == "-":
            self.text = self.text[1:] if self.text.startswith("-") else f"-{self.text}"
        elif character and character in string.digits + ("" if "." in self.text else "."):
            self.text += character
        else:
            return False
        return True


class Drag:
    """Adds up the mouse's steps, so that Shift and turning the view never make what is dragged jump."""

    def __init__(
        self, start: Floats, matrix: Floats, normal: Callable[[], Floats], viewport: Viewport
    ) -> None:
        self.lock = ""  # "X", "Local X", "Normal", ...
        self.typed = TypedNumber()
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
        return axis * (self.typed.value * typing_unit(scene) if self.typed else self._along)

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
        if is_key_press(event) and event.type in ("X", "Y", "Z", "N"):
            cycle = ["", "Normal"] if event.type == "N" else ["", event.type, f"Local {event.type}"]
            self.lock = cycle[(cycle.index(self.lock) + 1) % len(cycle) if self.lock in cycle else 1]
            self._along = self._distance_along(self._free, viewport)
            return True
        return self.typed.press(event)

    def _distance_along(self, step: Floats, viewport: Viewport) -> float:
        axis = self.axis
        if axis is None:
            return 0.0
        _, up, back = viewport.axes
        sight = viewport.sight_to(self._start)
        on_screen = axis - sight * (axis @ back) / (sight @ back)
        length = float(np.linalg.norm(on_screen))
        return float(step @ up if length < _END_ON else step @ on_screen / length**2)
