"""A quadratic program over many bodies, each of whose constraints joins at most two of them.

It is Mehrotra's predictor-corrector method (1992). Departures: each constraint has its own scale for the
barrier, so that short steps converge as long ones do, and gives a little, so that an answer exists.
"""

from typing import NamedTuple

import numpy as np

from ...base import Floats, Ints, Steps, group_sums, ranks_in_runs, starts_of
from ...mesh import components

_ROUNDS, _INSIDE = 40, 0.995


class Inequalities(NamedTuple):
    """Groups of rows. Each row says that `rows . x[bodies] + room + give * force` is at least zero."""

    bodies: Ints  # (groups, 2). They may be the same.
    rows: Floats  # (groups, rows, 2 * unknowns)
    room: Floats  # (groups, rows)
    give: Floats  # (groups, 1)


def minimise(
    stiffness: Floats, pull: Floats, scale: Floats, limits: Inequalities, accuracy: float
) -> Steps[Floats]:
    """The `x`, between -1 and 1, with the least sum of `stiffness * x**2 / 2 - pull * x`.

    All three are (bodies, unknowns). `scale`, (bodies,), is about the most work that constraints can do
    on each body, and `accuracy` is a share of that.
    """
    system, rows = _System(limits, *pull.shape), limits.rows
    place = (limits.bodies[..., None] * pull.shape[1] + np.arange(pull.shape[1])).reshape(rows[:, 0].shape)
    count, size = limits.room.size, pull.size

    def heights(x: Floats) -> Floats:
        return np.concatenate([(rows @ x[place][..., None]).ravel(), x, -x])

    def gathered(forces: Floats) -> Floats:
        along = forces[:count].reshape(len(rows), 1, rows.shape[1]) @ rows
        return group_sums(place.ravel(), along.ravel(), size) + forces[count:-size] - forces[-size:]

    weight = np.append(
        scale[limits.bodies].min(axis=1).repeat(rows.shape[1]), np.tile(scale.repeat(pull.shape[1]), 2)
    )
    room = np.append(limits.room, np.ones(2 * size))
    give = np.append(limits.give.repeat(rows.shape[1]), np.zeros(2 * size))
    x, slack, undone = np.zeros(size), np.maximum(room, 0.5), 1.0
    force = weight / slack
    for _ in range(_ROUNDS):
        barrier = float((slack * force / weight).mean())
        if barrier < accuracy and undone < accuracy:
            break
        firmness = 1 / (slack / force + give)
        system.set(
            firmness[:count].reshape(limits.room.shape),
            stiffness.ravel() + firmness[count:-size] + firmness[-size:],
        )
        unbalanced, short = (
            pull.ravel() - stiffness.ravel() * x + gathered(force),
            slack - heights(x) - room - give * force,
        )
        aim = np.zeros(len(room))
        for is_predicting in True, False:
            wanted = short - slack + aim / force
            step = system.solve(unbalanced + gathered(firmness * wanted))
            more_force = firmness * (wanted - heights(step))
            more_slack = (aim - slack * more_force) / force - slack
            share = _INSIDE / max(_INSIDE, -(more_force / force).min(), -(more_slack / slack).min())
            if is_predicting:
                reached = ((slack + share * more_slack) * (force + share * more_force) / weight).mean()
                aim = (reached / barrier) ** 3 * barrier * weight - share**2 * more_slack * more_force
        x, slack, force = x + share * step, slack + share * more_slack, force + share * more_force
        undone *= 1 - share
        yield
    return x.reshape(pull.shape)


class _System:
    """The normal equations: a dense matrix for each island. Those of one size are solved together."""

    def __init__(self, limits: Inequalities, count: int, width: int) -> None:
        self._rows, island = limits.rows, components(count, *limits.bodies.T)
        members = np.bincount(island)[island]
        order = np.lexsort([island, members])
        side, unknowns = members * width, np.arange(width)
        column, row = np.empty((2, count), np.int64)
        column[order] = ranks_in_runs(island[order]) * width
        row[order] = starts_of((side[order] * width).astype(np.int64))
        rows, columns = row[:, None] + side[:, None] * unknowns, column[:, None] + unknowns
        shape = len(limits.bodies), 2 * width
        cells = rows[limits.bodies].reshape(shape)[..., None] + columns[limits.bodies].reshape(shape)[:, None]
        self._cells, self._size = np.append(cells, rows + columns), int(side.sum()) * width
        self._blocks = [
            (
                int(row[order[side[order] == each][0]]),
                (order[side[order] == each, None] * width + unknowns).reshape(-1, each),
            )
            for each in np.unique(side).tolist()
        ]

    def set(self, firmness: Floats, diagonal: Floats) -> None:
        blocks = (self._rows * firmness[..., None]).swapaxes(1, 2) @ self._rows
        self._values = group_sums(self._cells, np.append(blocks, diagonal), self._size)

    def solve(self, right: Floats) -> Floats:
        answer = np.empty(len(right))
        for start, unknowns in self._blocks:
            count, side = unknowns.shape
            matrices = self._values[start : start + count * side * side].reshape(count, side, side)
            answer[unknowns] = np.linalg.solve(matrices, right[unknowns][..., None])[..., 0]
        return answer
