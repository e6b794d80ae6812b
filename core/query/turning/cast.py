"""How far bodies can turn about Z before they hit still ones. No contact is jumped, however brief.

1. The places where the bodies already overlap or rub are set apart as joints (`joints.py`).
2. The pairs of faces that the turn may bring together are listed, earliest first (`descent.py`).
3. Each gets the exact angles at which it touches (`triangles.py`), and the first outside a joint is the stop.
   The turning solids are shrunk a little, as in a shape cast, so that flush faces can slide.
4. The joints are watched as far as that (`worsening.py`). One that parts is an obstacle from there on.

With a gap, the faces are stopped at that distance first. A pair that starts nearer may get no nearer, and
keeps the whole gap wherever it comes close anew.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...base import (
    FACE_REACH,
    GAP_ACCURACY,
    GRAZE,
    NO_CLASH,
    PUSH_SKIN,
    Batch,
    Bools,
    Floats,
    Ints,
    Steps,
    chunks_by_weight,
    group_any,
    group_limits,
    norm,
    unit,
)
from ...mesh import CHUNK, area_vectors
from ...world import REAL, MeshPairs, PlacedMeshes
from ..distance import find_gaps
from ..offset_surface import corner_offsets
from ..point import nearest
from .descent import Skips, turning_faces
from .facets import Facets
from .joints import JointPoints, JointZones, find_joints
from .rings import (
    FULL_TURN,
    STEEP,
    Hit,
    are_tangential,
    moment,
    normal_speeds,
    radius,
    ring_boxes,
    ring_overlap,
    shared_rings,
    turned,
)
from .sliding import SlidingRings
from .tangential import TangentialNodes
from .triangles import approaches, meetings
from .worsening import first_worse

_OF_WIDTH = 0.2  # Faces graze by no more of their size, or those finer than the tolerance would all pass.
_SLACK = 1e-3  # Of the tolerance: a corner that lands this near an edge of a face has hit it.
_SKIN_REACH = 8  # In tolerances: how far before their shrunken copies the real faces may have met.


@dataclass(frozen=True)
class _NearFaces(Batch):
    """Pairs of faces, a still one and a turning one."""

    pair: Ints
    faces: Ints
    since: Floats  # They are apart until this angle.
    triangles: Floats  # (body, axis, corner, n)
    is_solid: Bools
    tolerance: Floats


@dataclass(frozen=True)
class TurnCast:
    """Pairs, in the axis's frame, whose second bodies turn together. It is prepared once for both ways."""

    pairs: MeshPairs
    gap: Floats
    start_gap: Floats  # What is kept where a pair starts within its gap. Infinite for the others.
    sliding: SlidingRings
    joints: JointZones
    watched: JointPoints
    tangential: TangentialNodes
    offsets: Floats  # (axis, corner, faces of the bodies that are shrunk)
    offset_start: Ints  # Per body, less its first face.
    heights: Floats  # (2, bodies): the lowest and highest of those bodies. NaN for the others.

    @classmethod
    def of(cls, pairs: MeshPairs, gap: Floats) -> Steps["TurnCast"]:
        placed = pairs.placed
        gap = np.where(gap > pairs.tolerance, gap, 0)
        close = np.flatnonzero(pairs.box_overlap() > -(gap + FACE_REACH * pairs.tolerance))
        facets = yield from Facets.of(placed, pairs.bodies[:, close])
        joints, watched = yield from find_joints(pairs, close, facets)
        tangential = yield from TangentialNodes.of(placed, pairs.bodies[:, joints.pair])

        start_gap = np.full(len(pairs), np.inf)
        if len(asked := close[gap[close] > 0]):
            limit = (gap + PUSH_SKIN * pairs.tolerance)[asked]
            now = (yield from find_gaps(pairs.keep(asked), limit)).length
            give = NO_CLASH * pairs.tolerance[asked] + facets.largest[pairs.bodies[:, asked]].sum(axis=0)
            start_gap[asked] = np.where(now <= limit, now - give, np.inf)
        gap[_continue_a_floor(pairs, np.isfinite(start_gap))] = 0
        sliding = yield from SlidingRings.of(pairs, gap, np.flatnonzero(np.isfinite(start_gap) & (gap > 0)))

        # A surface cannot be shrunk, so whatever it meets is.
        still, moving = pairs.bodies
        shrunk = np.union1d(moving, still[_have_sheets(placed)[moving]])
        face, owner = placed.faces_of(shrunk)
        offsets = yield from corner_offsets(placed, shrunk[owner], face, owner, np.arange(len(face)))
        start = np.zeros(len(placed), dtype=np.int64)
        start[shrunk] = placed.face_shifts(shrunk)
        offsets, heights = offsets.astype(np.float32), _heights(placed, shrunk)
        return cls(pairs, gap, start_gap, sliding, joints, watched, tangential, offsets, start, heights)

    def first_hit(self, way: int) -> Steps[Hit]:
        """Turning one `way`: 1 is right-handed, and -1 the other."""
        pairs, hit = self.pairs, Hit(FULL_TURN, -1, np.zeros(3))
        least = np.minimum(self.gap, self.start_gap)
        hit = yield from self._approach(least * (least > pairs.tolerance), way, hit, anew=False)
        hit = yield from self._approach(self.gap * np.isfinite(self.start_gap), way, hit, anew=True)
        never = np.where(self.joints.is_overlap, np.inf, -np.inf)
        hit = yield from self._touch(np.arange(len(pairs)), way, hit, never)
        worse, parted = yield from first_worse(pairs, self.joints, self.watched, way, hit.angle)
        hit = worse or hit
        again = np.unique(self.joints.pair[self.joints.is_overlap & (parted < hit.angle)])
        hit = yield from self._touch(again, way, hit, parted)
        # What rounding leaves of the last turn is no room for another.
        is_stuck = hit.pair >= 0 and hit.angle * radius(hit.point) < NO_CLASH * pairs.tolerance[hit.pair]
        return hit._replace(angle=0.0) if is_stuck else hit

    def _near_faces(
        self, which: Ints, way: int, gap: Floats, until: Floats, skips: Skips | None
    ) -> Iterator[_NearFaces]:
        """The faces that may meet first. Of a solid, those are the ones that face the other along a ring."""
        pairs, placed = self.pairs, self.pairs.placed
        thickness = (placed.mesh_set.chords[placed.mesh].T * placed.scale).min(axis=0)
        thickness[_have_sheets(placed)] = 0
        skin = np.minimum(PUSH_SKIN * pairs.tolerance, _OF_WIDTH * thickness[pairs.bodies].min(axis=0))
        skin[gap > 0] = 0
        skipped = skips and (lambda pair, nodes, boxes: skips(which[pair], nodes, boxes))
        bodies = pairs.bodies[:, which]
        for found, since in turning_faces(placed, bodies, way, gap[which], skin[which], until, skipped):
            pair, faces = which[found[0]], found[1:]
            bodies, triangles = pairs.bodies[:, pair], np.array(pairs.triangles(pair, faces))
            near = _NearFaces(
                pair, faces, since, triangles, placed.bounds_inside(bodies, faces), pairs.tolerance[pair]
            )
            speed = np.array([-way * normal_speeds(triangles[0]), way * normal_speeds(triangles[1])]).max(
                axis=1
            )
            faces_it = (speed > GAP_ACCURACY * near.tolerance) | ~near.is_solid
            yield near.keep((faces_it & placed.is_of(REAL | placed.solid[bodies], faces)).all(axis=0))

    def _touch(self, which: Ints, way: int, hit: Hit, parted: Floats) -> Steps[Hit]:
        """The first contact of these pairs outside their joints, or head on in one that has `parted`."""
        until, first = np.array([hit.angle]), None
        for near in self._near_faces(which, way, np.zeros(len(self.pairs)), until, self._only_rub):
            yield
            near = near.keep(self._may_stop(near))
            if not len(near):
                continue
            shrunk, each = near.is_solid[1].astype(np.intp), np.arange(len(near))
            place = self.offset_start[self.pairs.bodies[shrunk, near.pair]] + near.faces[shrunk, each]
            skin = self.offsets.take(place, axis=2) * (PUSH_SKIN * near.tolerance)
            still, moving = near.triangles[0] - skin * (1 - shrunk), near.triangles[1] - skin * shrunk
            item, angle, point = meetings(
                still, moving, way, 0 * near.since, until[0], _SLACK * near.tolerance
            )
            met = near.keep(item)
            joint, held = self.joints.holding(met.pair, ring_boxes(point[:, None]))
            is_excused = ~_is_head_on(met, way, angle, point)[held] | (angle[held] < parted[joint])
            stops = ~group_any(held[is_excused], len(met)) & (radius(point) > met.tolerance)
            if stops.any():
                best = np.flatnonzero(stops)[angle[stops].argmin()]
                until[0], first = angle[best], met.keep(np.array([best]))
                hit = Hit(float(angle[best]), int(met.pair[best]), point[:, best])
        if first is None:
            return hit
        # The shrunken copy met a little after the real faces did, so go back to where those first touch.
        since = hit.angle - _SKIN_REACH * first.tolerance / radius(hit.point)
        angle = meetings(
            first.triangles[0], first.triangles[1], way, since, hit.angle, _SLACK * first.tolerance
        )[1]
        return hit._replace(angle=max(float(angle.min(initial=hit.angle)), 0.0))

    def _only_rub(self, pair: Ints, nodes: Ints, shared: Floats) -> Bools:
        held = self.joints.holding(pair, shared)[1]
        is_tangential = self.tangential.has(self.pairs.bodies[:, pair[held]], nodes[:, held]).any(axis=0)
        return group_any(held[is_tangential], len(pair))

    def _may_stop(self, near: _NearFaces) -> Bools:
        """Not the faces that only graze, nor those that can only rub within a joint."""
        boxes = np.array([ring_boxes(each) for each in near.triangles])
        most = GRAZE * near.tolerance
        grazes = _graze(boxes[0], boxes[1], np.minimum(*(boxes[:, 1] - boxes[:, 0])), most)
        # A level face has no height to judge by, so it grazes only the very end of the other body.
        for side in 0, 1:
            whole = self.heights[:, self.pairs.bodies[1 - side, near.pair]]
            grazes[1] |= _graze(boxes[side, :, 1], whole, whole[1] - whole[0], most)
        is_tangential = are_tangential(near.triangles[0]) | are_tangential(near.triangles[1])
        in_joint = group_any(self.joints.holding(near.pair, shared_rings(boxes[0], boxes[1]))[1], len(near))
        return ~grazes.any(axis=0) & ~(in_joint & is_tangential)

    def _approach(self, gap: Floats, way: int, hit: Hit, anew: bool) -> Steps[Hit]:
        """Where a pair that has a gap first comes within it. With `anew`, only a separate place counts."""
        until = np.array([hit.angle])
        skips = (lambda pair, _nodes, boxes: self.sliding.hold(pair, boxes)) if anew else None
        for near in self._near_faces(np.flatnonzero(gap), way, gap, until, skips):
            yield
            boxes = (ring_boxes(each) for each in near.triangles)
            near = near.keep(np.hypot(*np.minimum(ring_overlap(*boxes), 0)) < gap[near.pair])
            still, moving = near.triangles
            angle, points = yield from approaches(
                still, moving, way, near.since, until[0], gap[near.pair], GAP_ACCURACY * near.tolerance
            )
            found = np.flatnonzero(angle < until[0])
            if anew and len(found):
                closing = yield from self._are_closing(
                    near.keep(found), way, angle[found], points[..., found]
                )
                found = found[closing]
            if len(found):
                best = found[angle[found].argmin()]
                until[0] = angle[best]
                hit = Hit(float(angle[best]), int(near.pair[best]), points[..., best].mean(axis=0))
        return hit

    def _are_closing(self, near: _NearFaces, way: int, angle: Floats, points: Floats) -> Steps[Bools]:
        """Which pairs of points draw together, and are each the nearest of its body to the other."""
        placed, between = self.pairs.placed, points[0] - points[1]
        closing = way * moment(points[1], unit(between)) / np.maximum(radius(points[1]), near.tolerance)
        counts = (closing > np.where(angle > 0, GAP_ACCURACY, STEEP)) & (norm(between) > near.tolerance)
        reach = norm(between) - PUSH_SKIN * near.tolerance
        for side, asked in enumerate((points[1], turned(points[0], -way * angle))):
            body = self.pairs.bodies[side, near.pair[counts]]
            found = yield from nearest(
                placed, body, asked[:, counts], REAL | placed.solid[body], reach[counts]
            )
            counts[counts] = np.isinf(found.distance)
        return counts


