"""The shortest translation that frees a mover, by branch and bound (Land and Doig, 1960).

A free translation lies beyond one side of every obstacle (`obstacles.py`). A node is the least translation
beyond the sides chosen so far. So it lands exactly where walls meet, and finds a socket however snug it is.

1. A node that is inside a known obstacle branches on the sides of the deepest one.
2. A node that is inside none is tried on the real meshes. It is free, or it shows new obstacles.

When no node is shorter than a free one, that is the shortest. Fine meshes that are far from free have too
many nodes for that, so the search is a beam of few rounds. It can then be continued by *dives*: narrow
searches that each start some way out, and centre a part in the channel that it can slide along.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..base import (
    GAP_ACCURACY,
    Batch,
    Bools,
    Floats,
    Ints,
    Steps,
    dot,
    group_ranks,
    norm,
    ranks_in_runs,
    scatter_min,
    take_last,
    unit,
)
from ..mesh import overlap_depth
from ..query import BlockingFaces
from .obstacles import KnownObstacles
from .push_problem import CLOSE_ENOUGH, PushProblem
from .qp import add_plane


class _Budget(NamedTuple):
    rounds: int
    branchings: int  # In each round.
    nodes: int  # That are kept under each root.
    branched: int  # Of those, at each branching.
    tried: int  # Of a mover's nodes, in each round.
    sides: int  # The nearest of an obstacle's.
    width: int  # Of the beam through the trees that finds new obstacles.


_BEAM, _QUICK_BEAM = _Budget(10, 5, 32, 4, 2, 22, 80), _Budget(3, 3, 8, 2, 1, 4, 40)
_DIVE = _Budget(8, 4, 3, 1, 24, 3, 80)
_OBSTACLES, _NEW_OBSTACLES = 128, 24
_CANDIDATES = 48  # Of a pose's blocking faces. The deepest become obstacles, since they rule out the most.
_GREED = 4.0  # A node's depth counts this many times beside its length.


@dataclass(frozen=True)
class _Nodes(Batch):
    search: Ints
    root: Ints  # Numbered in the order of their searches.
    region: Floats  # (4, n): the centre and radius of the ball that its root's nodes keep within.
    shifts: Floats
    held: Floats  # The planes, as `add_plane` takes them.
    depth: Floats  # In the obstacle that it is deepest in.
    obstacle: Ints

    @classmethod
    def roots(cls, search: Ints, centre: Floats, radius: Floats) -> "_Nodes":
        count = len(search)
        return cls(
            search,
            np.arange(count),
            np.vstack([centre, radius]),
            np.zeros((3, count)),
            np.zeros((4, 3, count)),
            np.zeros(count),
            0 * search,
        )

    @property
    def promise(self) -> Floats:
        return -(norm(self.shifts) + _GREED * np.maximum(self.depth, 0))


class BranchAndBound:
    """One search for each of `mover`."""

    def __init__(self, problem: PushProblem, mover: Ints) -> None:
        self.problem, self.mover, self.tolerance = problem, mover, problem.tolerance[mover]
        self.obstacles = KnownObstacles(
            problem.overlap_test, len(mover), _OBSTACLES, bool(problem.gap[mover].any())
        )
        self.best = np.full((3, len(mover)), np.nan)  # The best that is known to be free.
        self.cost = np.full(len(mover), np.inf)
        self._unexplored = np.full(len(mover), np.inf)  # The length of the shortest node that was dropped.

    def from_origin(self) -> Steps[Floats]:
        """Returns lengths under which no translation is free."""
        count = len(self.mover)
        roots = _Nodes.roots(np.arange(count), np.zeros((3, count)), np.full(count, np.inf))
        yield from self._run(roots, _QUICK_BEAM if self.problem.is_quick else _BEAM)
        proven = np.min([self._unexplored, self.cost, self.problem.at_most[self.mover]], axis=0)
        return proven * (self.problem.gap[self.mover] == 0)

    def dive(self, search: Ints, starts: Floats, radius: Floats) -> Steps[None]:
        """Within `radius` of (3, k, len(search)) translations. Those of no length are left out."""
        column, start = np.nonzero(starts.any(axis=0).T)
        starts = starts[:, start, column]
        roots = _Nodes.roots(search[column], starts, radius[column])
        nodes = self._beyond(roots, np.vstack([unit(starts), norm(starts)]))
        yield from self._run(self._located(nodes), _DIVE)

    def offer(self, search: Ints, shifts: Floats) -> Floats:
        """Keep those of these free translations that are the best so far. Returns the cost of each."""
        cost = self.problem.cost(self.mover[search], shifts[:, None])[0]
        better = scatter_min(self.cost, search, cost)
        self.best[:, search[better]] = shifts[:, better]
        return cost

    def contacts(self, search: Ints) -> BlockingFaces:
        """The faces that are known to touch at the best of these searches. Their `pose` is the search."""
        found = self.obstacles.touching(search, self.best[:, search], self.tolerance[search])
        return replace(found, pose=search[found.pose])

    def _run(self, nodes: _Nodes, budget: _Budget) -> Steps[None]:
        for _ in range(budget.rounds):
            for _ in range(budget.branchings):
                due = (nodes.depth > 0) & (group_ranks(nodes.root, nodes.promise) < budget.branched)
                if not due.any():
                    break
                nodes = self._pruned(
                    _Nodes.joined([nodes.keep(~due), self._branch(nodes.keep(due), budget)]), budget
                )
                yield
            if not len(nodes):
                return
            nodes = self._pruned((yield from self._try_out(nodes, budget)), budget)
        self._give_up(nodes)

    def _try_out(self, nodes: _Nodes, budget: _Budget) -> Steps[_Nodes]:
        """Try the shortest that are in no known obstacle, a root at a time. Returns the nodes left."""
        # Leaving by the back of a surface costs more, so a longer way to the front may still be better.
        is_dear = (
            self.problem.cost(self.mover[nodes.search], nodes.shifts[:, None])[0] >= self.cost[nodes.search]
        )
        dear, nodes = nodes.keep(is_dear), nodes.keep(~is_dear)
        clear = np.flatnonzero(nodes.depth <= 0)
        turn = group_ranks(nodes.root[clear], nodes.promise[clear])
        clear = clear[np.lexsort((-nodes.promise[clear], turn, nodes.search[clear]))]
        is_tried = np.zeros(len(nodes), dtype=bool)
        is_tried[clear] = ranks_in_runs(nodes.search[clear]) < budget.tried
        tried = nodes.keep(is_tried)
        blocked, blocking = yield from self.problem.overlap_test.test(
            self.mover[tried.search], tried.shifts, explain=budget.width
        )
        blocking = blocking.keep(blocking.turns() < _CANDIDATES)
        depth = overlap_depth(*self.problem.overlap_test.triangles(blocking, tried.shifts[:, blocking.pose]))
        self.obstacles.learn(tried.search, blocking, group_ranks(blocking.pose, depth), _NEW_OBSTACLES)

        free = tried.keep(~blocked)
        back = _Nodes.joined([dear, free.keep(self.offer(free.search, free.shifts) > norm(free.shifts))])
        to_front = np.vstack([self.problem.front[:, self.mover[back.search]], np.zeros(len(back))])
        stuck = self._located(tried.keep(blocked))
        # One that is wholly inside the other body has no faces to branch on.
        self._give_up(stuck, stuck.depth <= 0)
        others = self._located(_Nodes.joined([nodes.keep(~is_tried), self._beyond(back, to_front)]))
        return _Nodes.joined([stuck.keep(stuck.depth > 0), others])

    def _branch(self, nodes: _Nodes, budget: _Budget) -> _Nodes:
        planes, parent = self.obstacles.sides(nodes.search, nodes.obstacle)
        planes[3] += GAP_ACCURACY * self.tolerance[nodes.search[parent]]
        step = planes[3] - dot(planes[:3], nodes.shifts[:, parent])
        is_near = group_ranks(parent, -step) < budget.sides
        dropped = parent[~is_near]
        at_least = np.hypot(norm(nodes.shifts)[dropped], step[~is_near])
        np.minimum.at(self._unexplored, nodes.search[dropped], at_least)
        return self._located(self._beyond(nodes.keep(parent[is_near]), planes[:, is_near]))

    def _pruned(self, nodes: _Nodes, budget: _Budget) -> _Nodes:
        """The most promising, once each, of those that could still gain."""
        order = np.lexsort((-nodes.promise, nodes.root))
        order = order[(CLOSE_ENOUGH * norm(nodes.shifts) < self.cost[nodes.search])[order]]
        # On a grid, so that pruning again for the sake of other movers changes nothing.
        cells = np.vstack([np.rint(nodes.shifts / (0.05 * self.tolerance[nodes.search])), nodes.root])
        order = order[np.diff(take_last(cells, order), prepend=-1).any(axis=0)]
        is_kept = ranks_in_runs(nodes.root[order]) < budget.nodes
        self._give_up(nodes, order[~is_kept])
        return nodes.keep(order[is_kept])

    def _give_up(self, nodes: _Nodes, which: Ints | Bools | slice = slice(None)) -> None:
        np.minimum.at(self._unexplored, nodes.search[which], norm(nodes.shifts)[which])

    def _beyond(self, nodes: _Nodes, planes: Floats) -> _Nodes:
        """Each node moved onto its plane, if it can be, and could then still gain."""
        planes[:3] = (self.problem.freedom[..., self.mover[nodes.search]] * planes[:3]).sum(axis=1)
        at_least = np.hypot(norm(nodes.shifts), planes[3] - dot(planes[:3], nodes.shifts))
        limit = np.minimum(self.cost / CLOSE_ENOUGH, self.problem.at_most[self.mover])
        hopeful = at_least < limit[nodes.search]
        nodes = nodes.keep(hopeful)
        shifts, held, exists = add_plane(nodes.held, planes[:, hopeful], self.tolerance[nodes.search] / 1000)
        exists &= (norm(shifts) < limit[nodes.search]) & (norm(shifts - nodes.region[:3]) <= nodes.region[3])
        return replace(nodes, shifts=shifts, held=held).keep(exists)

    def _located(self, nodes: _Nodes) -> _Nodes:
        if (nodes.search[1:] < nodes.search[:-1]).any():
            nodes = nodes.keep(np.argsort(nodes.search, kind="stable"))
        quantum = self.tolerance[nodes.search] / 1024
        depth, obstacle = self.obstacles.deepest(nodes.search, nodes.shifts, quantum)
        return replace(nodes, depth=depth, obstacle=obstacle)
