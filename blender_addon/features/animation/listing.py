"""The list of animated findings. Blender's list only gets a blank item for each row."""

from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, IntProperty, StringProperty

from ...findings.listing import resize
from ...findings.row_text import fit_names
from ...findings.verdicts import LOOKS
from ...scene.stored_review import read_review
from ...ui.drawing import redraw_viewports
from ...ui.wording import frame_text
from . import results


def state() -> Any:
    """It lives on the window manager, so it is neither saved nor undone."""
    return bpy.context.window_manager.elbowroom_animation  # type: ignore[union-attr]


def refresh() -> None:
    current, scene = results.latest(), bpy.context.scene
    if current and scene and results.shown_in(bpy.context):
        current.apply(read_review(scene), state().show_accepted)
    resize(state().rows, len(current.rows) if current else 0)


def _active_row(_state: object) -> int:
    current = results.latest()
    return -1 if not current or current.chosen is None else current.chosen


def _click_row(_state: object, index: int) -> None:
    bpy.ops.elbowroom.show_moment("EXEC_DEFAULT", True, index=index)  # type: ignore[attr-defined]


def _tooltip(row: Any) -> str:
    current = results.latest()
    return current.sentence(current.rows[row.index]) if current and row.index < len(current.rows) else ""


class ELBOWROOM_PG_moment_row(bpy.types.PropertyGroup):
    index: IntProperty()  # type: ignore[valid-type]
    tooltip: StringProperty(get=_tooltip)  # type: ignore[valid-type]


class ELBOWROOM_PG_moment_list(bpy.types.PropertyGroup):
    rows: CollectionProperty(type=ELBOWROOM_PG_moment_row)  # type: ignore[valid-type]
    active: IntProperty(  # type: ignore[valid-type]
        name="Finding", description="Click to go to the pair's worst moment", get=_active_row, set=_click_row
    )
    show_accepted: BoolProperty(  # type: ignore[valid-type]
        name="List Accepted Pairs",
        description="Marked as intended, and no worse since",
        update=lambda _self, _context: refresh(),
    )
    show_plot: BoolProperty(  # type: ignore[valid-type]
        name="Show Gap Plot",
        description="Plot the chosen pair's gap over time in the viewport",
        default=True,
        update=lambda _self, _context: redraw_viewports(),
    )


class ELBOWROOM_UL_moments(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self,
        context: Any,
        layout: Any,
        _data: Any,
        row: Any,
        _icon: int,
        _active_data: Any,
        _active_property: str,
    ) -> None:
        current = results.latest()
        assert current
        finding = current.rows[row.index]
        moment = frame_text(round(finding.worst_frame, 1))
        names = fit_names(context, finding.b, finding.a, beside=moment)
        is_accepted = current.standing.word(finding) == "accepted"
        layout.label(
            text=names, icon="CHECKMARK" if is_accepted else LOOKS[finding.verdict].icon, translate=False
        )
        right = layout.row()
        right.alignment = "RIGHT"
        right.label(text=moment, translate=False)

    def draw_filter(self, context: bpy.types.Context | None, layout: bpy.types.UILayout | None) -> None:
        """The rows are worst first, and have no names to filter by."""

    def filter_items(self, context: Any, data: Any, property: Any) -> Any:
        return [], []
