"""The properties that the list is drawn from. They store nothing, and stand for a scan's rows and filters."""

from collections import Counter
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    StringProperty,
)

from ..ui.wording import counted
from . import focus, listing, saving, store
from .filters import ORDERS, Filters
from .kept import AnimatedScan, KeptScan
from .verdicts import LOOKS, figures


def _is_animated(shown: Any) -> bool:
    return bool(shown == shown.id_data.elbowroom_animation)


def _scan_of(shown: object) -> KeptScan | None:
    return store.animated() if _is_animated(shown) else store.still()


def _filters(shown: object) -> Filters:
    return store.of_scene(bpy.context.scene).filters[_is_animated(shown)]


def _set_filter(shown: object, name: str, value: object) -> None:
    setattr(_filters(shown), name, value)
    if current := _scan_of(shown):
        listing.sort_again(current)


def _filter(name: str) -> Any:
    """The arguments of a property that stands for a field of the current scene's filters."""
    return {
        "default": getattr(Filters, name),
        "get": lambda shown: getattr(_filters(shown), name),
        "set": lambda shown, value: _set_filter(shown, name, value),
    }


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
        current.chosen, current.keeps_order = None, current.keeps_order or current.is_filling_in
        listing.relist(current, keep_order=True)
        focus.show_object(bpy.context, current, *current.groups[index])


def _listed_kind(_state: object) -> int:
    return int(isinstance(store.listed_in(bpy.context), AnimatedScan))


def _switch(_state: object, is_animated: int) -> None:
    if current := store.animated() if is_animated else store.still():
        store.switch_to(current)
        saving.write_soon()


def _tooltip(row: Any) -> str:
    current = store.listed_in(bpy.context)
    if not current or row.index >= len(current.rows):
        return ""
    pair = current.rows[row.index]
    finding, scene = current.findings[pair], bpy.context.scene
    if current.is_stale(pair):
        return f"{current.sentence(finding)} (changed since the scan)"
    assert scene
    sentence = current.sentence(finding) + (finding.clip and f" in {finding.clip}")
    return "\n".join([sentence, *map(": ".join, figures(finding, scene).items())])


def _clips_found(shown: object, _context: object, _typed: str) -> list[tuple[str, str]]:
    current = _scan_of(shown)
    findings = current.status.listed(current.findings.values()) if current else []
    counts = Counter(finding.clip for finding in findings if finding.is_clash)
    clips = current.timeline.clips if current and current.timeline else {}
    return [(name, counted(counts[name], "open clash", "open clashes")) for name in clips]


def _limit(field: str, name: str, description: str, **options: Any) -> Any:
    description += ". At 0 there is no limit"
    return FloatProperty(name=name, description=description, min=0, **options, **_filter(field))


_LENGTH: dict[str, Any] = {"subtype": "DISTANCE", "precision": 4, "step": 0.1}


def _toggle(verdict: str) -> Any:
    look = LOOKS[verdict]
    return BoolProperty(
        name=f"List {look.label} Pairs", description=look.meaning, **_filter(f"show_{verdict}")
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
        description="List only pairs whose names and clip hold all these words",
        options={"TEXTEDIT_UPDATE"},
        **_filter("search"),
    )
    clip: StringProperty(  # type: ignore[valid-type]
        name="Clip", description="List only the findings of this clip", search=_clips_found, **_filter("clip")
    )
    order: EnumProperty(  # type: ignore[valid-type]
        name="Sort By",
        items=[
            ("WORST", "Intrusion", "The greatest intrusions, then the smallest gaps", "SORTSIZE", 0),
            ("VOLUME", "Volume", "The clashes that share the most volume first", "MESH_CUBE", 3),
            ("BURIED", "Buried Share", "The objects that are buried the most first", "IMPORT", 4),
            ("PUSH", "Push", "The clashes that take the longest move first", "FORWARD", 5),
            ("GAP", "Gap", "What floats first, then the pairs with the smallest gap", "ARROW_LEFTRIGHT", 6),
            ("VERDICT", "Verdict", "Pairs with the same verdict together", "SELECT_INTERSECT", 1),
            ("NAME", "Name", "By the names of the objects", "SORTALPHA", 2),
        ],
        get=lambda shown: list(ORDERS).index(_filters(shown).order),
        set=lambda shown, number: _set_filter(shown, "order", list(ORDERS)[number]),
    )
    min_depth: _limit(  # type: ignore[valid-type]
        "min_depth", "Intrusion", "List only clashes with at least this intrusion", **_LENGTH
    )
    min_volume: _limit(  # type: ignore[valid-type]
        "min_volume",
        "Volume",
        "List only clashes that share at least this volume",
        unit="VOLUME",
        precision=6,
    )
    min_buried: _limit(  # type: ignore[valid-type]
        "min_buried", "Buried", "List only objects buried at least this far", subtype="PERCENTAGE", max=100
    )
    min_push: _limit("min_push", "Push", "List only clashes that take at least this move", **_LENGTH)  # type: ignore[valid-type]
    max_gap: _limit("max_gap", "Gap", "Of the pairs that are apart, list only those this close", **_LENGTH)  # type: ignore[valid-type]
    groups: CollectionProperty(type=ELBOWROOM_PG_clash_row)  # type: ignore[valid-type]
    active_group: IntProperty(  # type: ignore[valid-type]
        name="Object",
        description="Click to select it, look at it and list its pairs",
        get=_active_group,
        set=_click_group,
    )
    by_object: BoolProperty(  # type: ignore[valid-type]
        name="Group by Object",
        description="List an object once, however many it meets",
        **_filter("by_object"),
    )
    only_new: BoolProperty(  # type: ignore[valid-type]
        name="Only New or Worse",
        description="List only what the scan before did not have",
        **_filter("only_new"),
    )
    show_accepted: BoolProperty(  # type: ignore[valid-type]
        name="List Accepted Pairs",
        description="Marked as intended, and no worse since",
        **_filter("show_accepted"),
    )
    show_known: BoolProperty(  # type: ignore[valid-type]
        name="List Known Pairs",
        description="The rest pose has these too, and they get no worse",
        **_filter("show_known"),
    )
    show_allowed: BoolProperty(  # type: ignore[valid-type]
        name="List Allowed Pairs", description="Within what a rule allows", **_filter("show_allowed")
    )
    show_plot: BoolProperty(  # type: ignore[valid-type]
        name="Show Gap Plot",
        description="Plot the chosen pair's gap over time in the viewport",
        **_filter("show_plot"),
    )
    show_penetrating: _toggle("penetrating")  # type: ignore[valid-type]
    show_contained: _toggle("contained")  # type: ignore[valid-type]
    show_duplicate: _toggle("duplicate")  # type: ignore[valid-type]
    show_touching: _toggle("touching")  # type: ignore[valid-type]
    show_near: _toggle("near")  # type: ignore[valid-type]
    show_floating: _toggle("floating")  # type: ignore[valid-type]
