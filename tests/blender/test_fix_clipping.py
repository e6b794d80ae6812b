"""Fix Clipping through its operator, judged on the meshes as Blender displays them."""

import json

import bpy
import numpy as np
import pytest
from mathutils.bvhtree import BVHTree
from scipy.spatial import cKDTree

from elbowroom.blender_addon.edit import clipping as fixing
from elbowroom.core.base import finish
from support import garments, meshes
from support.garments import shifted, trunk, tube
from support.sculpting import (
    activate,
    add_key,
    copies,
    import_model,
    key_of,
    mesh_object,
    offsets,
    shown,
    state,
    values,
)

KEY = "Fix Clipping"
SHIRT = shifted(tube(0.16, 0.5), (0.025, 0, 0))


def dressed(shirt=SHIRT, body=None):
    body = mesh_object(*(body or trunk()), "Body")
    return activate(mesh_object(*shirt, "Shirt"), body), body


def displayed(obj):
    mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    return shown(obj), values(mesh.loop_triangles, "vertices").astype(int)


def tree(obj):
    return BVHTree.FromPolygons(*(array.tolist() for array in displayed(obj)))


@pytest.fixture
def scan(tmp_path):
    def findings(clearance=0.0):
        bpy.ops.elbowroom.scan(clearance=clearance)
        bpy.ops.elbowroom.export_report(filepath=str(tmp_path / "report.json"))
        found = json.loads((tmp_path / "report.json").read_text())["findings"]
        return [each for each in found if "Shirt" in (each["a"], each["b"])]

    return findings


@pytest.fixture
def clears(scan):
    def check(shirt, *obstacles, **options):
        gap = options.get("gap", 0.002)
        assert any(tree(shirt).overlap(tree(each)) for each in obstacles)
        assert bpy.ops.elbowroom.fix_clipping(**options) == {"FINISHED"}
        assert scan(0.999 * gap) == []
        for obstacle in map(tree, obstacles):
            assert not tree(shirt).overlap(obstacle)
            points = garments.samples(displayed(shirt), 2)
            assert all(obstacle.find_nearest(point, 0.995 * gap)[0] is None for point in points.tolist())

    return check


def run(shirt, *others, gap=0.002):
    return fixing.fix_clipping(shirt, list(others), gap, 0.0, "")


def account(*objects):
    return finish(run(*objects))


def test_a_shirt_pushed_into_the_makehuman_torso(clears):
    body = import_model("char_makehuman_shapekeys.glb")
    pattern = shifted(garments.torso_shirt(displayed(body)), (0, 0.02, 0))
    shirt = activate(mesh_object(*pattern, "Shirt"), body)
    before, skin, body_before = shown(shirt), tree(body), state(body)[:4]
    nearest = [skin.find_nearest(point) for point in before.tolist()]
    height = np.array(
        [np.dot(point - on, normal) for point, (on, normal, *_) in zip(before, nearest, strict=True)]
    )
    clears(shirt, body)
    moves = shown(shirt) - before
    far = cKDTree(before[height < 0.002]).query(before)[0] > 0.08
    assert far.mean() > 0.2 and not moves[far].any()
    assert np.linalg.norm(moves, axis=1).max() < 1.5 * (0.002 - height.min())
    assert garments.strain(pattern, moves) < 0.6
    assert state(body)[:4] == body_before


def test_the_change_is_all_in_one_shape_key(clears):
    shirt, body = dressed()
    before = shown(shirt)
    clears(shirt, body)
    assert shirt.data.shape_keys.key_blocks.keys() == ["Basis", KEY]
    key_of(shirt, KEY).value = 0
    assert (shown(shirt) == before).all() and (values(shirt.data.vertices) == before).all()


@pytest.mark.parametrize(
    "stack",
    [
        ["SOLIDIFY"],
        ["SUBSURF"],
        ["SOLIDIFY", "SUBSURF"],
        ["SUBSURF", "SOLIDIFY"],
        ["TRIANGULATE", "DECIMATE"],
    ],
    ids="+".join,
)
def test_modifiers_are_cleared_as_displayed(clears, stack):
    shirt, body = dressed(shifted(tube(0.17, 0.5, 12, 6), (0.03, 0, 0)))
    for kind in stack:
        modifier = shirt.modifiers.new(kind, kind)
        if kind == "DECIMATE":
            modifier.ratio = 0.7
    clears(shirt, body)
    assert garments.share_inside(displayed(shirt), trunk()) == 0
    assert np.linalg.norm(offsets(shirt, KEY), axis=1).max() < 0.06


def test_a_mirrored_half_clears_on_both_sides_and_stays_joined(clears):
    whole = tube(0.16, 0.5)
    shirt, body = dressed(garments.part(whole, whole[0][:, 0] > -1e-9), shifted(trunk(), (-0.02, 0.02, 0)))
    shirt.modifiers.new("Mirror", "MIRROR")
    clears(shirt, body)
    assert len(shown(shirt)) == len(whole[0])


