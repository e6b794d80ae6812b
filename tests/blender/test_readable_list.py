"""Short names, limits, copies as one row, and rows that stay in place."""

import bpy
import pytest

from elbowroom.blender_addon.findings import listing, session, store
from elbowroom.blender_addon.findings.names import ShortNames
from elbowroom.blender_addon.scene.request import Request, Scope
from support.animations import block
from support.clash_scenes import cube, scan
from support.reopening import reopen, rows

ops = bpy.ops.elbowroom


def state():
    return bpy.context.window_manager.elbowroom_list


def shortened(names, length):
    short = ShortNames(names)
    return [short.fit(name, lambda text: len(text) <= length) for name in names]


@pytest.mark.parametrize(
    "names",
    [
        [f"Plane{number:03}_Material #{35 + number % 3}_0" for number in range(200)],
        [f"arch:Ifc{kind}:{number}" for kind in ("WallStandardCase", "Slab") for number in range(4390, 4420)],
        [f"{link}_arm_link:{part}_so101_v1" for link in ("upper", "lower") for part in ("motor", "holder")],
        [f"Assembly_fastener_{row}_{column}_steel" for row in range(4) for column in range(4)],
        ["A very long crate", "A very long crate.001", "A very long crate.002"],
        [f"아주 긴 이름을 가진 {room} 의자 모형 하나" for room in ("거실", "부엌")],
        [f"averylongnamewithnobreaks{number}" for number in range(12)],
        ["-" * 30, "+" * 30],
    ],
)
def test_short_names_fit_and_differ(names):
    short = shortened(names, 14)
    assert len(set(short)) == len(names) and max(map(len, short)) <= 14
    assert shortened(names, 99) == names


def test_what_all_names_share_goes_first():
    names = ["Plane047_Material #35_0", "Plane555_Material #35_0", "Box066_Material #35_0"]
    assert shortened(names, 9) == ["Plane047…", "Plane555…", "Box066…"]


@pytest.fixture
def garden():
    """Intrusions are 2, 0.25 and 0.18, volumes 0.02, 4 and 0.0072, and gaps 0.1 and 0.3."""
    block("Ground", (0, 0, -5), (40, 40, 10))
    block("Stake", (-5, 0, 1), (0.1, 0.1, 6))
    block("Slab", (5, 0, 0.25), (4, 4, 1))
    block("Pebble", (0, 0, -0.08), (0.2, 0.2, 0.2))
    cube("Low", (0, 9, 0.6), size=1), cube("High", (0, -9, 0.8), size=1)


def names():
    return [row.replace("Ground", "").strip("+") for row in rows()]


@pytest.mark.parametrize(
    ("limit", "value", "left"),
    [
        ("min_depth", 0.25, ["Stake", "Slab"]),
        ("min_volume", 1, ["Slab"]),
        ("min_buried", 60, ["Pebble"]),
        ("min_push", 1, ["Stake"]),
        ("max_gap", 0.2, ["Stake", "Slab", "Pebble", "Low"]),
    ],
)
def test_each_measure_has_a_limit_that_is_saved(garden, tmp_path, limit, value, left):
    scan(clearance=0.5)
    setattr(state(), limit, value)
    assert (names(), store.still().unfiltered_count) == (left, 5)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "garden.blend"))
    reopen()
    assert names() == left
    ops.clear_limits()
    assert len(names()) == 5
    setattr(state(), limit, value)
    scan(clearance=0.5)
    assert len(names()) == 5, "an old limit hides nothing of a new scan"


def test_rows_are_sorted_by_push_or_gap(garden):
    scan(clearance=0.5)
    state().order = "PUSH"
    assert (state().order, names()) == ("PUSH", ["Stake", "Slab", "Pebble", "Low", "High"])
    state().order = "GAP"
    assert (state().order, names()[:2]) == ("GAP", ["Low", "High"])


def verdicts_only():
    job = session.scan(Request(Scope("VISIBLE")), lambda: None)
    while not (store.still() and store.still().is_refining):
        next(job)
    return job


def test_a_limit_hides_no_clash_that_is_not_yet_measured(garden):
    job = verdicts_only()
    state().min_volume = 1
    assert len(names()) == 3
    list(job)
    assert names() == ["Slab"]


@pytest.mark.parametrize("is_clicked", [False, True])
def test_rows_stay_in_place_while_figures_fill_in(garden, is_clicked):
    job = verdicts_only()
    state().order = "BURIED"
    before, final = names(), ["Pebble", "Slab", "Stake"]
    assert before != final
    if is_clicked:
        state().active = 1
    for _ in job:
        if store.still().is_filling_in:
            listing.refresh(store.still())
        assert names() == before
    assert (names(), store.still().is_sorted) == ((before, False) if is_clicked else (final, True))
    ops.sort_findings()
    assert names() == final and store.still().is_sorted


def test_copies_in_one_place_are_one_row_that_is_accepted_whole():
    crates = {cube(f"Crate {number}") for number in range(4)}
    cube("Box", (9, 0, 0)), cube("Twin", (9, 0, 0))
    assert len(scan()["findings"]) == 7 and len(rows()) == 2
    state().search = "Crate 3"
    assert state().rows[0].tooltip.startswith("4 copies in one place: Crate 0, Crate 1, Crate 2, Crate 3")
    state().active = 0
    assert set(bpy.context.selected_objects) == crates
    ops.accept_finding()
    state().search = ""
    assert len(store.still().status.accepted) == 6 and rows() == ["Box+Twin"]
    cube("Crate 4")
    scan()
    assert len(rows()) == 2, "the new copy is a finding again"
    state().show_accepted = True
    assert len(rows()) == 3


def test_a_click_on_a_group_selects_its_object(garden):
    scan()
    state().by_object, state().active_group = True, 0
    assert [obj.name for obj in bpy.context.selected_objects] == ["Ground"]
