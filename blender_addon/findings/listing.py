"""The list of findings: its filters, its order and its rows.

Blender's list only gets a blank item for each row. Filtering and sorting are done here, once for
each change and not at each redraw, so thousands of findings cost the panel nothing.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, IntProperty, StringProperty

from ...core import Finding
from ...core.results import group_by_object, worst_first
from ..scene.stored_review import read_review
from . import results
from .groups import active_group_index
from .row_text import fit_names
from .standing import ReviewStatus
from .verdicts import LOOKS, measure

MOST_ROWS = 10_000  # Blender itself visits every item at each redraw.

_VERDICT_RANKS = {verdict: rank for rank, verdict in enumerate(LOOKS)}
_ORDERS: dict[str, Callable[[Finding], Any]] = {
    "WORST": worst_first,
    "VERDICT": lambda finding: (_VERDICT_RANKS[finding.verdict], worst_first(finding)),
    "NAME": lambda finding: (finding.b.casefold(), finding.a.casefold()),
}


def state() -> Any:
    """It lives on the window manager, so it is neither saved nor undone."""
    return bpy.context.window_manager.elbowroom_list  # type: ignore[union-attr]


def refresh() -> None:
    """Work out the rows again. The chosen pair stays chosen if it is still among them."""
    current, shown = results.latest(), state()
    if not current:
        return
    standing = _update_standing(current)
    verdicts = {verdict for verdict in LOOKS if getattr(shown, f"show_{verdict}")}
    words = shown.search.casefold().split()
    findings = standing.listed(current.findings.values(), with_accepted=shown.show_accepted)
    findings = [finding for finding in findings if finding.verdict in verdicts]
    if shown.only_new and standing.has_earlier:
        findings = [finding for finding in findings if standing.word(finding) in ("new", "worse")]
    for word in words:
        findings = [finding for finding in findings if word in f"{finding.a} {finding.b}".casefold()]
    findings.sort(key=_ORDERS[shown.order])
    by_object = group_by_object(findings) if shown.by_object else {}
    current.groups = list(by_object.items())[:MOST_ROWS]
    if current.chosen_group in by_object:
        findings = by_object[current.chosen_group]
    else:
        current.chosen_group = None
    current.rows = [(finding.a, finding.b) for finding in findings]
    if current.chosen not in current.rows[:MOST_ROWS]:
        current.chosen = None
    resize(shown.rows, len(findings))
    resize(shown.groups, len(current.groups))
    current.redraw()


def resize(rows: Any, count: int) -> None:
    if len(rows) != (count := min(count, MOST_ROWS)):
        rows.clear()
        for index in range(count):
            rows.add().index = index


def _update_standing(current: results.Results) -> ReviewStatus:
    scene = bpy.context.scene
    stored_review = (
        read_review(scene) if scene and results.shown_in(bpy.context) else current.standing.stored_review
    )
    findings = current.findings.values()
    standing = ReviewStatus.of(
        findings, current.instance, current.request.clearance, stored_review, current.earlier
    )
    current.standing = standing
    current.counts = Counter(finding.verdict for finding in standing.listed(findings))
    return standing


def reset_filters(with_touching: bool) -> None:
    """An old filter must not hide what a new scan finds."""
    shown = state()
    for name in "search", "only_new", *(f"show_{verdict}" for verdict in LOOKS):
        shown.property_unset(name)
    shown.show_touching = with_touching


def _on_edit(_state: object, _context: object) -> None:
    refresh()


def _active_row(_state: object) -> int:
    current = results.latest()
    return current.rows.index(current.chosen) if current and current.chosen else -1


def _click_row(_state: object, index: int) -> None:
    bpy.ops.elbowroom.show_finding("EXEC_DEFAULT", True, index=index)  # type: ignore[attr-defined]


def _click_group(_state: object, index: int) -> None:
    if (current := results.latest()) and 0 <= index < len(current.groups):
        current.chosen_group = current.groups[index][0]
        refresh()


def _tooltip(row: Any) -> str:
    current = results.latest()
    if not current or row.index >= len(current.rows):
        return ""
    pair = current.rows[row.index]
    return current.sentence(current.findings[pair]) + (
        " (changed since the scan)" if current.is_stale(pair) else ""
    )


def _toggle(verdict: str) -> Any:
    look = LOOKS[verdict]
    return BoolProperty(
        name=f"List {look.label} Pairs", description=look.meaning, default=True, update=_on_edit
    )


class ELBOWROOM_PG_clash_row(bpy.types.PropertyGroup):
    index: IntProperty()  # type: ignore[valid-type]
    tooltip: StringProperty(get=_tooltip)  # type: ignore[valid-type]


class ELBOWROOM_PG_clash_list(bpy.types.PropertyGroup):
    rows: CollectionProperty(type=ELBOWROOM_PG_clash_row)  # type: ignore[valid-type]
    active: IntProperty(  # type: ignore[valid-type]
        name="Finding", description="Click to select the pair and look at it", get=_active_row, set=_click_row
    )
    search: StringProperty(  # type: ignore[valid-type]
        name="Search",
        description="List only pairs whose names hold all these words",
        options={"TEXTEDIT_UPDATE"},
        update=_on_edit,
    )
    order: EnumProperty(  # type: ignore[valid-type]
        name="Sort By",
        items=[
            ("WORST", "Worst First", "The deepest clashes, then the smallest gaps", "SORTSIZE", 0),
            ("VERDICT", "Verdict", "Pairs with the same verdict together", "SELECT_INTERSECT", 1),
            ("NAME", "Name", "By the names of the objects", "SORTALPHA", 2),
        ],
        update=_on_edit,
    )
    groups: CollectionProperty(type=ELBOWROOM_PG_clash_row)  # type: ignore[valid-type]
    active_group: IntProperty(  # type: ignore[valid-type]
        name="Object", description="Click to list its pairs", get=active_group_index, set=_click_group
    )
    by_object: BoolProperty(  # type: ignore[valid-type]
        name="Group by Object", description="List an object once, however many it meets", update=_on_edit
    )
    only_new: BoolProperty(  # type: ignore[valid-type]
        name="Only New or Worse", description="List only what the scan before did not have", update=_on_edit
    )
    show_accepted: BoolProperty(  # type: ignore[valid-type]
        name="List Accepted Pairs", description="Marked as intended, and no worse since", update=_on_edit
    )
    show_penetrating: _toggle("penetrating")  # type: ignore[valid-type]
    show_contained: _toggle("contained")  # type: ignore[valid-type]
    show_duplicate: _toggle("duplicate")  # type: ignore[valid-type]
    show_touching: _toggle("touching")  # type: ignore[valid-type]
    show_near: _toggle("near")  # type: ignore[valid-type]


class ELBOWROOM_UL_clashes(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self,
        context: bpy.types.Context,
        layout: bpy.types.UILayout,
        _data: object,
        row: Any,
        _icon: int,
        _active_data: object,
        _active_property: str,
    ) -> None:
        current = results.latest()
        assert current and context.scene
        pair = current.rows[row.index]
        finding, is_stale = current.findings[pair], current.is_stale(pair)
        figure = "changed" if is_stale else measure(finding, context.scene)
        word = current.standing.word(finding)
        if word in ("new", "worse") and not is_stale:
            figure = word
        names = layout.row()
        names.active = not is_stale and word != "accepted"
        icon = (
            "FILE_REFRESH" if is_stale else "CHECKMARK" if word == "accepted" else LOOKS[finding.verdict].icon
        )
        names.label(text=fit_names(context, finding.b, finding.a, beside=figure), icon=icon, translate=False)
        right = layout.row()
        right.alignment = "RIGHT"
        right.label(text=figure, translate=False)

    def draw_filter(self, context: bpy.types.Context | None, layout: bpy.types.UILayout | None) -> None:
        """The filters are above the list, where they are seen."""

    def filter_items(self, context: Any, data: Any, property: Any) -> Any:
        return [], []
