"""The list's measures, and that a look at one pair never narrows the next scan to it."""

import bpy
import pytest

from support.animations import block, scan_animation
from support.clash_scenes import add, cube, scan, select
from support.reopening import reopen, rows

ops = bpy.ops.elbowroom


@pytest.fixture(autouse=True)
def shown(empty_file):
    """The stake is deepest in the ground, the slab shares the most with it, and the pebble is most buried."""
    block("Ground", (0, 0, -5), (40, 40, 10))
    block("Stake", (-5, 0, 1), (0.1, 0.1, 6))
    block("Slab", (5, 0, 0.25), (4, 4, 1))
    block("Pebble", (0, 0, -0.08), (0.2, 0.2, 0.2))
    return bpy.context.window_manager.elbowroom_list


def names():
    return [row.replace("Ground", "").strip("+") for row in rows()]


@pytest.mark.parametrize("is_animated", [False, True])
def test_rows_are_sorted_by_depth_volume_or_buried_share(shown, is_animated):
    scan_animation(1, 2) if is_animated else scan()
    shown = bpy.context.window_manager.elbowroom_animation if is_animated else shown
    orders = {}
    for shown.order in "WORST", "VOLUME", "BURIED":
        orders[shown.order] = names()
    assert orders == {
        "WORST": ["Stake", "Slab", "Pebble"],
        "VOLUME": ["Slab", "Stake", "Pebble"],
        "BURIED": ["Pebble", "Slab", "Stake"],
    }


def test_a_row_gives_its_measures_in_the_scenes_units(shown, scene):
    add(bpy.ops.mesh.primitive_plane_add, "Sheet", (0, 9, -1))
    scene.unit_settings.scale_length, scene.unit_settings.length_unit = 0.01, "CENTIMETERS"
    scan()
    shown.order = "VOLUME"
    slab, *_, sheet = (row.tooltip.splitlines() for row in shown.rows)
    assert slab[:4] == ["Slab penetrates Ground", "Intrusion: 0.25 cm", "Volume: 4 cm³", "Buried: 41.7%"]
    assert sheet[2:4] == ["Volume: surface", "Buried: 100%"]


@pytest.mark.parametrize("first", ["VISIBLE", "SELECTED"])
@pytest.mark.parametrize("again", ["SELECTED", "SELECTED_VS_REST"])
def test_a_scan_of_the_selection_that_a_click_made_keeps_the_other_rows(shown, first, again, tmp_path):
    cube("Box", (0, 0, 20)), cube("Crate", (0, 0, 20.1))
    select(*bpy.data.objects)
    scan(scope=first)
    shown.search = "Stake"
    shown.active = 0
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "model.blend"))
    reopen()
    bpy.data.objects["Stake"].location.z = 9
    assert len(scan(scope=again)["findings"]) == 3
    assert len(scan(scope=again, clearance=0.1)["findings"]) == 3, "the row is gone, but its pair is selected"


def test_the_other_rows_outlast_a_push_live_and_a_scan_of_one_of_the_pair(shown):
    select(*bpy.data.objects)
    scan(scope="SELECTED")
    shown.active = 1
    ops.apply_push()
    assert names() == ["Stake", "Pebble"]
    ops.live(scope="SELECTED")
    assert names() == ["Stake", "Pebble"]
    select(bpy.data.objects["Slab"])
    ops.scan(scope="SELECTED")
    assert names() == ["Stake", "Pebble"]


def test_a_selection_of_ones_own_is_scanned_as_it_is(shown):
    scan()
    shown.active = 0
    select(bpy.data.objects["Stake"])
    scan(scope="SELECTED_VS_REST")
    assert names() == ["Stake"]
    scan()
    select(bpy.data.objects["Ground"], bpy.data.objects["Slab"])
    scan(scope="SELECTED")
    assert names() == ["Slab"]


def test_a_small_volume_is_given_in_a_smaller_unit(shown):
    block("Pin", (0, 9, 0), (0.005, 0.005, 0.01))
    scan(tolerance=1e-5)
    shown.search = "Pin"
    assert "Volume: 125 mm³" in shown.rows[0].tooltip
