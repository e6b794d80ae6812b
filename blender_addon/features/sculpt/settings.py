"""What the tool and the panel remember, and the operator properties that mirror it."""

from typing import TYPE_CHECKING, Any

import bpy

from ....core.deform import Brush

_FALLOFF_LOOKS = {
    "SMOOTH": ("SMOOTHCURVE", "A rounded hill that blends in at the rim"),
    "SPHERE": ("SPHERECURVE", "A dome with a steep rim"),
    "ROOT": ("ROOTCURVE", "A pointed dome with a steep rim"),
    "INVERSE_SQUARE": ("INVERSESQUARECURVE", "A rounded hill with a crease at the rim"),
    "SHARP": ("SHARPCURVE", "A spike that blends in at the rim"),
    "LINEAR": ("LINCURVE", "A cone"),
    "CONSTANT": ("NOCURVE", "Everything within the radius moves alike"),
}
_FALLOFF_ITEMS = [
    (name, name.replace("_", " ").title(), description, icon, number)
    for number, (name, (icon, description)) in enumerate(_FALLOFF_LOOKS.items())
]
_RADIUS: dict[str, Any] = {
    "name": "Radius",
    "description": "How far away neighbors follow, in world space. At 0, only the vertex and its copies move",
    "subtype": "DISTANCE",
    "min": 0.0,
    "precision": 3,
    "step": 0.2,
}
_STARTING_RADIUS = 0.03  # Of the object's diagonal.
_WHEEL_STEP = 1.1


class BrushProperties:
    """Mixed into both the settings and the operators."""

    radius: bpy.props.FloatProperty(**_RADIUS)  # type: ignore[valid-type]
    falloff: bpy.props.EnumProperty(  # type: ignore[valid-type]
        name="Falloff", description="How the pull fades toward the radius", items=_FALLOFF_ITEMS
    )
    connected: bpy.props.BoolProperty(  # type: ignore[valid-type]
        name="Connected",
        description="Measure over the surface and across seams, so that one lip can leave the other",
    )
    mirror: bpy.props.BoolProperty(  # type: ignore[valid-type]
        name="Mirror X", description="Repeat the move across the mesh's own plane of symmetry, left to right"
    )
    carry: bpy.props.BoolProperty(  # type: ignore[valid-type]
        name="Carry Selected",
        description="Move the other selected meshes too, such as eyes, teeth and brows",
    )


class PokeProperties:
    depth: bpy.props.FloatProperty(  # type: ignore[valid-type]
        name="Depth",
        description="How deep the dent starts, as a fraction of the radius",
        default=0.3,
        soft_min=-1.0,
        soft_max=1.0,
    )
    stiffness: bpy.props.FloatProperty(  # type: ignore[valid-type]
        name="Stiffness",
        description="Higher wobbles faster",
        default=250.0,
        min=1.0,
        soft_max=2000.0,
        step=500,
    )
    damping: bpy.props.FloatProperty(  # type: ignore[valid-type]
        name="Damping",
        description="Higher comes to rest sooner",
        default=6.0,
        min=0.0,
        soft_max=50.0,
        step=20,
    )


BRUSH_FIELDS = ("radius", "falloff", "connected", "mirror", "carry")
POKE_FIELDS = ("depth", "stiffness", "damping")


class ELBOWROOM_PG_sculpt(bpy.types.PropertyGroup, BrushProperties, PokeProperties):
    # No methods, here or in the bases: one in a property group makes the bpy 4.2 module crash at exit.
    if not TYPE_CHECKING:
        radius: bpy.props.FloatProperty(**_RADIUS, default=0.1)


def brush_of(options: BrushProperties) -> Brush:
    return Brush(options.radius, options.falloff, options.connected, options.mirror)


def carried_objects(options: BrushProperties, context: bpy.types.Context) -> list[bpy.types.Object]:
    selected = context.selected_objects if options.carry else None
    return [obj for obj in selected or () if obj.type == "MESH" and obj != context.active_object]


def suit_radius(settings: ELBOWROOM_PG_sculpt, obj: bpy.types.Object) -> None:
    """Models come in all sizes, so the first one pointed at sets the radius, unless the user has."""
    if not settings.is_property_set("radius"):
        settings.radius = _starting_radius(obj)


def step_radius(settings: ELBOWROOM_PG_sculpt, obj: bpy.types.Object, larger: bool) -> None:
    if settings.radius:
        settings.radius *= _WHEEL_STEP if larger else 1 / _WHEEL_STEP
    elif larger:
        settings.radius = _starting_radius(obj) / 4


def _starting_radius(obj: bpy.types.Object) -> float:
    return float(f"{_STARTING_RADIUS * obj.dimensions.length:.1g}")


def settings_of(context: bpy.types.Context) -> ELBOWROOM_PG_sculpt:
    return context.scene.elbowroom_sculpt  # type: ignore[union-attr]


def draw_brush(layout: bpy.types.UILayout, owner: Any) -> None:
    for name in BRUSH_FIELDS:
        layout.prop(owner, name)
