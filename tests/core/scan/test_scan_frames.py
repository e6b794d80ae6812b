import numpy as np
import pytest

from elbowroom import core
from elbowroom.core.base import finish, paced
from elbowroom.core.results import Level, merge_results
from elbowroom.core.scan import scan_frames
from elbowroom.core.world import AnimatedScene
from support.meshes import body, bowl, box, grid, pose, random_pose, torus


class LateStarter(AnimatedScene):
    """B stands 0.5 deep in A until frame 50, and then leaves at 0.1 a frame. C never moves."""

    def __init__(self):
        self.names = ["A", "B", "C"]
        self.rest = [
            body(name, box(2), pose((x, 0, 0))) for name, x in zip("ABC", (0, 1.5, -2.25), strict=True)
        ]

    def at(self, frame):
        yield
        if frame <= 50:
            return {}
        return {1: core.Body("B", self.rest[1].shape, pose((1.5 + 0.1 * (frame - 50), 0, 0)))}


def test_still_pairs_last_through_the_blocks_of_frames_until_one_starts_to_move():
    clash, near = finish(scan_frames(LateStarter(), 1, 200, tolerance=1e-5, clearance=0.3)).findings
    assert clash.frames == (pytest.approx((1, 55), abs=0.001),)
    assert (near.verdict, near.gap_curve) == ("near", ((1, 0.25), (200, 0.25)))


@pytest.mark.parametrize(("count", "pauses"), [(0, 0), (3, 0), (4, 1), (9, 2)])
def test_paced_work_pauses_and_loses_nothing(count, pauses):
    assert finish(paced(str, range(count), 4)) == [str(number) for number in range(count)]
    assert len(list(paced(str, range(count), 4))) == pauses


class Moving(AnimatedScene):
    """The last body follows `path`, from frames to offsets, if there is one."""

    def __init__(self, bodies, path=None):
        self.names, self.rest, self.path = [each.name for each in bodies], bodies, path

    def at(self, frame):
        yield
        last = self.rest[-1]
        if not self.path:
            return {}
        return {len(self.rest) - 1: core.Body(last.name, last.shape, pose(self.path(frame)))}


def test_a_still_scene_has_the_same_figures_over_frames():
    random = np.random.default_rng(5)
    shapes = [box((1.5, 0.6, 0.3)), torus(0.6, 0.2), bowl(0.7, 0.1), grid(1.5, 6, lambda x, y: 0.3 * x * y)]
    bodies = [body(f"{k}", shapes[k % 4], random_pose(random, 1.0)) for k in range(10)]
    still, animated = (
        {found.key: (found.verdict, found.intrusion, found.volume, found.buried) for found in findings}
        for findings in (core.scan(bodies, push=True), finish(scan_frames(Moving(bodies), 1, 3)).findings)
    )
    assert len(still) > 12 and animated.keys() == still.keys()
    for key, figures in still.items():
        assert animated[key] == pytest.approx(figures, abs=1e-8)


def sinking_post(by, first=0, last=4):
    """It is 0.2 into the ground at either end, and lowest at frame 2. Its depth is always half its width."""
    bodies = [body("Ground", grid(18)), body("Post", box((0.3, 0.3, 4)))]
    scene = Moving(bodies, lambda frame: (1, 2, 1.8 - by * (1 - abs(frame - 2) / 2)))
    return finish(scan_frames(scene, first, last))


@pytest.mark.parametrize(("by", "is_worse"), [(0.1, False), (0.3, False), (1.8, True)])
def test_a_post_that_sinks_further_during_a_shot_is_worse(by, is_worse):
    (before,), (after,) = sinking_post(0.3).findings, sinking_post(by).findings
    assert after.most_buried == pytest.approx((0.09 + 1.2 * (0.2 + by)) / 4.98, abs=0.03)
    assert Level.of(before).is_exceeded_by(after) == is_worse


def test_merged_ranges_keep_the_most_that_is_buried():
    (merged,) = merge_results([sinking_post(1.8, 0, 1), sinking_post(1.8, 1, 4)]).findings
    assert merged.most_buried == sinking_post(1.8).findings[0].most_buried
