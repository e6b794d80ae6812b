"""Small scenes that trip other tools, each in every untidy form and pose."""

import numpy as np
import pytest

from elbowroom import core
from support import meshes
from support.meshes import (
    ball,
    body,
    box,
    grid,
    inside_out,
    joined,
    lathe,
    moved,
    pose,
    pushed,
    rod,
    sleeve,
    torus,
    without,
)

TOLERANCE = 0.001
UPRIGHT = pose(degrees=(90, 0, 0))


def room():
    """A box with a doorway-sized hole in one wall."""
    vertices, triangles = meshes.subdivided(box((6, 6, 3)), 2)
    middle = vertices[triangles].mean(axis=1)
    return without(
        (vertices, triangles),
        np.flatnonzero((middle[:, 0] > 2.99) & (abs(middle[:, 1] - 0.75) < 0.75) & (middle[:, 2] < 0.75)),
    )


def tube():
    return lathe([(0.2, -5), (0.2, 5)])


def holed_ball():
    return without(ball(), range(100, 104))


def terrain():
    return grid(20, 24, lambda x, y: 0.15 * np.sin(x) * np.sin(y))


SCENES = {
    "small cube in a cube": (box(), box(0.5), "contained"),
    "flush inside a corner": (box(), box(0.5, (0.75, 0.75, 0.75)), "contained"),
    "poking out of a cube": (box(), box(0.5, (0.755, 0, 0)), "penetrating"),
    "face to face": (box(), box(2, (2, 0, 0)), "touching"),
    "edge to edge": (box(), box(2, (2, 2, 0)), "touching"),
    "resting": (box(), box(0.5, (0.2, 0.1, 1.25)), "touching"),
    "just within tolerance": (box(), box(0.5, (0.2, 0.1, 1.25 - 0.00045)), "touching"),
    "just clear within tolerance": (box(), box(0.5, (0.2, 0.1, 1.25 + 0.00045)), "touching"),
    "just too deep": (box(), box(0.5, (0.2, 0.1, 1.25 - 0.0021)), "penetrating"),
    "just too far": (box(), box(0.5, (0.2, 0.1, 1.25 + 0.0021)), "apart"),
    "walls butted": (box((4, 0.2, 3)), box((0.2, 3, 3), (1.9, 1.6, 0)), "touching"),
    "walls on one axis": (box((4, 0.2, 3)), box((4, 0.2, 3), (3.95, 0, 0)), "penetrating"),
    "copy": (torus(), torus(), "duplicate"),
    "copy with other triangles": (box(), meshes.subdivided(box()), "duplicate"),
    "copy of a plane": (grid(), grid(cells=3), "duplicate"),
    "copy of one shell": (joined(box(), box(2, (5, 0, 0))), box(), "contained"),
    "cube in a torus": (torus(3, 0.5), box(), "apart"),
    "linked rings": (torus(), moved(torus(), pose((1, 0, 0), (90, 0, 0))), "apart"),
    "cube in a cavity": (joined(box(4), inside_out(box(3.6))), box(), "apart"),
    "cube that fills a cavity": (joined(box(4), inside_out(box())), box(), "touching"),
    "cube round a cavity": (joined(box(4), inside_out(box(1))), box(), "penetrating"),
    "island in a cavity": (joined(box(6), inside_out(box(5)), box(3)), box(1), "contained"),
    "across shells that abut": (joined(box(2, (-1, 0, 0)), box(2, (1, 0, 0))), box(0.5), "contained"),
    "across shells that overlap": (
        joined(box(), box(1.5, (1, 0.1, 0))),
        box((2, 0.5, 0.5), (0.5, 0, 0)),
        "contained",
    ),
    "sheet between shells that abut": (joined(box(2, (0, 0, -1)), box(2, (0, 0, 1))), grid(6), "penetrating"),
    "sunk in a plane": (grid(), box(2, (0, 0, 0.95)), "penetrating"),
    "resting on a plane": (grid(cells=10), box(2, (0, 0, 1)), "touching"),
    "planes that cross": (grid(), moved(grid(4), UPRIGHT), "penetrating"),
    "planes that cross at their edges": (grid(cells=4), moved(grid(cells=4), UPRIGHT), "penetrating"),
    "fine planes that cross": (
        grid(0.02, 24),
        moved(grid(0.02, 24), pose(degrees=(70, 0, 10))),
        "penetrating",
    ),
    "planes in one plane": (grid(), moved(grid(), pose((3, 2, 0))), "touching"),
    "wall on a floor": (grid(), moved(grid(4), pose((0, 0, 2)) @ UPRIGHT), "touching"),
    "wall barely through a floor": (grid(), moved(grid(4), pose((0, 0, 1.9996)) @ UPRIGHT), "touching"),
    "wall through a floor": (grid(), moved(grid(4), pose((0, 0, 1.9978)) @ UPRIGHT), "penetrating"),
    "wall between floor and ceiling": (
        joined(grid(), moved(grid(), pose((0, 0, 4)))),
        moved(grid(4), pose((0, 0, 2)) @ UPRIGHT),
        "touching",
    ),
    "decal": (grid(), grid(1), "touching"),
    "decal on a solid": (box(), moved(grid(1), pose((0, 0, 1))), "touching"),
    "sheet inside a solid": (box(), grid(1), "contained"),
    "thin wedge through a sheet": (grid(), lathe([(0, -0.5), (0.05, 5), (0, 5)], 3), "penetrating"),
    "peg that fits": (sleeve(0.5, 1, 1), rod(0.5, 2), "touching"),
    "rock in terrain": (terrain(), moved(ball(), pose((0, 0, -0.2))), "penetrating"),
}
UNTIDY = {
    "as made": lambda mesh: mesh,
    "flipped faces": meshes.some_flipped,
    "inside out": inside_out,
    "split": meshes.split,
    "split and flipped": lambda mesh: meshes.split(meshes.some_flipped(mesh, 1)),
    "welded": meshes.welded,
    "subdivided": meshes.subdivided,
    "every face twice": lambda mesh: (mesh[0], np.vstack([mesh[1], mesh[1]])),
}
POSES = [np.eye(4), pose((3, -2, 7), (31, -47, 112)), pose((-40, 5, 1), (45, 0, 0.01), np.array([-1, 1, 1]))]


