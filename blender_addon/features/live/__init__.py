"""Live and Measure Gap: answers that follow the scene. Off, they have no handler and no timer."""

from ...ui.registration import Feature
from . import operators, panels, ruler

FEATURE = Feature(
    modules=[operators],
    menu=["live", "measure_gap", "clear_gap"],
    appended={"ELBOWROOM_PT_clashes": panels.draw},
    clean_up=[ruler.clear],
)
