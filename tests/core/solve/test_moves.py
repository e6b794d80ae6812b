"""Separate, Drop and Slide, without Blender."""

import numpy as np
import pytest

from elbowroom import core
from elbowroom.core.base import finish
from elbowroom.core.solve import Slide, allowed_directions, drop_movers, separate_movers
from support import meshes
from support.meshes import body, box, grid, pose, pushed, random_pose

FREE, DOWN = np.eye(3), np.array([0.0, 0.0, -1.0])
FLOORS = {"plane": grid(60), "fine plane": grid(60, 30), "slab": box((60, 60, 0.01), (0, 0, -0.005))}
PROPS = [meshes.torus(0.35, 0.12, 12), meshes.bowl(0.5, 0.1, 10), meshes.sleeve(0.2, 0.3, 0.8, 8), box(0.6)]


def numbered(still, moving):
    return [*still, *moving], np.array([-1] * len(still) + list(range(len(moving))))


def separated(still, moving, freedom=FREE, **options):
    moves = finish(
        separate_movers(*numbered(still, moving), np.broadcast_to(freedom, (len(moving), 3, 3)), **options)
    )
    return moves, [*still, *map(pushed, moving, moves.shifts)]


def dropped(still, moving, direction=DOWN, **options):
    moves = finish(drop_movers(*numbered(still, moving), np.tile(direction, (len(moving), 1)), **options))
    return moves, [*still, *map(pushed, moving, moves.shifts)]


def cubes(*centres):
    return [body(f"cube {index}", box(), pose(centre)) for index, centre in enumerate(centres)]


def room():
    return body("room", meshes.without(meshes.subdivided(box((12, 12, 6)), 2), range(4)))


class TestSeparate:
    def test_a_row_spreads_evenly(self):
        moves, _ = separated([], cubes(*[(1.9 * k, 0, 0) for k in range(7)]))
        assert moves.shifts == pytest.approx(np.outer(np.arange(-3, 4), (0.1, 0, 0)), abs=1e-3)

    def test_a_stack_rises_from_the_floor(self):
        moves, _ = separated([body("floor", grid(60))], cubes((0, 0, 0.9), (0, 0, 2.8), (9, 0, 5)))
        assert moves.shifts == pytest.approx(np.outer([0.1, 0.2, 0], (0, 0, 1)), abs=1e-3)

    def test_one_mover_clears_two_obstacles_at_once(self):
        walls = [body("floor", box((9, 9, 1), (0, 0, -0.5))), body("wall", box((1, 9, 9), (-1.5, 0, 4)))]
        assert separated(walls, cubes((-0.2, 0, 0.9)))[0].shifts[0] == pytest.approx([0.2, 0, 0.1], abs=1e-5)

    def test_axis_and_gap(self):
        moves, after = separated(
            [], cubes((0, 0, 0), (1.9, 0, 1)), allowed_directions((0, 0, 1), None), gap=0.2
        )
        assert moves.shifts == pytest.approx(np.outer([-0.6, 0.6], (0, 0, 1)), abs=1e-3)

    def test_what_cannot_move_is_stuck_and_the_rest_gives_way(self):
        moving = cubes((0, 0, 0.5), (1.9, 0, 1.5))
        moves, _ = separated([body("floor", grid(60))], moving, np.array([np.zeros((3, 3)), FREE]))
        assert moves.stuck.tolist() == [True, False]
        assert moves.shifts == pytest.approx(np.array([[0, 0, 0], [0.1, 0, 0]]), abs=1e-4)

    def test_bodies_of_one_mover_go_together(self):
        bodies = [body("floor", grid(60)), *cubes((0, 0, 0.8), (1, 0, 0.7))]
        moves = finish(separate_movers(bodies, np.array([-1, 0, 0]), FREE[None]))
        assert moves.shifts == pytest.approx(np.array([[0, 0, 0.3]]), abs=1e-5)

    def test_nothing_leaves_a_room_for_a_guess(self):
        moves, _ = separated([room(), body("table", box())], cubes((1.9, 0, 0), (-3.5, 0, 0), (0, 5.5, 0)))
        assert moves.shifts == pytest.approx(np.array([[0.1, 0, 0], [0, 0, 0], [0, -0.5, 0]]), abs=3e-4)
        assert not moves.stuck.any()

    def test_the_way_out_is_not_through_the_floor(self):
        still = [body("floor", grid(60)), body("crate", box((2, 2, 3), (0, 0, 1.5)))]
        moves, _ = separated(still, [body("coin", box((0.4, 0.4, 0.05), (0.3, 0, 0.3)))])
        assert moves.shifts[0] == pytest.approx([0.9, 0, 0], abs=1e-4)

    def test_copies_at_one_spot_all_come_apart(self):
        moves, after = separated([], cubes(*[(0, 0, 0)] * 14))
        assert not moves.stuck.any()
        assert not any(found.is_clash for found in core.scan(after))
        assert np.linalg.norm(moves.shifts, axis=1).max() < 4

    def test_a_heap_comes_clear_with_little_travel(self):
        random = np.random.default_rng(0)
        heap = [body(str(k), PROPS[k % 4], pose((0, 0, 1.9)) @ random_pose(random, 1.8)) for k in range(40)]
        assert sum(found.is_clash for found in core.scan(heap)) > 10
        moves, after = separated([body("floor", grid(60))], heap)
        assert not moves.stuck.any()
        assert not any(found.is_clash for found in core.scan(after))
        assert np.linalg.norm(moves.shifts, axis=1).mean() < 0.25


