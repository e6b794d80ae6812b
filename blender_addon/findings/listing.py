"""The list of findings: its filters and its order, for still and animated scans alike.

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
from ..ui.drawing import redraw_viewports
from . import store
from .kept import AnimatedScan, KeptScan
from .status import ReviewStatus
from .verdicts import LOOKS

MOST_ROWS = 10_000  # Blender itself visits every item at each redraw.

_VERDICT_RANKS = {verdict: rank for rank, verdict in enumerate(LOOKS)}
_ORDERS: dict[str, Callable[[Finding], Any]] = {
    "WORST": worst_first,
    "VERDICT": lambda finding: (_VERDICT_RANKS[finding.verdict], worst_first(finding)),
    "NAME": lambda finding: (finding.b.casefold(), finding.a.casefold()),
}


def state(current: KeptScan) -> Any:
    """Each kind of scan has filters of its own. On the window manager, they are neither saved nor undone."""
    manager: Any = bpy.context.window_manager
    return manager.elbowroom_animation if current.timeline else manager.elbowroom_list


def refresh(current: KeptScan) -> None:
    """Work out the rows again. The chosen pair stays chosen if it is still among them."""
    _update_status(current)
    shown, status = state(current), current.status
    verdicts = {verdict for verdict in LOOKS if getattr(shown, f"show_{verdict}")}
    findings = status.listed(current.findings.values(), with_accepted=shown.show_accepted)
    findings = [finding for finding in findings if finding.verdict in verdicts]
    if shown.only_new and status.has_earlier:
        findings = [finding for finding in findings if status.word(finding) in ("new", "worse")]
    for word in shown.search.casefold().split():
        findings = [finding for finding in findings if word in f"{finding.a} {finding.b}".casefold()]
    findings.sort(key=_ORDERS[shown.order])
    if current.timeline and shown.order == "WORST":
        findings.sort(key=lambda finding: finding.verdict == "touching")  # Mostly things at rest.
    by_object = group_by_object(findings) if shown.by_object else {}
    current.groups = list(by_object.items())[:MOST_ROWS]
    if current.chosen_group in by_object:
        findings = by_object[current.chosen_group]
    else:
        current.chosen_group = None
    current.rows = [(finding.a, finding.b) for finding in findings]
    if current.chosen not in current.rows[:MOST_ROWS]:
        current.chosen = None
    _resize(shown.rows, len(findings))
    _resize(shown.groups, len(current.groups))
    current.redraw()


def _resize(rows: Any, count: int) -> None:
    if len(rows) != (count := min(count, MOST_ROWS)):
        rows.clear()
        for index in range(count):
            rows.add().index = index


def _update_status(current: KeptScan) -> None:
    scene, findings = bpy.context.scene, current.findings.values()
    is_here = scene and scene.session_uid == current.scene
    stored_review = read_review(scene) if scene and is_here else current.status.stored_review
    current.status = ReviewStatus.of(
        findings, current.instance, current.request.clearance, stored_review, current.earlier
    )
    current.counts = Counter(finding.verdict for finding in current.status.listed(findings))


def reset_filters(current: KeptScan) -> None:
    """An old filter must not hide what a new scan finds."""
    shown = state(current)
    for name in "search", "only_new", *(f"show_{verdict}" for verdict in LOOKS):
        shown.property_unset(name)
    shown.show_touching = current.request.clearance > 0 or bool(current.undecided)


def _scan_of(shown: object) -> KeptScan | None:
    return next((each for each in store.every() if state(each) == shown), None)


def _on_edit(shown: object, _context: object) -> None:
    if current := _scan_of(shown):
        refresh(current)


def _active_row(shown: object) -> int:
    current = _scan_of(shown)
    return current.rows.index(current.chosen) if current and current.chosen else -1


def _click_row(shown: object, index: int) -> None:
    if current := _scan_of(shown):
        operators: Any = bpy.ops.elbowroom  # type: ignore[attr-defined]
        show = operators.show_moment if current.timeline else operators.show_finding
        show("EXEC_DEFAULT", True, index=index)


def _active_group(shown: object) -> int:
    current = _scan_of(shown)
    names = [name for name, _ in current.groups] if current else []
    return names.index(current.chosen_group) if current and current.chosen_group in names else -1


def _click_group(shown: object, index: int) -> None:
    if (current := _scan_of(shown)) and 0 <= index < len(current.groups):
        current.chosen_group = current.groups[index][0]
        refresh(current)


def _listed_kind(_state: object) -> int:
    return int(isinstance(store.listed_in(bpy.context), AnimatedScan))


def _switch(_state: object, is_animated: int) -> None:
    if current := store.animated() if is_animated else store.still():
        store.switch_to(current)


def _tooltip(row: Any) -> str:
    current = store.listed_in(bpy.context)
    if not current or row.index >= len(current.rows):
        return ""
    pair = current.rows[row.index]
    return current.sentence(current.findings[pair]) + " (changed since the scan)" * current.is_stale(pair)


def _toggle(verdict: str) -> Any:
    look = LOOKS[verdict]
    return BoolProperty(
        name=f"List {look.label} Pairs", description=look.meaning, default=True, update=_on_edit
    )


class ELBOWROOM_PG_clash_row(bpy.types.PropertyGroup):
    index: IntProperty()  # type: ignore[valid-type]
    tooltip: StringProperty(get=_tooltip)  # type: ignore[valid-type]


class ELBOWROOM_PG_clash_list(bpy.types.PropertyGroup):
    kind: EnumProperty(  # type: ignore[valid-type]
        name="Scan",
        items=[
            ("STILL", "Still", "List what the last Scan found", 0),
            ("ANIMATED", "Over Time", "List what the last Scan Animation found", 1),
        ],
        get=_listed_kind,
        set=_switch,
    )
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
        name="Object", description="Click to list its pairs", get=_active_group, set=_click_group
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
    show_plot: BoolProperty(  # type: ignore[valid-type]
        name="Show Gap Plot",
        description="Plot the chosen pair's gap over time in the viewport",
        default=True,
        update=lambda _self, _context: redraw_viewports(),
    )
    show_penetrating: _toggle("penetrating")  # type: ignore[valid-type]
    show_contained: _toggle("contained")  # type: ignore[valid-type]
    show_duplicate: _toggle("duplicate")  # type: ignore[valid-type]
    show_touching: _toggle("touching")  # type: ignore[valid-type]
    show_near: _toggle("near")  # type: ignore[valid-type]
