"""`elbowroom bounds`."""

import math
from functools import partial

import numpy as np
import pytest

from support.bounds_scenes import add_bounds, world_points
from support.clash_scenes import cube, object_of
from support.clouds import distance_to_segment, farthest_outside
from support.command_line import run_command, save
from support.shared import shared_file


@pytest.fixture
def bounds(capfd, tmp_path):
    return partial(run_command, capfd, tmp_path / "bounds.json", "bounds")


def test_every_kind_is_printed_and_written(bounds, blend):
    box = cube("상자", (1, 2, 3))
    box.scale, box.rotation_euler.z = (-2, 1, 0.5), math.pi / 4
    points = world_points(box)
    add_bounds(box)
    done = bounds(save(blend), "--unit", "mm")
    assert done.status == 0 and "4 mm x 2 mm x 1 mm" in done.out and "8 mm³" in done.out
    assert (done.report["format"], done.report["metres_per_unit"]) == (1, 0.001)
    (record,) = done.report["objects"]
    assert record["name"] == "상자" and record["aabb"]["center"] == pytest.approx([1, 2, 3])
    assert record["aabb"]["volume"] == pytest.approx(18) == record["eight_corner"]["volume"]
    assert np.abs((points - record["local"]["center"]) @ record["local"]["axes"]) == pytest.approx(
        np.tile(record["local"]["extents"], (8, 1)), abs=1e-5
    )
    obb, capsule, hull = record["obb"], record["capsule"], record["hull"]
    assert np.abs((points - obb["center"]) @ obb["axes"]) == pytest.approx(
        np.tile([2, 1, 0.5], (8, 1)), abs=1e-5
    )
    assert np.linalg.det(obb["axes"]) == pytest.approx(1)
    assert record["sphere"]["radius"] == pytest.approx(5.25**0.5)
    distances = distance_to_segment(points, capsule["center"], capsule["axis"], capsule["half_height"])
    assert distances.max() == pytest.approx(capsule["radius"], abs=1e-5)
    assert farthest_outside(np.array(hull["vertices"]), points) < 1e-5
    assert np.linalg.det(np.array(hull["vertices"])[hull["triangles"]]).sum() / 6 == pytest.approx(8)


def test_parts_whole_and_kind(bounds, tmp_path):
    cube("A")
    cube("B", (5, 0, 0))
    stl = save(tmp_path / "pair.stl")
    parts = bounds(stl, "--parts", "--kind", "OBB").report["objects"]
    assert [set(part) for part in parts] == [{"name", "obb"}] * 2
    assert [part["obb"]["volume"] for part in parts] == pytest.approx([8, 8])
    cube("C", (0, 0, 8))
    (whole,) = bounds(save(tmp_path / "more.glb"), "--whole", "--kind", "aabb").report["objects"]
    assert whole["aabb"]["extents"] == pytest.approx([3.5, 1, 5])


def test_a_real_model_with_a_capped_hull(bounds):
    (record,) = bounds(shared_file("models/part_wingnut.obj"), "--max-vertices", "24").report["objects"]
    assert len(record["hull"]["vertices"]) <= 24 and record["hull"]["volume"] < record["obb"]["volume"]


def test_refusals(bounds, blend):
    bounds(save(blend)).assert_refused("no visible object")
    bounds(blend, "--max-vertices", "3").assert_refused("4 or more")
    bounds(blend, "--parts", "--whole").assert_refused("not allowed")
    bounds(blend, "--report", "bounds.txt").assert_refused(".json")
    object_of("Dot", [(1, 2, 3)])
    cube("Broken").data.vertices[0].co.x = math.nan
    done = bounds(save(blend))
    done.assert_refused("Broken has a vertex that is NaN")
    assert [record["name"] for record in done.report["objects"]] == ["Dot"]
