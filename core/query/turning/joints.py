"""Where two bodies overlap or rub before a turn.

A *joint* is a ring box with a depth. There is one round each place of an overlap, and one round the facets of
each pair that rub (`facets.py`). Faces meet there all the time, so their meeting says nothing. Instead,
points are chosen in each joint, and their depth is watched during the turn (`worsening.py`).
"""

from dataclasses import dataclass

import numpy as np

from ...base import (
    FACE_REACH,
    FLUSH,
    Batch,
    Bools,
    Floats,
    Ints,
    Steps,
    chunks_by_weight,
    expand_ranges,
    golden,
    group_argmax,
    group_limits,
    group_ranks,
    ranks_in_runs,
    starts_of,
)
from ...mesh import CHUNK
from ...world import MeshPairs, OrderedPairs
from ..depth import onto_probe
from ..depth_search import Effort, find_depths
from ..overlap import Overlap
from ..places import find_places
from ..point import inside, nearest
from .facets import Facets
from .rings import holds, radius, ring_boxes, ring_overlap, turned

_AT_THE_START = Effort(1, 12, 4, 9)  # Thorough, but for trying every vertex.
_POINTS = 48  # Of each sort, for each body in a joint.


@dataclass(frozen=True)
class JointZones(Batch):
    """Sorted by pair."""

    pair: Ints
    box: Floats
    depth: Floats
    sagitta: Floats  # How much deeper its facets may reach.
    is_overlap: Bools

    def of_pairs(self, pair: Ints) -> tuple[Ints, Ints]:
        """Every joint of each of these pairs, and its place in their list."""
        first = np.searchsorted(self.pair, pair)
        return expand_ranges(first, np.searchsorted(self.pair, pair, side="right") - first)

    def holding(self, pair: Ints, boxes: Floats) -> tuple[Ints, Ints]:
        """Each joint that holds one of these ring boxes of its pair, and which one."""
        joint, item = self.of_pairs(pair)
        held = holds(self.box.take(joint, axis=2), boxes.take(item, axis=2))
        return joint[held], item[held]

    def deepest(self, pair: Ints) -> Floats:
        """The greatest depth and sagitta, (2, n), of each pair's joints."""
        return self._greatest(*self.of_pairs(pair), len(pair))

    def levels(self, pair: Ints, points: Floats) -> Floats:
        """The same of the joints that hold each point, or of all its pair's if none does."""
        held = self._greatest(*self.holding(pair, ring_boxes(points[:, None])), len(pair))
        return np.where(held < 0, self.deepest(pair), held)

    def _greatest(self, joint: Ints, item: Ints, count: int) -> Floats:
        return group_limits(item, np.array([self.depth, self.sagitta])[:, joint], count)[1]


@dataclass(frozen=True)
class JointPoints(Batch):
    """Points of probes, whose depth in their targets is watched."""

    joint: Ints
    index: Ints  # Of the ordered pair.
    points: Floats

    def depths(self, pairs: MeshPairs, angles: Floats, most: Floats) -> Steps[Floats]:
        """After each pair's second body has turned by (k, 1) or (k, n) angles. The shape is (k, n).

        A depth that is over its point's `most` is infinite.
        """
        ordered = OrderedPairs(pairs, self.index)
        angles = angles * (2 * ordered.probe_is_b - 1)
        points = turned(np.tile(self.points, len(angles)), angles.ravel())
        placed, target = pairs.placed, np.tile(ordered.target, len(angles))
        held, depth = np.flatnonzero((yield from inside(placed, target, points))), np.zeros(len(target))
        target, most = target[held], most[held % len(self)]
        found = yield from nearest(placed, target, points[:, held], placed.solid[target], most)
        depth[held] = found.distance
        return depth.reshape(angles.shape)


def find_joints(pairs: MeshPairs, close: Ints, facets: Facets) -> Steps[tuple[JointZones, JointPoints]]:
    """Among the pairs listed as `close`."""
    places, place, corners = yield from _overlaps(pairs, close)
    box, sagitta = yield from facets.rubbing(pairs.keep(close))
    rubbing = sagitta > 0
    pair, box, sagitta = close[rubbing], box[..., rubbing], sagitta[rubbing]
    # A shaft that is pressed into a bore overlaps it all along, though their faces cross only at the ends.
    joint, item = places.of_pairs(pair)
    meets = (ring_overlap(places.box[..., joint], box[..., item]) >= -places.depth[joint]).all(axis=0)
    depth = np.maximum(group_limits(item[meets], places.depth[None, joint[meets]], len(pair))[1][0], 0)

    joints = JointZones.joined(
        [places, JointZones(pair, box, depth, sagitta, np.zeros(len(pair), dtype=bool))]
    )
    order = np.argsort(joints.pair, kind="stable")
    joints, place = joints.keep(order), np.argsort(order)[place]
    grown = joints.depth + joints.sagitta + FACE_REACH * pairs.tolerance[joints.pair]
    joints.box[:] += np.array([-grown, grown])[:, None]

    watched = yield from _points_to_watch(pairs, joints, place, corners)
    (depth,) = yield from watched.depths(pairs, np.zeros((1, 1)), np.full(len(watched), np.inf))
    np.maximum.at(joints.depth, watched.joint, depth)
    return joints, watched