def skin(obj, armature):
    lower, upper = (obj.vertex_groups.new(name=name) for name in ("Lower", "Upper"))
    for vertex in obj.data.vertices:
        share = min(max(0.5 + vertex.co.z * (2 if obj.name == "Body" else 4), 0), 1)
        lower.add([vertex.index], 1 - share, "REPLACE")
        upper.add([vertex.index], share, "REPLACE")
    obj.modifiers.new("Armature", "ARMATURE").object = armature


def test_a_posed_pair_is_cleared_in_its_pose(clears):
    armature = bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig"))
    bpy.context.scene.collection.objects.link(armature)
    activate(armature)
    bpy.ops.object.mode_set(mode="EDIT")
    for name in "Lower", "Upper":
        armature.data.edit_bones.new(name).tail = (0, 0, 0.3)
    bpy.ops.object.mode_set(mode="OBJECT")
    shirt, body = dressed(tube(0.157, 0.5), trunk(rows=24))
    for obj in shirt, body:
        skin(obj, armature)
    armature.pose.bones["Lower"].rotation_quaternion = (0.7, 0, 0.7, 0)
    armature.pose.bones["Upper"].rotation_quaternion = (0.65, 0.3, 0.65, 0.3)
    activate(shirt, body, armature)
    before = shown(shirt)
    clears(shirt, body)
    assert np.linalg.norm(shown(shirt) - before, axis=1).max() < 0.05


def test_split_seams_stay_closed_under_uneven_mirrored_scale(clears):
    shirt, body = dressed(meshes.split((SHIRT[0] / (-3, 0.2, 10), SHIRT[1])))
    shirt.scale = (-3, 0.2, 10)
    first, second = copies(shown(shirt))
    clears(shirt, body, gap=0.005)
    assert len(first) and (shown(shirt)[first] == shown(shirt)[second]).all()
    assert garments.gap_between(displayed(shirt), displayed(body)) < 0.007


def test_other_shape_keys_count_and_are_kept(clears):
    shirt, body = dressed(tube(0.16, 0.5))
    add_key(shirt, "Slouch", (0.05, 0, 0), value=0.5)
    add_key(shirt, "Off", (0, 0, 1))
    before = state(shirt)[1]
    clears(shirt, body)
    assert state(shirt)[1][:3] == before
    assert np.linalg.norm(offsets(shirt, KEY), axis=1).max() < 0.025


def test_a_second_run_changes_nothing_and_a_wider_gap_adds_to_the_key(clears, scan):
    shirt, body = dressed()
    clears(shirt, body)
    once = state(shirt)
    assert bpy.ops.elbowroom.fix_clipping() == {"FINISHED"}
    assert state(shirt) == once
    bpy.ops.elbowroom.fix_clipping(gap=0.01)
    assert shirt.data.shape_keys.key_blocks.keys() == ["Basis", KEY] and scan(0.00999) == []


def test_a_fix_that_is_turned_off_is_kept_for_its_own_pose(clears):
    shirt, body = dressed()
    clears(shirt, body)
    key_of(shirt, KEY).value, first = 0, offsets(shirt, KEY)
    body.location.x = 0.05
    clears(shirt, body)
    assert (offsets(shirt, KEY) == first).all() and key_of(shirt, KEY).value == 0
    assert offsets(shirt, f"{KEY}.001").any()


def test_a_named_key_and_a_given_falloff(clears):
    sheet = meshes.grid(1.0, 40)
    shirt, body = dressed(sheet, shifted(meshes.ball(0.05), (0, 0, -0.04)))
    clears(shirt, body, shape_key="Bump", falloff_distance=0.2)
    moved = np.linalg.norm(sheet[0][offsets(shirt, "Bump").any(axis=1)], axis=1)
    assert 0.17 < moved.max() < 0.26


def test_a_clear_shirt_gets_no_key():
    shirt, body = dressed(tube(0.17, 0.5))
    before = state(shirt)
    assert account(shirt, body).summary == "Shirt is clear already"
    assert state(shirt) == before


def test_instances_are_obstacles_and_unselected_objects_are_not(scan):
    shirt, body = dressed()
    collection = bpy.data.collections.new("Figure")
    collection.objects.link(body)
    bpy.context.scene.collection.objects.unlink(body)
    figure = bpy.data.objects.new("Figure", None)
    figure.instance_type, figure.instance_collection = "COLLECTION", collection
    bpy.context.scene.collection.objects.link(figure)
    mesh_object(*meshes.box(0.05, (0.185, 0, 0)), "Brooch")
    activate(shirt, figure)
    bpy.ops.elbowroom.fix_clipping()
    assert [{each["a"], each["b"]} for each in scan(0.00199)] == [{"Shirt", "Brooch"}]


def test_a_garment_with_small_openings_is_marked_hollow(clears):
    ball = meshes.welded(meshes.ball(0.21))
    shirt, body = dressed(
        garments.part(ball, abs(ball[0][:, 2]) < 0.207), shifted(meshes.ball(0.2), (0.02, 0, 0))
    )
    clears(shirt, body)
    assert shirt["elbowroom_hollow"]


