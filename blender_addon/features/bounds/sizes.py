"""A bound's sizes. The panel and the viewport both show these, so the two always agree."""

from typing import NamedTuple

import bpy
import numpy as np

from ....core.base import Floats
from ...scene.bounds.kinds import BOXES, Bound, without_noise
from ...ui.units import format_length

_EDGE_MIDDLES = np.array([(0.0, -1.0, -1.0), (1.0, 0.0, -1.0), (1.0, -1.0, 0.0)])
# Each kind of box has its sizes on other edges, since the boxes often coincide.
_LABELLED_SIDE = {"AABB": (1, 1, 1), "LOCAL": (1, -1, -1), "OBB": (-1, 1, -1), "EIGHT_CORNER": (-1, -1, 1)}


class Size(NamedTuple):
    position: Floats
    letter: str
    length: float
    span: float  # The whole bound's longest size.

    def text(self, scene: bpy.types.Scene) -> str:
        return f"{self.letter} {format_length(self.length, scene)}"


def sizes_of(bound: Bound) -> list[Size]:
    """A box's edges, a sphere's diameter, and a capsule's diameter and overall length."""
    if bound.hull:
        return []
    lengths = without_noise(2 * bound.half_sizes, bound).tolist()
    span = max(lengths)
    if bound.kind in BOXES:
        places = bound.to_world(_EDGE_MIDDLES * _LABELLED_SIDE[bound.kind] * bound.half_sizes)
        # An OBB's axes are not the world's or the object's.
        letters = "UVW" if bound.kind == "OBB" else "XYZ"
        return [Size(*each, span) for each in zip(places, letters, lengths, strict=True)]
    top, side = bound.to_world(np.diag(bound.half_sizes)[[2, 0]])
    diameter = Size(top, "Ø", lengths[0], span)
    return [diameter, Size(side, "L", lengths[2], span)] if bound.half_height else [diameter]
