"""What the operators that change the stored review share."""

from typing import Any

import bpy

from ...findings import listing, store
from ...scene.stored_review import StoredReview, read_review, write_review
from ...ui.drawing import redraw_viewports
from ...ui.operators import Outcome, refuse

NOT_REMEMBERED: Any = {"SKIP_SAVE"}
UNSEEN: Any = {"SKIP_SAVE", "HIDDEN"}


class ReviewOperator(bpy.types.Operator):
    """A subclass writes `edit`. A `ValueError` is shown to the user, and nothing is changed."""

    bl_options = {"UNDO"}

    def edit(self, context: bpy.types.Context, stored_review: StoredReview) -> StoredReview:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> Outcome:
        assert context.scene
        try:
            write_review(context.scene, self.edit(context, read_review(context.scene)))
        except ValueError as error:
            return refuse(self, error)
        for current in store.every_in(context):
            listing.refresh(current)
        redraw_viewports()
        return {"FINISHED"}
