"""Ignoring objects and pairs of collections, and starting a review afresh."""

from dataclasses import replace
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty

from ...scene.objects import unique_name, with_metaball_families
from ...scene.stored_review import StoredReview
from ...ui.operators import Outcome
from .editing import NOT_REMEMBERED, UNSEEN, ReviewOperator


class ELBOWROOM_OT_ignore_objects(ReviewOperator):
    """Leave the selected objects out of findings, reports and the command line's checks"""

    bl_idname = "elbowroom.ignore_objects"
    bl_label = "Ignore Selected Objects"

    object: StringProperty(description="An object's name, in place of the selection", options=UNSEEN)  # type: ignore[valid-type]
    ignore: BoolProperty(default=True, options=UNSEEN)  # type: ignore[valid-type]

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return "" if properties.ignore else "Stop ignoring this object"

    def edit(self, context: Any, stored_review: StoredReview) -> StoredReview:
        objects = list(context.view_layer.objects.selected)
        if self.object:
            among = context.scene.objects if self.ignore else bpy.data.objects
            objects = [obj for obj in among if unique_name(obj) == self.object]
        if not objects:
            raise ValueError(f"No object is named {self.object!r}" if self.object else "Nothing is selected")
        uids = with_metaball_families(objects)
        return replace(
            stored_review,
            objects=stored_review.objects | uids if self.ignore else stored_review.objects - uids,
        )


class ELBOWROOM_OT_ignore_collections(ReviewOperator):
    """Leave out what is found between two collections, or within one if it is chosen twice"""

    bl_idname = "elbowroom.ignore_collections"
    bl_label = "Ignore Pair of Collections"

    collection_a: StringProperty(name="Ignore", description="One collection", options=NOT_REMEMBERED)  # type: ignore[valid-type]
    collection_b: StringProperty(name="Against", description="The other collection", options=NOT_REMEMBERED)  # type: ignore[valid-type]
    ignore: BoolProperty(default=True, options=UNSEEN)  # type: ignore[valid-type]

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return "" if properties.ignore else "Stop ignoring this pair of collections"

    def invoke(self, context: Any, event: bpy.types.Event) -> Outcome:
        if self.collection_a and self.collection_b:
            return self.execute(context)
        outcome: Outcome = context.window_manager.invoke_props_dialog(self, confirm_text="Ignore")
        return outcome

    def draw(self, context: bpy.types.Context) -> None:
        layout: Any = self.layout
        for side in "collection_a", "collection_b":
            layout.prop_search(self, side, bpy.data, "collections")

    def edit(self, context: bpy.types.Context, stored_review: StoredReview) -> StoredReview:
        pair = _collection(self.collection_a), _collection(self.collection_b)
        others = tuple(each for each in stored_review.collections if set(each) != set(pair))
        return replace(stored_review, collections=(*others, pair) if self.ignore else others)


def _collection(name: str) -> int:
    found = bpy.data.collections.get(name) or next(
        (each for each in bpy.data.collections if each.name_full == name), None
    )
    if not found:
        raise ValueError(f"No collection is named {name!r}" if name else "Choose the two collections")
    return found.session_uid


class ELBOWROOM_OT_clear_review(ReviewOperator):
    """Forget all that is accepted or ignored in this scene, with the notes and the rules"""

    bl_idname = "elbowroom.clear_review"
    bl_label = "Clear Review"

    def invoke(self, context: Any, event: bpy.types.Event) -> Outcome:
        outcome: Outcome = context.window_manager.invoke_confirm(self, event)
        return outcome

    def edit(self, context: bpy.types.Context, stored_review: StoredReview) -> StoredReview:
        return StoredReview()
