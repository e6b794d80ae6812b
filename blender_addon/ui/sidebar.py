"""What the panels of the Elbow Room tab share."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

import blf
import bpy

from .drawing.view import ui_scale

if TYPE_CHECKING:
    from bpy.stub_internal.rna_enums import IconItems

# In pixels at a UI scale of 1.
_MARGINS = 62  # The tabs, the panel's edges and a box round the text.
_ICON = 26


class SidebarPanel(bpy.types.Panel):
    """The base of our panels. It is not registered itself."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Elbow Room"


def field(layout: bpy.types.UILayout, label: str) -> bpy.types.UILayout:
    """Draw a label, and give the room beside it."""
    split = layout.split(factor=0.36, align=True)
    split.label(text=label)
    return split.row(align=True)


def text_width(text: str) -> float:
    """In pixels, as a label shows it."""
    assert bpy.context.preferences
    blf.size(0, bpy.context.preferences.ui_styles[0].widget.points * ui_scale())
    return blf.dimensions(0, text)[0]


def draw_wrapped(
    layout: bpy.types.UILayout, context: bpy.types.Context, text: str, icon: "IconItems" = "NONE"
) -> None:
    """Show text on as many lines as the sidebar's width calls for, where a label would cut it off."""
    assert context.region
    scale = ui_scale()
    room = context.region.width - (_MARGINS + (0 if icon == "NONE" else _ICON)) * scale
    column = layout.column(align=True)
    column.scale_y = 0.8
    for line in wrap(text, lambda line: text_width(line) <= room):
        column.label(text=line, icon=icon, translate=False)
        if icon != "NONE":
            icon = "BLANK1"


def wrap(text: str, fits: Callable[[str], bool]) -> list[str]:
    """Break text between words. A word that is too long, such as an object's name, is broken too."""
    lines: list[str] = []
    for word in re.findall(r"[\S\xa0]+", text):  # A no-break space does not part words.
        if lines and fits(f"{lines[-1]} {word}"):
            lines[-1] += f" {word}"
            continue
        while word:
            end = next((end for end in range(len(word), 1, -1) if fits(word[:end])), 1)
            lines.append(word[:end])
            word = word[end:]
    return lines