@pytest.mark.parametrize("form", UNTIDY)
@pytest.mark.parametrize("baked", [False, True], ids=["by matrix", "applied"])
def test_verdicts_hold_however_the_scene_is_posed_or_stored(form, baked):
    for matrix in POSES:
        wrong = {}
        for name, (*pair, expected) in SCENES.items():
            pair = [UNTIDY[form](mesh) for mesh in pair]
            if baked:
                pair = [(moved(mesh, matrix)[0].astype(np.float32), mesh[1]) for mesh in pair]
            bodies = [
                body(key, mesh, None if baked else matrix) for key, mesh in zip("ab", pair, strict=True)
            ]
            if (found := meshes.verdict(*bodies)) != expected:
                wrong[name] = found
        assert not wrong


@pytest.mark.parametrize(
    "name", [name for name, scene in SCENES.items() if scene[2] not in ("touching", "apart")]
)
def test_each_push_leaves_its_pair_touching(name):
    bodies = {key: body(key, mesh, POSES[1]) for key, mesh in zip("ab", SCENES[name], strict=False)}
    (found,) = core.scan(list(bodies.values()), TOLERANCE, push=True)
    after = meshes.verdict(bodies[found.a], pushed(bodies[found.b], found.push), clearance=3 * TOLERANCE)
    # A sheet is a copy of its twin until it is over the tolerance away.
    assert after == "touching" or (name, after) == ("copy of a plane", "near")


def finding(first, second, matrix=None, tolerance=TOLERANCE, clearance=0.0):
    (found,) = core.scan(
        [body("a", first, matrix), body("b", second, matrix)], tolerance, clearance, push=True
    )
    return found


@pytest.mark.parametrize("form", UNTIDY)
@pytest.mark.parametrize("matrix", POSES, ids=["plain", "turned", "mirrored"])
class TestLengths:
    @pytest.fixture
    def measure(self, form, matrix):
        """The finding, and its push in the scene's own axes."""

        def scan(first, second, **options):
            found = finding(UNTIDY[form](first), UNTIDY[form](second), matrix, **options)
            return found, None if found.push is None else np.linalg.solve(matrix[:3, :3], found.push)

        return scan

    def test_contained_cube(self, measure):
        found, push = measure(box(), box(0.5))
        assert (found.b, found.assumed) == ("b", False)
        assert found.intrusion == pytest.approx(1.0)
        assert np.sort(np.abs(push)) == pytest.approx([0, 0, 1.25], abs=1e-5)

    def test_walls_on_one_axis(self, measure):
        found, push = measure(*SCENES["walls on one axis"][:2])
        assert found.intrusion == pytest.approx(0.05, rel=0.02)
        assert push == pytest.approx([0.05, 0, 0], abs=1e-5)

    def test_cube_sunk_in_the_ground(self, measure):
        assert measure(*SCENES["sunk in a plane"][:2])[1] == pytest.approx([0, 0, 0.05], abs=1e-5)

    def test_pipe_near_a_tray(self, measure, matrix):
        tray = joined(box((1, 3, 0.02), (0, 0, -0.01)), box((0.02, 3, 0.1), (0.49, 0, 0.05)))
        found, push = measure(tray, moved(rod(0.05, 2), pose((0, 0, 0.24)) @ UPRIGHT), clearance=0.3)
        assert (found.verdict, found.intrusion, push) == ("near", 0, None)
        assert found.gap == pytest.approx(0.19)
        assert found.point_b - found.point_a == pytest.approx(matrix[:3, :3] @ (0, 0, 0.19), abs=1e-7)


