"""Approximate convex decomposition, by cutting too finely and grouping again.

Like V-HACD (Mamou, 2016) and CoACD (Wei, Liu, Ling and Su, 2022), it cuts by planes and merges the pieces.

1. The distance to the solid is put on a grid (`solid.py`), so open and unwelded meshes need no repair.
2. The most concave piece is cut, again and again, into several times as many pieces as there may be hulls
   (`chords.py`, `pieces.py`).
3. The pieces are grouped, into as few groups as the error allows (`grouping.py`).
4. That is done by several rules for the cuts. A few groupings of each, and its plain cuts, are judged by
   their real hulls, and the best has its vertices capped (`fitting.py`).
5. While hulls are to spare, one that bulges too far is halved. That helps where the cap made the bulge.

Departures: concavity is measured on chords, so cuts need no hulls. And the real triangles are clipped, and a
cap only grows a hull, so no surface is left outside.
"""

from dataclasses import dataclass

import numpy as np

from ..base import (
    Floats,
    Ints,
    Job,
    Progress,
    Steps,
    checked_count,
    checked_length,
    finish,
    read_only,
    reporting,
)
from ..bounds import FEWEST_VERTICES, BoundingHull, volume_job
from ..mesh import Mesh
from .chords import CUT_RULES, Cluster
from .fitting import FittedHull, fitted
from .grouping import cost_of, depths_between, groupings
from .pieces import SolidPiece
from .solid import Solid

_STAGE = "Finding convex parts"
_TRIES, _JUDGED = 12, 3  # Groupings of one set of pieces, and how many of those get real hulls.
# Shares of the error that is good enough. Chords read a little low, and pieces must be finer than groups.
_SURELY, _FINELY = 0.9, 0.3


@dataclass(frozen=True, eq=False)
class ConvexParts:
    """What `convex_parts` returns. Together the `hulls` hold all of the mesh's surface, in its coordinates.

    `error` is the furthest that a hull bulges from the mesh, as a share of `diagonal`, which is that of the
    mesh's box. `worst_point`, (3,), is where.
    """

    hulls: tuple[BoundingHull, ...]
    error: float
    diagonal: float
    worst_point: Floats


def convex_parts(
    mesh: Mesh, max_hulls: int = 16, max_vertices: int = 32, max_error: float = 0.005
) -> ConvexParts:
    """Convex hulls that stand in for a mesh, which may be open, unwelded or made of many shells.

    Args:
        max_hulls: The most hulls, from 1 up.
        max_vertices: The most vertices in each, from 4 up.
        max_error: A bulge that is good enough, as a share of the mesh's diagonal. No more hulls are used than
            it needs. It may not be reached.

    Raises:
        ValueError: `mesh` is no `Mesh` or is a single point, or a limit is out of range.
    """
    return finish(convex_parts_job(mesh, max_hulls, max_vertices, max_error))


def convex_parts_job(mesh: Mesh, max_hulls: int, max_vertices: int, max_error: float) -> Job[ConvexParts]:
    if not isinstance(mesh, Mesh):
        raise ValueError(f"mesh must be a Mesh, not {type(mesh).__name__}")
    max_hulls = checked_count(max_hulls, "max_hulls", 1)
    max_vertices = checked_count(max_vertices, "max_vertices", FEWEST_VERTICES)
    enough = max(checked_length(max_error, "max_error"), 1e-5)
    solid = yield from reporting(Solid.of(mesh), Progress(_STAGE, 0.0))
    fits = yield from _search(solid, max_hulls, max_vertices, enough)
    hulls = []
    for fit in fits:
        vertices = read_only(solid.in_mesh_frame(fit.vertices))
        volume = finish(volume_job(vertices, fit.triangles))
        hulls.append(BoundingHull(vertices, read_only(fit.triangles), volume))
    worst = max(fits, key=lambda fit: fit.bulge)
    worst_point = read_only(solid.in_mesh_frame(worst.worst_point))
    return ConvexParts(tuple(hulls), worst.bulge, solid.diagonal, worst_point)


