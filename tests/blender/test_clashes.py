"""The Clashes operators, list and overlay, as far as they work with no window."""

import bpy
import numpy as np
import pytest

import elbowroom
from elbowroom.blender_addon.findings import overlay, session, store
from elbowroom.blender_addon.scene.request import Request, Scope
from elbowroom.blender_addon.ui.drawing import Arrows, Labels, Lines, Points
from support.clash_scenes import (
    add,
    collection_of,
    cube,
    instance,
    our_handlers,
    report,
    room_with_doorway,
    scan,
    scatter,
    select,
    verdicts,
)


@pytest.fixture
def row():
    """Four cubes in a row. Each overlaps the next: by 0.1, 0.3 and 0.2."""
    return [cube(name, (x, 0, 0)) for name, x in zip("ABCD", (0, 1.9, 3.6, 5.4), strict=True)]


def pairs(document):
    return sorted("".join(pair) for pair in verdicts(document))


def listed():
    assert len(bpy.context.window_manager.elbowroom_list.rows) == len(store.still().rows)
    return ["".join(sorted(pair)) for pair in store.still().rows]


def stale(settled=True):
    current = store.still()
    bpy.context.view_layer.update()
    if settled:
        current.tracker.settle()
    return sorted("".join(sorted(pair)) for pair in current.findings if current.is_stale(pair))


def drawn(kind):
    overlay.compose(bpy.context)
    list(overlay._trace())
    return [item for item in overlay.compose(bpy.context) if isinstance(item, kind)]


def test_a_plain_scan_has_its_pushes_and_touching_pairs(row):
    cube("E", (-2, 0, 0)), cube("F", (7.5, 0, 0))
    assert bpy.ops.elbowroom.scan() == {"FINISHED"}
    document = report()
    assert (document["tolerance"], document["clearance"], document["notices"]) == (None, 0, [])
    *clashes, touching = document["findings"]
    assert [np.linalg.norm(clash["push"]) for clash in clashes] == pytest.approx([0.3, 0.2, 0.1], abs=1e-3)
    assert (touching["verdict"], touching["push"]) == ("touching", None)


def test_arguments_are_not_remembered(row):
    assert len(scan(clearance=2.5, tolerance=0.9)["findings"]) == 5
    bpy.ops.elbowroom.scan()
    assert list(verdicts(report()).values()) == ["penetrating"] * 3


def test_selected(row):
    select(*row[1:])
    assert pairs(scan(scope="SELECTED")) == ["BC", "CD"]


def test_selected_against_the_rest_pushes_the_selected(row):
    select(*row[:2])
    (finding,) = scan(scope="SELECTED_VS_REST")["findings"]
    assert (finding["a"], finding["b"]) == ("C", "B")
    assert finding["push"] == pytest.approx([-0.3, 0, 0], abs=1e-3)


def test_collections(scene, row):
    outer = collection_of("Pipes", row[0])
    outer.children.link(collection_of("Nested", row[1], in_scene=False))
    walls = collection_of("Walls", row[2])
    assert pairs(scan(scope="COLLECTIONS", collection_a="Pipes", collection_b="Walls")) == ["BC"]
    assert pairs(scan(scope="COLLECTIONS", collection_a="Pipes", collection_b="Pipes")) == ["AB"]
    scene.elbowroom_clashes.collection_a, scene.elbowroom_clashes.collection_b = walls, outer
    assert pairs(scan(scope="COLLECTIONS")) == ["BC"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"scope": "SELECTED"}, "Nothing is selected"),
        ({"scope": "COLLECTIONS"}, "Choose the two collections"),
        ({"scope": "COLLECTIONS", "collection_a": "Nope"}, "No collection is named 'Nope'"),
    ],
)
def test_a_refused_scan_keeps_the_last_results(row, arguments, message):
    before = scan()
    select()
    with pytest.raises(RuntimeError, match=message):
        scan(**arguments)
    assert report() == before


def test_nothing_to_compare_is_not_called_clear(row):
    select(*row)
    assert "one side has no" in scan(scope="SELECTED_VS_REST")["notices"][0]
    assert "two visible rigid bodies" in scan(shape="PHYSICS")["notices"][0]


def test_loose_parts(row):
    select(*row[:2])
    bpy.ops.object.join()
    assert "Loose Parts" in scan(scope="SELECTED")["notices"][0]
    assert verdicts(scan(scope="SELECTED", parts=True)) == {("B (part 1)", "B (part 2)"): "penetrating"}


def test_hulls_fill_holes():
    add(bpy.ops.mesh.primitive_torus_add, "Ring", major_radius=3, minor_radius=0.5)
    cube("Cube")
    assert verdicts(scan()) == {}
    assert verdicts(scan(shape="HULL")) == {("Cube", "Ring"): "penetrating"}


