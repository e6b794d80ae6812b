"""The verdict on each of a batch of mesh pairs.

1. Copies of one surface are set aside (`duplicates.py`).
2. A point deeper than the tolerance is sought (`intrusion.py`, `shared_faces.py`), or two surfaces that cross
   for good (`surfaces.py`), or a body that is lost under open shells (`enclosure.py`).
3. The pairs with none of those get their exact gap (`distance.py`).
4. Each clash is told to be contained or penetrating (`containment.py`).
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..base import CLASH_DEPTH, FACE_REACH, NO_CLASH, Batch, Bools, Floats, Ints, Steps
from ..world import MeshPairs
from .containment import contained, enters_by_a_hole
from .distance import close_in, find_gaps
from .duplicates import duplicates
from .enclosure import enclosed
from .face_pairs import CROWDED, FacePairs, find_face_pairs
from .intrusion import cross_shrunken_solids, early_out, probe_shells, shell_probes
from .proximity import Proximity
from .shared_faces import probe_shared_faces
from .surfaces import cross_surfaces

DUPLICATE, CONTAINED, PENETRATING, TOUCHING, NEAR, APART = range(6)


@dataclass(frozen=True)
class Verdicts(Batch):
    verdict: Ints  # One of the numbers above.
    gap: Floats
    intrusion: Floats
    points: Floats  # (body, axis, pairs)
    assumed: Bools

    @classmethod
    def apart(cls, count: int) -> "Verdicts":
        gap, intrusion = np.zeros((2, count))
        return cls(np.full(count, APART), gap, intrusion, np.zeros((2, 3, count)), np.zeros(count, bool))


def by_gap(gap: Floats, tolerance: Floats, clearance: Floats) -> Ints:
    return np.where(gap <= tolerance, TOUCHING, np.where(gap < clearance, NEAR, APART))


def mesh_verdicts(pairs: MeshPairs, clearance: Floats) -> Steps[Verdicts]:
    same = yield from duplicates(pairs)
    deepest = Proximity.none(len(pairs))
    for ordered, _, on_skin, _ in shell_probes(pairs.ordered(np.flatnonzero(same), 0)):
        deepest.points[..., ordered.pair] = on_skin  # Copies of a surface have no depth to point at.
    clash, certain, boxes_overlap, near = yield from find_clashes(pairs, deepest, known=same)
    hidden = yield from enclosed(pairs, deepest, ~clash)
    clash = clash | hidden

    closest = Proximity.none(len(pairs), np.inf)
    yield from close_in(pairs, closest, near.keep(~clash[near.pair]), FACE_REACH * pairs.tolerance)
    limit = np.maximum(clearance, pairs.tolerance)
    beyond_contacts = (closest.length > FACE_REACH * pairs.tolerance) & (limit > FACE_REACH * pairs.tolerance)
    listed = np.bincount(near.pair, minlength=len(pairs))
    not_all_listed = (listed > CROWDED) | ~boxes_overlap
    if len(further := np.flatnonzero(~clash & (beyond_contacts | not_all_listed))):
        closest.put(further, (yield from find_gaps(pairs.keep(further), limit[further])))

    verdict, assumed = by_gap(closest.length, pairs.tolerance, clearance), hidden.copy()
    verdict[same], verdict[hidden] = DUPLICATE, CONTAINED
    others = np.flatnonzero(clash & ~same & ~hidden)
    if len(others):
        verdict[others], assumed[others] = yield from _kind_of_clash(pairs.keep(others), certain[others])
    points = np.where(clash, deepest.points, closest.points)
    return Verdicts(verdict, np.where(clash, 0.0, closest.length), deepest.length, points, assumed)


class Clashes(NamedTuple):
    clash: Bools  # Copies of a surface aside.
    certain: Bools  # Seen to clash with no guess about holes. Others may be so too.
    boxes_overlap: Bools
    near: FacePairs  # Of the pairs that do not clash, where their boxes overlap.


def find_clashes(pairs: MeshPairs, deepest: Proximity, known: Bools | None = None) -> Steps[Clashes]:
    clash = np.zeros(len(pairs), dtype=bool) if known is None else known.copy()
    overlap, guessed = pairs.box_overlap() > NO_CLASH * pairs.tolerance, pairs.have_guesses()
    yield from probe_shells(pairs, deepest, overlap)
    certain = yield from early_out(
        pairs, deepest, overlap & ~clash & (guessed | (deepest.length <= pairs.tolerance))
    )
    clash |= deepest.length > pairs.tolerance
    near = yield from find_face_pairs(pairs, overlap & ~clash)
    if len(near):
        yield from cross_shrunken_solids(pairs, deepest, near)
    clash |= deepest.length > CLASH_DEPTH * pairs.tolerance
    near = near.keep(~clash.take(near.pair))
    if len(near):
        yield from probe_shared_faces(pairs, deepest, near)
        clash |= (yield from cross_surfaces(pairs, deepest, near)) | (deepest.length > pairs.tolerance)
    return Clashes(clash, certain | ~guessed, overlap, near)


def _kind_of_clash(pairs: MeshPairs, certain: Bools) -> Steps[tuple[Ints, Bools]]:
    """Contained or penetrating, and whether that would change if no shell with holes were taken for solid."""
    inner = yield from contained(pairs)
    assumed = np.zeros(len(pairs), dtype=bool)
    if len(held := np.flatnonzero(pairs.have_guesses() & inner)):
        assumed[held] = ~(yield from contained(pairs.keep(held).without_guesses()))
    if len(crossing := np.flatnonzero(~certain & ~inner)):
        found = yield from find_clashes(pairs.keep(crossing).without_guesses(), Proximity.none(len(crossing)))
        if len(doubted := crossing[~found.clash]):
            assumed[doubted] = True
            inner[doubted] = yield from enters_by_a_hole(pairs.keep(doubted))
    return np.where(inner, CONTAINED, PENETRATING), assumed
