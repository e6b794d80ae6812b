"""What a reader is told where a verdict alone would mislead: a pair too far out, and which side is which."""

import csv

import bpy
import pytest

from support import clash_scenes
from support.clash_scenes import collection_of, cube
from support.command_line import run_command, save


@pytest.fixture
def blocks_on_a_map():
    cube("A", (500_000, 5_000_000, 0), 4), cube("B", (500_003.5, 5_000_000, 0), 4)


@pytest.mark.parametrize("frames", [(), ("--frames", "1-2")], ids=["still", "animated"])
def test_a_pair_that_rounding_hides_is_status_2(blocks_on_a_map, frames, capfd, tmp_path):
    outcome = run_command(capfd, tmp_path / "out.json", "check", save(tmp_path / "map.blend"), *frames)
    outcome.assert_refused("no telling whether A and B clash")
    assert "No certain clashes (1 undecided)" in outcome.out
    assert [found["undecided"] for found in outcome.report["findings"]] == [True]


def test_a_merge_keeps_the_doubt(blocks_on_a_map, capfd, tmp_path):
    run_command(capfd, tmp_path / "part.json", "check", save(tmp_path / "map.blend"), "--frames", "1-2")
    run_command(capfd, tmp_path / "out.json", "merge", tmp_path / "part.json").assert_refused("no telling")


@pytest.mark.parametrize("operator", ["scan", "scan_animation"])
def test_the_sidebar_says_so_until_the_pair_is_accepted(blocks_on_a_map, scene, operator, capfd, tmp_path):
    scene.frame_end = 2
    getattr(bpy.ops.elbowroom, operator)()
    assert any("no telling" in notice for notice in clash_scenes.report()["notices"])
    bpy.ops.elbowroom.accept_finding(a="A", b="B")
    assert not any("no telling" in notice for notice in clash_scenes.report()["notices"])
    assert run_command(capfd, tmp_path / "out.json", "check", save(tmp_path / "map.blend")).status == 0


@pytest.mark.parametrize("operator", ["scan", "scan_animation"])
def test_each_report_says_which_collection_an_object_is_from(scene, operator, tmp_path):
    scene.frame_end = 2
    both = cube("Shaft", (0, 1, 0), 0.8)
    collection_of("<Walls>", cube("Large", (2.5, 0, 0), 4), cube("Small", (-1, 0, 0), 0.5), both)
    collection_of("Rooms", cube("Room")).objects.link(both)
    getattr(bpy.ops.elbowroom, operator)(scope="COLLECTIONS", collection_a="<Walls>", collection_b="Rooms")
    for suffix in "csv", "html":
        bpy.ops.elbowroom.export_report(filepath=str(tmp_path / f"out.{suffix}"))
    with open(tmp_path / "out.csv", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    for findings in clash_scenes.report()["findings"], rows:
        assert sorted((f["a"], f["collection_a"], f["b"], f["collection_b"]) for f in findings) == [
            ("Large", "<Walls>", "Room", "Rooms"),
            ("Room", "Rooms", "Shaft", "<Walls>"),
            ("Room", "Rooms", "Small", "<Walls>"),
        ]
    assert (tmp_path / "out.html").read_text(encoding="utf-8").count("<bdi>&lt;Walls&gt;</bdi>") == 3
