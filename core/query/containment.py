"""Does one of two clashing bodies lie wholly inside the other?"""

import numpy as np

from ..base import Bools, Floats, Ints, Steps, best_first, chunks
from ..mesh import CHUNK
from ..world import REAL, MeshPairs
from .face_pairs import FacePairs, find_face_pairs
from .intrusion import PROOF, SHRINK, shell_probes
from .offset_surface import OffsetSurface
from .point import inside, nearest


def contained(pairs: MeshPairs) -> Steps[Bools]:
    """It does unless a point of it is found over the tolerance outside. The cheap points go first."""
    placed, side = pairs.placed, np.arange(2 * len(pairs))
    held: Bools = (placed.solid[pairs.target(side)] != 0) & pairs.within_box(side, pairs.tolerance)
    outermost = placed.outermost(pairs.probe(side[held])).reshape(3, -1)
    yield from _release(pairs, held, np.tile(side[held], 6), outermost)
    if not held.any():
        return held[::2]
    for sides, _, on_skin, _ in shell_probes(pairs, np.flatnonzero(held)):
        yield from _release(pairs, held, sides, on_skin)
    # A cavity of the target may lie wholly inside the probe.
    for sides, _, on_skin, outward in shell_probes(pairs, np.flatnonzero(held) ^ 1):
        beside = on_skin + SHRINK * outward
        in_guest = yield from inside(placed, pairs.target(sides), beside)
        yield from _release(pairs, held, sides[in_guest] ^ 1, beside[:, in_guest])
    if held.any():
        near = yield from find_face_pairs(pairs, held.reshape(-1, 2).any(axis=1))
        skin = yield from _grown_skin(pairs, near, held)
        for items in best_first(skin.side, skin.highest, lambda k: held[skin.side[k]], first=32):
            crossed, segments, _ = skin.crossings(items, SHRINK)
            points = np.hstack([segments.mean(axis=1), segments[:, 0], segments[:, 1]])
            yield from _release(pairs, held, np.tile(skin.side[crossed], 3), points)
    either: Bools = held.reshape(-1, 2).any(axis=1)
    return either


def enters_by_a_hole(pairs: MeshPairs) -> Steps[Bools]:
    """Whether one body stays within the other's own faces, as a cable does that runs through an open tube."""
    placed, side = pairs.placed, np.arange(2 * len(pairs))
    held = placed.solid[pairs.target(side)] != placed.without_guesses().solid[pairs.target(side)]
    near = yield from find_face_pairs(pairs, np.ones(len(pairs), dtype=bool))
    skin = yield from _grown_skin(pairs, near, held)
    for part in chunks(len(skin.side), CHUNK):
        items = np.arange(part.start, part.stop)
        held[skin.side[skin.crossings(items[placed.is_of(REAL, skin.target_face[items])], SHRINK)[0]]] = False
        yield
    either: Bools = held.reshape(-1, 2).any(axis=1)
    return either


def _grown_skin(pairs: MeshPairs, near: FacePairs, held: Bools) -> Steps[OffsetSurface]:
    solid = pairs.placed.bounds_inside(pairs.bodies.take(near.pair, axis=1), near.faces)
    rises = near.highest > 0.1 * pairs.tolerance[near.pair]
    tried = rises & near.real(pairs.placed) & held.reshape(-1, 2).T[:, near.pair]
    return (yield from OffsetSurface.of(pairs, near, solid[::-1], tried))


def _release(pairs: MeshPairs, held: Bools, side: Ints, points: Floats) -> Steps[None]:
    """Mark the sides whose probe has one of these points outside the target."""
    if not held[side].any():
        return
    side, points = side[held[side]], points[:, held[side]]
    outside = ~(yield from inside(pairs.placed, pairs.target(side), points))
    side, target = side[outside], pairs.target(side[outside])
    reach = PROOF * pairs.tolerance[side >> 1]
    found = yield from nearest(pairs.placed, target, points[:, outside], pairs.placed.solid[target], reach)
    held[side[np.isinf(found.distance)]] = False