class TestDrop:
    @pytest.mark.parametrize("floor", FLOORS)
    @pytest.mark.parametrize("start", [500, 0.0, -0.1], ids=["high", "resting", "sunk"])
    def test_anything_lands_on_its_lowest_point(self, floor, start):
        random, things = np.random.default_rng(1), []
        for index, mesh in enumerate([*PROPS, grid(1), meshes.ball(0.5, 48)] * 2):
            mesh = meshes.moved(mesh, random_pose(random, 0)) if index > 5 else mesh
            things.append(body(str(index), mesh, pose((2 * index - 12, 0, start - mesh[0][:, 2].min()))))
        things = things[:4] + things[5:] if start < 0 else things  # A flat sheet would start below the floor.
        moves, after = dropped([body("floor", FLOORS[floor])], things)
        assert moves.shifts == pytest.approx(np.outer([start] * len(things), DOWN), abs=6e-5)
        assert [found.verdict for found in core.scan(after)] == ["touching"] * len(things)

    def test_things_stack_lowest_first(self):
        moves, _ = dropped([body("floor", grid(60))], cubes((0, 0, 20), (1, 0, 4), (0.5, 1, 5), (2, 0, 30)))
        assert moves.shifts[:, 2] + [20, 4, 5, 30] == pytest.approx([5, 1, 3, 5])

    def test_fruit_lands_inside_the_bowl(self):
        moving = [
            body("fruit", meshes.ball(0.2), pose((0, 0, 9))),
            body("bowl", meshes.bowl(), pose((0, 0, 3))),
        ]
        moves, after = dropped([body("floor", grid(60))], moving)
        assert 9 + moves.shifts[0, 2] == pytest.approx(0.25, abs=0.005)
        assert [found.verdict for found in core.scan(after)] == ["touching"] * 2

    def test_a_flush_wall_does_not_catch(self):
        still = [body("floor", grid(60)), body("wall", meshes.subdivided(box((1, 9, 20), (-1.5, 0, 10)), 2))]
        turn = pose(degrees=(10, 20, 30))
        still, moving = (
            [core.Body(b.name, b.shape, turn @ b.matrix) for b in each] for each in (still, cubes((0, 0, 15)))
        )
        assert dropped(still, moving, turn[:3, :3] @ DOWN)[0].shifts[0] == pytest.approx(
            turn[:3, :3] @ (0, 0, -14)
        )

    @pytest.mark.parametrize("offset", [0.25, -0.25])
    def test_an_offset_floats_or_sinks(self, offset):
        assert dropped([body("floor", grid(60))], cubes((0, 0, 5)), offset=offset)[0].shifts[
            0, 2
        ] == pytest.approx(offset - 4)

    def test_with_nothing_below_it_stays_and_others_land_on_it(self):
        moves, _ = dropped([body("floor", grid(6))], cubes((9, 0, 5), (9, 0, 10)))
        assert moves.stuck.tolist() == [True, False]
        assert moves.shifts[:, 2] == pytest.approx([0, -3])

    def test_in_a_room_it_lands_on_the_floor(self):
        assert dropped([room()], cubes((0, 0, 0)))[0].shifts[0] == pytest.approx([0, 0, -2])

    @pytest.mark.parametrize("seed", range(4))
    def test_no_contact_on_the_way_is_skipped(self, seed):
        random = np.random.default_rng(seed)
        still = [body(str(k), PROPS[k % 4], random_pose(random, 0.8)) for k in range(6)]
        thing, direction = (
            body("thing", PROPS[seed], pose((0, 0, 3)) @ random_pose(random, 0.2)),
            (0.1, 0, -1),
        )
        moves, after = dropped([*still, body("floor", grid(60), pose((0, 0, -3)))], [thing], direction)
        assert {f.verdict for f in core.scan(after) if "thing" in (f.a, f.b)} == {"touching"}
        for share in np.linspace(0, 0.99, 12):
            assert all(
                "thing" not in (f.a, f.b) for f in core.scan([*still, pushed(thing, share * moves.shifts[0])])
            )


