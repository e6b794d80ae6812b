"""Findings are saved with their scene, and on reopening they are there with no scan."""

import zlib
from contextlib import contextmanager

import bpy
import pytest

import elbowroom
from elbowroom.blender_addon.findings import notices, overlay, saving, session, store
from elbowroom.blender_addon.scene.request import Request, Scope
from elbowroom.blender_addon.ui.drawing import Arrows
from support.clash_scenes import (
    add,
    collection_of,
    cube,
    instance,
    link,
    our_handlers,
    report,
    scan,
    scatter,
    select,
    verdicts,
)
from support.reopening import changed_rows, reopen, rows

ops = bpy.ops.elbowroom
OUTDATED = ["The scene has changed since this scan."]


@pytest.fixture(autouse=True)
def row(empty_file, tmp_path):
    """Four cubes in a row. Each overlaps the next: by 0.1, 0.3 and 0.2."""
    for name, x in zip("ABCD", (0, 1.9, 3.6, 5.4), strict=True):
        cube(name, (x, 0, 0))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "model.blend"))


@contextmanager
def without_the_add_on():
    elbowroom.unregister()
    try:
        yield
    finally:
        elbowroom.register()


def shown():
    return bpy.context.window_manager.elbowroom_list


@pytest.mark.parametrize(
    "settings", [{}, {"shape": "HULL", "clearance": 1.7}, {"parts": True}, {"shape": "PHYSICS"}], ids=str
)
def test_the_report_is_the_same_after_reopening(settings):
    select(*bpy.data.objects)
    bpy.ops.rigidbody.objects_add()
    scatter(add(bpy.ops.mesh.primitive_plane_add, "Field", (0, 0, -1.2)))
    instance(collection_of("Kit", cube("Seat"), in_scene=False), "기둥", (5.4, 1, 0))
    cube("Flat").scale.z = 0
    before = scan(**settings)
    listed = rows()
    reopen()
    assert rows() == listed and len(shown().rows) == len(listed) > 2
    assert report() == before and not changed_rows()
    assert any(
        isinstance(item, Arrows) and len(item.shafts.segments) for item in overlay.compose(bpy.context)
    )
    reopen()
    assert report() == before


def test_grouping_filters_and_the_chosen_row_come_back():
    scan(clearance=1.7)
    settings = {"by_object": True, "order": "VOLUME", "search": "B", "show_near": False}
    for name, value in settings.items():
        setattr(shown(), name, value)
    shown().active_group, shown().active = 0, 1
    reopen()
    assert {name: getattr(shown(), name) for name in settings} == settings
    assert (shown().active_group, shown().active, rows()) == (0, 1, ["B+C", "A+B"])


CHANGES = {
    "move": lambda obj: setattr(obj.location, "z", 0.001),
    "edit": lambda obj: setattr(obj.data.vertices[2], "co", (-3, 1, -1)),
    "hide": lambda obj: obj.hide_set(True),
    "delete": lambda obj: bpy.data.objects.remove(obj),
    "rename": lambda obj: setattr(obj, "name", "Z"),
}


@pytest.mark.parametrize("when", ["before saving", "after reopening", "without the add-on"])
@pytest.mark.parametrize("change", CHANGES)
def test_a_row_says_that_its_object_has_changed(change, when):
    select(*bpy.data.objects)
    scan(scope="SELECTED")
    if when == "without the add-on":
        with without_the_add_on():
            reopen()
            CHANGES[change](bpy.data.objects["A"])
            bpy.ops.wm.save_mainfile()
    else:
        if when == "after reopening":
            reopen()
        CHANGES[change](bpy.data.objects["A"])
    for _ in range(2):
        if when != "after reopening":
            reopen()
        when = ""
        if change == "rename":
            assert (changed_rows(), rows(), report()["notices"]) == ([], ["B+C", "C+D", "B+Z"], [])
        else:
            assert (changed_rows(), len(rows()), report()["notices"]) == (["A+B"], 3, OUTDATED)


