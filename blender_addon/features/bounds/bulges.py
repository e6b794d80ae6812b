"""The marker on the worst bulge of the selected sets of hulls."""

import bpy
import numpy as np

from ...scene.bounds.records import bulge_of
from ...ui.drawing import Item, Labels, Overlay, Points, colors
from ...ui.units import format_length

_MOST_READ = 500  # Selected objects, in one redraw.
_EXACT = 1e-4  # A smaller share of the diagonal is not worth a marker.


def _compose(context: bpy.types.Context) -> list[Item]:
    assert context.scene
    bulges = filter(None, map(bulge_of, (context.selected_objects or ())[:_MOST_READ]))
    # Every hull of a set knows the set's bulge.
    marked = list({np.float32(each.point).tobytes(): each for each in bulges if each.share > _EXACT}.values())
    if not marked:
        return []
    points = [each.point for each in marked]
    texts = [f"Worst bulge {format_length(each.length, context.scene)}" for each in marked]
    return [Points(points, colors.RED, 11, "DIAMOND"), Labels(points, texts)]


overlay = Overlay(_compose)
