"""Movements that start and end between the regular samples, and times finer than Blender's own."""

import bpy
import numpy as np
import pytest

from support.animations import (
    animate,
    ball,
    block,
    curves_of,
    intervals,
    scan_animation,
    shot_through_wall,
    wall,
)
from support.clash_scenes import add, collection_of, cube, instance

PEAK, WIDTH = 2.12, 0.04
OUT, IN = (-5, 0, 0), (0, 0, 0)
# The ball is in the wall for the last 0.054 of its 5 units, on the way in and on the way out.
HALF = WIDTH * 0.054 / 5


def dart(owner, path="location", out=OUT, deep=IN, peak=PEAK, width=WIDTH):
    return animate(owner, path, {peak - width: out, peak: deep, peak + width: out})


def assert_darts(document, peaks, half=HALF):
    (frames,) = intervals(document).values()
    np.testing.assert_allclose(frames, np.add.outer(peaks, [-half, half]), atol=0.001, rtol=0)


def empty():
    return add(bpy.ops.object.empty_add, "Carrier")


def by_parent(obj):
    obj.parent = dart(empty())


def by_constraint_target(obj):
    obj.constraints.new("COPY_LOCATION").target = dart(empty())


def by_constraint_influence(obj):
    obj.location = OUT
    constraint = obj.constraints.new("COPY_LOCATION")
    constraint.target = empty()
    dart(constraint, "influence", 0, 1)


def by_driver_input(obj):
    material = dart(bpy.data.materials.new("Input"), "roughness", 1, 0)
    driver = obj.driver_add("location", 0).driver
    target = driver.variables.new().targets[0]
    target.id_type, target.id, target.data_path = "MATERIAL", material, "roughness"
    driver.expression = "-5 * var"


def by_driver_curve(obj):
    curve = obj.driver_add("location", 0)
    curve.driver.expression = "frame"
    curve.keyframe_points.clear()
    for modifier in list(curve.modifiers):
        curve.modifiers.remove(modifier)
    for frame, x in (1, -5), (PEAK - WIDTH, -5), (PEAK, 0), (PEAK + WIDTH, -5), (9, -5):
        curve.keyframe_points.insert(frame, x).interpolation = "LINEAR"


def by_shape_key(obj):
    obj.location = OUT
    obj.shape_key_add()
    key = obj.shape_key_add()
    for point in key.data:
        point.co.x += 5
    dart(key, "value", 0, 1)


def by_bone(obj):
    rig = add(bpy.ops.object.armature_add, "Rig")
    obj.vertex_groups.new(name="Bone").add(range(len(obj.data.vertices)), 1, "REPLACE")
    obj.modifiers.new("Skin", "ARMATURE").object = rig
    dart(rig.pose.bones[0])


def within_a_collection_instance(obj):
    instance(collection_of("Inner", dart(obj), in_scene=False), "Copy")


@pytest.mark.parametrize(
    "move",
    [
        dart,
        by_parent,
        by_constraint_target,
        by_constraint_influence,
        by_driver_input,
        by_driver_curve,
        by_shape_key,
        by_bone,
        within_a_collection_instance,
    ],
)
def test_a_dart_between_samples(move):
    wall()
    move(ball())
    document = scan_animation(1, 3)
    assert_darts(document, [PEAK])
    assert document["findings"][0]["worst_frame"] == pytest.approx(PEAK, abs=0.001)


def test_an_object_that_is_shown_only_between_samples():
    wall()
    dart(ball(), "hide_viewport", True, False)
    assert_darts(scan_animation(1, 3), [PEAK + WIDTH / 2], WIDTH / 2)


def as_strip(obj, **settings):
    """The action runs from 1 to 3, and the strip starts at 4."""
    animation = animate(obj, "location", {1: OUT, 3: OUT}).animation_data
    strip = animation.nla_tracks.new().strips.new("Strip", 4, animation.action)
    animation.action = None
    for name, value in settings.items():
        setattr(strip, name, value)
    return strip


