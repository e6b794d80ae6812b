"""A finding is the same one after renumbering, and never another: in a review, a baseline and a rescan."""

import json
import math
from itertools import product

import bpy
import pytest

from elbowroom.blender_addon.findings import store
from elbowroom.core.results import FindingKey
from support.clash_scenes import cube, link, report, scan, scatter, select
from support.command_line import run_command, save
from support.reviewing import accept

ops = bpy.ops.elbowroom

IN, OUT = 0.8, 9.0  # A rock's y, when it is in the wall and when it is clear of everything.
FACES = (0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)


def empty_mesh(name):
    return link(bpy.data.objects.new(name, bpy.data.meshes.new(name)))


def fill(obj, points, faces=()):
    obj.data.clear_geometry()
    obj.data.from_pydata(points, [], faces)
    obj.data.update()


def fill_with_cubes(obj, places):
    points = [(x + u, y + v, w) for x, y in places for u, v, w in product((-0.5, 0.5), repeat=3)]
    fill(obj, points, [[8 * n + corner for corner in face] for n in range(len(places)) for face in FACES])


def put_rocks(kind, places):
    """Cubes of 1 m at these (x, y), numbered in this order. All move with the object Field."""
    is_first = "Field" not in bpy.data.objects
    field = empty_mesh("Field") if is_first else bpy.data.objects["Field"]
    if kind == "parts":
        fill_with_cubes(field, places)
    elif kind == "duplicates":
        bpy.data.batch_remove(field.children)
        for x, y in places:
            cube("Rock", (x, y, 0), 1).parent = field
    else:
        field.location.z = 50  # An object that is instanced on vertices is shown at the origin too.
        fill(field, [(x, y, -50) for x, y in places])
    if is_first and kind == "nodes":
        scatter(field)
    if is_first and kind == "vertices":
        field.instance_type, cube("Rock", size=1).parent = "VERTS", field
    if is_first and kind == "particles":
        settings = field.modifiers.new("Rocks", "PARTICLE_SYSTEM").particle_system.settings
        settings.emit_from, settings.physics_type, settings.use_emit_random = "VERT", "NO", False
        settings.frame_start = settings.frame_end = settings.normal_factor = 0
        settings.render_type, settings.particle_size = "OBJECT", 1
        settings.instance_object = cube("Rock", (0, 0, 99), 1)
    if kind == "particles":
        field.particle_systems[0].settings.count = len(places)


def wall():
    obj = cube("Wall", (12, 0, 0), 1)
    obj.scale = 60, 1, 3
    return obj


def move(names, x):
    for name in names:
        bpy.data.objects[name].location.x += x


def x_of(finding):
    """Where the pair is, to the nearest multiple of 4."""
    return 4 * round(finding["point_b"][0] / 4)


def by_place(document, status=lambda finding: finding["status"]):
    return sorted((x_of(each), status(each)) for each in document["findings"])


@pytest.fixture
def check(capfd, tmp_path):
    def check(*arguments, name="model.blend"):
        return run_command(capfd, tmp_path / "new.json", "check", save(tmp_path / name), *arguments)

    return check


BEFORE = [(4, IN), (12, IN), (20, OUT)]
# The rocks after an edit, what is then moved and how far, and for each clash which one it was before.
EDITS = {
    "added before": ([(0, OUT), *BEFORE], (), 0, {4: 4, 12: 12}),
    "added in the wall": ([(28, IN), *BEFORE], (), 0, {4: 4, 12: 12, 28: None}),
    "deleted": (BEFORE[1:], (), 0, {12: 12}),
    "only one left": (BEFORE[:1], (), 0, {4: 4}),
    "shuffled": (BEFORE[::-1], (), 0, {4: 4, 12: 12}),
    "shuffled and nudged": ([(20, OUT), (12, IN), (4.02, IN + 0.01)], (), 0, {4: 4, 12: 12}),
    "scattered again": ([(28, IN), *BEFORE[1:]], (), 0, {12: 12, 28: None}),
    "moved together": (BEFORE[::-1], ("Field", "Wall"), 100, {104: 4, 112: 12}),
    "moved together by a spacing": (BEFORE[::-1], ("Field", "Wall"), 8, {12: 4, 20: 12}),
}
CASES = [*product(("nodes", "parts"), EDITS), *product(("vertices", "particles"), ("deleted", "shuffled"))]


@pytest.mark.parametrize(("kind", "edit"), CASES)
def test_an_acceptance_and_a_rescan_follow_the_body(kind, edit):
    places, moved, distance, was = EDITS[edit]
    wall(), put_rocks(kind, BEFORE)
    (first,) = (each for each in scan(parts=kind == "parts")["findings"] if x_of(each) == 4)
    accept(first["a"], first["b"], note="Agreed")
    put_rocks(kind, places), move(moved, distance)
    document, status = scan(parts=kind == "parts"), store.still().status
    assert by_place(document) == [(x, "accepted" if old == 4 else "open") for x, old in was.items()]
    assert by_place(document, lambda each: bool(each["accepted"])) == [
        (x, old == 4) for x, old in was.items()
    ]
    is_new = by_place(document, lambda each: FindingKey.of(each["a"], each["b"]) in status.new)
    assert is_new == [(x, old is None) for x, old in was.items()] and not status.worse
    assert len(status.resolved) == len({4, 12} - set(was.values()))


