"""Settings that are saved with the scene. Add Bounds takes the same as arguments."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty

from ....core.bounds import FEWEST_VERTICES
from ...scene.bounds.engines import ENGINES
from ...scene.bounds.kinds import LABELS, ONLY_SHOWN, UNITY_VERTICES, Kind
from ...ui.drawing import redraw_viewports

DESCRIPTIONS: dict[Kind, str] = {
    "AABB": "Axis-aligned bounding box: the tightest box along the world's axes",
    "OBB": "Oriented bounding box: the smallest box, turned to fit",
    "LOCAL": "The box along the object's own axes, with its center and those axes",
    "EIGHT_CORNER": "The cheap box that engines often use: the local box's eight corners, boxed again",
    "SPHERE": "The smallest sphere",
    "CAPSULE": "A tight capsule",
    "HULL": "The convex hull",
}

KINDS = [
    *((kind, LABELS[kind], text) for kind, text in DESCRIPTIONS.items() if kind not in ONLY_SHOWN),
    ("HULLS", "Hulls", "Several convex hulls, which follow hollows and leave openings open"),
]

# Files store the numbers, so those must never change. Nor may the order of `KINDS`.
GROUP: dict[str, Any] = {
    "name": "One Per",
    "description": "What gets a bound of its own",
    "default": "OBJECT",
    "items": [
        ("OBJECT", "Object", "One bound for each object, with all its instances", 0),
        ("PART", "Loose Part", "One bound for each separate piece, and for each instance", 1),
        ("WHOLE", "Whole Set", "One bound around all the objects together", 2),
    ],
}
HULL_LIMIT: dict[str, Any] = {
    "name": "Hull Cap",
    "description": "Simplify a hull that has more vertices than this. It still encloses everything",
    "default": "PRESET",
    "items": [
        ("PRESET", "Automatic", "The exact hull for a bound, and the engine's preset for a collider", 3),
        ("NONE", "None", "The exact hull", 0),
        ("UNITY", "Unity", "At most 255 triangles, as Unity's convex Mesh Collider requires", 1),
        ("CUSTOM", "Custom", "At most a given number of vertices", 2),
    ],
}
MAX_VERTICES: dict[str, Any] = {
    "name": "Vertices",
    "description": "The most vertices that a hull may have",
    "default": ENGINES["PLAIN"].max_vertices,
    "min": FEWEST_VERTICES,
    "soft_max": 255,
}
MAX_HULLS: dict[str, Any] = {
    "name": "Hulls",
    "description": "The most hulls to use. Fewer are used if they fit well enough",
    "default": ENGINES["PLAIN"].max_hulls,
    "min": 1,
    "soft_max": 64,
}
NAMING: dict[str, Any] = {
    "name": "Name For",
    "description": "What the new objects are for, which sets their names and limits",
    "default": "PLAIN",
    "items": [
        ("PLAIN", "Blender", "After the source and the kind, as in Chair_OBB", 0),
        ("UNREAL", "Unreal", "As colliders for Unreal's FBX import, as in UBX_Chair_00", 1),
        ("UNITY", "Unity", "As in Chair_Hull, within the limit of a convex Mesh Collider", 3),
        ("GODOT", "Godot", "As colliders for Godot's import, as in Chair-convcolonly", 2),
    ],
}
_REDRAWS: dict[str, Any] = {"update": lambda _self, _context: redraw_viewports()}


def _load_preset(settings: Any, _context: bpy.types.Context) -> None:
    engine = ENGINES[settings.naming]
    settings.max_hulls, settings.collider_vertices = engine.max_hulls, engine.max_vertices


class ELBOWROOM_PG_bounds_settings(bpy.types.PropertyGroup):
    scope: EnumProperty(  # type: ignore[valid-type]
        name="Show For",
        description="Which objects to draw bounds for",
        items=[
            ("SELECTED", "Selected", "The selected objects", 0),
            ("VISIBLE", "All Visible", "Every visible object", 1),
        ],
        **_REDRAWS,
    )
    group: EnumProperty(**GROUP, **_REDRAWS)  # type: ignore[valid-type]
    hull_limit: EnumProperty(**HULL_LIMIT, **_REDRAWS)  # type: ignore[valid-type]
    max_vertices: IntProperty(**MAX_VERTICES, **_REDRAWS)  # type: ignore[valid-type]
    naming: EnumProperty(**NAMING, update=_load_preset)  # type: ignore[valid-type]
    collider_kind: EnumProperty(  # type: ignore[valid-type]
        name="Shape", description="The shape of the colliders", items=KINDS, default="HULLS"
    )
    max_hulls: IntProperty(**MAX_HULLS)  # type: ignore[valid-type]
    collider_vertices: IntProperty(**MAX_VERTICES)  # type: ignore[valid-type]
    error_percent: FloatProperty(  # type: ignore[valid-type]
        name="Error",
        description="The bulge that is good enough, as a share of the object's diagonal",
        subtype="PERCENTAGE",
        default=0.5,
        min=0.0,
        max=100.0,
        soft_max=10.0,
    )
    show_legend: BoolProperty(  # type: ignore[valid-type]
        name="Legend", description="Name the kinds that are shown, in the viewport", default=True, **_REDRAWS
    )
    show_sizes: BoolProperty(  # type: ignore[valid-type]
        name="Sizes",
        description="Label edge lengths with their axes, diameters (Ø) and a capsule's length (L)",
        default=True,
        **_REDRAWS,
    )


def settings_of(context: bpy.types.Context) -> Any:
    return context.scene.elbowroom_bounds  # type: ignore[union-attr]


def max_vertices_of(holder: Any) -> int | None:
    """The cap that settings or an operator ask for."""
    return {"UNITY": UNITY_VERTICES, "CUSTOM": holder.max_vertices}.get(holder.hull_limit)


def draw_hull_limit(layout: bpy.types.UILayout, holder: Any) -> None:
    layout.prop(holder, "hull_limit")
    if holder.hull_limit == "CUSTOM":
        layout.prop(holder, "max_vertices")
