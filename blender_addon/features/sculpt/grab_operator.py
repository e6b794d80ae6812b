"""Grab Vertex, and Snap Cursor to Nearest Vertex."""

from contextlib import ExitStack

import bpy
import numpy as np

from ....core.base import checked_vector
from ...edit import shape_keys as keys
from ...edit.cage import Cage, Pick
from ...edit.grab import Grab
from ...ui.drag import Drag
from ...ui.events import is_navigation
from ...ui.operators import Outcome, fill_in
from ...ui.units import format_length
from ...ui.viewport import Viewport
from .marker import Mark, marker
from .pointing import PointingOperator
from .settings import BRUSH_FIELDS, BrushProperties, brush_of, carried_objects, draw_brush, settings_of

_DRAG_KEYS = (
    "Release, Enter: Confirm     Esc, Right Click: Cancel     Wheel: Radius     X, Y, Z: Axis     "
    "N: Normal     Shift: Precise     0-9: Distance     Middle Mouse: View"
)


class ELBOWROOM_OT_grab_vertex(PointingOperator, BrushProperties):
    """Pull the nearest vertex of the active mesh. Its neighbors follow smoothly and seams stay closed"""

    bl_idname = "elbowroom.grab_vertex"
    bl_label = "Grab Vertex"
    remembered = BRUSH_FIELDS
    prompt = (
        "Drag: Grab the Marked Vertex     Wheel: Radius     Middle Mouse: View     Esc, Right Click: Cancel"
    )

    target: bpy.props.FloatVectorProperty(  # type: ignore[valid-type]
        name="Target",
        description="The world point that the vertex is moved to",
        subtype="TRANSLATION",
        precision=4,
        step=0.2,
        options={"SKIP_SAVE"},
    )
    shape_key: bpy.props.StringProperty(  # type: ignore[valid-type]
        name="Shape Key",
        description="The key to edit, which is made if new. Leave it empty for the active key",
        maxlen=keys.LONGEST_NAME,
        options={"SKIP_SAVE"},
    )

    def draw(self, context: bpy.types.Context) -> None:
        assert self.layout
        self.layout.use_property_split = True
        self.layout.prop(self, "target")
        draw_brush(self.layout, self)
        self.layout.prop(self, "shape_key", icon="SHAPEKEY_DATA")

    def act(self, context: bpy.types.Context, cage: Cage, pick: Pick) -> Outcome:
        if not self.properties.is_property_set("target"):
            raise ValueError("target must be given: the world point to move the vertex to")
        target = checked_vector(np.array(self.target), "target")
        with ExitStack() as undo:
            grab = Grab(cage, pick, brush_of(self), self.shape_key, carried_objects(self, context))
            undo.callback(grab.cancel)
            grab.land_on(target)
            return self.finish(grab)

    def begin(self, context: bpy.types.Context, event: bpy.types.Event, cage: Cage, pick: Pick) -> Outcome:
        self._pressed_at = event.mouse_x, event.mouse_y
        viewport = Viewport.at(context, self._pressed_at, event)
        assert viewport and context.workspace
        grab = self._grab = Grab(cage, pick, brush_of(self), self.shape_key, carried_objects(self, context))
        self.cleanup.callback(grab.cancel)
        self._drag = Drag(grab.start, cage.matrix, lambda: grab.cage.normal(pick), viewport)
        self.begun = True
        context.workspace.status_text_set(_DRAG_KEYS)
        self._follow(context)
        return {"RUNNING_MODAL"}

    def proceed(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        viewport = Viewport.at(context, self._pressed_at, event)
        if viewport is None:
            return {"CANCELLED"}
        if (event.type, event.value) in {
            ("LEFTMOUSE", "RELEASE"),
            ("RET", "PRESS"),
            ("NUMPAD_ENTER", "PRESS"),
        }:
            return self._confirm(context)
        if event.type == "MOUSEMOVE":
            self._drag.follow_mouse(viewport, precise=event.shift)
        elif self.turn_wheel(context, event):
            self.radius = settings_of(context).radius
            self._grab.set_brush(brush_of(self))
        elif not self._drag.press(event, viewport):
            if event.type == "INBETWEEN_MOUSEMOVE" or not is_navigation(event):
                return {"RUNNING_MODAL"}
            if event.type in ("MIDDLEMOUSE", "RIGHTMOUSE"):
                self._drag.let_go_of_mouse()
            return {"PASS_THROUGH"}
        self._follow(context)
        return {"RUNNING_MODAL"}

    def _follow(self, context: bpy.types.Context) -> None:
        assert context.scene
        grab, drag = self._grab, self._drag
        move = drag.move(context.scene)
        grab.move_to(grab.start + move)
        length = format_length(float(np.linalg.norm(move)), context.scene)
        label = f"{grab.edit.key_name or 'Mesh'}: " + (
            f"[{drag.typed.text}] = {length}" if drag.typed else length
        )
        if drag.axis is not None:
            label += f" along {drag.lock or 'Normal'}"
        marker.show(Mark(grab.position, grab.start, drag.axis, label))

    def _confirm(self, context: bpy.types.Context) -> Outcome:
        assert context.scene
        move = self._drag.move(context.scene)
        if not move.any():
            return {"CANCELLED"}  # A mere click leaves no undo step.
        self.target = self._grab.start + move
        self._grab.land_on(np.array(self.target))  # As rounded, so that a redo gives the same.
        return self.finish(self._grab)


class ELBOWROOM_OT_snap_cursor_to_vertex(PointingOperator):
    """Click to put the 3D cursor on the nearest visible vertex of the active mesh, as it is posed"""

    bl_idname = "elbowroom.snap_cursor_to_vertex"
    bl_label = "Snap Cursor to Nearest Vertex"
    prompt = "Click: Snap to the Marked Vertex     Middle Mouse: View     Esc, Right Click: Cancel"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        obj = context.active_object
        cls.poll_message_set("The active object must be a mesh in Object Mode")
        return bool(obj and obj.type == "MESH" and obj.mode == "OBJECT")

    def execute(self, context: bpy.types.Context) -> Outcome:
        assert context.scene
        fill_in(self, {"location": context.scene.cursor.location})
        return super().execute(context)

    def act(self, context: bpy.types.Context, cage: Cage, pick: Pick) -> Outcome:
        assert context.scene
        context.scene.cursor.location = cage.position(pick).tolist()
        return {"FINISHED"}
