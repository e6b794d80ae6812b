"""Add Bounds."""

import bpy
from bpy.props import EnumProperty, IntProperty

from ....core.base import Job
from ...edit.bound_objects import add_objects, can_be_parent
from ...scene.bounds.kinds import LABELS
from ...scene.bounds.subjects import bounds_job, read_measurable, subjects_job
from ...scene.objects import BOUNDS_MARK, find_objects
from ...scene.reading import Skipped
from ...ui.job_operator import JobOperator, Outcome
from .settings import (
    DESCRIPTIONS,
    GROUP,
    HULL_LIMIT,
    MAX_VERTICES,
    NAMING,
    draw_hull_limit,
    max_vertices_of,
    settings_of,
)

_KINDS = [(kind, LABELS[kind], text) for kind, text in DESCRIPTIONS.items() if kind != "EIGHT_CORNER"]
_OPTIONS = ("group", "naming", "hull_limit", "max_vertices")


class ELBOWROOM_OT_add_bounds(JobOperator):
    """Make wire objects that enclose the selected objects, and follow them"""

    bl_idname = "elbowroom.add_bounds"
    bl_label = "Add Bounds"
    bl_options = {"REGISTER", "UNDO"}

    kind: EnumProperty(name="Kind", description="The shape of the bounds", items=_KINDS, default="AABB")  # type: ignore[valid-type]
    group: EnumProperty(**GROUP, options={"SKIP_SAVE"})  # type: ignore[valid-type]
    naming: EnumProperty(**NAMING, options={"SKIP_SAVE"})  # type: ignore[valid-type]
    hull_limit: EnumProperty(**HULL_LIMIT, options={"SKIP_SAVE"})  # type: ignore[valid-type]
    max_vertices: IntProperty(**MAX_VERTICES, options={"SKIP_SAVE"})  # type: ignore[valid-type]

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if reason := refusal(context):
            cls.poll_message_set(reason)
        return not reason

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        self._cap_if_asked()
        for name in _OPTIONS:
            if not self.properties.is_property_set(name):
                setattr(self, name, getattr(settings_of(context), name))
        return super().invoke(context, event)

    def draw(self, context: bpy.types.Context) -> None:
        assert self.layout
        self.layout.use_property_split = True
        for name in "kind", "group", "naming":
            self.layout.prop(self, name)
        if self.kind == "HULL":
            draw_hull_limit(self.layout, self)

    def job(self, context: bpy.types.Context) -> Job[Outcome | None]:
        self._cap_if_asked()
        sources = _sources(context)
        found, skipped = yield from read_measurable({obj.session_uid for obj in sources})
        parents = [obj.session_uid for obj in sources if obj.session_uid in found and can_be_parent(obj)]
        if self.group != "WHOLE" or not parents:
            squashed = find_objects(found.keys() - parents).values()
            skipped += [Skipped(obj.name, "has zero scale", is_broken=True) for obj in squashed]
            found = {uid: found[uid] for uid in parents}
        if not found:
            cause = f"{skipped[0].name} {skipped[0].reason}" if skipped else "the selection has no geometry"
            if not skipped and any(obj.children for obj in sources):  # As the root of an import does.
                cause += " of its own. Select its children too, with Select > Select Grouped > Children"
            raise ValueError(f"Nothing to enclose: {cause}")
        subjects = yield from subjects_job(found, self.group, "")
        fitted = yield from bounds_job(subjects, [self.kind], max_vertices_of(self))

        objects, bounds = find_objects(parents), [each[self.kind] for each in fitted]
        owners = parents[:1] if self.group == "WHOLE" else [subject.owner for subject in subjects]
        added = add_objects([(objects[uid], b) for uid, b in zip(owners, bounds, strict=True)], self.naming)
        what = added[0].name if len(added) == 1 else f"{len(added):,} bounds"
        news = f"Added {what} to the collection {added[0].users_collection[0].name}"
        if added[0].visible_get():
            self.report({"INFO"}, news)
        else:
            self.report({"WARNING"}, f"{news}, which is hidden")
        if skipped:
            others = f", and {len(skipped) - 1} more" if len(skipped) > 1 else ""
            self.report({"WARNING"}, f"Left out {skipped[0].name}, which {skipped[0].reason}{others}")
        if self.naming != "PLAIN" and (flat := sum(bound.is_flat for bound in bounds)):
            self.report({"WARNING"}, f"{flat} of the colliders have no thickness, which engines may refuse")
        return None

    def _cap_if_asked(self) -> None:
        """A script that gives only `max_vertices` means it to apply."""
        if self.properties.is_property_set("max_vertices") and not self.properties.is_property_set(
            "hull_limit"
        ):
            self.hull_limit = "CUSTOM"


def refusal(context: bpy.types.Context) -> str:
    """Why bounds cannot be added now, or nothing if they can."""
    if context.mode != "OBJECT":
        return "Switch to Object Mode"
    can_enclose = any(not obj.get(BOUNDS_MARK) for obj in context.selected_objects or ())
    return "" if can_enclose else "Select the objects to enclose"


def _sources(context: bpy.types.Context) -> list[bpy.types.Object]:
    """The selected objects, the active one first."""
    selected = (obj for obj in context.selected_objects or () if not obj.get(BOUNDS_MARK))
    return sorted(selected, key=lambda obj: (obj != context.active_object, obj.name))
