"""How the rows of the list are drawn: one for each pair, or one for each object."""

from collections.abc import Callable
from typing import Any

import blf
import bpy

from ..ui.drawing.view import ui_scale
from ..ui.wording import frame_text
from . import store
from .kept import AnimatedScan, KeptScan, Pair
from .verdicts import LOOKS, buried_text, measure, volume_text

_LEGIBLE = 9  # Characters of a name.
_MARGINS = 128  # At a UI scale of 1: the tabs, the list's edges, its scroll bar and the icon.
_NARROWEST, _COLUMN = (
    280,
    70,
)  # A sidebar of this width has room for one figure, and for one more with each column.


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
        pair = current.rows[row.index]
        finding = current.findings[pair]
        word, is_stale, icon = (
            current.status.word(finding),
            current.is_stale(pair),
            LOOKS[finding.verdict].icon,
        )
        order = store.filters_of(current).order
        if is_stale:
            texts, icon = ["checking" if current.tracker.is_checking else "changed"], "FILE_REFRESH"
        else:
            texts = _columns(current, pair, order, context)
            texts[-1] = word if word in ("new", "worse") and order not in ("VOLUME", "BURIED") else texts[-1]
        if word in ("accepted", "allowed", "known") and not is_stale:
            icon = "CHECKMARK" if word != "known" else "ARMATURE_DATA"
        names = layout.row()
        names.active = not is_stale and word not in ("accepted", "allowed", "known")
        figure = "   ".join(texts)
        is_mixed = current.timeline and len(current.timeline.clips) > 1 and not store.filters_of(current).clip
        words = finding.b, "itself" if finding.region else finding.a_text, finding.clip if is_mixed else ""
        names.label(text=fit_names(context, *words, beside=figure), icon=icon, translate=False)
        _on_the_right(layout, figure)


def _columns(current: KeptScan, pair: Pair, order: str, context: Any) -> list[str]:
    """As many figures as the sidebar has room for. The last is the one that the list is sorted by."""
    finding = current.findings[pair]
    texts = {"WORST": measure(finding, context.scene)}
    if finding.is_clash:
        texts = {"VOLUME": volume_text(finding, context.scene), "BURIED": buried_text(finding)} | texts
    if isinstance(current, AnimatedScan):
        texts["FRAME"] = frame_text(round(current.worst_frame(pair), 1))
    if order in ("VOLUME", "BURIED") and order in texts:
        texts[order] = texts.pop(order)
    more = int((context.region.width / ui_scale() - _NARROWEST) // _COLUMN)
    return list(texts.values())[-1 - max(more, 0) :]


class ELBOWROOM_UL_clash_groups(_List):
    """A pipe through 40 studs is one entry here. Choosing an entry lists its pairs."""

    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, _data: Any, row: Any, _icon: int, _active: Any, _property: str
    ) -> None:
        current = store.listed_in(context)
        assert current
        name, findings = current.groups[row.index]
        layout.label(text=name, icon=LOOKS[findings[0].verdict].icon, translate=False)
        _on_the_right(layout, f"{len(findings):,}")


def _on_the_right(layout: Any, text: str) -> None:
    right = layout.row()
    right.alignment = "RIGHT"
    right.label(text=text, translate=False)


def fit_names(context: bpy.types.Context, first: str, second: str, clip: str, beside: str) -> str:
    """The names, as far as they fit. Blender would cut off the last, and names often differ only there."""
    assert context.region and context.preferences
    blf.size(0, context.preferences.ui_styles[0].widget.points * ui_scale())
    room = context.region.width - _MARGINS * ui_scale() - blf.dimensions(0, beside)[0]
    return shortened_pair(first, second, lambda text: blf.dimensions(0, text)[0] <= room, clip)


def shortened_pair(first: str, second: str, fits: Callable[[str], bool], clip: str = "") -> str:
    """The longer name gives way first, from its middle. The clip is left out before they get too short."""
    for length in range(max(len(first), len(second), len(clip), _LEGIBLE), 2, -1):
        text = f"{_shortened(first, length)}, {_shortened(second, length)}"
        if clip and length < _LEGIBLE:
            return shortened_pair(first, second, fits)
        text += clip and f" in {_shortened(clip, length)}"
        if fits(text):
            break
    return text


def _shortened(name: str, length: int) -> str:
    if len(name) <= length:
        return name
    tail = length // 2
    return f"{name[: length - tail - 1]}…{name[-tail:]}"
