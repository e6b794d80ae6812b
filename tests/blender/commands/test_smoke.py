"""The command as a program, in what differs between systems. It is quick, and runs on Windows too."""

import contextlib
import json
import os
import subprocess
import sys

import bpy
import pytest

from support.animations import shot_through_wall
from support.clash_scenes import cube
from support.command_line import PROGRAM, obj_cube, run_command, save

pytestmark = pytest.mark.windows

LAYER = '#usda 1.0\n(\nmetersPerUnit = 1\n{}\n)\ndef Cube "{}" {{}}\n'


@pytest.fixture
def model(tmp_path):
    path = tmp_path / "Entrée 집.obj"
    path.write_text(obj_cube({0: "g A"}) + obj_cube({0: "g B"}, x=0.75), encoding="utf-8-sig")
    return path


def test_a_closed_pipe_changes_neither_report_nor_status(model, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*PROGRAM, "check", model, "--report", tmp_path / "report.json"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, timeout=200)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")
    (finding,) = json.loads((tmp_path / "report.json").read_bytes())["findings"]
    assert finding["intrusion"] == pytest.approx(0.25, abs=0.002)


def test_an_importer_that_crashes(tmp_path):
    cube("A"), cube("B", (5, 0, 0))
    model = save(tmp_path / "model.abc")
    model.write_bytes(model.read_bytes()[:-200])
    done = subprocess.run([*PROGRAM, "check", model], capture_output=True, text=True, timeout=200)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1) and model.name in done.stderr


def test_a_usd_and_its_layer_under_a_path_that_is_not_ascii(check, tmp_path):
    folder = tmp_path / "내 modèles"
    folder.mkdir()
    (folder / "Étage.usda").write_text(LAYER.format("", "B"))
    (folder / "집.usda").write_text(LAYER.format("subLayers = [@./Étage.usda@]", "A"), encoding="utf-8")
    assert check(folder / "집.usda").verdicts == ["duplicate"]


@pytest.mark.parametrize("suffix", ["blend", "glb", "fbx", "stl", "ply", "abc", "usdc", "usdz"])
def test_other_models_under_such_a_path(check, tmp_path, suffix):
    cube("A"), cube("B", (1.9, 0.2, 0.3))
    folder = tmp_path / "내 modèles"
    folder.mkdir()
    model = save(tmp_path / f"plain.{suffix}").rename(folder / f"집.{suffix}")
    assert check(model, "--parts").verdicts == ["penetrating"]


@pytest.mark.parametrize("jobs", [2, 5])
def test_jobs_share_the_pushes_of_a_still_check_and_change_no_figure(check, blend, jobs):
    for number in range(4):
        bpy.ops.mesh.primitive_torus_add(location=(2.1 * number, 0, 0.1 * number), rotation=(0, 0, number))
    single = check(save(blend))
    assert [each["push"] is not None for each in single.report["findings"]] == [True] * 3
    assert check(blend, "--jobs", jobs) == single


def test_jobs_and_wildcards_in_merge(check, capfd, blend, tmp_path):
    shot_through_wall()
    whole = check(save(blend), "--frames", "1-4", "--jobs", "2")
    folder = tmp_path / "take [1]"
    folder.mkdir()
    for frames in "1-2", "3-4":
        run_command(capfd, folder / f"part {frames}.json", "check", blend, "--frames", frames)
    joined = run_command(capfd, tmp_path / "all.json", "merge", folder / "part*.json")
    assert (joined.status, joined.report) == (1, whole.report)
    run_command(capfd, tmp_path / "all.json", "merge", folder / "shot*.json").assert_refused(
        "no report matches"
    )


@contextlib.contextmanager
def unwritable(path):
    """On Windows, a file that is open elsewhere. On other systems, one in a folder that takes none."""
    if sys.platform == "win32":
        with path.open():
            yield path
    else:
        yield f"/proc/{path.name}" if sys.platform == "linux" else f"/System/{path.name}"


def test_a_report_that_cannot_be_written_is_refused_before_the_scan(check, model, tmp_path):
    sheet = tmp_path / "report.csv"
    sheet.write_text("earlier")
    with unwritable(sheet) as path:
        outcome = check(model, "--report", path)
    outcome.assert_refused("open in another program" if sys.platform == "win32" else "cannot write")
    assert (outcome.out, sheet.read_text()) == ("", "earlier")
    assert check(model, "--report", sheet).status == 1 and "penetrating" in sheet.read_text()
    assert not list(tmp_path.glob("*.tmp"))
