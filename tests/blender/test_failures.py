"""An error in the middle of Scan, Add Bounds or a sculpting operator leaves the file as it was."""

import gc
from collections import Counter

import bmesh
import bpy
import pytest

from support.clash_scenes import add, select
from support.faults import failing_in, file_state, watching_calls

OPS = bpy.ops.elbowroom
BRUSH = {"location": (0, 0, 1), "radius": 1.5, "carry": True}

# Plain reads and writes of Blender's data, and undoing itself, cannot be guarded against.
UNGUARDED = ("mesh_data", "fields", "custom_normals", "keys", "mesh_edit", "grab")
UNGUARDED += ("frames", "ui.operators")  # Reached from a handler or a poll, where Blender swallows errors.
UNGUARDED += ("summary", "wording")  # They only tell of the work, once it is done.


def split_ball(name, radius):
    """Every face is apart from its neighbours, and shaded smooth by custom normals."""
    obj = add(bpy.ops.mesh.primitive_ico_sphere_add, name, subdivisions=1, radius=radius)
    editable = bmesh.new()
    editable.from_mesh(obj.data)
    bmesh.ops.split_edges(editable, edges=editable.edges[:])
    editable.to_mesh(obj.data)
    editable.free()
    obj.data.shade_smooth()
    obj.data.normals_split_custom_set_from_vertices([each.co.normalized() for each in obj.data.vertices])
    return obj


def make_slider():
    OPS.grab_vertex(**BRUSH, target=(0, 0, 2), shape_key="Peak")


def bake():
    OPS.poke(**BRUSH, bake=True)


CASES = {
    "scan": (None, lambda: OPS.scan(scope="VISIBLE")),
    "add bounds": (None, lambda: OPS.add_bounds(kind="AABB", group="PART")),
    "grab the mesh": (None, lambda: OPS.grab_vertex(**BRUSH, target=(0.5, 0, 2))),
    "grab a new key": (None, make_slider),
    "bake a poke": (None, bake),
    "bake a second poke": (bake, bake),
    "weld seams": (make_slider, lambda: OPS.weld_seams()),
}


@pytest.mark.parametrize("case", CASES)
def test_an_error_in_any_module_changes_nothing(case):
    prepare, operate = CASES[case]

    def start_afresh():
        bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes, *bpy.data.collections, *bpy.data.actions])
        select(split_ball("Inner", 0.9), split_ball("Outer", 1))
        if OPS.clear_findings.poll():
            OPS.clear_findings()
        gc.collect()  # Empties the caches of geometry.
        if prepare:
            prepare()

    def calls_made():
        start_afresh()
        calls = []
        with watching_calls(calls.append):
            operate()
        return calls

    calls_made()  # Does what is done only once, so that the calls are the same from here on.
    counts = Counter(calls_made())
    modules = [module for module in counts if not any(module.endswith(f".{each}") for each in UNGUARDED)]
    assert len(modules) > 5
    for module in modules:
        number = 0 if case == "scan" else counts[module] - 1  # A scan's later calls depend on the clock.
        start_afresh()
        before = file_state()
        with pytest.raises(RuntimeError, match="on purpose"), failing_in(module, number):
            operate()
        assert file_state() == before, module
