"""USD findings name their prims, and baselines with Blender's names for them still match."""

from functools import partial
from pathlib import Path

import bpy
import pytest

from support.command_line import run_command
from support.reviewing import statuses

RELEASED = Path(__file__).with_name("released")  # Written by release 0.1.0: see make.py there.
SET = RELEASED / "set.usda"  # Every asset calls its shape Render.


@pytest.fixture
def check(capfd, tmp_path):
    return partial(run_command, capfd, tmp_path / "new.json", "check")


def test_a_repeated_name_gives_way_to_the_path(check):
    expected = {"Pawn > Geom/Render+Squire > Geom/Render"}
    if bpy.app.version >= (4, 5):
        expected |= {"/Set/King/Geom/Render+/Set/Queen/Geom/Render", "/Set/Rook+/Set/Tower"}
    else:
        expected |= {"Set/King/Geom/Render+Set/Queen/Geom/Render"}
    found = statuses(check(SET).report)
    assert len(found) == 3 and expected <= found.keys()
    for excluded, count in ("*/King/*", 2), ("Queen", 2), ("Pawn", 2):
        assert len(check(SET, "--exclude", excluded).report["findings"]) == count
    check(SET, "--exclude", "Render*").assert_refused("besides what is left out")


@pytest.mark.parametrize("added", ["", 'def Xform "Bishop" {\ndef Cube "Render" {\n{}\n}\n}\n'])
def test_a_released_baseline_matches(check, tmp_path, added):
    place = 'double3 xformOp:translate = (0, 9, 0)\nuniform token[] xformOpOrder = ["xformOp:translate"]'
    king, model = 'def Xform "King"', tmp_path / "set.usda"
    model.write_text(SET.read_text().replace(king, added.replace("{}", place) + king))
    outcome = check(model, "--baseline", RELEASED / "set.json")
    assert outcome.status == 0 and outcome.out.endswith("3 known\n")
