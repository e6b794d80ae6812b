"""Solids as CAD exports and games store them, and the tolerance on thin and distant bodies."""

import numpy as np
import pytest

from elbowroom import core
from support import meshes
from support.meshes import ball, body, box, grid, inside_out, joined, lathe, moved, pose, pushed, rod, without

ELSEWHERE = pose((30, -20, 7), (31, -47, 112))
SIDES = [(0, 0, 0), (180, 0, 0), (90, 0, 0), (-90, 0, 0), (0, 90, 0), (0, -90, 0)]


def gridded_box(size=2.0, cells=(2, 3, 4, 5, 6, 7)):
    """Each side has a grid of its own, so the sides meet at T-junctions."""
    lift = pose((0, 0, size / 2))
    return joined(
        *(moved(grid(size, n), pose(degrees=turn) @ lift) for turn, n in zip(SIDES, cells, strict=True))
    )


def single(mesh, matrix):
    return moved(mesh, matrix)[0].astype(np.float32), mesh[1]


def outcome(first, second, **options):
    findings = core.scan([body("a", first, **options), body("b", second)])
    return (findings[0].verdict, findings[0].assumed) if findings else "apart"


@pytest.mark.parametrize("form", [lambda mesh: mesh, meshes.split, meshes.welded, meshes.some_flipped])
@pytest.mark.parametrize("cells", [(2, 3, 4, 5, 6, 7), (1, 1, 1, 1, 1, 2), (1, 40, 1, 9, 2, 1)])
@pytest.mark.parametrize("matrix", [np.eye(4), ELSEWHERE], ids=["plain", "applied"])
def test_sides_that_meet_at_t_junctions_make_a_solid(form, cells, matrix):
    block = single(form(gridded_box(cells=cells)), matrix)
    (found,) = core.scan([body("a", block), body("b", box(0.5), matrix)], push=True)
    assert (found.verdict, found.assumed) == ("contained", False)
    assert (found.intrusion, np.linalg.norm(found.push)) == pytest.approx((1, 1.25), abs=1e-3)
    assert outcome(block, moved(box(2, (2, 0, 0)), matrix)) == ("touching", False)
    assert outcome(block, moved(box(), matrix)) == ("duplicate", False)


def test_a_cavity_may_have_t_junctions():
    hollow = joined(gridded_box(4), inside_out(gridded_box(3)))
    assert outcome(hollow, box()) == "apart"
    assert outcome(hollow, box(0.2, (1.75, 0, 0))) == ("contained", False)


def test_a_solid_with_cracks_between_its_faces_is_assumed():
    """Its side and its ends have different numbers of segments."""
    ends = [lathe([(0, z), (1, z)], segments) for z, segments in ((-0.4, 29), (0.4, 37))]
    drum = joined(lathe([(1, -0.4), (1, 0.4)], 32), *ends)
    for matrix in np.eye(4), ELSEWHERE:
        assert outcome(moved(drum, matrix), moved(box(0.2), matrix)) == ("contained", True)


def test_sheets_that_only_come_close_are_not_joined():
    low, high = grid(100), moved(grid(50, 3), pose((25, 0, 2e-4)))
    (found,) = core.scan([body("a", joined(low, high)), body("b", box(0.1, (45, 40, 0.051)))], clearance=1)
    assert found.gap == pytest.approx(0.001, abs=1e-9)


def other_diagonal(mesh):
    quads = np.hstack([mesh[1][::2], mesh[1][1::2, 2:]])
    return mesh[0], quads[:, [1, 2, 3, 1, 3, 0]].reshape(-1, 3)


DOUBLED = {
    "same vertices": lambda mesh, back: (mesh[0], np.vstack([mesh[1], back[1]])),
    "back first": lambda mesh, back: (mesh[0], np.vstack([back[1], mesh[1]])),
    "own vertices": joined,
    "split": lambda mesh, back: meshes.split(joined(back, mesh)),
}


@pytest.mark.parametrize("double", DOUBLED.values(), ids=DOUBLED)
@pytest.mark.parametrize("cut", [lambda mesh: mesh, other_diagonal], ids=["same diagonal", "other diagonal"])
@pytest.mark.parametrize("wind", [lambda mesh: mesh, inside_out], ids=["outward", "inward"])
@pytest.mark.parametrize("cavity", [box(5), ball(2.5, 12)], ids=["box", "ball"])
def test_faces_doubled_back_to_back_keep_their_cavity(double, cut, wind, cavity):
    sides = [(mesh, inside_out(cut(mesh))) for mesh in (box(6), cavity, box(1))]
    sides[1] = tuple(map(wind, sides[1]))
    hollow = joined(*(double(*both) for both in sides))
    assert outcome(hollow, box(0.2, (1.2, 0, 0))) == "apart"
    assert outcome(hollow, box(0.2, (2.75, 0, 0))) == ("contained", False)
    assert outcome(hollow, box(0.2)) == ("contained", False)


@pytest.mark.parametrize("form", [lambda mesh: mesh, meshes.split, meshes.welded])
def test_an_insert_fills_its_cavity(form):
    assert outcome(form(joined(box(4), inside_out(box()), box())), box(0.5)) == ("contained", False)


