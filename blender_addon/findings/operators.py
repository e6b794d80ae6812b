"""The bases of the operators that start a scan or act on its findings."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty

from ..scene.request import Request, resolve_scope
from ..ui.job_operator import JobOperator, Outcome
from ..ui.units import as_typed
from . import results
from .settings import CLEARANCE, PARTS, SCOPE, SHAPE, TOLERANCE, settings_of

_NOT_REMEMBERED: Any = {"SKIP_SAVE"}


class NeedsResults(bpy.types.Operator):
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if results.shown_in(context):
            return True
        cls.poll_message_set("Scan this scene first")
        return False


class ScanOperator(JobOperator):
    """The base of operators that take a scan's settings as arguments."""

    scope: EnumProperty(**SCOPE, options=_NOT_REMEMBERED)  # type: ignore[valid-type]
    shape: EnumProperty(**SHAPE, options=_NOT_REMEMBERED)  # type: ignore[valid-type]
    tolerance: FloatProperty(**TOLERANCE, options=_NOT_REMEMBERED)  # type: ignore[valid-type]
    clearance: FloatProperty(**CLEARANCE, options=_NOT_REMEMBERED)  # type: ignore[valid-type]
    parts: BoolProperty(**PARTS, options=_NOT_REMEMBERED)  # type: ignore[valid-type]
    collection_a: StringProperty(  # type: ignore[valid-type]
        name="Check", description="The collection to check", options=_NOT_REMEMBERED
    )
    collection_b: StringProperty(  # type: ignore[valid-type]
        name="Against", description="The collection to check it against", options=_NOT_REMEMBERED
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        """From the interface, the panel's settings stand in for arguments that were left out."""
        settings = settings_of(context)
        for name in "scope", "shape", "clearance", "parts", *(["tolerance"] * settings.use_tolerance):
            if not self.properties.is_property_set(name):
                setattr(self, name, getattr(settings, name))
        return super().invoke(context, event)

    def request(self, context: bpy.types.Context) -> Request:
        collections = (self._collection(context, side) for side in ("collection_a", "collection_b"))
        return Request(
            resolve_scope(context, self.scope, collections),
            self.shape,
            as_typed(self.tolerance) if self.properties.is_property_set("tolerance") else None,
            as_typed(self.clearance),
            self.parts,
        )

    def _collection(self, context: bpy.types.Context, side: str) -> Any:
        name = getattr(self, side)
        collection = bpy.data.collections.get(name) if name else getattr(settings_of(context), side)
        if collection is None:
            raise ValueError(
                f"No collection is named {name!r}" if name else "Choose the two collections to check"
            )
        return collection