def test_treat_as_hollow_is_one_click_and_is_saved(tmp_path):
    room_with_doorway("Room"), cube("Chair", size=1)
    (finding,) = scan()["findings"]
    assert (finding["verdict"], finding["assumed"]) == ("contained", True)
    bpy.ops.elbowroom.treat_as_hollow(body="Room")
    assert report()["findings"] == []
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "room.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "room.blend"))
    assert scan()["findings"] == []
    select(bpy.data.objects["Room"])
    bpy.ops.elbowroom.treat_as_hollow(hollow=False)
    assert verdicts(report()) == {("Chair", "Room"): "contained"}


def test_treat_as_hollow_leaves_its_warning_on_a_linked_object_as_the_last_word(tmp_path, told):
    bpy.data.libraries.write(str(tmp_path / "kit.blend"), {room_with_doorway("Room")})
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "kit.blend"), link=True) as (_, wanted):
        wanted.objects = ["Room"]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    cube("Chair", size=1), scan(), told()
    bpy.ops.elbowroom.treat_as_hollow(body="Room")
    assert told() == "Warning: Room is linked, so this is not saved. Set it in its own file\n"
    assert report()["findings"] == []


def test_a_cancel_before_the_verdicts_keeps_the_last_results(row):
    job = session.scan(Request(Scope("VISIBLE")), lambda: None)
    next(job)
    job.close()
    assert not store.still() and not our_handlers()


def test_a_cancel_after_the_verdicts_keeps_them_and_says_what_is_missing(row):
    for number in range(3):
        add(bpy.ops.mesh.primitive_torus_add, f"Ring {number}", (0.3 * number, 9, 0.2 * number))
    job = session.scan(Request(Scope("VISIBLE")), lambda: None)
    while not store.still():
        next(job)
    job.close()
    document = report()
    assert len(document["findings"]) == 6
    assert "still to find" in document["notices"][0]


def test_export_needs_a_scan_and_a_good_path(row, tmp_path):
    with pytest.raises(RuntimeError, match="Scan this scene first"):
        bpy.ops.elbowroom.export_report(filepath=str(tmp_path / "report.json"))
    scan()
    for name, message in ("report.doc", "must end in"), ("missing/report.json", "does not exist"):
        with pytest.raises(RuntimeError, match=message):
            bpy.ops.elbowroom.export_report(filepath=str(tmp_path / name))
    assert not list(tmp_path.iterdir())
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "집 é.blend"))
    bpy.ops.elbowroom.export_report(filepath="//보고서 1.JSON")
    assert '"model": "집 é.blend"' in (tmp_path / "보고서 1.JSON").read_text(encoding="utf-8")


def test_the_list_sorts_and_filters(row):
    cube("E", (-2, 0, 0)), cube("F", (7.5, 0, 0))
    scan()
    assert listed() == ["BC", "CD", "AB"]
    scan(clearance=0.2)
    assert listed() == ["BC", "CD", "AB", "AE", "DF"]
    shown = bpy.context.window_manager.elbowroom_list
    shown.order = "NAME"
    assert listed() == ["AB", "BC", "CD", "AE", "DF"]
    shown.search = "d"
    assert listed() == ["CD", "DF"]
    shown.show_penetrating = False
    assert listed() == ["DF"]
    assert len(report()["findings"]) == 5


def test_a_new_scan_never_hides_its_clashes_behind_an_old_filter(row):
    scan()
    bpy.context.window_manager.elbowroom_list.show_penetrating = False
    scan()
    assert len(listed()) == 3


def test_choosing_a_row_selects_its_pair_and_follows_it(row):
    select(*row[:3])
    scan(scope="SELECTED")
    shown = bpy.context.window_manager.elbowroom_list
    assert shown.active == -1
    shown.active = 0
    assert (set(bpy.context.selected_objects), bpy.context.object) == (set(row[1:3]), row[2])
    shown.order = "NAME"
    assert shown.active == 1
    bpy.ops.elbowroom.rescan()
    assert (listed(), shown.active) == (["AB", "BC"], 1)
    bpy.ops.elbowroom.show_finding()
    assert shown.active == 0
    shown.search = "C"
    assert shown.active == -1


def test_an_instances_row_selects_its_instancer_even_once_renamed():
    field, stone = scatter(add(bpy.ops.mesh.primitive_plane_add, "Field")), cube("Stone", (2, 2, 0.2))
    scan()
    field.name = "Meadow"
    select()
    bpy.ops.elbowroom.show_finding(index=0)
    assert set(bpy.context.selected_objects) == {field, stone}
    bpy.data.objects.remove(stone)
    bpy.ops.elbowroom.show_finding(index=0)
    assert bpy.context.selected_objects == [field]


