"""Changes that have not been keyed outlast everything that changes the frame for its own sake."""

import bpy
import pytest

from elbowroom.blender_addon.findings.animated_scan import scan_scene
from elbowroom.blender_addon.scene.animation.animated_scene import Source
from elbowroom.blender_addon.scene.bodies import read_bodies
from support.animations import animate, scan_animation, shot_through_wall
from support.clash_scenes import add, cube, report

ODD = 'a "b".c[0]\\'


def custom(owner, name, *values):
    for frame, value in enumerate(values, start=1):
        owner[name] = value
        owner.keyframe_insert(f'["{bpy.utils.escape_identifier(name)}"]', frame=frame)


@pytest.fixture
def unkeyed(scene):
    """Makes the changes, and gives a check that they are all still there."""
    shot_through_wall()
    crate, blink, pushed = (cube(name, (0, 9 * n, 9)) for n, name in enumerate(["Crate", "Blink", "Pushed"]))
    bone = add(bpy.ops.object.armature_add, "Rig").pose.bones[0]
    bone.name = ODD
    crate.shape_key_add()
    material = bpy.data.materials.new("Paint")
    if not material.node_tree:
        material.use_nodes = True
    crate.data.materials.append(material)
    socket = material.node_tree.nodes["Principled BSDF"].inputs["Roughness"]
    changes = [
        (crate, "location", (0, 0, 9), (1, 0, 9), (0, 0, 20)),
        (crate, "display_type", "WIRE", "SOLID", "BOUNDS"),
        (bone, "rotation_quaternion", (1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0)),
        (crate.shape_key_add(), "value", 0, 1, 0.25),
        (crate.modifiers.new("Row", "ARRAY"), "count", 1, 1, 3),
        (crate.constraints.new("LIMIT_SCALE"), "influence", 0, 1, 0.5),
        (blink, "hide_viewport", True, True, False),
        (blink, "scale", (1, 1, 1), (2, 2, 2), (3, 3, 3)),
        (pushed, "location", (0, 30, 0), (0, 31, 0), (5, 40, 0)),
        (socket, "default_value", 0, 1, 0.75),
        (scene, "gravity", (0, 0, -1), (0, 0, -2), (0, 0, -3)),
    ]
    for owner, path, first, second, _ in changes:
        animate(owner, path, {1: first, 2: second})
    custom(bone, ODD, 1.0, 2.0)
    custom(crate, "sizes", [1.0, 1.0], [2.0, 2.0])
    custom(crate, "gone", 1, 2)
    del crate["gone"]
    pushed.animation_data.nla_tracks.new().strips.new("Strip", 1, pushed.animation_data.action)
    pushed.animation_data.action = None
    marked, chosen = (add(bpy.ops.object.camera_add, name) for name in ("Marked", "Chosen"))
    scene.timeline_markers.new("Cut", frame=1).camera = marked
    scene.frame_set(1)
    for owner, path, *_, value in changes:
        setattr(owner, path, value)
        bpy.context.view_layer.update()
    bone[ODD], crate["sizes"][1], scene.camera = 7.0, 8.0, chosen

    def check():
        bpy.context.view_layer.update()
        for owner, path, *_, value in changes:
            found = getattr(owner, path)
            assert (tuple(found) if isinstance(value, tuple) else found) == value, path
        assert (bone[ODD], list(crate["sizes"]), scene.camera) == (7, [1, 8], chosen)
        shown = crate.evaluated_get(bpy.context.evaluated_depsgraph_get())
        assert shown.matrix_world.translation.z == 20 and len(shown.data.vertices) == 24

    check()
    return check


def test_a_scan_and_its_pictures(unkeyed, tmp_path):
    assert scan_animation(1, 3)["notices"] == []
    unkeyed()
    bpy.ops.elbowroom.export_report(filepath=str(tmp_path / "shot.html"))
    assert "data:image" in (tmp_path / "shot.html").read_text(encoding="utf-8")
    unkeyed()
    assert report()["notices"] == []  # Putting them back is not an edit.


def test_cancel_and_error(unkeyed, scene):
    job = scan_scene(Source(lambda owners: read_bodies(owners=owners)), 1, 9, None, 0.0)
    while scene.frame_current < 2:
        next(job)
    job.close()
    unkeyed()
    with pytest.raises(RuntimeError, match="before it starts"):
        bpy.ops.elbowroom.scan_animation(frame_start=5, frame_end=3)
    unkeyed()


def test_playing_a_simulation(scene):
    falling = cube("Falling", (0, 0, 3))
    bpy.ops.rigidbody.object_add()
    crate = animate(cube("Crate"), "location", {1: (9, 0, 0), 9: (9, 9, 0)})
    for frame in range(1, 6):
        scene.frame_set(frame)
    height, crate.location.z = falling.matrix_world.translation.z, 4
    scan_animation(7, 9)
    assert crate.location.z == 4 and falling.matrix_world.translation.z == height < 3
