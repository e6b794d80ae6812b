"""Finding a place from which a contact can be seen, with Blender's ray casts against what is displayed.

Eyes are tried on spheres round the contact, those most like the present view first.
Rays go from each to a few points of the contact. The first eye that sees most of them wins, or else the best.
"""

import time
from collections.abc import Collection
from typing import Any

import numpy as np
from mathutils import Vector

from ...core.base import Floats

_MOST_POINTS = 8
_CLEAR = 0.62  # A score that ends the search. A ring round a pipe is only ever half in sight.
_OWN = 0.5  # The score of a point that only the pair itself hides.
_FRAME, _OUT_OF_FRAME = 1.6, 0.4  # The radii in view from the first distance, and the score beyond those.
_END_ON = 0.6  # The most for a view along a gap, which then has no length.
_INSIDE_OWN, _INSIDE_OTHER = 0.8, 0.3  # Factors. From inside a wall, the view makes no sense.
_PROBE_DIRECTIONS = ((0.6, 0.48, 0.64), (-0.6, -0.48, -0.64), (0.64, -0.6, 0.48))
_AT_THE_POINT = 0.05  # Of the radius.
_MOST_UNSEEN = 8  # Faces that a ray goes on through, since this viewport does not show them.
_SECONDS = 0.25  # A ray takes long among many thousands of objects, and a click must not.
# Along no axis, so that a wall is not seen flat on.
_DIRECTIONS = np.array(
    [
        (np.cos(turn) * np.cos(rise), np.sin(turn) * np.cos(rise), np.sin(rise))
        for rise in np.radians([25, 60, 5, -25])
        for turn in np.radians(np.arange(25, 360, 45))
    ]
)


def clear_view(
    context: Any,
    space: Any,
    points: Floats,
    own: Collection[int],
    ball: tuple[Floats, float],
    distances: list[float],
) -> tuple[Floats, float] | None:
    """The direction from the ball's centre to the eye, and how far that is. None if the view is clear now.

    `points`, (n, 3), are what should be seen, and `own` the `session_uid` of their objects.
    """
    (centre, radius), view, deadline = ball, space.region_3d, time.process_time() + _SECONDS
    points = _spread(points)
    depsgraph = context.evaluated_depsgraph_get()

    def seen(start: Any, point: Any) -> float:
        way = (point - start).normalized()
        for _ in range(_MOST_UNSEEN):
            if (left := (point - start).dot(way) - _AT_THE_POINT * radius) <= 0:
                return 1.0
            is_hit, place, _, _, obj, _ = context.scene.ray_cast(depsgraph, start, way, distance=left)
            if not is_hit:
                return 1.0
            if obj.original.session_uid in own:
                return _OWN
            if _hides(obj.original, space, context.view_layer):
                return 0.0
            start = place + way * 1e-3 * radius
        return 1.0

    def openness(eye: Any) -> float:
        """An eye that has the backs of faces all round it is inside something."""
        around: set[int] = set()
        for way in map(Vector, _PROBE_DIRECTIONS):
            is_hit, _, normal, _, obj, _ = context.scene.ray_cast(
                depsgraph, eye, way, distance=2 * distances[0]
            )
            if not is_hit or normal.dot(way) <= 0 or not _hides(obj.original, space, context.view_layer):
                return 1.0
            around.add(obj.original.session_uid)
        return _INSIDE_OWN if around.issubset(own) else _INSIDE_OTHER

    def score(direction: Floats, away: float, to_beat: float) -> float:
        eye, most = Vector((centre + away * direction).tolist()), 1.0
        if len(points) == 2 and abs((line := points[1] - points[0]) @ direction) > 0.7 * np.linalg.norm(line):
            most = _END_ON
        best_case = most
        for point in points:
            ahead = away - (point - centre) @ direction
            aside = np.linalg.norm(np.cross(point - centre, direction))
            worth = 1.0 if aside * distances[0] <= _FRAME * radius * ahead else _OUT_OF_FRAME
            best_case -= most * (1 - worth * seen(eye, Vector(point))) / len(points)
            if best_case <= to_beat:
                return best_case
        return best_case * openness(eye)

    present = np.array(view.view_rotation @ Vector((0, 0, 1)))
    is_flat = view.view_perspective == "ORTHO"  # It shows what is behind the eye too.
    best, found = score(present, space.clip_end / 2 if is_flat else distances[0], -1), None
    if best >= _CLEAR and present[2] < -0.1:  # A view from below is kept only if none from above is clear.
        best = _CLEAR - 0.02
        directions = _DIRECTIONS[_DIRECTIONS[:, 2] > 0]
    else:
        directions = _DIRECTIONS
    directions = directions[np.argsort(2.0 * (directions[:, 2] < 0) - directions @ present)]
    for away in (max(each, 2 * space.clip_start) for each in distances):
        if away < distances[0] and best >= 0.8 * _OWN:  # To come nearer would only cut off the view.
            break
        for direction in directions:
            if best >= _CLEAR or time.process_time() > deadline:
                return found
            # Going nearer, or looking from below, must be worth it.
            to_beat = best + 0.01 + 0.1 * (away < distances[0]) + 0.1 * (direction[2] < 0)
            if (value := score(direction, away, to_beat)) > to_beat:
                best, found = value, (direction, away)
    return found


def _spread(points: Floats) -> Floats:
    """A few, each as far as can be from those before it."""
    chosen, distances = [0], np.full(len(points), np.inf)
    while len(chosen) < min(len(points), _MOST_POINTS):
        distances = np.minimum(distances, np.linalg.norm(points - points[chosen[-1]], axis=1))
        chosen.append(int(distances.argmax()))
    return points[chosen]


def _hides(obj: Any, space: Any, view_layer: Any) -> bool:
    """The source of an instance is often hidden itself, so only local view is asked about."""
    if obj.display_type in ("WIRE", "BOUNDS"):
        return False
    return not space.local_view or bool(obj.visible_get(view_layer=view_layer, viewport=space))