class TestSlide:
    def slide(self, still, thing):
        return finish(Slide.of([*still, thing], np.arange(len(still) + 1) == len(still)))

    @pytest.mark.parametrize("floor", FLOORS)
    def test_it_stops_at_a_thin_floor_and_glides_along_it(self, floor):
        slide = self.slide([body("floor", FLOORS[floor])], cubes((0, 0, 3))[0])
        assert slide.towards(np.array([7.0, 3, -900]), FREE) == pytest.approx([7, 3, -2], abs=1e-4)
        assert slide.contacts[:, 2] == pytest.approx(0, abs=1e-3)
        for step in range(40):
            assert slide.towards(np.array([7 - step / 2, 3, -5]), FREE) == pytest.approx(
                [7 - step / 2, 3, -2], abs=1e-4
            )
        assert slide.towards(np.zeros(3), FREE) == pytest.approx([0, 0, 0])
        assert not len(slide.contacts)

    def test_it_follows_a_corner_and_keeps_to_its_freedom(self):
        slide = self.slide([room()], cubes((0, 0, 0))[0])
        assert slide.towards(np.array([50.0, 1, -50]), FREE) == pytest.approx([5, 1, -2], abs=1e-4)
        assert slide.towards(np.array([0.0, 90, 0]), allowed_directions((0, 1, 0), None)) == pytest.approx(
            [5, 5, -2], abs=1e-4
        )

    def test_it_can_leave_a_clash_but_not_go_back_in(self):
        slide = self.slide([body("block", box((2, 9, 9)))], cubes((1.5, 0, 0))[0])
        assert slide.towards(np.array([3.0, 0, 0]), FREE) == pytest.approx([3, 0, 0])
        assert slide.towards(np.zeros(3), FREE) == pytest.approx([0.5, 0, 0], abs=1e-4)

    def test_a_decal_slides_on_its_wall_and_leaves_by_the_front(self):
        slide = self.slide([body("wall", grid(20, 5))], body("decal", grid(1)))
        assert slide.towards(np.array([3.0, 2, -1]), FREE) == pytest.approx([3, 2, 0], abs=1e-6)
        assert slide.towards(np.array([3.0, 2, 1]), FREE) == pytest.approx([3, 2, 1])

    @pytest.mark.parametrize("seed", range(3))
    def test_a_wild_mouse_never_makes_a_clash(self, seed):
        random = np.random.default_rng(seed)
        still = [
            body("bowl", meshes.bowl(2, 0.01)),
            body("lid", grid(9, 4)),
            body("post", meshes.rod(0.2, 3.9), pose((1, 0, 0))),
        ]
        thing = body("thing", [PROPS[0], PROPS[3], grid(0.5)][seed], pose((-0.3, 0, -1), (10, 20, 30)))
        slide, shifts = self.slide(still, thing), []
        for target in random.normal(size=(25, 3)) * 10.0 ** random.uniform(-1, 2, (25, 1)):
            shifts.append(slide.towards(target, FREE))
            assert not any(
                f.is_clash and "thing" in (f.a, f.b) for f in core.scan([*still, pushed(thing, shifts[-1])])
            )
        assert np.linalg.norm(shifts + thing.matrix[:3, 3], axis=1).max() < 2
        assert np.ptp(shifts, axis=0).min() > 0.7
