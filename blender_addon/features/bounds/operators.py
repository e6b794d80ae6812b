"""Add Bounds, which also adds colliders."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty

from ....core.base import Job
from ...edit.compound import is_compound, make_compounds
from ...edit.replacing import Replacement
from ...scene.bounds.engines import ENGINES
from ...scene.bounds.hull_sets import HullSet, hull_sets_job, with_thickness
from ...scene.bounds.records import FACES
from ...scene.bounds.subjects import bounds_job, subjects_job
from ...scene.geometry import digest_of
from ...scene.instances import Instance
from ...scene.objects import find_objects
from ...ui.job_operator import JobOperator
from ...ui.operators import Outcome, enabled_unless
from ...ui.summary import Summary
from ...ui.units import format_length, metres_per_unit
from ...ui.wording import listed
from . import bulges
from .settings import (
    GROUP,
    HULL_LIMIT,
    KINDS,
    MAX_HULLS,
    MAX_VERTICES,
    NAMING,
    draw_hull_limit,
    max_vertices_of,
    settings_of,
)
from .sources import read_sources, refusal

_THICKNESS = 0.01  # Metres, for a flat collider.
_MOST_VERTICES = 255  # To each of a set of hulls, when no cap is asked for.
_UNSAVED: dict[str, Any] = {"options": {"SKIP_SAVE"}}


class ELBOWROOM_OT_add_bounds(JobOperator):
    """Make objects that enclose the selected objects or faces, in place of earlier ones of the same kind"""

    bl_idname = "elbowroom.add_bounds"
    bl_label = "Add Bounds"
    bl_options = {"REGISTER", "UNDO"}

    kind: EnumProperty(name="Kind", description="The shape of the bounds", items=KINDS, default="AABB")  # type: ignore[valid-type]
    group: EnumProperty(**GROUP, **_UNSAVED)  # type: ignore[valid-type]
    naming: EnumProperty(**NAMING, **_UNSAVED)  # type: ignore[valid-type]
    hull_limit: EnumProperty(**HULL_LIMIT, **_UNSAVED)  # type: ignore[valid-type]
    max_vertices: IntProperty(**MAX_VERTICES, **_UNSAVED)  # type: ignore[valid-type]
    max_hulls: IntProperty(**MAX_HULLS, **_UNSAVED)  # type: ignore[valid-type]
    max_error: FloatProperty(  # type: ignore[valid-type]
        name="Error",
        description="The bulge that is good enough, as a share of the object's diagonal",
        default=0.005,
        min=0.0,
        max=1.0,
        step=0.1,
        precision=3,
        **_UNSAVED,
    )
    collider: BoolProperty(  # type: ignore[valid-type]
        name="Collider",
        description="Color it, cap a hull's vertices, and give what is flat a thickness",
        **_UNSAVED,
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return enabled_unless(cls, refusal(context))

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        settings = settings_of(context)
        self._cap_if_asked()
        values = {name: getattr(settings, name) for name in ("group", "naming", "hull_limit", "max_vertices")}
        values |= {"max_hulls": settings.max_hulls, "max_error": settings.error_percent / 100}
        if self.collider or self.kind == "HULLS":
            values |= {"hull_limit": "CUSTOM", "max_vertices": settings.collider_vertices}
        if self.collider:
            values["kind"] = settings.collider_kind
        for name, value in values.items():
            if not self.properties.is_property_set(name, ghost=False):
                setattr(self, name, value)
        return super().invoke(context, event)

    def draw(self, context: bpy.types.Context) -> None:
        assert self.layout
        self.layout.use_property_split = True
        for name in "kind", "group", "naming":
            self.layout.prop(self, name)
        if self.kind in ("HULL", "HULLS"):
            draw_hull_limit(self.layout, self)
        for name in ("max_hulls", "max_error") if self.kind == "HULLS" else ():
            self.layout.prop(self, name)

    def job(self, context: bpy.types.Context) -> Job[None]:
        assert context.scene
        self._cap_if_asked()
        is_whole, is_set, is_editing = self.group == "WHOLE", self.kind == "HULLS", context.mode != "OBJECT"
        is_colored = self.collider or is_set or is_editing
        found, parents, skipped = yield from read_sources(context, as_whole=is_whole, needs_faces=is_set)
        fits = yield from self._fit_job(context.scene, found, is_colored or self.naming != "PLAIN")
        if is_whole:
            fits = [fits[0]._replace(owner=parents[0])]

        is_shared = is_whole and len(found) > 1
        role = f"{self.kind} WHOLE" if is_shared else self.kind
        replacement = Replacement(
            {fit.owner: _role_of_faces(found[fit.owner]) if is_editing else role for fit in fits}
        )
        sources = find_objects(found).values()
        members = [obj.name for obj in sources] if is_shared else []
        compounds = [obj for obj in sources if is_compound(obj)]
        summary = self._summary(context.scene, fits, replacement)
        summary.add("Left out", [f"{each.name} {each.reason}" for each in skipped])

        added = replacement.apply(fits, self.naming, members, colored=is_colored)
        what = added[0].name if len(added) == 1 else f"{len(added):,} {'hulls' if is_set else 'bounds'}"
        where = added[0].users_collection[0].name
        summary.headline = f"Added {what} to the collection {where}{summary.headline}"
        if not added[0].visible_get():
            summary.warn(f"{where} is hidden")
        else:
            for obj in context.selected_objects or ():
                obj.select_set(obj.mode != "OBJECT")
            for obj in added:
                if obj.visible_get():
                    obj.select_set(True)
            if not is_editing:
                context.view_layer.objects.active = added[0]  # type: ignore[union-attr]
        if compounds:
            summary.add("The new colliders are not part of the rigid body", make_compounds(compounds)[1])
        if is_set and not bpy.app.background:
            bulges.overlay.show()
        summary.report(self)

    def _fit_job(
        self, scene: bpy.types.Scene, found: dict[int, list[Instance]], is_collider: bool
    ) -> Job[list[HullSet]]:
        engine, cap = ENGINES[self.naming], max_vertices_of(self)
        if is_collider and self.hull_limit == "PRESET":
            cap = engine.max_vertices
        if self.kind == "HULLS":
            cap = cap or engine.vertex_limit or _MOST_VERTICES
            count = self.max_hulls if self.properties.is_property_set("max_hulls") else engine.max_hulls
            fits = yield from hull_sets_job(found, self.group, count, cap, self.max_error)
        else:
            subjects = yield from subjects_job(found, self.group, "")
            fitted = yield from bounds_job(subjects, [self.kind], cap)
            fits = [HullSet(each.owner, [fit[self.kind]]) for each, fit in zip(subjects, fitted, strict=True)]
        for fit in fits if is_collider else ():
            thickness = _THICKNESS / metres_per_unit(scene)
            fit.bounds[:] = [with_thickness(bound, thickness, cap) for bound in fit.bounds]
        return fits

    def _summary(self, scene: bpy.types.Scene, fits: list[HullSet], replacement: Replacement) -> Summary:
        """The end of the message: what is replaced, how good the fit is, and what to look at."""
        headline = f", in place of {len(replacement.leaving):,}" if replacement.leaving else ""
        if measured := [fit.bulge for fit in fits if fit.bulge]:
            worst = max(measured, key=lambda bulge: bulge.length)
            headline += f". The worst bulge is {format_length(worst.length, scene)} ({worst.share:.1%})"
        summary, engine = Summary(headline), ENGINES[self.naming]
        if kept := [obj.name for obj in replacement.kept]:
            summary.warn(f"Kept {listed(kept, 1)}, which may hold your own work")
        most = max(len(bound.hull.vertices) if bound.hull else 0 for fit in fits for bound in fit.bounds)
        if engine.vertex_limit and most > engine.vertex_limit:
            summary.warn(f"A hull has {most:,} vertices, and {engine.label} takes only {engine.vertex_limit}")
        return summary

    def _cap_if_asked(self) -> None:
        """A script that gives only `max_vertices` means it to apply."""
        is_set = self.properties.is_property_set
        if is_set("max_vertices") and not is_set("hull_limit"):
            self.hull_limit = "CUSTOM"


def _role_of_faces(instances: list[Instance]) -> str:
    return f"{FACES} {digest_of(instances[0].geometry.points)[:8].hex()}"
