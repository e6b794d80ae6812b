"""Moves set the keys that Blender's own Move sets, and say when a move will be lost."""

import bpy
import pytest

from support.clash_scenes import cube, scan, select
from support.move_scenes import adopt, floor, move, where

LOST = "the move is lost when the frame changes: "


def push(crate):
    scan()
    select()
    bpy.ops.elbowroom.apply_push(index=0)


MOVES = {
    "separate": lambda crate: move("separate", crate),
    "drop": lambda crate: move("drop", crate),
    "slide": lambda crate: move("slide", crate, offset=(0, 0, 0.25)),
    "apply push": push,
}


def keyed_cube(name, y=0):
    """It is sunk 0.25 into the floor."""
    obj = cube(name, (0, y, 0.75))
    for frame in 1, 10:
        obj.keyframe_insert("location", frame=frame)
    return obj


@pytest.fixture
def crate():
    floor()
    return keyed_cube("Crate")


@pytest.fixture
def tools():
    """With Auto Keying on. Preferences outlive the file, so they are put back."""
    edit = bpy.context.preferences.edit
    saved = edit.use_keyframe_insert_available, edit.use_auto_keyframe_insert_needed
    bpy.context.scene.tool_settings.use_keyframe_insert_auto = True
    yield bpy.context.scene.tool_settings
    edit.use_keyframe_insert_available, edit.use_auto_keyframe_insert_needed = saved


def height_on_coming_back(obj):
    scene = bpy.context.scene
    for frame in scene.frame_current + 1, scene.frame_current:
        scene.frame_set(frame)
    return where(obj)[2]


def keys(obj):
    action = obj.animation_data and obj.animation_data.action
    if not action:
        return {}
    holder = action if bpy.app.version < (4, 4) else action.layers[0].strips[0].channelbags[0]
    return {
        (curve.data_path, curve.array_index): [point.co.x for point in curve.keyframe_points]
        for curve in holder.fcurves
    }


@pytest.mark.parametrize("name", MOVES)
def test_with_auto_keying_a_move_is_kept(crate, tools, told, name):
    bpy.context.scene.frame_set(4)
    MOVES[name](crate)
    assert LOST not in told() and height_on_coming_back(crate) == pytest.approx(1, abs=1e-3)
    assert bpy.context.selected_objects == ([] if name == "apply push" else [crate])


@pytest.mark.parametrize("name", MOVES)
def test_without_it_no_key_is_set_and_the_user_is_warned(crate, told, name):
    before = keys(crate)
    MOVES[name](crate)
    assert LOST + "Crate" in told() and keys(crate) == before
    assert height_on_coming_back(crate) == 0.75


@pytest.mark.parametrize("is_keyed", [False, True])
@pytest.mark.parametrize("frame", [1, 4])
@pytest.mark.parametrize(
    "setting", ["plain", "replace", "available", "not only needed", "Location", "Rotation"]
)
def test_the_keys_are_those_of_blenders_move(tools, told, setting, frame, is_keyed):
    scene, edit = bpy.context.scene, bpy.context.preferences.edit
    floor()
    ours, theirs = (keyed_cube(n, y) if is_keyed else cube(n, (0, y, 0.75)) for n, y in (("A", 0), ("B", 5)))
    tools.auto_keying_mode = "REPLACE_KEYS" if setting == "replace" else "ADD_REPLACE_KEYS"
    edit.use_keyframe_insert_available = setting == "available"
    edit.use_auto_keyframe_insert_needed = setting != "not only needed"
    if setting in scene.keying_sets_all:
        scene.keying_sets_all.active, tools.use_keyframe_insert_keyingset = (
            scene.keying_sets_all[setting],
            True,
        )
    scene.frame_set(frame)
    select(theirs)
    bpy.ops.transform.translate(value=(0, 0, 0.25))
    move("separate", ours)
    assert keys(ours) == keys(theirs)
    assert (LOST in told()) == (height_on_coming_back(ours) == 0.75)


def test_only_what_moved_is_keyed_and_a_child_is_too(crate, tools, told):
    child, clear = keyed_cube("Child", 4), cube("Clear", (5, 0, 3))
    adopt(crate, child)
    child.location.z = 0.5
    bpy.context.scene.frame_current = 1
    child.keyframe_insert("location")
    tools.use_transform_skip_children = True
    move("separate", crate, child, clear)
    assert "Moved 2 objects\n" in told() and not keys(clear) and tools.use_transform_skip_children
    assert [height_on_coming_back(obj) for obj in (crate, child)] == pytest.approx([1, 1], abs=1e-3)


def test_a_key_on_another_axis_is_no_cause_to_warn_but_a_strip_is(told):
    floor()
    sideways, played = cube("Sideways", (0, 5, 0.75)), keyed_cube("Played")
    sideways.keyframe_insert("location", index=0)
    animation = played.animation_data
    animation.nla_tracks.new().strips.new("Strip", 1, animation.action)
    animation.action = None
    move("separate", sideways, played)
    assert LOST + "Played\n" in told()