def _heights(placed: PlacedMeshes, bodies: Ints) -> Floats:
    """The lowest and highest of these bodies, (2, all bodies). NaN for the others."""
    heights = np.full((2, len(placed)), np.nan)
    for some in chunks_by_weight(placed.vertex_count(bodies), 16 * CHUNK):
        vertex, owner = placed.vertices_of(bodies[some])
        height = placed.vertices(bodies[some][owner], vertex)[2:]
        heights[:, bodies[some]] = np.vstack(group_limits(owner, height, len(bodies[some])))
    return heights


def _continue_a_floor(pairs: MeshPairs, starts_near: Bools) -> Bools:
    """Pairs no closer along the axis than what the turning body starts near, as the next tile of a floor."""
    if not starts_near.any():
        return starts_near
    low, high = _heights(pairs.placed, np.unique(pairs.bodies))[:, pairs.bodies]
    apart = low - high[::-1]  # With the still body above, then below.
    floors = np.where(starts_near & (apart >= -pairs.tolerance), apart, np.inf)
    least = group_limits(pairs.bodies[1], floors, len(pairs.placed))[0][:, pairs.bodies[1]]
    return (apart >= least - pairs.tolerance).any(axis=0)


def _have_sheets(placed: PlacedMeshes) -> Bools:
    return placed.mesh_set.kinds[placed.mesh] & REAL & ~placed.solid != 0


def _graze(first: Floats, second: Floats, size: Floats, most: Floats) -> Bools:
    return ring_overlap(first, second) < np.minimum(_OF_WIDTH * size, most) - _SLACK * most


def _is_head_on(met: _NearFaces, way: int, angle: Floats, point: Floats) -> Bools:
    still, moving = (unit(area_vectors(each)) for each in met.triangles)
    speed = way * np.array([-moment(point, still), moment(point, turned(moving, way * angle))])
    return (np.where(met.is_solid, speed, np.abs(speed)) > STEEP * radius(point)).all(axis=0)
