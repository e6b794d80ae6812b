"""The bases of the operators that start a scan or act on its findings."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty

from ..scene.request import Request, resolve_scope
from ..ui.job_operator import JobOperator
from ..ui.operators import Outcome, fill_in, refuse
from ..ui.units import as_typed
from ..ui.wording import counted
from . import focus, isolation, notices, session, store
from .kept import KeptScan
from .narrowing import not_narrowed
from .settings import CLEARANCE, FLOATING, PARTS, SCOPE, SELF_CHECK, SHAPE, TOLERANCE, settings_of

_NOT_REMEMBERED: Any = {"SKIP_SAVE"}


def _why_none(context: bpy.types.Context, otherwise: str = "Scan this scene first") -> str:
    return store.of_scene(context.scene).problem or otherwise


class NeedsStill(bpy.types.Operator):
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set(_why_none(context))
        return store.still_in(context) is not None


class NeedsAnimated(bpy.types.Operator):
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set(_why_none(context, "Scan this scene's animation first"))
        return store.animated_in(context) is not None


class NeedsEither(bpy.types.Operator):
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set(_why_none(context))
        return bool(store.every_in(context))


class OnEitherScan(NeedsEither):
    animated: BoolProperty(  # type: ignore[valid-type]
        description="Of the animation scan, if there are both", options={"SKIP_SAVE", "HIDDEN"}
    )

    def scan_meant(self, context: bpy.types.Context) -> KeptScan:
        """Unless `animated` says, the interface means the scan that is listed, and a script the still one."""
        meant: KeptScan | None = store.animated_in(context) if self.animated else store.still_in(context)
        if self.options.is_invoke and not self.properties.is_property_set("animated"):
            meant = store.listed_in(context)
        meant = meant or store.every_in(context)[0]
        if meant.tracker.is_checking:
            meant.settle()
        return meant


class RowOperator(bpy.types.Operator):
    """The base of operators that choose a row."""

    bl_options = {"UNDO"}

    index: IntProperty(  # type: ignore[valid-type]
        name="Row",
        description="Counted from 0. Left out, it is the next row",
        options={"SKIP_SAVE", "HIDDEN"},
    )

    def show_row(self, context: bpy.types.Context, current: KeptScan | None) -> Outcome:
        assert current
        if current.tracker.is_checking:
            current.settle()
        index = self.index
        if current.chosen and not self.properties.is_property_set("index"):
            index = (current.rows.index(current.chosen) + 1) % len(current.rows)
        if not 0 <= index < len(current.rows):
            return refuse(self, f"The list has {counted(len(current.rows), 'row', 'rows')}")
        try:
            focus.show_pair(context, current, current.rows[index])
        except ValueError as error:
            return refuse(self, error)
        return {"FINISHED"}


def announce(operator: bpy.types.Operator, context: bpy.types.Context, current: KeptScan) -> None:
    """Say how a scan came out."""
    assert context.scene
    if current.has_a_pair:
        operator.report({"INFO"}, notices.headline(current))
    for text in notices.warnings(current, context.scene):
        operator.report({"WARNING"}, text)


def forget(context: bpy.types.Context, kind: type[KeptScan]) -> Outcome:
    """Clear a scan, and show everything again if one of its pairs may be isolated."""
    if isinstance(store.listed_in(context), kind):
        isolation.leave(context)
    session.clear(kind)
    return {"FINISHED"}


class ScanOperator(JobOperator):
    """The base of operators that take a scan's settings as arguments."""

    scope: EnumProperty(**SCOPE, options=_NOT_REMEMBERED)  # type: ignore[valid-type]
    shape: EnumProperty(**SHAPE, options=_NOT_REMEMBERED)  # type: ignore[valid-type]
    tolerance: FloatProperty(**TOLERANCE, options=_NOT_REMEMBERED)  # type: ignore[valid-type]
    clearance: FloatProperty(**CLEARANCE, options=_NOT_REMEMBERED)  # type: ignore[valid-type]
    parts: BoolProperty(**PARTS, options=_NOT_REMEMBERED)  # type: ignore[valid-type]
    self_check: BoolProperty(**SELF_CHECK, options=_NOT_REMEMBERED)  # type: ignore[valid-type]
    collection_a: StringProperty(  # type: ignore[valid-type]
        name="Check", description="The collection to check", options=_NOT_REMEMBERED
    )
    collection_b: StringProperty(  # type: ignore[valid-type]
        name="Against", description="The collection to check it against", options=_NOT_REMEMBERED
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        """From the interface, the panel's settings stand in for arguments that were left out."""
        settings = settings_of(context)
        names = "scope", "shape", "clearance", "parts", *(["tolerance"] * settings.use_tolerance)
        fill_in(self, {name: getattr(settings, name) for name in names})
        fill_in(self, {"self_check": settings.self_check and self.shape == "MESH"})
        return super().invoke(context, event)

    def request(self, context: bpy.types.Context, **own: Any) -> Request:
        """`own` are the fields that only one kind of scan has."""
        collections = (self._collection(context, side) for side in ("collection_a", "collection_b"))
        request = Request(
            resolve_scope(context, self.scope, collections),
            self.shape,
            as_typed(self.tolerance) if self.properties.is_property_set("tolerance") else None,
            as_typed(self.clearance),
            self.parts,
            self.self_check,
            **own,
        )
        meant = not_narrowed(request, context, self.options.is_invoke)
        if meant.scope != request.scope:
            self.report(
                {"INFO"}, "Scanning the whole list again. To scan this pair alone, clear the findings first"
            )
        return meant

    def _collection(self, context: bpy.types.Context, side: str) -> Any:
        name = getattr(self, side)
        collection = bpy.data.collections.get(name) if name else getattr(settings_of(context), side)
        if collection is None:
            raise ValueError(
                f"No collection is named {name!r}" if name else "Choose the two collections to check"
            )
        return collection


class StillScanOperator(ScanOperator):
    floating: BoolProperty(**FLOATING, options=_NOT_REMEMBERED)  # type: ignore[valid-type]

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        fill_in(self, {"floating": settings_of(context).floating})
        return super().invoke(context, event)

    def request(self, context: bpy.types.Context, **own: Any) -> Request:
        return super().request(context, floating=self.floating, **own)
