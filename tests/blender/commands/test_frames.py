"""`check --frames`, `--jobs` and `merge`."""

import json

import bpy
import pytest

from support.animations import animate, random_scene, shot_through_wall
from support.clash_scenes import cube, room_with_doorway
from support.command_line import run_command, save


@pytest.fixture
def merge(capfd, tmp_path):
    def merged(*documents):
        paths = [tmp_path / f"{number}.json" for number in range(len(documents))]
        for path, document in zip(paths, documents, strict=True):
            path.write_text(json.dumps(document))
        return run_command(capfd, tmp_path / "merged.json", "merge", *paths)

    return merged


def test_a_clash_between_frames(check, blend):
    shot_through_wall()
    save(blend)
    assert check(blend).status == check(blend, "--frames", "2-4").status == 0
    done = check(blend, "--frames=-1-3")
    assert done.status == 1 and "1.494 to 1.506" in done.out and "in frames -1 to 3" in done.out
    assert done.report["findings"][0]["frames"] == [pytest.approx([1.4945, 1.5055], abs=0.002)]


def test_a_split_run_equals_a_single_one(check, merge, blend):
    random_scene(3, last=5)
    cube("Sunk", (0, 9, 0)), cube("Ground", (0, 9, -1.5))
    save(blend)
    options = blend, "--clearance", "0.1", "--frames"
    whole = check(*options, "1-5")
    assert len(whole.report["findings"]) > 3
    early, middle, late = (check(*options, frames).report for frames in ("1-2", "3-4", "4-5"))
    for joined in merge(late, early, middle), merge(merge(early, middle).report, late):
        assert (joined.status, joined.report) == (whole.status, whole.report)
    merge(early, late).assert_refused("nothing covers the frames from 3 to 4")


def test_jobs(check, blend):
    shot_through_wall(2, 3)  # Between the two shares.
    save(blend)
    single, spread = (check(blend, "--frames", "1-4", "--jobs", jobs) for jobs in (1, 2))
    assert single.status == 1 and spread == single


def test_hollow_holds_for_what_deforms(check, blend):
    room = room_with_doorway("Room")
    animate(room.modifiers.new("Swell", "DISPLACE"), "strength", {1: 0, 2: 0.1})
    animate(cube("Chair", size=1), "location", {1: (0, 0, 0), 2: (1, 0, 0)})
    save(blend)
    assert check(blend, "--frames", "1-2").verdicts == ["contained"]
    assert check(blend, "--frames", "1-2", "--hollow", "Room").status == 0


def test_what_cannot_be_checked_is_never_clear(check, merge, blend):
    cube("Still")
    animate(cube("Late", (5, 0, 0)), "hide_viewport", {1: True, 4: False})
    save(blend)
    alone = check(blend, "--frames", "1-2")
    alone.assert_refused("two objects")
    assert merge(alone.report, check(blend, "--frames", "3-5").report).status == 0
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    cube("Bad", (9, 0, 0)).data.vertices[0].co.x = float("nan")
    bpy.context.object.data.update()
    save(blend)
    broken = check(blend, "--frames", "3-5")
    broken.assert_refused("Bad has a NaN")
    merge(broken.report).assert_refused("Bad has a NaN")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--frames", "9-3"], "ends before it starts"),
        (["--frames", "1.5-2"], "whole frames"),
        (["--frames", "1-99999999"], "Blender's frames run"),
        (["--frames", "1-2", "--jobs", "0"], "1 or more"),
    ],
)
def test_bad_options(check, blend, arguments, cause):
    shot_through_wall()
    check(save(blend), *arguments).assert_refused(cause)


def test_reports_that_cannot_be_merged(check, merge, blend):
    shot_through_wall()
    save(blend)
    good = check(blend, "--frames", "1-2").report
    merge(good, check(blend).report).assert_refused("--frames")
    merge(good, good | {"clearance": 1}).assert_refused("differ in clearance")
    merge(good | {"format": 99}).assert_refused("format 99")
    merge(good | {"findings": [{}]}).assert_refused("not a JSON report")
    merge([]).assert_refused("not a JSON report")
