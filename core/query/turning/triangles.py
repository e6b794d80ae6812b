"""When a triangle that turns about Z meets a still one, or comes within a gap of it.

Two triangles start or cease to cross only when a corner lies in the other's face, or two edges meet. Each of
those fifteen conditions is a sinusoid of the angle (Canny, 1986), so its roots are known in closed form.

A gap has no such form, and is reached by conservative advancement (Mirtich, 1996). But each step goes to the
exact angle at which a corner reaches the plane that parts the two, and not by a bound on its speed.
"""

import numpy as np

from ...base import TINY, Floats, Ints, Steps, cross, dot, norm, unit
from ...mesh import area_vectors, closest_pairs, closest_points, edges
from .rings import FULL_TURN, roots, sinusoid, turned

_MOST_STEPS = 5000  # A pair that needs more is stopped where it has got to, which is safe.


def meetings(
    still: Floats, moving: Floats, way: int, since: Floats, until: float, slack: Floats
) -> tuple[Ints, Floats, Floats]:
    """Every time that the triangles touch, within `slack`: the pair, the angle turned, and the point."""
    still_edges, moving_edges = edges(still), edges(moving)
    still_normal, moving_normal = area_vectors(still)[:, None], area_vectors(moving)[:, None]
    onto_still, onto_moving = sinusoid(still_normal, moving), sinusoid(still, moving_normal)
    onto_still[2] -= dot(still_normal, still[:, :1])
    onto_moving[2] -= dot(moving_normal, moving[:, :1])
    # Two lines are in one plane when the product of their Plücker coordinates is zero.
    across = sinusoid(cross(still, still_edges)[:, :, None], moving_edges[:, None])
    across += sinusoid(still_edges[:, :, None], cross(moving, moving_edges)[:, None])
    waves = np.concatenate([across.reshape(3, 9, -1), onto_still, onto_moving], axis=1)
    angles = way * roots(waves) - since
    angles += since - FULL_TURN * np.floor(angles / FULL_TURN)
    which, feature, pair = np.nonzero(angles < until)
    angle, each = angles[which, feature, pair], np.arange(len(pair))

    still, moving = still.take(pair, axis=2), turned(moving.take(pair, axis=2), way * angle)
    ours, theirs = feature % 3, feature // 3 % 3
    point = moving[:, ours, each]
    along, other = moving[:, (ours + 1) % 3, each] - point, still_edges[:, theirs, pair]
    normal = cross(along, other)
    share = dot(cross(still[:, theirs, each] - point, other), normal) / np.maximum(dot(normal, normal), TINY)
    point = np.where(feature < 12, point + along * np.clip(share, 0, 1) * (feature < 9), still[:, ours, each])
    met = norm(closest_points(np.where(feature < 12, still, moving), point) - point) <= slack.take(pair)
    return pair[met], angle[met], point[:, met]


def approaches(
    still: Floats, moving: Floats, way: int, since: Floats, until: float, gap: Floats, accuracy: Floats
) -> Steps[tuple[Floats, Floats]]:
    """The first angle at which each pair is within its gap, or infinity, and its (2, 3, n) closest points."""
    found, points = np.full(len(since), np.inf), np.zeros((2, 3, len(since)))
    pair, angle = np.arange(len(since)), since
    for steps_left in reversed(range(_MOST_STEPS)):
        if not len(pair):
            break
        ours, theirs = still.take(pair, axis=2), turned(moving.take(pair, axis=2), way * angle)
        on_still, on_moving = closest = np.array(closest_pairs(ours, theirs))
        arrived = (norm(on_moving - on_still) <= (gap + accuracy).take(pair)) | (steps_left == 0)
        found[pair[arrived]], points[..., pair[arrived]] = angle[arrived], closest[..., arrived]
        away = unit(on_moving - on_still)
        angle = angle + np.maximum(
            _to_plane(theirs, away, dot(on_still, away) + gap.take(pair), way),
            _to_plane(ours, -away, gap.take(pair) - dot(on_moving, away), -way),
        )
        going = ~arrived & (angle < until)
        pair, angle = pair[going], angle[going]
        yield
    return found, points


def _to_plane(triangles: Floats, normal: Floats, level: Floats, way: int) -> Floats:
    """How far each triangle can turn and stay above its plane."""
    wave = sinusoid(normal[:, None], triangles)
    wave[1] *= way
    wave[2] -= level
    return np.nan_to_num(roots(wave)[0] % FULL_TURN, nan=FULL_TURN).min(axis=0)
