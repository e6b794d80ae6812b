"""Which way a point of the garment should leave an obstacle.

The shortest way is wrong once a sleeve is past the middle of an arm, and where it leads only into
another part of the body. So each patch of cloth votes on which of its sides is out, and ways to that
side cost less.
"""

from enum import Enum, auto

import numpy as np

from ...base import TINY, Floats, Ints, Steps, dot, group_argmax, group_sums, norm, spread_directions, unit
from .cloth_mesh import ClothMesh
from .contacts import ClothContacts
from .obstacles import Obstacles

_CLEAR_VOTE = 0.1
_AGREES = 0.6  # The cosine from which the shortest way is taken without a search.
_SPREAD = spread_directions(20)
_GROWTH = 1.35


class Tactic(Enum):
    OUTWARD = auto()  # Ways cost less the more they lead to the cloth's outward side.
    SHORTEST = auto()  # All cost alike.
    SQUARE = auto()  # Only along the cloth's normal, as over a spike that it cannot slide off.


def outward_sides(cloth_mesh: ClothMesh, contacts: ClothContacts, face: Ints) -> Floats:
    """For contacts that clip, on these faces: 1 if the normal looks out, -1 if in, 0 in doubt.

    The votes are cast where the surfaces cross. Deeper in, the obstacle's nearest side may be its far one.
    Where they cross squarely, what decides is that clothes bulge outward.
    """
    patch, normals = cloth_mesh.patches(face)[face], cloth_mesh.normals[:, face]

    def mean(values: Floats, weight: Floats) -> Floats:
        total, total_weight = (
            group_sums(patch, each, len(cloth_mesh.area)) for each in (values * weight, weight)
        )
        return total[..., patch] / np.maximum(total_weight[patch], TINY)

    vote = mean(dot(normals, contacts.outward), contacts.crossing + 1e-9 * cloth_mesh.size)
    middles, area = cloth_mesh.triangles[..., face].mean(axis=1), cloth_mesh.area[face]
    spokes = middles - mean(middles, area)
    vote += mean(dot(normals, unit(spokes)), area * (norm(spokes) > 1e-6 * cloth_mesh.size))
    return np.where(np.abs(vote) > _CLEAR_VOTE, np.sign(vote), 0.0)


def find_exits(
    obstacles: Obstacles,
    contacts: ClothContacts,
    normals: Floats,
    sides: Floats,
    gap: float,
    limit: float,
    tactic: Tactic,
) -> Steps[tuple[Floats, Floats]]:
    """A direction for each contact that clips, and how far that way it is out: zero if over `limit`."""
    direction, distance = contacts.outward.copy(), -contacts.height
    sides = sides * (tactic is not Tactic.SHORTEST)
    normals = np.where(sides < 0, -normals, normals)
    doubtful = (dot(direction, normals) < _AGREES) & ((sides != 0) | (tactic is Tactic.SQUARE))
    buried = yield from obstacles.hold(contacts.points + direction * (distance + gap / 4))
    asked = np.flatnonzero(buried | doubtful)

    normal, shortest = normals[:, None, asked], direction[:, None, asked]
    spread = np.repeat(_SPREAD[..., None], len(asked), axis=2)
    ways = np.concatenate([normal, -normal, unit(normal + shortest), shortest, spread], axis=1)
    ease = np.where(sides[asked] != 0, 3.0 ** (dot(ways, normal) - 1), 1.0)
    if tactic is Tactic.SQUARE:
        ease[2:] = 0
    # A point on the obstacle's surface starts just under it, or it would be free at once.
    start = (contacts.points - direction * gap / 8 * (distance == 0))[:, asked]
    direction[:, asked], distance[asked] = yield from _cheapest_exits(
        obstacles, start, ways, ease, distance[asked] + gap / 2, limit
    )
    return direction, distance


def _cheapest_exits(
    obstacles: Obstacles, start: Floats, ways: Floats, ease: Floats, least: Floats, limit: float
) -> Steps[tuple[Floats, Floats]]:
    """Try each point's (3, ways, n) at a growing cost, of which a way's length is its share `ease`."""
    count = len(least)
    direction, distance = np.zeros((3, count)), np.zeros(count)
    cost, waiting = least * _GROWTH, np.arange(count)
    while len(waiting := waiting[cost[waiting] < 3 * limit]):
        lengths = ease[:, waiting] * cost[waiting]
        way, place = np.nonzero((lengths > least[waiting]) & (lengths < limit))
        point, length = waiting[place], lengths[way, place]
        heading = ways[:, way, point]
        free = ~(yield from obstacles.hold(start[:, point] + heading * length))
        point, length, heading = point[free], length[free], heading[:, free]
        # The way nearest the mean of the open ones changes least from one point to the next.
        mean = group_sums(point, heading * length, count)
        best = group_argmax(point, dot(heading, mean[:, point]), count)
        found = np.flatnonzero(best >= 0)
        direction[:, found], distance[found] = heading[:, best[found]], length[best[found]] / _GROWTH
        waiting, cost = waiting[best[waiting] < 0], cost * _GROWTH
    return direction, distance