@pytest.mark.parametrize(("kind", "edit"), list(product(("nodes", "parts", "duplicates"), EDITS)))
def test_a_baseline_follows_the_body(kind, edit, check, tmp_path):
    places, moved, distance, was = EDITS[edit]
    options = ["--parts"] * (kind == "parts")
    wall(), put_rocks(kind, BEFORE)
    check(*options, "--report", tmp_path / "old.json")
    put_rocks(kind, places), move(moved, distance)
    document = check(*options, "--baseline", tmp_path / "old.json").report
    assert by_place(document) == [(x, "new" if old is None else "known") for x, old in was.items()]
    assert len(document["resolved"]) == len({4, 12} - set(was.values()))


@pytest.mark.parametrize("edit", ["added in the wall", "deleted", "shuffled", "scattered again"])
def test_a_baseline_without_sites_is_matched_by_its_points(edit, check, tmp_path):
    places, _, _, was = EDITS[edit]
    wall(), put_rocks("duplicates", BEFORE)
    old = check().report
    del old["sites"]
    (tmp_path / "old.json").write_text(json.dumps(old))
    put_rocks("duplicates", places)
    document = check("--baseline", tmp_path / "old.json").report
    assert by_place(document) == [(x, "new" if old is None else "known") for x, old in was.items()]


def accept_first(places, kind="nodes"):
    put_rocks(kind, places)
    first = min(scan(parts=kind == "parts")["findings"], key=lambda each: each["point_b"][0])
    accept(first["a"], first["b"], note="Agreed")


def test_the_command_line_and_the_moves_follow_an_acceptance(check):
    wall(), accept_first(BEFORE[:1])
    put_rocks("nodes", [(0, OUT), (4, IN)])
    select(bpy.data.objects["Field"])
    ops.separate()
    assert tuple(bpy.data.objects["Field"].location) == (0, 0, 50)
    assert check().status == check("--frames", "1-2").status == 0
    put_rocks("nodes", [(12, IN), (0, OUT)])
    assert check().status == check("--frames", "1-2").status == 1


def test_a_renumbered_rock_that_sinks_is_worse():
    wall(), accept_first(BEFORE)
    put_rocks("nodes", [(12, IN), (4, IN - 0.2)])
    assert by_place(scan()) == [(4, "worse"), (12, "open")]


def test_an_instance_that_is_carried_to_the_place_of_another_inherits_nothing():
    wall(), accept_first([(-16, IN), (-8, IN)])
    move(["Field"], -8)  # The accepted one has left the wall.
    assert by_place(scan()) == [(-16, "open")]


def test_a_close_neighbour_inherits_nothing():
    wall(), accept_first([(4, IN), (4.2, IN + 0.01), (20, OUT)])
    ops.clear_review()
    accept("Wall", "Field #1")
    put_rocks("nodes", [(4.2, IN + 0.01), (20, OUT), (24, OUT)])
    assert by_place(scan()) == [(4, "open")]


def test_a_new_origin_changes_nothing():
    wall(), accept_first(BEFORE, "parts")
    put_rocks("parts", [(x - 8, y) for x, y in BEFORE]), move(["Field"], 8)
    assert by_place(scan(parts=True)) == [(4, "accepted"), (12, "open")]


@pytest.mark.parametrize("kind", ["nodes", "parts"])
def test_two_numbered_bodies_in_one_pair(kind):
    couples = [(3.7, 0), (4.3, 0.1), (11.7, 0), (12.3, 0.1)]
    accept_first(couples, kind)
    put_rocks(kind, couples[::-1])
    field = bpy.data.objects["Field"]
    field.location.x, field.rotation_euler.x = 100, math.pi / 3
    assert by_place(scan(parts=kind == "parts")) == [(104, "accepted"), (112, "open")]
    put_rocks(kind, [*couples[2:], (0, OUT), (4, OUT)])
    assert by_place(scan(parts=kind == "parts")) == [(112, "open")]


def test_two_parts_that_are_moved_together_in_their_mesh_stay_accepted():
    accept_first([(3.7, 0), (4.3, 0.1)], "parts")
    put_rocks("parts", [(19.7, 5), (20.3, 5.1)])
    assert by_place(scan(parts=True)) == [(20, "accepted")]


def test_one_acceptance_covers_one_of_two_copies_in_one_place():
    wall(), accept_first([(4, IN)])
    put_rocks("nodes", [(4, IN), (4, IN)])
    assert sorted(each["status"] for each in scan()["findings"]) == ["accepted", "open", "open"]
    ops.accept_finding(all_listed=True)
    put_rocks("nodes", [(0, OUT), (4, IN), (4, IN)])
    assert [each["status"] for each in scan()["findings"]] == ["accepted"] * 3
    ops.reopen_finding(a="Wall", b="Field #2")
    assert sorted(each["status"] for each in report()["findings"]) == ["accepted", "accepted", "open"]


def test_a_baseline_knows_a_renamed_object_and_the_nodes_of_a_gltf(check, tmp_path):
    wall(), put_rocks("duplicates", BEFORE)
    check("--report", tmp_path / "old.json", name="model.glb")
    put_rocks("duplicates", [(28, IN), *BEFORE[::-1]])
    bpy.data.objects["Wall"].name = "Fence"
    document = check("--baseline", tmp_path / "old.json", name="model.glb").report
    assert by_place(document) == [(4, "known"), (12, "known"), (28, "new")] and not document["resolved"]


def test_an_animated_duplicate_is_known_whatever_frame_the_file_is_saved_at(check, tmp_path):
    wall(), put_rocks("duplicates", [(4, OUT), (12, OUT)])
    for frame, y in (1, OUT), (3, IN):
        bpy.data.objects["Rock.001"].location.y = y
        bpy.data.objects["Rock.001"].keyframe_insert("location", frame=frame)
    assert check("--frames", "1-3", "--report", tmp_path / "old.json").status == 1
    bpy.context.scene.frame_set(2)
    assert check("--frames", "1-3", "--baseline", tmp_path / "old.json").status == 0
