"""Drawing in the 3D viewport. A feature makes an `Overlay`, and gives it the items to show.

Positions are in world space. Sizes are pixels at a UI scale of 1.
"""

from . import colors
from .labels import Labels
from .legend import Legend, LegendRow
from .lines import Lines
from .markers import Arrows, Points
from .overlay import Item, Overlay, redraw_viewports

__all__ = [
    "Arrows",
    "Item",
    "Labels",
    "Legend",
    "LegendRow",
    "Lines",
    "Overlay",
    "Points",
    "colors",
    "redraw_viewports",
]
