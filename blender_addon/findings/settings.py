"""The scan's settings, which are saved with the scene. The Scan operator takes the same as arguments."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, PointerProperty, StringProperty

from ..ui.drawing import redraw_viewports

# Files store the numbers, so those must never change.
SCOPE: dict[str, Any] = {
    "name": "Scope",
    "description": "Which objects to check against which",
    "default": "VISIBLE",
    "items": [
        ("VISIBLE", "All Visible", "Every visible object against every other", 0),
        ("SELECTED", "Selected", "The selected objects against each other", 1),
        ("SELECTED_VS_REST", "Selected vs Rest", "The selected objects against the other visible ones", 2),
        ("COLLECTIONS", "Two Collections", "The objects of one collection against those of another", 3),
    ],
}
SHAPE: dict[str, Any] = {
    "name": "Shape",
    "description": "How to see each object",
    "default": "MESH",
    "items": [
        ("MESH", "Mesh", "The surface as it is displayed, with modifiers", 0),
        ("HULL", "Convex Hull", "The surface wrapped tight, with holes and hollows filled", 1),
        ("PHYSICS", "Rigid Body", "The collision shape and margin that a simulation uses", 2),
    ],
}
_LENGTH: dict[str, Any] = {"subtype": "DISTANCE", "min": 0.0, "precision": 4, "step": 0.1}
TOLERANCE: dict[str, Any] = _LENGTH | {
    "name": "Tolerance",
    "description": "Overlaps and gaps up to this count as touching",
}
CLEARANCE: dict[str, Any] = _LENGTH | {
    "name": "Clearance",
    "description": "Also list pairs that are closer than this",
}
PARTS: dict[str, Any] = {
    "name": "Loose Parts",
    "description": "Check each separate piece of an object on its own, as for an imported STL",
}
SELF_CHECK: dict[str, Any] = {
    "name": "Self-Check",
    "description": "Also find where each mesh passes through itself",
}
FLOATING: dict[str, Any] = {
    "name": "Floating Objects",
    "description": "Also find objects with no chain of contacts to the ground or the main body",
}
AGAINST_REST: dict[str, Any] = {
    "name": "Against Rest Pose",
    "description": "Set aside what overlaps in the rest pose too and gets no worse, as a limb's socket",
}
CLIPS: dict[str, Any] = {
    "name": "Clips",
    "description": "The actions or imported clips to scan, each over its own frames. * and ? are wildcards",
}


class ELBOWROOM_PG_clash_settings(bpy.types.PropertyGroup):
    scope: EnumProperty(**SCOPE)  # type: ignore[valid-type]
    collection_a: PointerProperty(  # type: ignore[valid-type]
        type=bpy.types.Collection, name="Check", description="The collection to check"
    )
    collection_b: PointerProperty(  # type: ignore[valid-type]
        type=bpy.types.Collection, name="Against", description="The collection to check it against"
    )
    shape: EnumProperty(**SHAPE)  # type: ignore[valid-type]
    use_tolerance: BoolProperty(  # type: ignore[valid-type]
        name="Set Tolerance",
        description="Use one tolerance for all pairs. When off, each pair's follows its size and thickness",
    )
    tolerance: FloatProperty(**TOLERANCE, default=0.001)  # type: ignore[valid-type]
    clearance: FloatProperty(**CLEARANCE)  # type: ignore[valid-type]
    parts: BoolProperty(**PARTS)  # type: ignore[valid-type]
    self_check: BoolProperty(**SELF_CHECK)  # type: ignore[valid-type]
    floating: BoolProperty(**FLOATING)  # type: ignore[valid-type]
    against_rest: BoolProperty(**AGAINST_REST)  # type: ignore[valid-type]
    use_clips: BoolProperty(  # type: ignore[valid-type]
        name="Every Clip", description="Scan each action or imported clip, in place of the playback range"
    )
    clips: StringProperty(**CLIPS, default="*")  # type: ignore[valid-type]
    show_overlay: BoolProperty(  # type: ignore[valid-type]
        name="Show in Viewport",
        description="Draw the listed pairs' crossings, pushes and gaps",
        default=True,
        update=lambda _self, _context: redraw_viewports(),
    )


def settings_of(context: bpy.types.Context) -> Any:
    return context.scene.elbowroom_clashes  # type: ignore[union-attr]
