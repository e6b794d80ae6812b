"""Adding, choosing, resetting, randomizing, splitting and removing sliders, and Weld Seams."""

from typing import TYPE_CHECKING

import bpy

from ...edit import seams
from ...edit import shape_keys as keys
from ...edit.mesh_edit import Edit
from ...edit.splitting import split_slider
from ...ui.operators import Outcome, enabled_unless, refusing
from ...ui.summary import Summary
from ...ui.wording import counted
from .pointing import active_object


class _MeshOperator(bpy.types.Operator):
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return enabled_unless(cls, keys.refusal(context.active_object))

    def change(self, obj: bpy.types.Object) -> Outcome:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> Outcome:
        obj = active_object(context)
        note = keys.sharing_note(obj)
        outcome = refusing(self, lambda: self.change(obj))
        if "FINISHED" in outcome and note:
            self.report({"WARNING"}, note)
        return outcome


class _SlidersOperator(_MeshOperator):
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if reason := keys.refusal(context.active_object):
            return enabled_unless(cls, reason)
        return enabled_unless(cls, "" if keys.sliders(active_object(context)) else "Add a slider first")


class _OneSliderOperator(_SlidersOperator):
    slider: bpy.props.StringProperty(  # type: ignore[valid-type]
        name="Slider", description="Leave it empty for the active one", options={"HIDDEN", "SKIP_SAVE"}
    )

    def chosen(self, obj: bpy.types.Object) -> bpy.types.ShapeKey:
        for key in keys.sliders(obj):
            if key.name == self.slider or (not self.slider and key == obj.active_shape_key):
                return key
        raise ValueError(
            f"{obj.name} has no slider {self.slider}" if self.slider else "Choose a slider first"
        )


class ELBOWROOM_OT_add_slider(_MeshOperator):
    """Add a shape key that runs from -1 to 1. Grabs then go into it"""

    bl_idname = "elbowroom.add_slider"
    bl_label = "Add Slider"
    bl_property = "name"

    if not TYPE_CHECKING:
        name: bpy.props.StringProperty(
            name="Name",
            description="The name of the new shape key",
            default="Slider",
            maxlen=keys.LONGEST_NAME,
            options={"SKIP_SAVE"},
        )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        assert context.window_manager
        return context.window_manager.invoke_props_dialog(self, confirm_text="Add")

    def change(self, obj: bpy.types.Object) -> Outcome:
        keys.add_slider(obj, self.name.strip() or "Slider")
        return {"FINISHED"}


class ELBOWROOM_OT_sculpt_slider(_OneSliderOperator):
    """Raise this slider to 1 and send grabs into it"""

    bl_idname = "elbowroom.sculpt_slider"
    bl_label = "Sculpt into Slider"

    def change(self, obj: bpy.types.Object) -> Outcome:
        with Edit(obj, self.chosen(obj).name) as edit:
            edit.gain()
        return {"FINISHED"}


class ELBOWROOM_OT_remove_slider(_OneSliderOperator):
    """Remove the active slider, from the meshes that it carries too"""

    bl_idname = "elbowroom.remove_slider"
    bl_label = "Remove Slider"

    def change(self, obj: bpy.types.Object) -> Outcome:
        keys.remove_slider(obj, self.chosen(obj))
        return {"FINISHED"}


class ELBOWROOM_OT_split_slider(_OneSliderOperator):
    """Make a left and a right slider that add up to the active one"""

    bl_idname = "elbowroom.split_slider"
    bl_label = "Split Slider"

    blend: bpy.props.FloatProperty(  # type: ignore[valid-type]
        name="Blend",
        description="The share of the slider's width over which one side gives way to the other",
        default=0.25,
        min=0,
        max=1,
        subtype="FACTOR",
    )

    def change(self, obj: bpy.types.Object) -> Outcome:
        self.report({"INFO"}, split_slider(obj, self.chosen(obj), self.blend))
        return {"FINISHED"}


class ELBOWROOM_OT_reset_sliders(_SlidersOperator):
    """Set every slider to 0. What was sculpted into them is kept"""

    bl_idname = "elbowroom.reset_sliders"
    bl_label = "Reset Sliders"

    def change(self, obj: bpy.types.Object) -> Outcome:
        keys.reset_sliders(obj)
        return {"FINISHED"}


class ELBOWROOM_OT_randomize_sliders(_SlidersOperator):
    """Set every slider at random within its range. The same seed gives the same result"""

    bl_idname = "elbowroom.randomize_sliders"
    bl_label = "Randomize Sliders"

    seed: bpy.props.IntProperty(name="Seed", description="Each seed gives another set of values", min=0)  # type: ignore[valid-type]
    amount: bpy.props.FloatProperty(  # type: ignore[valid-type]
        name="Amount",
        description="How much of each range is used",
        default=1,
        min=0,
        max=1,
        subtype="FACTOR",
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        if not self.properties.is_property_set("seed"):
            self.seed += 1  # Blender remembers the last one, so each click gives a new face.
        return self.execute(context)

    def change(self, obj: bpy.types.Object) -> Outcome:
        keys.randomize_sliders(obj, self.seed, self.amount)
        return {"FINISHED"}


class ELBOWROOM_OT_weld_seams(_MeshOperator):
    """Merge split vertices so that sliders shade smoothly. Keeps UVs, weights and keys; renumbers vertices"""

    bl_idname = "elbowroom.weld_seams"
    bl_label = "Weld Seams"

    def change(self, obj: bpy.types.Object) -> Outcome:
        merged, left = seams.weld_seams(obj)
        welded = f"Welded {counted(merged, 'split vertex', 'split vertices')}"
        summary = Summary(welded if merged or left else f"{obj.name} has no split seam")
        if left:
            summary.warn(f"Left {left:,} that differ in a shape key or weight, or lie on back-to-back faces")
        summary.report(self)
        return {"FINISHED"} if merged else {"CANCELLED"}
