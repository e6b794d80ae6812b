"""A quadratic program over many bodies, each of whose constraints joins at most two of them.

It is Mehrotra's predictor-corrector method (1992). Departures: each constraint has its own scale for the
barrier, so that short steps converge as long ones do, and gives a little, so that an answer exists.
The Lagrange multipliers are called forces, which is what they are here.
"""

from typing import NamedTuple

import numpy as np

from ...base import Floats, Ints, Steps, group_sums, ranks_in_runs, starts_of
from ...mesh import components

_ROUNDS = 40
_TO_BOUNDARY = 0.995  # The share of the way to zero that a step may take a slack or a force.


class Inequalities(NamedTuple):
    """Groups of rows. Each row says that `rows . x[bodies] + room + compliance * force` is at least zero."""

    bodies: Ints  # (groups, 2). They may be the same.
    rows: Floats  # (groups, rows, 2 * unknowns)
    room: Floats  # (groups, rows)
    compliance: Floats  # (groups, 1)


def minimise(
    stiffness: Floats, pull: Floats, scale: Floats, limits: Inequalities, accuracy: float
) -> Steps[Floats]:
    """The `x`, between -1 and 1, with the least sum of `stiffness * x**2 / 2 - pull * x`.

    All three are (bodies, unknowns). `scale`, (bodies,), is about the most work that constraints can do
    on each body, and `accuracy` is a share of that.
    """
    system, rows = _NormalEquations(limits, *pull.shape), limits.rows
    place = (limits.bodies[..., None] * pull.shape[1] + np.arange(pull.shape[1])).reshape(rows[:, 0].shape)
    count, size = limits.room.size, pull.size

    def multiply(x: Floats) -> Floats:
        """The constraints' matrix times `x`. After its rows come the bounds on each side of `x`."""
        return np.concatenate([(rows @ x[place][..., None]).ravel(), x, -x])

    def multiply_transposed(forces: Floats) -> Floats:
        along = forces[:count].reshape(len(rows), 1, rows.shape[1]) @ rows
        return group_sums(place.ravel(), along.ravel(), size) + forces[count:-size] - forces[-size:]

    weight = np.append(
        scale[limits.bodies].min(axis=1).repeat(rows.shape[1]), np.tile(scale.repeat(pull.shape[1]), 2)
    )
    room = np.append(limits.room, np.ones(2 * size))
    compliance = np.append(limits.compliance.repeat(rows.shape[1]), np.zeros(2 * size))
    x, slack, infeasibility = np.zeros(size), np.maximum(room, 0.5), 1.0
    force = weight / slack
    for _ in range(_ROUNDS):
        barrier = float((slack * force / weight).mean())
        if barrier < accuracy and infeasibility < accuracy:
            break
        penalty = 1 / (slack / force + compliance)
        system.set(
            penalty[:count].reshape(limits.room.shape),
            stiffness.ravel() + penalty[count:-size] + penalty[-size:],
        )
        dual_residual = pull.ravel() - stiffness.ravel() * x + multiply_transposed(force)
        primal_residual = slack - multiply(x) - room - compliance * force
        centring = np.zeros(len(room))
        for is_predicting in True, False:
            wanted = primal_residual - slack + centring / force
            step = system.solve(dual_residual + multiply_transposed(penalty * wanted))
            force_step = penalty * (wanted - multiply(step))
            slack_step = (centring - slack * force_step) / force - slack
            share = _TO_BOUNDARY / max(_TO_BOUNDARY, -(force_step / force).min(), -(slack_step / slack).min())
            if is_predicting:
                reached = ((slack + share * slack_step) * (force + share * force_step) / weight).mean()
                centring = (reached / barrier) ** 3 * barrier * weight - share**2 * slack_step * force_step
        x, slack, force = x + share * step, slack + share * slack_step, force + share * force_step
        infeasibility *= 1 - share
        yield
    return x.reshape(pull.shape)


class _NormalEquations:
    """A dense matrix for each island. Those of one size are solved together."""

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
        self._blocks = []  # For each size of island: where its matrices start, and their unknowns.
        for each in np.unique(side).tolist():
            bodies = order[side[order] == each]
            self._blocks.append((int(row[bodies[0]]), (bodies[:, None] * width + unknowns).reshape(-1, each)))

    def set(self, penalty: Floats, diagonal: Floats) -> None:
        blocks = (self._rows * penalty[..., None]).swapaxes(1, 2) @ self._rows
        self._values = group_sums(self._cells, np.append(blocks, diagonal), self._size)

    def solve(self, right: Floats) -> Floats:
        answer = np.empty(len(right))
        for start, unknowns in self._blocks:
            count, side = unknowns.shape
            matrices = self._values[start : start + count * side * side].reshape(count, side, side)
            answer[unknowns] = np.linalg.solve(matrices, right[unknowns][..., None])[..., 0]
        return answer
