"""The point of an intersection of half-spaces that is nearest the origin: a small quadratic program.

It is a dual active-set method (after Goldfarb and Idnani, 1983). In three dimensions at most three planes
hold the answer, so their subsets are simply all tried, in place of updating a factorization.
"""

import numpy as np

from ..base import Bools, Floats, cross, dot

_ROUNDS = 12
# Of the three planes that held the last answer, the ones that join the new plane; 3 stands for none.
_COMPANY = np.array([[3, 0, 1, 2, 0, 0, 1], [3, 3, 3, 3, 1, 2, 2]])


def nearest_feasible(normals: Floats, levels: Floats, slack: Floats) -> Floats:
    """The least `x` with `normal . x >= level - slack` for (3, planes, problems) normals of length up to 1.

    The worst broken plane joins the three that hold the answer, and the best of their subsets is kept.
    """
    each = np.arange(levels.shape[1])
    point, held = np.zeros((3, len(each))), np.zeros((4, 3, len(each)))
    for _ in range(_ROUNDS):
        broken = levels - dot(normals, point[:, None])
        worst = broken.argmax(axis=0)
        if not len(going := np.flatnonzero(broken[worst, each] > slack)):
            break
        plane = np.vstack([normals[:, worst[going], going], levels[worst[going], going]])
        moved, holding, fits = add_plane(held[..., going], plane, slack[going])
        point[:, going[fits]], held[..., going[fits]] = moved[:, fits], holding[..., fits]
    return point


def add_plane(held: Floats, plane: Floats, slack: Floats) -> tuple[Floats, Floats, Bools]:
    """The least point within three held planes and on a new one, the planes that hold it, and if it exists.

    A plane is a normal and then a level, so the shapes are (4, 3, n) and (4, n). An unused one is zero.
    """
    each = np.arange(len(slack))
    company = np.concatenate([held, np.zeros_like(held[:, :1])], axis=1)[:, _COMPANY]
    trials = _meeting_points(plane[:3, None], plane[3], company[:3], company[3])
    fits = (dot(held[:3, :, None], trials[:, None]) >= held[3, :, None] - slack).all(axis=0)
    size = np.where(fits & (dot(plane[:3, None], trials) >= plane[3] - slack), dot(trials, trials), np.inf)
    best = size.argmin(axis=0)
    holding = np.concatenate([company[:, :, best, each], plane[:, None]], axis=1)
    return trials[:, best, each], holding, np.isfinite(size[best, each])


def _meeting_points(first: Floats, level: Floats, others: Floats, other_levels: Floats) -> Floats:
    """The least point on the first plane alone, then on it and one other, then on it and two."""
    second, third = others[:, 0], others[:, 1].copy()
    third[:, :4] = cross(first, second[:, :4])
    across = cross(second, third)
    volume = dot(first, across)
    points: Floats = level * across + cross(other_levels[0] * third - other_levels[1] * second, first)
    points /= np.where(np.abs(volume) > 1e-14, volume, np.inf)
    points[:, 0] = first[:, 0] * level / np.maximum(dot(first[:, 0], first[:, 0]), 1e-14)
    return points
