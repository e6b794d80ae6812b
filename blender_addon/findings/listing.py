"""The list of findings: its filters and its order, for still and animated scans alike.

Blender's list only gets a blank item for each row, and the scenes share those. Filtering and sorting are
done here, once for each change and not at each redraw, so thousands of rows cost the panel nothing.
"""

from collections import Counter
from dataclasses import replace
from typing import Any

import bpy

from ...core import Finding
from ...core.results import group_by_object
from ..scene.stored_review import read_review
from . import copies, saving, store
from .filters import LIMITS, Filters
from .kept import KeptScan, pair_of
from .status import ReviewStatus

MOST_ROWS = 10_000  # Blender itself visits every item at each redraw.


def state(current: KeptScan) -> Any:
    """What the panel draws the list from. It is on the window manager, so that it is not undone."""
    manager: Any = bpy.context.window_manager
    return manager.elbowroom_animation if current.timeline else manager.elbowroom_list


def refresh(current: KeptScan) -> None:
    """Work out the rows again. The chosen pair stays chosen if it is still among them."""
    _update_status(current)
    current.stacks = copies.stacks(current.findings.values(), current.status)
    relist(current, keep_order=current.keeps_order or current.is_filling_in)


def relist(current: KeptScan, keep_order: bool) -> None:
    shown = store.filters_of(current)
    findings = _entries(current, shown)
    unfiltered = replace(shown, search="", clip="", only_new=False, **dict.fromkeys(LIMITS, 0.0))  # type: ignore[arg-type]
    current.unfiltered_count = len(findings if unfiltered == shown else _entries(current, unfiltered))
    if current.timeline and shown.order == "WORST":
        findings.sort(key=lambda finding: finding.verdict == "touching")  # Mostly things at rest.
    in_order, current.is_sorted = findings, True
    if keep_order:
        findings = sorted(findings, key=lambda each: current.ranks.get(pair_of(each), len(current.ranks)))
        current.is_sorted = findings == in_order
    current.keeps_order &= current.is_filling_in or not current.is_sorted
    current.ranks = {pair_of(each): rank for rank, each in enumerate(findings)}
    by_object = group_by_object(findings) if shown.by_object else {}
    current.groups = list(by_object.items())[:MOST_ROWS]
    if current.chosen_group in by_object:
        findings = by_object[current.chosen_group]
    else:
        current.chosen_group = None
    current.rows = list(map(pair_of, findings))
    kinds = {"Intrusion" if each.is_clash else "Gap" for each in findings}
    current.length_heading = "/".join(sorted(kinds, reverse=True))
    if current.chosen in current.stacks:
        current.chosen = next(filter(set(current.stacks[current.chosen]).__contains__, current.rows), None)
    if current.chosen not in current.rows[:MOST_ROWS]:
        current.chosen = None
    alike = [current, *(each for each in store.every() if type(each) is type(current))]
    _resize(state(current).rows, max(len(each.rows) for each in alike))
    _resize(state(current).groups, max(len(each.groups) for each in alike))
    current.redraw()
    saving.write_soon()


def _entries(current: KeptScan, shown: Filters) -> list[Finding]:
    return copies.one_of_each(shown.apply(current.findings.values(), current.status), current.stacks)


def sort_again(current: KeptScan) -> None:
    relist(current, keep_order=False)


def clear_limits(current: KeptScan) -> None:
    vars(store.filters_of(current)).update(dict.fromkeys(LIMITS, 0.0))
    sort_again(current)


def _resize(rows: Any, count: int) -> None:
    count = min(count, MOST_ROWS)
    if count < len(rows) // 2:  # That is quicker than to remove most of them.
        rows.clear()
    for index in range(len(rows), count):
        rows.add().index = index
    for index in reversed(range(count, len(rows))):
        rows.remove(index)


def _update_status(current: KeptScan) -> None:
    scene, findings = bpy.context.scene, current.findings.values()
    is_here = scene and scene.session_uid == current.scene
    stored_review = read_review(scene) if scene and is_here else current.status.stored_review
    current.status = ReviewStatus.of(
        findings, current.reading, current.request, stored_review, current.earlier
    )
    current.counts = Counter(finding.verdict for finding in current.status.listed(findings))
