"""Self-check from the operators: its findings, their review, and selecting their faces."""

import bmesh
import bpy
import numpy as np
import pytest

from elbowroom import core
from elbowroom.blender_addon.commands.models.importers import load
from elbowroom.blender_addon.commands.models.importing import Import
from elbowroom.blender_addon.findings import notices, store
from elbowroom.blender_addon.scene.animation.playback import ClipPlayer
from elbowroom.blender_addon.scene.bodies import read_bodies
from elbowroom.core.base import finish
from support.animations import scan_animation
from support.characters import character
from support.clash_scenes import cube, linked_copy, report, scan, select
from support.meshes import box, joined, moved, pinned, pose
from support.move_scenes import mesh_object
from support.reopening import reopen
from support.self_oracle import assert_agrees
from support.shared import shared_file
from support.tubes import loop

operators = bpy.ops.elbowroom


def statuses(document):
    return [(round(each["intrusion"], 2), each["status"]) for each in document["findings"]]


def test_a_lone_object_is_offered_it(scene):
    mesh_object("Slab", pinned(0.2, 0.1))
    assert scan()["findings"] == [] and "Self-Check" in notices.warnings(store.still(), scene)[0]
    assert operators.rescan(self_check=True) == {"FINISHED"} and scene.elbowroom_clashes.self_check
    document = report()
    assert statuses(document) == [(0.2, "open"), (0.1, "open")] and document["notices"] == []
    assert document["findings"][0]["curve_length"] == pytest.approx(1.6)
    with pytest.raises(RuntimeError, match="needs the shape Mesh"):
        scan(self_check=True, shape="HULL")
    with pytest.raises(RuntimeError, match="no push can mend"):
        operators.apply_push(index=0)


def test_selected_against_the_rest_checks_only_the_selected():
    select(linked_copy(mesh_object("Slab", pinned(0.2)), "Copy", (9, 0, 0)))
    assert [each["a"] for each in scan(self_check=True)["findings"]] == ["Copy", "Slab"]
    for document in (run(self_check=True, scope="SELECTED_VS_REST") for run in (scan, scan_animation)):
        assert [each["a"] for each in document["findings"]] == ["Copy"]


def test_an_accepted_region_is_known_again_and_no_other_is(tmp_path):
    slab = mesh_object("Slab", pinned(0.1, 0.05))
    scan(self_check=True)
    operators.show_finding(index=1), operators.accept_finding(note="Glued")
    assert statuses(report()) == [(0.1, "open"), (0.05, "accepted")]
    slab.name, slab.location = "Base", (3, 4, 5)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "slab.blend"))
    reopen()
    for mesh, expected in [
        (pinned(0.02, 0.05), [(0.05, "accepted"), (0.02, "open")]),
        (
            pinned(-0.1, 0.05, 0.04),
            [(0.05, "accepted"), (0.04, "open")],
        ),  # Other triangles, in the same place.
        (pinned(0.05, -0.1), [(0.05, "open")]),
        (pinned(0.1, 0.07), [(0.1, "open"), (0.07, "worse")]),
    ]:
        bpy.data.objects["Base"].data = mesh_object("Spare", mesh).data
        bpy.data.objects.remove(bpy.data.objects["Spare"])
        assert statuses(scan(self_check=True)) == expected


def test_regions_are_saved_with_the_file(tmp_path):
    mesh_object("Slab", pinned(0.2, 0.1))
    before = scan(self_check=True)["findings"]
    operators.show_finding(index=1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "slab.blend"))
    reopen()
    assert [each["region"] for each in report()["findings"]] == [each["region"] for each in before]
    assert store.still().chosen == store.still().rows[1] and store.still().request.self_check
    assert operators.select_crossing_faces() == {"FINISHED"}