BOTTOMLESS = {
    "crate": without(box(), [8, 9]),
    "pallet": without(box((3, 2, 0.5), (0, 0, -0.75)), [8, 9]),
    "barrel": lathe([(0.8, -1), (0.8, 1), (0, 1)]),
    "dome": lathe([(np.cos(angle), np.sin(angle) - 1) for angle in np.linspace(0, np.pi / 2, 8)]),
    "loose sides": joined(
        *(moved(grid(2.2), pose(degrees=turn) @ pose((0, 0, 1))) for turn in SIDES[:1] + SIDES[2:])
    ),
}


@pytest.mark.parametrize("name", BOTTOMLESS)
@pytest.mark.parametrize("form", [lambda mesh: mesh, inside_out, meshes.split, meshes.some_flipped])
def test_a_prop_is_found_under_a_shell_with_no_bottom(name, form):
    shell, prop = form(BOTTOMLESS[name]), box(0.3, (0.1, 0, -0.86))  # A little sunk in the floor.
    for matrix in np.eye(4), pose((4, 5, 6), (15, 10, 70), np.array([1, -2, 1])):
        bodies = [body("a", shell, matrix), body("b", prop, matrix)]
        (found,) = core.scan(bodies, push=True)
        assert (found.verdict, found.assumed) == ("contained", True)
        assert meshes.verdict(bodies[0], pushed(bodies[1], found.push)) in ("touching", "apart")
    assert outcome(shell, prop, hollow=True) == "apart"
    for degrees in (180, 0, 0), (90, 0, 0):  # Open at the top or at the side, it shows what it holds.
        assert outcome(*(moved(mesh, pose(degrees=degrees)) for mesh in (shell, prop))) == "apart"


def test_what_is_merely_under_a_shell_is_clear():
    hill = grid(20, 20, lambda x, y: 3 * np.exp(-(x * x + y * y) / 30))
    assert outcome(hill, box(0.5, (0, 0, 1))) == "apart"
    assert outcome(BOTTOMLESS["barrel"], box((0.5, 0.5, 3), (0, 0, -1))) == "apart"  # As a leg in a skirt.
    assert outcome(without(box(), [0, 1, 2, 3, 8, 9]), box(0.3)) == "apart"


def test_a_prop_that_crosses_a_bottomless_crate_is_not_pushed_into_it():
    crate, prop = body("a", BOTTOMLESS["crate"]), body("b", box(0.3, (0.86, 0, 0)))
    assert meshes.verdict(crate, pushed(prop, core.push_out(crate, prop))) == "touching"


ALONG_X, ALONG_Y = pose(degrees=(0, 90, 0)), pose(degrees=(90, 0, 0))
THIN = {
    "pipe": (rod(0.0125, 200, 16), np.eye(4)),
    "scaled pipe": (rod(1, 2, 16), pose(scale=np.array([0.0125, 0.0125, 100]))),
    "uncapped pipe": (lathe([(0.0125, -100), (0.0125, 100)], 16), np.eye(4)),
    "bent pipe": (moved(meshes.torus(50, 0.0125, 32), pose((-50, 0, 0), (90, 0, 0))), np.eye(4)),
    "pipe with a tank": (joined(rod(0.0125, 200, 16), box(20, (0, 0, 110))), np.eye(4)),
    "ribbon": (moved(grid(1), ALONG_X @ pose(scale=np.array([200, 0.02, 1]))), pose(degrees=(0, 0, 45))),
    "plate": (box((0.02, 100, 100)), np.eye(4)),
}


@pytest.mark.parametrize("name", THIN)
def test_the_automatic_tolerance_does_not_swallow_a_thin_body(name):
    mesh, matrix = THIN[name]
    (found,) = core.scan(
        [body("a", mesh, matrix), body("b", mesh, ALONG_X @ pose(degrees=(0, 0, 20)) @ matrix)]
    )
    assert found.verdict == "penetrating" and found.tolerance <= 0.0025


def test_the_tolerance_is_a_tenth_of_a_plate_and_ignores_stray_slivers():
    sliver = [(0, 0, 5), (1, 0, 5), (0.5, 1e-6, 5)], np.array([[0, 1, 2]])
    plate = body("plate", joined(box((100, 100, 0.02), (0, 0, 0.01)), sliver))
    (found,) = core.scan([body("slab", box((200, 200, 1), (0, 0, -0.5))), plate])
    assert (found.verdict, found.tolerance) == ("touching", pytest.approx(0.002))
    wires = [
        core.Body(name, core.Cylinder(0.0125, 100), turn) for name, turn in (("a", ALONG_X), ("b", ALONG_Y))
    ]
    assert [found.verdict for found in core.scan(wires)] == ["penetrating"]


@pytest.mark.parametrize(
    ("size", "far", "tolerance", "undecided"),
    [
        (4, 5e6, None, True),
        (4, 5e6, 0.001, True),
        (4, 5e6, 2, False),
        (2, 1e5, None, False),
        (0.05, 1e5, None, True),
    ],
)
def test_touching_is_undecided_where_rounding_could_hide_a_clash(size, far, tolerance, undecided):
    bodies = [body(name, box(size), pose((x, far, 0))) for name, x in (("a", 0), ("b", 0.995 * size))]
    (found,) = core.scan(bodies, tolerance)
    assert (found.verdict, found.undecided) == ("touching", undecided)


def test_a_foil_on_a_slab_is_decided():
    slab, foil = box((4, 4, 1), (0, 0, -0.5)), box((1, 1, 1e-6), (0, 0, 5e-7))
    (found,) = core.scan([body("a", slab, pose((50, 0, 0))), body("b", foil, pose((50, 0, 0)))])
    assert (found.verdict, found.undecided) == ("touching", False)
