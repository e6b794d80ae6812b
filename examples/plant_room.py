"""Make a small plant room with one of each kind of finding. Usage: plant_room.py OUT.blend

The tutorial's plant_room.blend is made by this, with bpy 4.2 so that every supported Blender opens it.
"""

import math
import sys
from pathlib import Path

import bpy
from mathutils import Vector

Triple = tuple[float, float, float]

ALONG_X = (0.0, math.pi / 2, 0.0)
ALONG_Y = (math.pi / 2, 0.0, 0.0)


COLORS = {
    "Floor": (0.45, 0.42, 0.38),
    "Wall": (0.75, 0.75, 0.72),
    "Pipe": (0.3, 0.5, 0.75),
    "Beam": (0.6, 0.4, 0.3),
    "Tank": (0.4, 0.6, 0.5),
    "Crate": (0.65, 0.55, 0.35),
    "Crate.001": (0.65, 0.55, 0.35),
}


def name_it(name: str) -> None:
    assert bpy.context.object
    bpy.context.object.name = name


def box(name: str, center: Triple, size: Triple) -> None:
    bpy.ops.mesh.primitive_cube_add(size=1, location=center, scale=size)
    name_it(name)


def cylinder(name: str, center: Triple, radius: float, length: float, turn: Triple = (0, 0, 0)) -> None:
    bpy.ops.mesh.primitive_cylinder_add(radius=radius, depth=length, location=center, rotation=turn)
    name_it(name)


def build() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    box("Floor", (0, 0, -0.1), (6, 4, 0.2))
    box("Wall", (0, 1.9, 1.4), (6, 0.2, 2.8))

    # The pipe cuts 40 mm into the beam, and passes 60 mm under the tray.
    cylinder("Pipe", (0, 0.6, 2.2), 0.1, 5, ALONG_X)
    box("Beam", (-1, -0.2, 2.46), (0.25, 3, 0.4))
    box("Cable Tray", (1.2, -0.2, 2.41), (0.4, 3, 0.1))

    # The tank has sunk 30 mm into the floor, and has a valve inside it.
    cylinder("Tank", (-1.9, -0.6, 0.72), 0.55, 1.5)
    cylinder("Valve", (-1.9, -0.6, 0.9), 0.08, 0.3, ALONG_Y)

    # The crate was copied and never moved.
    box("Crate", (1.8, -0.9, 0.3), (0.8, 0.6, 0.6))
    box("Crate.001", (1.8, -0.9, 0.3), (0.8, 0.6, 0.6))

    # The pipe goes through the hanger without meeting it, which their bounding boxes cannot tell.
    bpy.ops.mesh.primitive_torus_add(
        location=(0.2, 0.6, 2.2), rotation=ALONG_X, major_radius=0.26, minor_radius=0.03
    )
    name_it("Hanger")


def dress() -> None:
    """The file opens with the room in view, in colour, and with nothing selected."""
    for name, color in COLORS.items():
        material = bpy.data.materials.new(name)
        material.diffuse_color = (*color, 1)  # type: ignore[assignment]
        bpy.data.objects[name].active_material = material
    bpy.ops.object.select_all(action="DESELECT")
    for area in bpy.data.screens["Layout"].areas:
        if isinstance(space := area.spaces.active, bpy.types.SpaceView3D) and (view := space.region_3d):
            view.view_location, view.view_distance = Vector((0.3, 0, 0.9)), 7
            view.view_rotation = Vector((0.3, -1, 0.25)).to_track_quat("Z", "Y")
            space.overlay.show_cursor = False


if __name__ == "__main__":
    if len(sys.argv) < 2 or not sys.argv[-1].endswith(".blend"):
        sys.exit(__doc__)
    path = Path(sys.argv[-1]).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    build()
    dress()
    bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=True)