@pytest.mark.parametrize("matrix", POSES[:2], ids=["plain", "turned"])
def test_a_fat_peg_intrudes_a_little_but_comes_all_the_way_out(matrix):
    peg = moved(rod(0.0051, 0.02), pose((0, 0, 0.007)))
    found = finding(sleeve(0.005, 0.03, 0.01), peg, matrix, tolerance=1e-5)
    assert found.verdict == "penetrating"
    assert found.intrusion == pytest.approx(1e-4, rel=0.05)
    assert found.push == pytest.approx(matrix[:3, :3] @ (0, 0, 0.008), abs=1e-5)


def test_a_push_slides_along_flush_faces():
    slot = joined(box((6, 6, 1), (0, 0, -1.5)), box((6, 6, 1), (0, 0, 1.5)), box((1, 6, 2), (2.5, 0, 0)))
    assert finding(slot, box(2, (1.3, 0, 0)), POSES[1]).push == pytest.approx(
        POSES[1][:3, :3] @ (-0.3, 0, 0), abs=1e-4
    )


@pytest.mark.parametrize("form", ["as made", "flipped faces", "split"])
def test_a_rock_comes_out_of_the_front_of_terrain(form):
    push = finding(UNTIDY[form](terrain()), SCENES["rock in terrain"][1]).push
    assert push[2] == pytest.approx(1.2, abs=0.05)


def test_the_back_of_a_surface_wins_when_the_front_is_over_four_times_as_far():
    assert finding(grid(30), box(2, (0, 0, -0.55))).push == pytest.approx([0, 0, 1.55], abs=1e-5)
    assert finding(grid(30), box(2, (0, 0, -0.65))).push == pytest.approx([0, 0, -0.35], abs=1e-5)
    assert finding(inside_out(grid(30)), box(2, (0, 0, 0.2))).push == pytest.approx([0, 0, -1.2], abs=1e-5)


def test_rings_and_a_cube_in_a_torus_clash_as_hulls():
    for name in "linked rings", "cube in a torus":
        hulls = [
            core.Body(key, core.Hull(mesh[0]), np.eye(4))
            for key, mesh in zip("ab", SCENES[name], strict=False)
        ]
        assert core.scan(hulls, TOLERANCE)[0].is_clash


@pytest.mark.parametrize("form", UNTIDY)
@pytest.mark.parametrize(
    ("shell", "guest", "when_hollow"),
    [
        (holed_ball(), box(0.3), "apart"),
        (room(), box(0.8), "apart"),
        (room(), box(0.8, (0, 0, -1.1)), "touching"),
        (tube(), rod(0.05, 6), "apart"),
        (tube(), rod(0.05, 14), "apart"),
    ],
    ids=["head", "chair", "chair on the floor", "cable", "cable right through"],
)
def test_containment_in_a_shell_with_holes_is_assumed(form, shell, guest, when_hollow):
    shell = UNTIDY[form](shell)
    found = finding(shell, guest, POSES[1])
    assert (found.verdict, found.assumed) == ("contained", True)
    assert meshes.verdict(body("a", shell, hollow=True), body("b", guest)) == when_hollow


def test_crossing_the_faces_of_a_shell_with_holes_is_not_assumed():
    found = finding(room(), box(0.8, (0, 2.8, 0)))
    assert (found.verdict, found.assumed) == ("penetrating", False)


def test_a_shell_with_large_holes_has_no_inside():
    assert meshes.verdict(body("a", without(box(), [10, 11])), body("b", box(0.5))) == "apart"


def test_hollow_leaves_closed_shells_solid_beside_a_guess():
    furnished = body("a", joined(room(), box(1, (8, 0, 0))), hollow=True)
    assert meshes.verdict(furnished, body("b", box(0.5, (8, 0, 0)))) == "contained"
    assert meshes.verdict(body("a", box(), hollow=True), body("b", box(0.5))) == "apart"


def test_a_shell_inside_another_and_wound_the_same_way_is_no_cavity():
    assert meshes.verdict(body("a", joined(box(4), box(3.6))), body("b", box())) == "contained"


def test_far_from_the_origin_precision_limits_the_tolerance():
    far = [body(name, box(), pose((100_000 + x, 0, 0))) for name, x in (("a", 0), ("b", 1.9921875))]
    (found,) = core.scan(far, TOLERANCE)
    assert (found.verdict, found.precision_limited) == ("touching", True)
    assert 0.0078 < found.tolerance < 0.03
    assert not finding(box(), box(2, (2, 0, 0))).precision_limited
