"""The listed findings in the viewport. What is drawn is bounded, and built once for each change."""

from collections.abc import Iterator

import bpy
import numpy as np

from ...core import Body, Finding
from ...core.base import Floats
from ..scene.animation.shown_clip import shown_clip
from ..ui.background import BackgroundTask
from ..ui.drawing import Arrows, Item, Labels, Lines, Overlay, Points, colors
from ..ui.units import format_distance
from . import contact, isolation, plot, store
from .kept import KeptScan, Pair
from .settings import settings_of
from .verdicts import LOOKS, measure, push_text

MOST_MARKED = 1000  # Rows from the top of the list that get a marker.
MOST_DETAILED = 20  # In a longer list, only the rows that are in sight get an outline and a length.
LIST_ROWS = 8  # How many are in sight, until the user drags the list longer.
PUSH_COLOR = colors.ORANGE

_SPACING = 48  # Pixels between the markers of rows that are out of sight.
_TRACED_TOGETHER = 10
_BACKGROUND_OPACITY = 0.4  # Of the other pairs, while one is chosen.


class _Picture:
    """What is drawn, and what it was worked out from."""

    def __init__(self, scan: KeptScan | None = None) -> None:
        self.scan = scan
        self.outlines: dict[Pair, Floats] = {}
        self.traced: dict[Pair, list[Body]] = {}  # Live replaces bodies, and their outlines follow.
        self.items: list[Item] = []
        self.in_sight = range(LIST_ROWS)
        self.built_for: object = None
        self.chosen_shapes: tuple[list[Body], list[Item]] = ([], [])


_picture = _Picture()
_drawn_rows: dict[int, set[int]] = {}  # By sidebar: those of the present redraw.
_last_drawn: dict[int, range] = {}


def note_drawn_row(context: bpy.types.Context, index: int) -> None:
    """Blender does not say how far a list is scrolled, but it draws only the rows that are in sight."""
    assert context.region
    _drawn_rows.setdefault(context.region.as_pointer(), set()).add(index)
    if not _following.is_running:
        _following.start()


def _follow_the_list() -> Iterator[object]:
    while _drawn_rows:
        sidebar, rows = _drawn_rows.popitem()
        # Two sidebars that are scrolled differently must not take turns for ever.
        if _last_drawn.get(sidebar) != (in_sight := range(min(rows), max(rows) + 1)) and _picture.scan:
            _picture.in_sight = _last_drawn[sidebar] = in_sight
            _picture.scan.redraw()
    yield from ()


def show() -> None:
    _start_afresh(None)
    _overlay.show()
    plot.show()


def _start_afresh(scan: KeptScan | None) -> None:
    global _picture
    _picture = _Picture(scan)
    _tracing.stop()
    _following.stop()
    _drawn_rows.clear()
    _last_drawn.clear()


def hide() -> None:
    _start_afresh(None)
    _overlay.hide()
    plot.hide()


def compose(context: bpy.types.Context) -> list[Item]:
    current = store.listed_in(context)
    if not current or not settings_of(context).show_overlay:
        return []
    assert context.scene
    if _picture.scan is not current:
        _start_afresh(current)
    in_view = (
        current.tracker.revision,
        current.timeline and (context.scene.frame_float, shown_clip(context.scene)),
    )
    key = current.revision, in_view, format_distance(1.0, context.scene), isolation.is_on()
    if _picture.built_for != key:
        _picture.built_for, _picture.items = key, _build(current, context.scene)
        if not _tracing.is_running and _untraced(current):
            _tracing.start()
    return _picture.items


def _rows_in_view(current: KeptScan, rows: list[Pair]) -> list[Pair]:
    """The chosen row, then these."""
    chosen = [current.chosen] if current.chosen else []
    others = () if isolation.is_on() else (pair for pair in rows if pair != current.chosen)
    return [pair for pair in (*chosen, *others) if current.is_in_view(pair)]


def _detailed(current: KeptScan) -> list[Pair]:
    rows, in_sight = current.rows, _picture.in_sight
    if len(rows) > MOST_DETAILED and not current.timeline:  # Few of an animation's are of this moment.
        rows = rows[in_sight.start : in_sight.stop] or rows[:LIST_ROWS]
    return _rows_in_view(current, rows[:MOST_MARKED])[:MOST_DETAILED]


def _untraced(current: KeptScan) -> list[Pair]:
    return [pair for pair in _detailed(current) if _picture.traced.get(pair) != _bodies(current, pair)]


def _bodies(current: KeptScan, pair: Pair) -> list[Body]:
    return [current.body(name) for name in pair[:2]]


