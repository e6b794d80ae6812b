"""Keys between frames, and pairs that cannot be proven clear, on the command line."""

import math

import bpy
import pytest

from support.animations import animate, ball, block, wall
from support.clash_scenes import cube
from support.command_line import run_command, save


@pytest.fixture
def check(capfd, tmp_path):
    def run(*options):
        return run_command(capfd, tmp_path / "report.json", "check", tmp_path / "shot.blend", *options)

    save(tmp_path / "shot.blend")
    return run


@pytest.fixture
def darts():
    wall()
    keys = {
        peak + step: (50 * step * step / 0.01, 0, 0) for peak in (1.12, 3.87) for step in (-0.04, 0, 0.04)
    }
    animate(ball(), "location", keys)


@pytest.fixture
def growing():
    block("Floor", (0, 0, 0), (9, 9, 1)), cube("Box", (0, -0.9, 1.2))
    for obj in bpy.data.objects:
        obj.rotation_euler.x = math.atan2(3, 4)  # Or their boxes alone would prove them clear.
    row = bpy.data.objects["Box"].modifiers.new("Row", "ARRAY")
    row.relative_offset_displace = (0.001, 0, 0)
    row.driver_add("count").driver.expression = "frame * 130 - 129"


def test_each_process_finds_the_darts_in_its_frames(darts, check):
    whole, split = check("--frames", "1-5"), check("--frames", "1-5", "--jobs", "2")
    assert (whole.status, whole.report) == (1, split.report)
    (found,) = whole.report["findings"]
    assert [sum(each) / 2 for each in found["frames"]] == pytest.approx([1.12, 3.87], abs=0.001)


def test_a_pair_that_could_only_be_sampled_is_not_clear(growing, check):
    done = check("--frames", "1-2")
    assert done.status == 2 and "Box against Floor could only be sampled" in done.err
    assert done.report["animation"]["unproven"] == [["Box", "Floor"]]
