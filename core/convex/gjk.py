"""GJK distance (Gilbert, Johnson and Keerthi, 1988), one iteration at a time for a whole batch.

1. Take the support point of the Minkowski difference in the direction from the simplex to the origin.
2. Stop if the distance to the simplex, an upper bound, meets the gap along that direction, a lower bound.
3. Add the point, and keep the edge or triangle that is nearest to the origin (`simplex.py`). If a tetrahedron
   holds the origin, the shapes overlap.

Departures: only the features at the new vertex are tried, in place of Johnson's test of every subset. And how
closely the bounds must meet eases with each iteration: polytopes finish early and exactly, while curved
shapes, and simplices that cycle on rounding, finish a little later.
"""

from typing import NamedTuple

import numpy as np

from ..base import Bools, Floats, Ints, dot, norm, unit
from .simplex import Simplex
from .supports import MinkowskiDifference, Witness

MAX_ITERATIONS = 128
_FIRST_TOLERANCE = 1e-14
_EASING = 1.35
_LAST_TOLERANCE = 1e-8


class Distances(NamedTuple):
    contact: Witness  # Of an overlapping pair, only the witness means anything.
    overlapping: Bools  # Or touching, or not known to be apart.
    tetrahedra: Floats  # (6, 4, overlapping pairs): round the origin where one was found, else zero.


def gjk(pairs: MinkowskiDifference) -> Distances:
    count = pairs.size
    contact, overlapping, rows = Witness.blank(count), np.zeros(count, bool), np.arange(count)
    enclosures: list[tuple[Ints, Floats]] = []
    towards_b = pairs.offset.copy()
    towards_b[0] += ~towards_b.any(axis=0)
    first = pairs.support(towards_b)
    simplex = Simplex(first[:, None], np.empty((0, count)), norm(first), -unit(first[:3]))
    encloses = np.zeros(count, bool)
    for iteration in range(1, MAX_ITERATIONS + 1):
        tolerance = min(_FIRST_TOLERANCE * _EASING**iteration, _LAST_TOLERANCE)
        support = pairs.support(simplex.direction)
        gap = -dot(support, simplex.direction)
        meets = (encloses & (gap <= 0)) | (simplex.distance <= tolerance)
        settled = simplex.distance - gap <= tolerance
        if iteration == MAX_ITERATIONS:
            meets |= gap <= 0
        done = meets | settled | (iteration == MAX_ITERATIONS)
        if len(ended := done.nonzero()[0]):
            last, going = simplex.keep(ended), (~done).nonzero()[0]
            contact.put(rows[ended], Witness(gap[ended], last.direction, last.nearest(), settled[ended]))
            overlapping[rows[meets]] = True
            if not len(going):
                break
            rows, pairs, simplex = rows[going], pairs.keep(going), simplex.keep(going)
            support = support.take(going, axis=1)
        base = simplex.vertices
        simplex, encloses = simplex.grown(support)
        if len(inside := encloses.nonzero()[0]):
            enclosures.append((rows[inside], np.hstack([base[..., inside], support[:, None, inside]])))

    tetrahedra, places = np.zeros((6, 4, overlapping.sum())), np.cumsum(overlapping) - 1
    for rows, vertices in enclosures:
        tetrahedra[..., places[rows[overlapping[rows]]]] = vertices[..., overlapping[rows]]
    return Distances(contact, overlapping, tetrahedra)
