"""Self-check over a range of frames, and knowing a region again."""

import json
from dataclasses import replace

import numpy as np
import pytest

from elbowroom import core
from elbowroom.core.base import finish
from elbowroom.core.formats import dump_json, report_fields, result_of
from elbowroom.core.results import merge_results, worst_first
from elbowroom.core.scan import scan_frames
from elbowroom.core.world import AnimatedScene
from support.meshes import ball, body, box, grid, joined, moved, pose, subdivided, welded


class Playing(AnimatedScene):
    def __init__(self, *bodies_at):
        self._bodies_at, self.rest = bodies_at, [each(0) for each in bodies_at]
        self.names = [each.name for each in self.rest]

    def at(self, frame):
        yield
        return {row: each(frame) for row, each in enumerate(self._bodies_at)}


def pins(frame):
    """One pin dips 0.2 into the slab at frames 2 and 6. The other goes in from frame 4, at 0.025 a frame."""
    heights = np.interp(frame, (0, 2, 4, 6, 8), (0.4, 0, 0.4, 0, 0.4)), 0.3 - frame / 40
    tips = (box(0.4, (x, -0.6, z)) for x, z in zip((0, 1), heights, strict=True))
    return body("Pins", joined(box((4, 2, 2), (0, 0, -1)), *tips))


def selves(scene, first=0, last=8):
    return finish(scan_frames(scene, first, last, self_check=True))


def summary(result):
    return [
        (
            each.key,
            each.frames,
            each.worst_frame,
            each.intrusion,
            each.gap_curve,
            each.region.visited.tolist(),
        )
        for each in result.findings
    ]


@pytest.mark.windows
def test_each_region_has_its_spells_and_its_worst_moment():
    twice, late = selves(Playing(pins)).findings
    assert (twice.a, twice.b, twice.worst_frame, late.worst_frame) == ("Pins", "Pins", 2, 8)
    assert (twice.intrusion, late.intrusion) == pytest.approx((0.2, 0.1), rel=0.02)
    assert np.array([*twice.frames, *late.frames]) == pytest.approx(
        np.array([(1, 3), (5, 7), (4, 8)]), abs=1 / 16
    )
    assert finish(scan_frames(Playing(pins), 0, 8)).findings == []


@pytest.mark.parametrize("cuts", [(0, 2, 8), (0, 4, 6, 8)])
def test_parts_merge_into_the_whole_also_through_json(cuts):
    parts = [selves(Playing(pins), *span) for span in zip(cuts, cuts[1:], strict=False)]
    read_back = [result_of(json.loads(dump_json(finish(report_fields(part))))) for part in parts]
    assert summary(merge_results(read_back[::-1])) == summary(selves(Playing(pins)))


def test_a_region_that_slides_over_fine_triangles_stays_one():
    def sliding(frame):
        return body("Sheet", joined(grid(4, 40), moved(ball(0.3, 16), pose((frame - 1.5, 0.01, 0.2)))))

    (found,) = selves(Playing(sliding), 0, 3).findings
    assert found.frames == ((0, 3),) and len(found.region.visited) > 3 * len(found.region.triangles)


def test_a_dart_right_through_within_a_quarter_of_a_frame_is_seen():
    plate = welded(subdivided(box((4, 4, 0.1))))

    def darting(frame):
        return body("Dart", joined(plate, box(0.2, (0.3, 0.5, 1.2 - 4 * frame))))

    (found,) = selves(Playing(darting), 0, 1).findings
    assert found.frames == (pytest.approx((1.05 / 4, 1.35 / 4), abs=1 / 16),)


def test_what_starts_to_clash_comes_before_what_always_does():
    knot = core.Mesh(*joined(box(), box(2, (1, 0.3, 0.2))))
    scene = Playing(
        lambda frame: core.Body("Knot", knot, pose((0, 0, 0), (0, 0, frame))),
        lambda frame: body("Peg", box(), pose((0, 0, -1.5))),
        lambda frame: body("Late", box(1), pose((0, 0, 2 - 0.2 * frame))),
    )
    found = selves(scene, 0, 2).findings
    assert [(each.a, each.b) for each in found] == [("Knot", "Late"), ("Knot", "Knot"), ("Knot", "Peg")]
    assert found[0].intrusion < found[2].intrusion and found[1].worst_frame == 0
    assert worst_first(replace(found[0], frames=((0, 2),))) > worst_first(found[2])
