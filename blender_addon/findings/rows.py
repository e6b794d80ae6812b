"""How the list is drawn: its headings, two lines for each pair, and one for each object."""

from collections.abc import Callable
from typing import Any

import bpy

from ...core import Finding
from ..ui.drawing.view import ui_scale
from ..ui.sidebar import text_width
from ..ui.wording import counted, frame_text
from . import overlay, store
from .kept import AnimatedScan, KeptScan, Pair
from .names import cut_middle
from .verdicts import LOOKS, UNMEASURED, buried_text, measure, push_text, volume_text

ROW_HEIGHT = 1.6  # Of a pair's two lines, in Blender's rows.

# In pixels at a UI scale of 1.
_MARGINS = 126  # The tabs, the list's edges, its scroll bar and the icon.
_NARROWEST, _COLUMN = 280, 76  # That width has room for one figure, and each column more for another.
_PADDING, _UNIT = 8, 20

# The icons of rows that need no work.
_SET_ASIDE = {"accepted": "CHECKMARK", "allowed": "PRESET", "known": "ARMATURE_DATA"}


def _push(finding: Finding, scene: bpy.types.Scene) -> str:
    return UNMEASURED * finding.provisional if finding.push is None else push_text(finding, scene)


# By the order that sorts by them.
_MEASURES: dict[str, tuple[str, Callable[[Finding, bpy.types.Scene], str]]] = {
    "PUSH": ("Push", _push),
    "VOLUME": ("Volume", volume_text),
    "BURIED": ("Buried", lambda finding, _scene: buried_text(finding)),
    "WORST": ("Intrusion", measure),
}


def _columns(current: KeptScan, context: Any) -> list[str]:
    """As many measures as the sidebar has room for. The one that the list is sorted by is among them."""
    count = 1 + max(int((context.region.width / ui_scale() - _NARROWEST) // _COLUMN), 0)
    columns, order = list(_MEASURES)[-count:], store.filters_of(current).order
    return [order, *columns[1:]] if order in _MEASURES and order not in columns else columns


def draw_headings(layout: Any, context: Any, current: KeptScan, shown: Any) -> None:
    """A click on a measure's heading sorts by it."""
    row = layout.row(align=True)
    row.scale_y = 0.8
    count, total = len(current.rows), current.unfiltered_count
    row.label(text=counted(count, "row", "rows") if count >= total else f"{count:,} of {total:,}")
    for order in _columns(current, context):
        cell = row.row(align=True)
        text = current.length_heading if order == "WORST" else _MEASURES[order][0]
        cell.alignment, cell.emboss = "RIGHT", "NONE"
        cell.ui_units_x = max(_COLUMN, text_width(text) / ui_scale() + 2 * _UNIT) / _UNIT
        cell.prop_enum(shown, "order", order, text=text, icon="BLANK1")
    row.separator(factor=2.5 if count > overlay.LIST_ROWS else 0.3)  # The scroll bar.


class _List(bpy.types.UIList):
    def draw_filter(self, context: bpy.types.Context | None, layout: bpy.types.UILayout | None) -> None:
        """The filters are above the list, where they are seen."""

    def filter_items(self, context: Any, data: Any, property: Any) -> Any:
        """The items that another scene's longer list needs are hidden."""
        current, items = store.listed_in(context), len(getattr(data, property))
        count = len(getattr(current, property, ()))
        return [self.bitflag_filter_item] * count + [0] * (items - count) if count < items else [], []


class ELBOWROOM_UL_clashes(_List):
    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, _data: Any, row: Any, _icon: int, _active: Any, _property: str
    ) -> None:
        current = store.listed_in(context)
        assert current
        overlay.note_drawn_row(context, row.index)
        pair = current.rows[row.index]
        finding = current.findings[pair]
        word, is_stale = current.status.word(finding), any(map(current.is_stale, current.pairs_of(pair)))
        if is_stale:
            figures, icon = ["checking" if current.tracker.is_checking else "changed"], "FILE_REFRESH"
        else:
            figures = [
                _MEASURES[order][1](finding, context.scene) if finding.is_clash or order == "WORST" else ""
                for order in _columns(current, context)
            ]
            icon = _SET_ASIDE.get(word, LOOKS[finding.verdict].icon)
        notes = [word] if word in ("new", "worse") else []
        if finding.floating:
            others = len(finding.floating.objects) - 1
            notes.append(f"+{others:,} float" if others else "floats")
        if isinstance(current, AnimatedScan):
            notes.append(f"frame {frame_text(round(current.worst_frame(pair), 1))}")
        lines = layout.column(align=True)
        lines.scale_y, lines.active = 0.45, not is_stale and word not in _SET_ASIDE
        _draw_line(lines, context, _shortener(current, finding.b), icon, [", ".join(notes)])
        _draw_line(lines, context, _partner(current, pair), "BLANK1", figures)


Shorten = Callable[[Callable[[str], bool]], str]


def _shortener(current: KeptScan, name: str) -> Shorten:
    return lambda fits: current.short_names.fit(name, fits)


def _partner(current: KeptScan, pair: Pair) -> Shorten:
    """A row's second line: what the first object meets, and in which clip."""
    finding, copies = current.findings[pair], len(current.names_of(pair))
    words = "itself" if finding.region else f"and {copies - 1:,} copies" if copies > 2 else ""
    shorten: Shorten = (lambda fits: words) if words else _shortener(current, finding.a_text)
    if not current.timeline or len(current.timeline.clips) < 2 or store.filters_of(current).clip:
        return shorten

    def with_clip(fits: Callable[[str], bool]) -> str:
        name = shorten(lambda text: fits(f"{text}, {finding.clip}") or fits(f"{text}, {text}"))
        return f"{name}, {cut_middle(finding.clip, lambda text: fits(f'{name}, {text}'))}"

    return with_clip


class ELBOWROOM_UL_clash_groups(_List):
    """A pipe through 40 studs is one entry here. Choosing an entry lists its pairs."""

    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, _data: Any, row: Any, _icon: int, _active: Any, _property: str
    ) -> None:
        current = store.listed_in(context)
        assert current
        name, findings = current.groups[row.index]
        icon = LOOKS[findings[0].verdict].icon
        _draw_line(layout, context, _shortener(current, name), icon, [f"{len(findings):,}"])


def _draw_line(layout: Any, context: Any, shorten: Shorten, icon: str, figures: list[str]) -> None:
    """The first figure takes only the room that it needs, which leaves the rest of its column to the name."""
    first, *others = figures
    widths = [text_width(first) / ui_scale() + _PADDING if first else 0, *[_COLUMN] * len(others)]
    room = context.region.width - (_MARGINS + sum(widths)) * ui_scale()
    line = layout.row(align=True)
    line.label(text=shorten(lambda text: text_width(text) <= room), icon=icon, translate=False)
    for text, width in zip(figures, widths, strict=True):
        if width:
            cell = line.row(align=True)
            cell.alignment, cell.ui_units_x = "RIGHT", width / _UNIT
            cell.label(text=text, translate=False)
