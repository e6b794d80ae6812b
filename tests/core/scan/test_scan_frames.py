import pytest

from elbowroom import core
from elbowroom.core.base import finish, paced
from elbowroom.core.scan import scan_frames
from elbowroom.core.world import AnimatedScene
from support.meshes import body, box, pose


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
