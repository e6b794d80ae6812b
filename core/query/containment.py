"""Does one of two clashing bodies lie wholly inside the other?

It does unless a point of it is found to be over the tolerance outside. The cheap points go first: its
outermost ones, one on each shell, and last where it crosses the other's surface, grown by the tolerance.
"""

import numpy as np

from ..base import CLASH_DEPTH, FLUSH, VERDICT_SKIN, Bools, Floats, Steps, best_first, chunks, group_any
from ..mesh import CHUNK
from ..world import GUESSED, REAL, MeshPairs, OrderedPairs
from .face_pairs import find_face_pairs
from .intrusion import shell_probes
from .offset_surface import OffsetSurface
from .point import inside, nearest


def contained(pairs: MeshPairs) -> Steps[Bools]:
    placed, both = pairs.placed, pairs.both_ways()
    held: Bools = (placed.solid[both.target] != 0) & both.within_box(1.0)
    yield from _release(held, both.keep(held).tiled(6), placed.outermost(both.probe[held]).reshape(3, -1))
    for ordered, _, on_skin, _ in shell_probes(both.keep(held)):
        yield from _release(held, ordered, on_skin)
    # A cavity of the target may lie wholly inside the probe.
    for ordered, _, on_skin, outward in shell_probes(both.keep(held).reversed()):
        beside = on_skin + VERDICT_SKIN * outward
        in_probe = yield from inside(placed, ordered.target, beside)
        yield from _release(held, ordered.keep(in_probe).reversed(), beside[:, in_probe])
    if held.any():
        grown = yield from _offset_targets(pairs, held)
        for items in best_first(grown.index, grown.highest, lambda k: held[grown.index[k]], first=32):
            crossed, segments, _ = grown.crossings(items, VERDICT_SKIN)
            points = np.hstack([segments.mean(axis=1), segments[:, 0], segments[:, 1]])
            yield from _release(held, grown.ordered(crossed).tiled(3), points)
    return group_any(both.pair[held], len(pairs))


def enters_by_a_hole(pairs: MeshPairs) -> Steps[Bools]:
    """Whether one body stays within the other's own faces, as a cable does that runs through an open tube."""
    placed, both = pairs.placed, pairs.both_ways()
    held = placed.solid[both.target] & GUESSED != 0
    grown = yield from _offset_targets(pairs, held)
    real = np.flatnonzero(placed.is_of(REAL, grown.target_face))
    for part in chunks(len(real), CHUNK):
        held[grown.index[grown.crossings(real[part], VERDICT_SKIN)[0]]] = False
        yield
    return group_any(both.pair[held], len(pairs))


def _offset_targets(pairs: MeshPairs, held: Bools) -> Steps[OffsetSurface]:
    near = yield from find_face_pairs(pairs, held.reshape(-1, 2).any(axis=1))
    rises = near.highest > FLUSH * pairs.tolerance[near.pair]
    tried = rises & near.real(pairs.placed) & held.reshape(-1, 2).T[:, near.pair]
    return (yield from OffsetSurface.of(pairs, near, near.solid(pairs)[::-1], tried))


def _release(held: Bools, ordered: OrderedPairs, points: Floats) -> Steps[None]:
    """Unmark the ordered pairs whose probe has one of these points outside the target."""
    if not (asked := held[ordered.index]).any():
        return
    placed, ordered, points = ordered.pairs.placed, ordered.keep(asked), points[:, asked]
    outside = ~(yield from inside(placed, ordered.target, points))
    ordered, target = ordered.keep(outside), ordered.target[outside]
    reach = CLASH_DEPTH * ordered.tolerance
    found = yield from nearest(placed, target, points[:, outside], placed.solid[target], reach)
    held[ordered.index[np.isinf(found.distance)]] = False