def test_an_object_that_takes_a_deleted_ones_name_keeps_its_own_rows():
    scan()
    bpy.data.objects.remove(bpy.data.objects["A"])
    bpy.data.objects["D"].name = "A"
    for _ in range(2):
        assert (changed_rows(), rows()) == (["A'+B"], ["B+C", "A+C", "A'+B"])
        reopen()


def test_a_change_in_a_library_is_noticed_and_so_is_its_absence(tmp_path):
    library, pipe = tmp_path / "library.blend", cube("Pipe", (0, 1.5, 0), size=1.5)
    bpy.data.libraries.write(str(library), {pipe})
    pipe.location.z = 0.1
    bpy.data.libraries.write(str(tmp_path / "later.blend"), {pipe})
    bpy.data.objects.remove(pipe)
    with bpy.data.libraries.load(str(library), link=True) as (_, wanted):
        wanted.objects = ["Pipe"]
    link(wanted.objects[0])
    scan()
    bpy.ops.wm.save_mainfile()
    away = library.rename(tmp_path / "away")
    for source, expected in (None, ["A+Pipe"]), (away, []), (tmp_path / "later.blend", ["A+Pipe"]):
        if source:
            source.replace(library)
        bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
        assert changed_rows() == expected
        bpy.ops.wm.save_mainfile()


@pytest.mark.parametrize("scope", ["VISIBLE", "COLLECTIONS"])
@pytest.mark.parametrize("scale", [1, 0])
def test_a_scene_with_an_object_that_was_never_scanned_is_not_clear(scope, scale):
    objects = bpy.data.objects
    bpy.data.batch_remove([objects["B"], objects["D"]])
    collection_of("Left", objects["A"]), collection_of("Right", objects["C"])
    scan(scope=scope, collection_a="Left", collection_b="Right")
    reopen()
    assert "No clashes" not in notices.headline(store.still()), "the scene has not been read yet"
    assert not changed_rows() and "No clashes" in notices.headline(store.still())
    link(cube("New", (1, 0, 0)), bpy.data.collections["Right"]).scale.z = scale
    reopen()
    assert report()["notices"] == OUTDATED and "No clashes" not in notices.headline(store.still())
    ops.rescan()
    assert len(report()["findings"]) == scale and not store.still().is_outdated


@pytest.mark.parametrize("action", ["click", "accept", "push", "page", "repeat", "live"])
def test_each_action_works_at_once_after_reopening(action, tmp_path):
    select(*(bpy.data.objects[name] for name in "ABC"))
    scan(scope="SELECTED", clearance=0.5, tolerance=0.002)
    select()
    reopen()
    if action == "click":
        shown().active = 0
        assert sorted(obj.name for obj in bpy.context.selected_objects) == ["B", "C"]
    elif action == "accept":
        ops.accept_finding(a="B", b="C", note="Welded")
        ops.rescan()
        assert rows() == ["A+B"]
    elif action == "push":
        ops.apply_push(index=0)
        assert verdicts(report()) == {("A", "B"): "penetrating", ("B", "C"): "touching"}
    elif action == "page":
        ops.export_report(filepath=str(tmp_path / "report.html"))
        assert (tmp_path / "report.html").read_text(encoding="utf-8").count("data:image/png") == 2
    else:
        bpy.data.objects["A"].location.x = -0.4
        ops.rescan() if action == "repeat" else ops.live(enable=True)
        document = report()
        assert (document["tolerance"], document["clearance"]) == (0.002, 0.5)
        assert verdicts(document) == {("A", "B"): "near", ("B", "C"): "penetrating"}


def test_nothing_is_done_on_a_changed_rows_figures(tmp_path):
    scan()
    bpy.data.objects["A"].location.x = 0.5
    reopen()
    for act in (lambda: ops.apply_push(index=2)), (lambda: ops.accept_finding(a="A", b="B")):
        with pytest.raises(RuntimeError, match="changed since the scan"):
            act()
    ops.export_report(filepath=str(tmp_path / "report.html"))
    assert (tmp_path / "report.html").read_text(encoding="utf-8").count("data:image/png") == 2
    ops.show_finding(index=2)
    assert sorted(obj.name for obj in bpy.context.selected_objects) == ["A", "B"]