CHANGES = {
    "move": lambda obj: setattr(obj, "location", (0, 0, 1)),
    "edit": lambda obj: setattr(obj.data.vertices[0], "co", (-3, -1, -1)),
    "modifier": lambda obj: obj.modifiers.new("Array", "ARRAY"),
    "hide": lambda obj: obj.hide_set(True),
    "delete": lambda obj: bpy.data.objects.remove(obj),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_row_is_stale_as_soon_as_its_object_changes(row, change):
    scan()
    CHANGES[change](row[0])
    assert stale(settled=False) == stale() == ["AB"]
    assert len(drawn(Arrows)[0].shafts.segments) == 2
    assert report()["notices"] == ["The scene has changed since this scan."]


def test_a_new_frame_makes_rows_stale_and_a_rename_does_not(scene, row):
    for frame in 1, 10:
        row[3].location.z = frame - 1
        row[3].keyframe_insert("location", frame=frame)
    scene.frame_set(1)
    scan()
    scene.frame_set(5)
    assert stale(settled=False) == ["CD"]
    scene.frame_set(1)
    row[0].name = "Z"
    assert stale() == [] and listed() == ["BC", "CD", "BZ"]


def test_changes_that_make_no_difference_leave_rows_fresh(row):
    camera = add(bpy.ops.object.camera_add, "Camera")
    scan()
    camera.location.x = row[0].location.x = 5
    assert stale() == ["AB"]
    row[0].location.x = 0
    row[1].data.materials.append(bpy.data.materials.new("Paint"))
    select(row[2])
    bpy.ops.object.mode_set(mode="EDIT")
    assert stale() == [] and report()["notices"] == []


def test_a_new_object_outdates_the_scan_but_not_its_rows(row):
    scan()
    cube("New")
    assert stale() == [] and store.still().tracker.is_outdated


def test_only_the_changed_instance_is_stale():
    seat = cube("S")
    instance(collection_of("Kit", seat, cube("T", (0, 5, 0)), in_scene=False), "K")
    cube("A", (1, 0, 0)), cube("B", (1, 5, 0))
    scan()
    seat.location.z = 0.5
    assert stale() == ["AK > S"]


def test_undo_makes_rows_fresh_again(row):
    bpy.ops.ed.undo_push(message="Before")
    scan()
    bpy.data.objects.remove(row[0])
    bpy.ops.ed.undo_push(message="Delete")
    assert stale() == ["AB"]
    bpy.ops.ed.undo()
    assert stale() == []
    bpy.ops.ed.redo()
    assert stale() == ["AB"]


def test_results_belong_to_their_scene(row):
    scan()
    with bpy.context.temp_override(scene=bpy.data.scenes.new("Other")):
        assert overlay.compose(bpy.context) == [] and not bpy.ops.elbowroom.export_report.poll()


def reenable():
    elbowroom.unregister()
    elbowroom.register()


@pytest.mark.parametrize(
    "end",
    [lambda: bpy.ops.elbowroom.clear_findings(), lambda: bpy.ops.wm.read_homefile(use_empty=True), reenable],
    ids=["clear", "open", "disable"],
)
def test_handlers_last_only_as_long_as_results(row, end):
    assert not our_handlers()
    scan()
    assert our_handlers() and overlay._overlay.is_on
    end()
    assert not (our_handlers() or overlay._overlay.is_on)
    assert bool(store.still()) == (end is reenable), "the scene has them until they are cleared"


def test_the_overlay_shows_crossings_pushes_and_gaps(scene):
    cube("Block"), cube("Peg", (0, 0, 1.3), size=1), cube("Tray", (2.19, 0, 0))
    scan(clearance=0.3)
    assert sorted(text for labels in drawn(Labels) for text in labels.texts) == ["gap 0.19 m", "push 0.2 m"]
    ((tail, tip),) = drawn(Arrows)[0].shafts.segments
    assert tip - tail == pytest.approx([0, 0, 0.2], abs=2e-3)
    crossing, gap = (lines.segments for lines in drawn(Lines))
    assert crossing[..., 2] == pytest.approx(1.0)
    assert np.linalg.norm(crossing[:, 1] - crossing[:, 0], axis=1).sum() >= 3.999
    assert (gap[..., 0].min(), gap[..., 0].max()) == pytest.approx((1, 1.19))
    scene.elbowroom_clashes.show_overlay = False
    assert overlay.compose(bpy.context) == []


def test_the_chosen_pairs_hulls_are_drawn():
    add(bpy.ops.mesh.primitive_torus_add, "Ring", major_radius=3, minor_radius=0.5)
    cube("Cube")
    scan(shape="HULL")
    unchosen = len(drawn(Lines))
    bpy.ops.elbowroom.show_finding()
    assert len(drawn(Lines)) > unchosen
    assert max(lines.segments[..., 0].max(initial=0) for lines in drawn(Lines)) == pytest.approx(3.5)


def test_what_is_drawn_is_bounded_and_kept_between_redraws(monkeypatch):
    monkeypatch.setattr(overlay, "MOST_MARKED", 20)
    monkeypatch.setattr(overlay, "MOST_DETAILED", 5)
    scatter(add(bpy.ops.mesh.primitive_grid_add, "Field", x_subdivisions=4, y_subdivisions=4, size=3.6))
    assert len(scan()["findings"]) > 40
    assert sum(len(points.positions) for points in drawn(Points) if points.spacing) == 15
    assert sum(len(points.positions) for points in drawn(Points)) == 20
    assert len(drawn(Labels)) == 5
    assert overlay.compose(bpy.context) is overlay.compose(bpy.context)
    bpy.ops.elbowroom.show_finding(index=39)
    assert len(drawn(Labels)) == 1