def _search(solid: Solid, max_hulls: int, max_vertices: int, enough: float) -> Job[list[FittedHull]]:
    candidates = []
    for number, rule in enumerate(CUT_RULES, 1):
        progress = Progress(_STAGE, number / (len(CUT_RULES) + 2))
        whole = Cluster([SolidPiece.whole(solid)], rule)
        ways = yield from reporting(_decompositions(whole, max_hulls, enough), progress)
        distinct = {frozenset(part.pieces): part for parts in ways for part in parts}
        hulls = yield from reporting(fitted([*distinct.values()], None), progress)
        fits = dict(zip(distinct, hulls, strict=True))
        candidates += [
            (_rank([fits[frozenset(part.pieces)] for part in parts], enough), parts) for parts in ways
        ]
        rank, parts = min(candidates, key=lambda each: each[0])
        if max_hulls == 1 or rank[0] <= 2:  # Two hulls are good enough, and no other rule will find fewer.
            break
    return (yield from reporting(_finished(parts, max_hulls, max_vertices, enough), Progress(_STAGE, 0.8)))


def _rank(fits: list[FittedHull], enough: float) -> tuple[float, float]:
    """The fewest hulls that are good enough come first. Otherwise the worst bulge counts most."""
    worst = max(fit.bulge for fit in fits)
    return len(fits) if worst <= enough else np.inf, worst**2 * sum(fit.total for fit in fits)


def _decompositions(whole: Cluster, max_hulls: int, enough: float) -> Steps[list[list[Cluster]]]:
    """Ways to part the whole: by the plain cuts, and by a few groupings of finer ones."""
    coarse = yield from _cut([whole], max_hulls, _SURELY * enough)
    if len(coarse) == 1:
        return [coarse]
    fine = yield from _cut(coarse, min(3 * max_hulls, max_hulls + 64) + 8, _FINELY * enough)
    hopeless = 2 * max(enough, *(each.concavity for each in coarse))
    found = yield from _grouped(coarse, max_hulls, enough, hopeless)
    return found + ((yield from _grouped(fine, max_hulls, enough, hopeless)) if fine != coarse else [])


def _cut(parts: list[Cluster], most: int, enough: float) -> Steps[list[Cluster]]:
    """The costliest part is halved, until there are `most` or none is more concave than `enough`."""
    parts, uncut, total = list(parts), set(), sum(each.area for each in parts) or 1
    while len(parts) < most and (
        concave := [each for each in parts if each.concavity > enough and each not in uncut]
    ):
        worst = max(concave, key=lambda each: cost_of(each.concavity, each.area / total))
        uncut.add(worst)
        parts.remove(worst)
        parts += worst.halves()
        yield
    return parts


def _grouped(parts: list[Cluster], most: int, enough: float, hopeless: float) -> Steps[list[list[Cluster]]]:
    """Into the fewest groups that are good enough or, failing that, in the best few ways into `most`."""
    depths = yield from depths_between(parts, hopeless)
    areas = np.array([each.area for each in parts])
    areas /= areas.sum() or 1

    def depth_of(group: Ints) -> float:
        return float(depths[group[:, None] == group].max())

    low, high = 1, min(most, len(parts))
    tries = yield from groupings(depths, areas, high, _TRIES)
    best = list({group.tobytes(): group for group in tries}.values())[:_JUDGED]
    if depth_of(first := min(tries, key=depth_of)) <= _SURELY * enough:
        best = [first]
        while low < high:
            middle = (low + high) // 2
            found = min((yield from groupings(depths, areas, middle, _TRIES)), key=depth_of)
            if depth_of(found) <= _SURELY * enough:
                best, high = [found], middle
            else:
                low = middle + 1
    return [
        [
            Cluster([piece for k in np.flatnonzero(group == number) for piece in parts[k].pieces])
            for number in np.unique(group)
        ]
        for group in best
    ]


def _finished(
    parts: list[Cluster], max_hulls: int, max_vertices: int, enough: float
) -> Steps[list[FittedHull]]:
    """The capped hulls. While some are to spare, the one that bulges most is halved, if that helps."""
    fits = dict(zip(parts, (yield from fitted(parts, max_vertices)), strict=True))
    best = list(fits.values())
    for _ in range(max_hulls - len(parts)):
        worst = max(fits, key=lambda each: fits[each].bulge)
        if fits[worst].bulge <= enough:
            break
        del fits[worst]
        halves = worst.halves()
        fits.update(zip(halves, (yield from fitted(halves, max_vertices)), strict=True))
        best = min(best, list(fits.values()), key=lambda each: max(fit.bulge for fit in each))
    return best
