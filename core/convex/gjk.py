"""GJK distance (Gilbert, Johnson and Keerthi, 1988), one iteration at a time for a whole batch.

It stops when the distance to the simplex, an upper bound, meets the gap along the search direction, a
lower bound. How closely they must meet eases with each iteration: polytopes finish early and exactly,
while curved shapes, and simplices that cycle on rounding, finish a little later.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, dot, norm, unit
from .difference import Contact, Difference
from .simplex import Simplex

MAX_ITERATIONS = 128
_TOLERANCES = np.minimum(1e-14 * 1.35 ** np.arange(1024), 1e-8)


class Distances(NamedTuple):
    contact: Contact  # Of an overlapping pair, only the witness means anything.
    overlapping: Bools  # Or touching, or not known to be apart.
    tetrahedra: Floats  # (6, 4, n): round the origin where one was found, else zero.


def gjk(pairs: Difference) -> Distances:
    count = pairs.size
    result = Distances(Contact.blank(count), np.zeros(count, bool), np.zeros((6, 4, count)))
    rows = np.arange(count)
    towards_b = pairs.offset.copy()
    towards_b[0] += ~towards_b.any(axis=0)
    first = pairs.support(towards_b)
    simplex = Simplex(first[:, None], np.empty((0, count)), norm(first), -unit(first[:3]))
    encloses = np.zeros(count, bool)
    for iteration, tolerance in enumerate(_TOLERANCES[:MAX_ITERATIONS], start=1):
        support = pairs.support(simplex.direction)
        gap = -dot(support, simplex.direction)
        meets = (encloses & (gap <= 0)) | (simplex.distance <= tolerance)
        settled = ~meets & (simplex.distance - gap <= tolerance)
        done = meets | settled | (iteration == MAX_ITERATIONS)
        if done.any():
            ended, going = np.flatnonzero(done), np.flatnonzero(~done)
            last = simplex.take(ended)
            result.contact.store(
                rows[ended], Contact(gap[ended], last.direction, last.nearest(), settled[ended])
            )
            result.overlapping[rows[ended]] = (meets | (~settled & (gap <= 0)))[ended]
            if not len(going):
                break
            rows, pairs, simplex = rows[going], pairs.take(going), simplex.take(going)
            support = support.take(going, axis=1)
        base = simplex.vertices
        simplex, encloses = simplex.grown(support)
        if len(inside := np.flatnonzero(encloses)):
            result.tetrahedra[..., rows[inside]] = np.hstack([base[..., inside], support[:, None, inside]])
    return result
