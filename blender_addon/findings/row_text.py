"""Two names in one row. Blender would cut off the second, and names often differ only at the end."""

from collections.abc import Callable

import blf
import bpy

from ..ui.drawing.view import ui_scale

_MARGINS = 128  # At a UI scale of 1: the tabs, the list's edges, its scroll bar and the icon.


def fit_names(context: bpy.types.Context, first: str, second: str, beside: str) -> str:
    """Both names, as far as they fit in the sidebar's list beside another text."""
    assert context.region and context.preferences
    blf.size(0, context.preferences.ui_styles[0].widget.points * ui_scale())
    room = context.region.width - _MARGINS * ui_scale() - blf.dimensions(0, beside)[0]
    return shortened_pair(first, second, lambda text: blf.dimensions(0, text)[0] <= room)


def shortened_pair(first: str, second: str, fits: Callable[[str], bool]) -> str:
    """The longer name gives way first, from its middle."""
    for length in range(max(len(first), len(second), 3), 2, -1):
        text = f"{_shortened(first, length)}, {_shortened(second, length)}"
        if fits(text):
            break
    return text


def _shortened(name: str, length: int) -> str:
    if len(name) <= length:
        return name
    tail = length // 2
    return f"{name[: length - tail - 1]}…{name[-tail:]}"
