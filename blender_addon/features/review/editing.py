"""What the operators that change the stored review share."""

from typing import Any

import bpy

from ...findings import listing
from ...scene.ledger import Ledger, read_ledger, write_ledger
from ...ui.drawing import redraw_viewports
from ...ui.job_operator import Outcome
from ..animation import listing as animated_listing

NOT_REMEMBERED: Any = {"SKIP_SAVE"}
UNSEEN: Any = {"SKIP_SAVE", "HIDDEN"}


class LedgerOperator(bpy.types.Operator):
    """A subclass writes `edit`. A `ValueError` is shown to the user, and nothing is changed."""

    bl_options = {"UNDO"}

    def edit(self, context: bpy.types.Context, ledger: Ledger) -> Ledger:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> Outcome:
        assert context.scene
        try:
            write_ledger(context.scene, self.edit(context, read_ledger(context.scene)))
        except ValueError as error:
            return self.refuse(error)
        listing.refresh()
        animated_listing.refresh()
        redraw_viewports()
        return {"FINISHED"}

    def refuse(self, error: ValueError) -> Outcome:
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}