@pytest.mark.parametrize(
    ("settings", "peaks"),
    [
        ({}, [5.12]),
        ({"frame_start_ui": 4.5}, [5.62]),
        ({"scale": 0.55}, [4.616]),
        ({"use_reverse": True}, [4.88]),
        ({"repeat": 2.7, "scale": 0.75}, [4.84, 6.34, 7.84]),
        ({"repeat": 1.5, "use_reverse": True}, [4.88, 6.88]),
        ({"action_frame_start": 1.5}, [4.62]),
    ],
)
def test_a_dart_in_a_strip(settings, peaks):
    wall()
    as_strip(dart(ball()), **settings)
    assert_darts(scan_animation(3, 9), peaks)


def test_a_strip_whose_time_is_animated():
    wall()
    strip = as_strip(dart(ball()), use_animated_time=True)
    keys = strip.fcurves.find("strip_time").keyframe_points
    keys.clear()
    for frame, time in (4, 1), (5, 3), (6, 1):
        keys.insert(frame, time).interpolation = "LINEAR"
    assert_darts(scan_animation(3, 7), [4.56, 5.44])


@pytest.mark.parametrize(
    ("mode", "peaks"),
    [("REPEAT", [-1.88, 0.12, 2.12, 4.12, 6.12]), ("MIRROR", [-1.88, -0.12, 2.12, 3.88, 6.12])],
)
def test_a_dart_in_every_cycle(mode, peaks):
    wall()
    for curve in curves_of(animate(dart(ball()), "location", {1: OUT, 3: OUT})):
        cycles = curve.modifiers.new("CYCLES")
        cycles.mode_before = cycles.mode_after = mode
    assert_darts(scan_animation(-3, 7), peaks)


def test_whole_frames_that_time_remapping_squeezes_into_a_dart(scene):
    wall()
    dart(ball(), peak=53, width=1)
    scene.render.frame_map_old, scene.render.frame_map_new = 100, 4
    assert_darts(scan_animation(1, 3), [PEAK])


def test_keys_on_whole_frames_cost_nothing():
    def looks(keys):
        obj = animate(ball(), "location", {frame: (9, round(frame), 0) for frame in keys})
        seen = []
        bpy.app.handlers.frame_change_pre.append(note := lambda *_: seen.append(1))
        try:
            scan_animation(1, 21)
        finally:
            bpy.app.handlers.frame_change_pre.remove(note)
            bpy.data.objects.remove(obj)
        return len(seen)

    wall()
    as_imported = np.round(np.arange(1, 22) / 24, 5) * 24
    assert looks([1, 21]) == looks(range(1, 22)) == looks(as_imported.tolist()) == 5 * 20 + 3


@pytest.mark.parametrize("first", [1, 1500, 90_000])
def test_sliding_is_proven_between_keys_that_are_off_the_frame(first):
    block("Floor", (0, 0, -0.5), (40, 40, 1))
    animate(cube("Box"), "location", {first + 0.8 * key: (key, key % 2, 1) for key in range(4)})
    document = scan_animation(first, first + 2)
    assert not intervals(document) and document["animation"]["unproven"] == []


@pytest.mark.parametrize("deforms", [False, True])
@pytest.mark.parametrize("first", [9000, 500_000])
def test_a_clash_briefer_than_blenders_step_of_time(first, deforms):
    wall()
    obj = ball(location=(-130, 0, 0), radius=0.02)
    if deforms:
        obj.shape_key_add()
        key = obj.shape_key_add()
        for point in key.data:
            point.co.x += 300
        animate(key, "value", {first: 0, first + 1: 1})
    else:
        animate(obj, "location", {first: (-130, 0, 0), first + 1: (170, 0, 0)})
    assert_darts(scan_animation(first, first + 1), [first + 130 / 300], 0.024 / 300)


@pytest.mark.parametrize("first", [1.3, 300.3, 90_000])
def test_a_jump_passes_through_nothing_at_any_time(first):
    shot_through_wall(first, first + 1, "CONSTANT")
    assert scan_animation(int(first), int(first) + 2)["findings"] == []
