"""BCF, from Export Report and from the command line. `tests/bcf` checks the format itself."""

import io
import sys
from types import SimpleNamespace

import bpy
import numpy as np
import pytest
from PIL import Image

from elbowroom.blender_addon.scene.ifc import read_ifc_link
from elbowroom.core.formats import bcf_format
from support.animations import scan_animation, shot_through_wall
from support.bcf_topics import read_topics
from support.clash_scenes import cube, scan
from support.command_line import run_command
from support.reports import tints
from support.reviewing import accept

WALL, PIPE = "2O2Fr$t4X7Zf8NOew3FLOH", "0BTBFw6f90Nfh9rP1dlXr2"


def export(path):
    assert bpy.ops.elbowroom.export_report(filepath=str(path)) == {"FINISHED"}
    return read_topics(path)


def test_only_what_fails_has_a_topic_and_it_keeps_its_guid(row, tmp_path):
    scan()
    before = {frozenset(each.selection): each.guid for each in export(tmp_path / "r.bcf")}
    assert len(set(before.values())) == 3
    accept("A", "B", note="<벽> & 배관")
    assert [each.guid for each in export(tmp_path / "r.BCF")] == [
        guid for pair, guid in before.items() if pair != {"A", "B"}
    ]
    bpy.data.objects["A"].location.x += 0.5
    scan()
    worse = export(tmp_path / "r.bcf")[0]
    assert worse.guid == before[frozenset("AB")] and worse.markup.findtext("Comment/Comment") == "<벽> & 배관"


@pytest.mark.parametrize("unit", [1, 0.001])
def test_the_camera_sees_in_metres_what_the_picture_shows(scene, tmp_path, unit):
    scene.unit_settings.scale_length = unit
    cube("Floor", (100, 200, -10), size=20)
    cube("Post", (103, 204, 0.25), size=1)
    scan()
    (topic,) = export(tmp_path / "r.bcf")
    rows, columns = np.nonzero(tints(np.asarray(Image.open(io.BytesIO(topic.png))).astype(int))[2])
    drawn = np.column_stack([columns - 280, 210 - rows]) / 280
    corners = [(103 + x, 204 + y, 0) for x in (-0.5, 0.5) for y in (-0.5, 0.5)]
    seen = np.array(
        [topic.on_screen(unit * np.array(corner), unit * np.array((103, 204, -0.125))) for corner in corners]
    )
    np.testing.assert_allclose([seen.min(0), seen.max(0)], [drawn.min(0), drawn.max(0)], atol=0.015)
    assert np.linalg.norm(seen[:, None] - drawn, axis=2).min(axis=1).max() < 0.01


def test_guids_come_from_properties_and_names(capfd, tmp_path):
    cube("Slab", (0, 0, -10), size=20)["Global Id"] = WALL
    expected = {
        PIPE: PIPE,
        f"{PIPE}.001": PIPE,
        "product-00000000-0000-0000-0000-000000000041-body": "0" * 20 + "11",
        "2nd_floor_wall_section": None,
        "벽 <1> & 배관": None,
    }
    for number, name in enumerate(expected):
        cube(name, (2 * number - 4, 0, 0.25), size=1)["GlobalId"] = "none" if number else 7
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "m.blend"))
    run_command(capfd, tmp_path / "r.json", "check", tmp_path / "m.blend", "--report", tmp_path / "r.bcf")
    topics = read_topics(tmp_path / "r.bcf")
    assert {name: guid for each in topics for name, guid in each.selection.items()} == expected | {
        "Slab": WALL
    }
    assert len({each.guid for each in topics}) == len(expected)
    for each in topics:
        is_all_shown = each.view.find("Components/Visibility").get("DefaultVisibility") == "true"
        assert is_all_shown == (None in each.selection.values())
        assert {"Intrusion: 0.25 m", "Volume: 0.25 m³", "B buried: 33.3%"} <= set(each.lines)


def test_a_topic_with_no_picture_still_has_a_camera(monkeypatch, tmp_path):
    monkeypatch.setattr(bcf_format, "MOST_SNAPSHOTS", 1)
    cube("Low", (0, 0, 0), size=1)
    cube("Deep", (0.5, 0.1, 0.1), size=1)
    cube("Near", (0, 0, -1.05), size=1)
    scan(clearance=0.06)
    deep, near = export(tmp_path / "r.bcf")
    assert deep.png and not near.png and near.markup.find("Viewpoints/Snapshot") is None
    assert near.title.startswith("Near: ")
    assert (
        min(
            abs(near.on_screen(np.array([x, y, -0.525]))).max()
            for x in (-0.5, 0, 0.5)
            for y in (-0.5, 0, 0.5)
        )
        < 0.5
    )


def test_an_animated_clash_is_seen_at_its_worst_moment(tmp_path):
    shot_through_wall()
    scan_animation()
    (topic,) = export(tmp_path / "r.bcf")
    assert topic.png and any(line.startswith("Worst at frame: 1.") for line in topic.lines)


def test_a_file_with_no_topics_means_that_all_was_checked(tmp_path):
    cube("One"), cube("Other", (5, 0, 0))
    scan()
    assert not export(tmp_path / "r.bcf")
    cube("Flat", (0, 5, 0)).scale.z = 0
    scan()
    (remark,) = export(tmp_path / "r.bcf")
    assert remark.lines[0] == "Flat has zero scale."


def test_bonsai_gives_guids_and_a_shifted_origin(monkeypatch, tmp_path):
    """Bonsai cannot be installed with pip, so this has only the names that its source shows."""
    wall = cube("IfcWall/Wall")
    cube("Chair")
    entities = {wall: SimpleNamespace(GlobalId=WALL)}
    tool = SimpleNamespace(Ifc=SimpleNamespace(get=object, get_entity=entities.get))
    monkeypatch.setitem(sys.modules, "bonsai.tool", tool)
    monkeypatch.setitem(
        sys.modules, "ifcopenshell.util.unit", SimpleNamespace(calculate_unit_scale=lambda _: 0.001)
    )
    offset = SimpleNamespace(
        has_blender_offset=True,
        blender_x_axis_abscissa="0",
        blender_x_axis_ordinate="1",
        **{f"blender_offset_{axis}": text for axis, text in zip("xyz", ("5e8", "6e9", "1000"), strict=True)},
    )
    link = read_ifc_link(
        SimpleNamespace(BIMGeoreferenceProperties=offset), [f"{wall.name} (part 2)", "Chair"]
    )
    assert link.guids == {"IfcWall/Wall (part 2)": WALL}
    assert link.to_model @ (2, 0, 0, 1) == pytest.approx((5e5, 6e6 + 2, 1, 1), abs=1e-6)