def _trace() -> Iterator[object]:
    """Outlines take too long to find while drawing."""
    while (current := _picture.scan) and (pairs := _untraced(current)[:_TRACED_TOGETHER]):
        _picture.traced.update({pair: _bodies(current, pair) for pair in pairs})  # A failure is not retried.
        bodies = {name: current.body(name) for pair in pairs for name in pair[:2]}
        outlines = yield from contact.outlines([current.findings[pair] for pair in pairs], bodies.__getitem__)
        _picture.outlines.update(zip(pairs, outlines, strict=True))
        current.redraw()


def _build(current: KeptScan, scene: bpy.types.Scene) -> list[Item]:
    detailed = _detailed(current)
    others = [pair for pair in _rows_in_view(current, current.rows[:MOST_MARKED]) if pair not in detailed]
    for pair in [pair for pair in _picture.traced if pair not in current.findings]:
        del _picture.traced[pair]
        _picture.outlines.pop(pair, None)
    if current.chosen not in detailed:
        return [
            *_faint(current, others),
            *_draw(current, detailed, 1.0, width=2),
            *_labels(current, detailed, scene),
        ]
    chosen = detailed[:1]
    if _picture.chosen_shapes[0] != (bodies := _bodies(current, chosen[0])):
        edges = [contact.shape_edges(body) for body in bodies]
        _picture.chosen_shapes = (
            bodies,
            [Lines(np.concatenate(edges), colors.faded(colors.WHITE, 0.5), 1)],
        )
    return [
        *_draw(current, detailed[1:], _BACKGROUND_OPACITY, width=1),
        *_picture.chosen_shapes[1],
        *_draw(current, chosen, 1.0, width=3),
        *_labels(current, chosen, scene),
    ]


def _faint(current: KeptScan, pairs: list[Pair]) -> Iterator[Item]:
    """Enough markers to show where the rest of the list is."""
    for verdict, look in LOOKS.items():
        if anchors := [
            each.point_b for each in map(current.findings.__getitem__, pairs) if each.verdict == verdict
        ]:
            yield Points(
                np.array(anchors), colors.faded(look.color, _BACKGROUND_OPACITY), 5, look.marker, _SPACING
            )


def _draw(current: KeptScan, detailed: list[Pair], opacity: float, width: int) -> list[Item]:
    items: list[Item] = []
    for verdict, look in LOOKS.items():
        color = colors.faded(look.color, opacity)
        pairs = [pair for pair in detailed if current.findings[pair].verdict == verdict]
        if pairs and verdict in ("near", "floating"):
            ends = np.array([_gap_ends(current.findings[pair]) for pair in pairs]).reshape(-1, 2, 3)
            items += [Lines(ends, color, width, dashed=True), Points(ends[:, 0], color, 4 + 2 * width)]
        elif pairs:
            segments = np.concatenate([_picture.outlines.get(pair, contact.NO_SEGMENTS) for pair in pairs])
            items.append(Lines(segments, color, width, dashed=verdict != "penetrating"))
        anchors = [current.findings[pair].point_b for pair in pairs]
        items.append(Points(np.array(anchors), color, 4 + 2 * width, look.marker))
    if opacity == 1:
        pushed = [(pair, push) for pair in detailed if (push := current.findings[pair].push) is not None]
        tails = np.array([current.findings[pair].point_b for pair, _ in pushed])
        items.append(Arrows(tails, tails + np.array([push for _, push in pushed]), PUSH_COLOR, width))
    return items


def _labels(current: KeptScan, pairs: list[Pair], scene: bpy.types.Scene) -> list[Item]:
    labels: list[Item] = []
    for pair in pairs:
        finding, start = current.findings[pair], current.findings[pair].point_b
        look = LOOKS[finding.verdict]
        if finding.push is not None:
            labels.append(Labels(start + finding.push, [f"push {push_text(finding, scene)}"], PUSH_COLOR))
        elif finding.verdict in ("near", "floating"):
            middle = _gap_ends(finding).mean(axis=0)
            labels.append(Labels(middle, [f"gap {format_distance(finding.gap, scene)}"], look.color))
        elif finding.verdict in ("penetrating", "contained"):
            labels.append(Labels(start, [f"intrusion {measure(finding, scene)}"], look.color))
        elif pair == current.chosen:
            labels.append(Labels(start, [finding.verdict], look.color))
    return labels


def _gap_ends(finding: Finding) -> Floats:
    return np.array([finding.point_a, finding.point_b])


_overlay = Overlay(compose)
_tracing = BackgroundTask(_trace)
_following = BackgroundTask(_follow_the_list)