def test_live_keeps_regions_current():
    slab, other = mesh_object("Slab", pinned(0.2, 0.1)), cube("Crate", (9, 0, 0))
    operators.live(self_check=True)
    other.location.x = 3.9
    assert [each["b"] for each in report()["findings"]].count("Slab") == 2
    slab.scale = 0.5, 0.5, 0.5
    assert statuses(report()) == [(0.1, "open"), (0.05, "open")]


def selected_centres(obj):
    assert bpy.context.mode == "EDIT_MESH" and "elbowroom_face" not in obj.data.attributes
    return np.array(
        [face.calc_center_median() for face in bmesh.from_edit_mesh(obj.data).faces if face.select]
    )


@pytest.mark.parametrize(("modifier", "parts"), [(None, False), ("SUBSURF", False), ("ARRAY", True)])
def test_the_faces_of_a_region_are_selected(modifier, parts):
    obj = mesh_object("Loop", joined(box(1, (0, 9, 0)), loop(0.2)), (1, 2, 3))
    if modifier:
        obj.modifiers.new("", modifier)
    scan(self_check=True, parts=parts)
    current = store.still()
    operators.show_finding(index=max(row for row, pair in enumerate(current.rows) if pair[0] == pair[1]))
    for _ in range(2):  # The second time, from Edit Mode.
        assert operators.select_crossing_faces() == {"FINISHED"}
        centres = selected_centres(obj)
        assert len(centres) > 20 and np.linalg.norm(centres, axis=1).max() < 0.45
    if not modifier:
        assert len(centres) == len(current.findings[current.chosen].region.triangles)


def test_faces_that_cannot_be_selected_are_refused():
    obj = mesh_object("Slab", pinned(0.2))
    scan(self_check=True), operators.show_finding(index=0)
    obj.data.vertices[0].co.z -= 1
    with pytest.raises(RuntimeError, match="has changed since the scan"):
        operators.select_crossing_faces()
    assert bpy.context.mode == "OBJECT"


def test_the_faces_of_a_fold_in_a_clip_are_selected():
    character()
    scan_animation(11, 15, clips="Fold", self_check=True)
    current = store.animated()
    operators.show_moment(index=next(row for row, pair in enumerate(current.rows) if pair[0] == pair[1]))
    assert operators.select_crossing_faces() == {"FINISHED"}
    heights = selected_centres(bpy.data.objects["Arm"])[:, 2]
    assert heights.min() < 1 < heights.max()


def only_mesh():
    (body,) = finish(read_bodies()).bodies
    return moved((body.shape.vertices, body.shape.triangles), body.matrix)


def agreeing(mesh):
    return assert_agrees(core.scan([core.Body("Thing", core.Mesh(*mesh))], self_check=True), *mesh)


@pytest.mark.geometry
def test_the_posed_fox_agrees_with_brute_force(scene):
    load(Import(shared_file("models/anim_fox.glb"), is_animated=True, by_clip=True), 24)
    player, counts = ClipPlayer(), []
    for clip in player.clips:
        player.play(clip.parts)
        for frame in range(0, 17, 2):
            bpy.context.scene.frame_set(frame)
            counts.append(agreeing(only_mesh()))
    assert len(counts) == 27 and np.count_nonzero(counts) > 15


@pytest.mark.geometry
def test_a_whole_body_is_clean_and_agrees_with_brute_force_when_it_is_bent_double():
    load(Import(shared_file("models/char_makehuman_shapekeys.glb")), 24)
    vertices, triangles = only_mesh()
    assert core.scan([core.Body("Body", core.Mesh(vertices, triangles))], self_check=True) == []
    hip = np.array([0, 0, (vertices[:, 2].min() + vertices[:, 2].max()) / 2])
    share = np.clip((vertices[:, 2:] - hip[2]) / 0.1 + 0.5, 0, 1)
    bent = vertices + share * ((vertices - hip) @ pose(degrees=(165, 0, 0))[:3, :3].T + hip - vertices)
    assert agreeing((bent, triangles)) > 300