def test_undo_neither_takes_findings_out_of_the_file_nor_brings_cleared_ones_back():
    bpy.ops.ed.undo_push(message="Before the scan")
    bpy.ops.ed.undo_push(message="Again")
    scan()
    saving.write_now()
    bpy.ops.ed.undo()
    reopen()
    assert len(rows()) == 3
    bpy.ops.ed.undo_push(message="With findings")
    ops.clear_findings()
    assert saving.PROPERTY not in bpy.context.scene
    bpy.ops.ed.undo_push(message="Without")
    bpy.ops.ed.undo()
    reopen()
    assert not (store.still() or our_handlers() or saving.PROPERTY in bpy.context.scene)


def test_each_scene_keeps_its_own_and_a_copy_starts_with_none():
    scan()
    shown().order = "NAME"
    saving.write_now()
    for name in "Scanned", "Fresh":
        bpy.context.window.scene = bpy.data.scenes["Scene"]
        bpy.ops.scene.new(type="FULL_COPY")
        bpy.context.scene.name = name
    bpy.context.window.scene = bpy.data.scenes["Scanned"]
    assert not store.still()
    bpy.data.objects.remove(bpy.data.objects["A.001"])
    scan()
    reopen()
    seen = {}
    for scene in bpy.data.scenes:
        bpy.context.window.scene = scene
        seen[scene.name] = store.still() and (shown().order, rows(), changed_rows())
    assert seen == {
        "Scene": ("NAME", ["A+B", "B+C", "C+D"], []),
        "Scanned": ("WORST", ["B.001+C.001", "C.001+D.001"], []),
        "Fresh": None,
    }
    ops.clear_findings()
    assert [scene.name for scene in bpy.data.scenes if saving.PROPERTY in scene] == ["Scanned"]


def test_a_deleted_object_is_not_kept_alive():
    scan()
    reopen()
    select(bpy.data.objects["A"])
    bpy.ops.object.delete()
    reopen()
    assert sorted(obj.name for obj in bpy.data.objects) == ["B", "C", "D"] and changed_rows() == ["A+B"]


DAMAGE = {
    "newer": lambda scene: scene[saving.PROPERTY].update({"format": 2}),
    "text": lambda scene: scene.__setitem__(saving.PROPERTY, "findings"),
    "no scans": lambda scene: scene[saving.PROPERTY].pop("scans"),
    "cut short": lambda scene: _record(scene).update({"result": _record(scene)["result"][:-9]}),
    "other data": lambda scene: _record(scene).update({"state": zlib.compress(b'{"objects": []}')}),
}


def _record(scene):
    return scene[saving.PROPERTY]["scans"][0]


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_record_that_cannot_be_read_says_why_and_stays_until_it_is_replaced(damage):
    scan()
    with without_the_add_on():
        DAMAGE[damage](bpy.context.scene)
        bpy.ops.wm.save_mainfile()
    for _ in range(2):
        reopen()
        with pytest.raises(RuntimeError, match="from a newer Elbow Room" if damage == "newer" else "damaged"):
            report()
    assert ops.clear_findings.poll()
    before = scan()
    reopen()
    assert report() == before


def test_a_scan_that_was_canceled_is_still_provisional_after_reopening():
    job = session.scan(Request(Scope("VISIBLE")), lambda: None)
    while not store.still():
        next(job)
    job.close()
    reopen()
    assert [each["provisional"] for each in report()["findings"]] == [True] * 3
    assert all("Intrusion: ≥ " in row.tooltip and "Volume: …" in row.tooltip for row in shown().rows)
    labels = [text for item in overlay.compose(bpy.context) for text in getattr(item, "texts", ())]
    assert len(labels) == 3 and all(text.startswith("intrusion ≥ ") for text in labels)
    ops.apply_push(index=0)
    assert list(verdicts(report()).values()).count("touching") == 1