def _overlaps(pairs: MeshPairs, close: Ints) -> Steps[tuple[JointZones, Ints, Floats]]:
    """A joint for each place that has a depth, and points that are in both bodies, each with its place."""
    if len(close):
        overlap = yield from Overlap.of(pairs.keep(close))
    if not len(close) or not len(overlap.crossings) + len(overlap.inner):
        none = np.zeros(0, dtype=np.intp)
        return (
            JointZones(none, np.zeros((2, 2, 0)), np.zeros(0), np.zeros(0), none > 0),
            none,
            np.zeros((3, 0)),
        )
    deepest, places, depth, _ = yield from find_depths(overlap, None, _AT_THE_START)
    _, of_segment, of_vertex = find_places(overlap)
    place, (pair, corners) = np.concatenate([of_segment, of_segment, of_vertex]), overlap.corners()
    # The search climbs to the deepest point of a pair alone. That is in the place of the nearest corner.
    middle = deepest.points.mean(axis=0)
    corner = group_argmax(pair, -((corners - middle[:, pair]) ** 2).sum(axis=0), len(close))
    np.maximum.at(depth, place[corner[corner >= 0]], deepest.length[corner >= 0])

    boxes = np.concatenate([ring_boxes(overlap.crossings.ends), ring_boxes(overlap.inner.points[:, None])], 2)
    low, high = group_limits(np.append(of_segment, of_vertex), boxes.reshape(4, -1), len(places))
    is_deep = depth > FLUSH * overlap.pairs.tolerance[places.pair]
    joints = JointZones(close[places.pair], np.array([low[:2], high[2:]]), depth, 0 * depth, is_deep)
    return joints.keep(is_deep), (np.cumsum(is_deep) - 1)[place[is_deep[place]]], corners[:, is_deep[place]]


def _points_to_watch(
    pairs: MeshPairs, joints: JointZones, place: Ints, corners: Floats
) -> Steps[JointPoints]:
    """The overlap's corners, points between those, and the vertices on a joint's rings."""
    placed = pairs.placed
    order = np.argsort(place, kind="stable")
    place, corners = place[order], corners[:, order]
    counts = np.bincount(place, minlength=len(joints))
    rank, joint = expand_ranges(0 * counts, _POINTS * (counts > 0))
    ends = starts_of(counts)[joint] + (golden(np.array([rank, 7 * rank**2])) * counts[joint]).astype(int)
    between = corners[:, ends[0]] + (corners[:, ends[1]] - corners[:, ends[0]]) * golden(3 * rank + 1)
    parts = []
    for side in 0, 1:
        ordered = pairs.ordered(joints.pair, side)
        parts.append(_some_of(JointPoints(place, ordered.index[place], corners)))
        parts.append(JointPoints(joint, ordered.index[joint], between))
        for some in chunks_by_weight(placed.vertex_count(ordered.probe), 16 * CHUNK):
            vertex, owner = placed.vertices_of(ordered.probe[some])
            owner += some.start
            points = placed.vertices(ordered.probe[owner], vertex)
            held = holds(joints.box.take(owner, axis=2), ring_boxes(points[:, None]))
            parts.append(_some_of(JointPoints(owner, ordered.index[owner], points).keep(held)))
            yield
    watched = JointPoints.joined(parts)
    if len(watched):
        watched.points[:] = yield from onto_probe(OrderedPairs(pairs, watched.index), watched.points)
    return watched


def _some_of(found: JointPoints) -> JointPoints:
    """From all over each joint, and the nearest to the axis and farthest from it. They come by joint."""
    reach = radius(found.points)
    is_drawn = group_ranks(found.joint, golden(ranks_in_runs(found.joint))) < _POINTS
    return found.keep(is_drawn | (np.minimum(*(group_ranks(found.joint, s * reach) for s in (1, -1))) < 4))