def test_a_closed_garment_is_said_to_hold_the_body():
    shirt, body = dressed(meshes.ball(0.21), shifted(meshes.ball(0.2), (0.02, 0, 0)))
    assert "Use Treat as Hollow" in account(shirt, body).warnings[0]
    assert not tree(shirt).overlap(tree(body))


def test_cloth_is_not_dragged_out_of_a_room_with_a_door():
    shirt, room = dressed(meshes.grid(1.0, 4), meshes.without(meshes.subdivided(meshes.box(4), 2), [5]))
    assert "was left in there" in account(shirt, room).warnings[0]
    assert not shirt.data.shape_keys


def test_what_cannot_be_cleared_is_named():
    shirt, body = dressed()
    pin = shirt.modifiers.new("Shrinkwrap", "SHRINKWRAP")
    pin.target = mesh_object(*SHIRT, "Form")
    assert "Shirt still clips Body at (" in account(shirt, body).warnings[0]


def test_a_gap_that_does_not_fit_is_named():
    slab = meshes.box((4, 4, 0.5))
    jaws = meshes.joined(shifted(slab, (0, 0, 0.2515)), shifted(slab, (0, 0, -0.2515)))
    shirt, vise = dressed(shifted(meshes.grid(0.3, 6), (0, 0, 0.003)), jaws)
    assert "Shirt is only 0.00" in account(shirt, vise).warnings[0]
    assert not tree(shirt).overlap(tree(vise))


def test_closing_the_job_at_any_stage_puts_everything_back():
    shirt, body = dressed()
    before, stages = state(shirt), 0
    for steps in range(1, 10_000, 60):
        job = run(shirt, body)
        if len(list(zip(range(steps), job, strict=False))) < steps:
            break
        stages += bool(shirt.data.shape_keys and offsets(shirt, KEY).any())
        job.close()
        assert state(shirt) == before
    assert stages


def test_one_undo_takes_it_back():
    dressed()
    bpy.ops.ed.undo_push()
    bpy.ops.elbowroom.fix_clipping("EXEC_DEFAULT", True)
    assert bpy.data.objects["Shirt"].data.shape_keys
    bpy.ops.ed.undo()
    assert not bpy.data.objects["Shirt"].data.shape_keys


def lone(shirt, body):
    activate(shirt)


def flat(shirt, body):
    shirt.scale.z = 0


def broken(shirt, body):
    shirt.data.vertices[0].co.x = float("nan")


def faceless_body(shirt, body):
    body.data.clear_geometry()


def absolute(shirt, body):
    add_key(shirt, "Step", 0.0).id_data.use_relative = False


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lone, "Select the body"),
        (flat, "zero scale"),
        (broken, "Shirt has a NaN"),
        (faceless_body, "Body has no faces"),
        (absolute, "absolute"),
    ],
)
def test_bad_input_is_refused_with_its_cause(spoil, message):
    shirt, body = dressed()
    spoil(shirt, body)
    before = state(shirt)
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.elbowroom.fix_clipping()
    assert state(shirt) == before


@pytest.mark.parametrize(("opening", "with_body"), [(0.1, False), (0.03, True)])
def test_a_shirt_stays_under_a_coat_whose_openings_are_small(opening, with_body):
    profile = [(opening, -0.6), *((0.165, z) for z in np.linspace(-0.5, 0.5, 11)), (opening, 0.6)]
    body = [mesh_object(*trunk(segments=20), "Body")] if with_body else []
    coat = mesh_object(*meshes.lathe(profile, 20), "Coat")
    shirt = activate(mesh_object(*garments.tube_with_a_roll(0.157, 0.6), "Shirt"), coat)
    told = finish(fixing.fix_clipping(shirt, [coat, *body], 0.002, 0.0, ""))
    assert np.hypot(*shown(shirt).T[:2]).max() < 0.165
    assert not told.warnings and "lies mostly under Coat" in told.remarks[0]


@pytest.mark.parametrize("fixed", ["Shirt", "Jacket"])
def test_layers_on_the_makehuman_body_keep_their_order(fixed):
    body = import_model("char_makehuman_shapekeys.glb")
    skin, faces = garments.torso_shirt(displayed(body), 0.005)
    outer = garments.torso_shirt(displayed(body), 0.014)[0]
    outward = (outer - skin) / 0.009
    rolled = skin + outward * 0.035 * np.exp(-((18 * (skin[:, 2:] - 0.22)) ** 2))
    layers = {"Shirt": mesh_object(rolled, faces, "Shirt"), "Jacket": mesh_object(outer, faces, "Jacket")}
    activate(layers[fixed], body, *layers.values())
    bpy.ops.elbowroom.fix_clipping()
    shirt, jacket = map(tree, layers.values())
    assert not shirt.overlap(jacket)
    chest = (abs(skin[:, 0]) < 0.1) & (abs(skin[:, 2] - 0.29) < 0.15)
    for start, way in zip((skin - 0.01 * outward)[chest].tolist(), outward[chest].tolist(), strict=True):
        assert shirt.ray_cast(start, way)[3] < jacket.ray_cast(start, way)[3]
