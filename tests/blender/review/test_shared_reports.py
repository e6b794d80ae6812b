"""CSV and HTML, from Export Report and from the command line."""

import csv
import re

import bpy
import numpy as np
import pytest

from support.animations import scan_animation, shot_through_wall
from support.browser import chromium, drive
from support.clash_scenes import cube, scan
from support.command_line import run_command
from support.reports import pictures, tints
from support.reviewing import accept
from support.shared import PROJECT, shared_file


def export(path):
    assert bpy.ops.elbowroom.export_report(filepath=str(path)) == {"FINISHED"}
    return path.read_text(encoding="utf-8-sig")


def state_of(scene):
    objects = [(obj.name, obj.select_get(), obj.matrix_world.copy()) for obj in scene.objects]
    blocks = {block.session_uid for block in bpy.data.user_map()}
    return objects, blocks, scene.frame_current, scene.frame_subframe, scene.render.engine, scene.camera


@pytest.mark.parametrize("shape", ["MESH", "HULL"])
def test_export_report_draws_open_clashes_first_and_changes_nothing(row, scene, tmp_path, shape):
    cube("=Inside", (0, 0, 0), size=0.5)
    scene.unit_settings.length_unit = "MILLIMETERS"
    scan(shape=shape)
    accept("A", "=Inside", note="core")
    before = state_of(scene)
    page, rows = export(tmp_path / "r.HTML"), list(csv.DictReader(export(tmp_path / "r.csv").splitlines()))
    assert state_of(scene) == before
    assert re.findall('href="#finding-(.)', page) == ["2", "3", "4", "1"] and "intrusion 300 mm" in page
    assert len(pictures(page)) == 4
    assert all(f">{each}<" in page for each in ("Volume", "125000000 mm³", "B buried", "100%"))
    assert all(mask.sum() > 300 for picture in pictures(page) for mask in tints(picture))
    assert [rows[0][column] for column in ("b", "status", "note")] == ["'=Inside", "accepted", "core"]


def test_an_animation_is_drawn_at_its_worst_moment(scene, tmp_path):
    ball = shot_through_wall()
    scene.frame_set(7, subframe=0.25)
    scan_animation(clearance=0.2)
    before = state_of(scene)
    page = export(tmp_path / "r.html")
    assert state_of(scene) == before and page.count("<svg") == 1
    (picture,) = pictures(page)
    assert all(mask.sum() > 300 for mask in tints(picture))
    (row,) = csv.DictReader(export(tmp_path / "r.csv").splitlines())
    assert list(map(float, row["frames"].split(" to "))) == pytest.approx([1.4945, 1.5055], abs=0.002)
    ball.location.z = 3  # Not keyed, so a change of frame would lose it.
    assert len(pictures(export(tmp_path / "r.html"))) == 1 and ball.location.z == 3
    ball.keyframe_insert("location")  # The scene no longer shows what was found.
    assert not pictures(export(tmp_path / "r.html"))


def test_the_duplex_in_a_browser(capfd, tmp_path):
    page, model = tmp_path / "duplex.html", shared_file("models/asm_duplex_building.glb")
    document = run_command(capfd, tmp_path / "r.json", "check", model, "--no-push", "--report", page).report
    findings, source = document["findings"], page.read_text(encoding="utf-8")
    assert not re.search(r'(src|href)="(?!data:|#)|url\(|https?:', source)
    seen = drive(
        page,
        """seen.widths = all("img").map(image => image.naturalWidth);
           seen.styled = getComputedStyle(all("th")[0]).position;
           seen.first = column("B");
           click("Intrusion"); seen.rising = column("#");
           click("Intrusion"); seen.falling = column("#");
           type("verdict", "contained"); seen.contained = column("#");
           type("verdict", ""); type("search", "ifcbeam IfcWall"); click("B"); seen.beams = column("#");
           seen.names = column("B"); seen.count = all("output")[0].textContent;
           type("search", "no such thing"); seen.none = column("#");""",
    )

    def picked(key):
        return [findings[int(number) - 1] for number in seen[key]]

    assert seen["widths"] == [560] * 12 and seen["styled"] == "sticky"
    assert seen["first"] == [each["b"] for each in findings]
    depths = sorted(each["intrusion"] for each in findings if each["verdict"] not in ("touching", "near"))
    for key, expected in ("rising", depths), ("falling", depths[::-1]):
        np.testing.assert_allclose([each["intrusion"] for each in picked(key)][: len(depths)], expected)
    assert picked("contained") == [each for each in findings if each["verdict"] == "contained"] != []
    beams = [each for each in findings if all(w in each["a"] + each["b"] for w in ("IfcBeam", "IfcWall"))]
    assert sorted(picked("beams"), key=findings.index) == beams != []
    by_name = sorted(seen["names"], key=lambda name: (name.rpartition(":")[0], int(name.rpartition(":")[2])))
    assert seen["names"] == by_name and seen["count"] == f"{len(beams)} of {len(findings)} shown"
    assert seen["none"] == []
    gallery = PROJECT / "build" / "screenshots"
    gallery.mkdir(parents=True, exist_ok=True)
    chromium(page, "--window-size=1280,1700", f"--screenshot={gallery / 'duplex_report.png'}")
