"""A wider search for the deepest point of a clash than a verdict needs."""

import numpy as np

from ..arrays import Floats, Ints, expand_ranges, norm, scatter, unit
from ..groups import group_ranks, group_sums
from ..jobs import Steps
from ..mesh.face_pairs import face_pairs
from ..mesh.placed import REAL
from ..mesh.triangles import area_vectors, crossings
from .depth import Witnesses, climb, measure
from .pairs import Pairs

_CROSSINGS = 24  # Sampled per pair.
_FACES = 24  # Per side, of up to the next many looked at.
_FACES_LOOKED_AT = 2000
_CLIMBERS = 2


def sample_crossings(pairs: Pairs) -> Steps[tuple[Ints, Ints, Floats]]:
    """A spread of the places where each pair's own faces cross: pairs, (2, n) faces and points."""
    parts = []
    for found in face_pairs(pairs.placed, pairs.bodies, np.zeros(len(pairs)), beam=2048):
        found = found[:, pairs.placed.is_of(REAL, found[1:]).all(axis=0)]
        crossed, segments = crossings(*pairs.triangles(found[0], found[1:]))
        parts.append((found[:, crossed], segments))
        yield
    found, segments = (np.concatenate(column, axis=-1) for column in zip(*parts, strict=True))
    kept = group_ranks(found[0], norm(segments[:, 1] - segments[:, 0]) * scatter(found.shape[1])) < _CROSSINGS
    return found[0, kept], found[1:, kept], segments[..., kept].mean(axis=1)


def surface_fronts(pairs: Pairs, pair: Ints, faces: Ints) -> Floats:
    """The way the first body faces where it is crossed, if it is a surface there. Else zero."""
    placed, forest = pairs.placed, pairs.placed.forest
    sheet = ~placed.bounds_inside(pairs.bodies[0, pair], faces[0])
    normals = unit(area_vectors(placed.triangles(pairs.bodies[0, pair], faces[0]))) * sheet
    # A sheet wound both ways has no front of its own, so its upper side serves.
    normals *= np.where(~forest.shell_has_front[forest.face_shell[faces[0]]] & (normals[2] < 0), -1, 1)
    total = group_sums(pair, normals, len(pairs))
    return unit(total) * (norm(total) > 0.3 * np.bincount(pair, minlength=len(pairs)))


def deepen(pairs: Pairs, deepest: Witnesses, crossing: tuple[Ints, Ints, Floats]) -> Steps[None]:
    """Measure points near the crossings and over each guest, then climb from the best."""
    placed, (pair, faces, on_both) = pairs.placed, crossing
    every_side = np.arange(2 * len(pairs))
    sides, points = [every_side], [deepest.points.transpose(1, 2, 0).reshape(3, -1)]
    triangles = pairs.triangles(pair, faces)
    for guest in 0, 1:
        height = (triangles[guest] * area_vectors(triangles[1 - guest])[:, None]).sum(axis=0)
        lowest = triangles[guest][:, height.argmin(axis=0), np.arange(len(pair))]
        sides.append(2 * pair + guest)
        points.append(on_both + (lowest - on_both) * scatter(len(pair)) ** 2)
    side, spread = _spread_over_guests(pairs, every_side)
    side, seeds = np.concatenate([*sides, side]), np.hstack([*points, spread])
    hosted = placed.solid[pairs.host(side)] != 0
    side, seeds = side[hosted], seeds[:, hosted]
    depth, _ = yield from measure(pairs, deepest, side, seeds)
    # The far end of the deepest point found is on the other skin, and may lead deeper still.
    start = np.flatnonzero((group_ranks(side, depth) < _CLIMBERS) & (depth > 0))
    stride = np.maximum(deepest.length, pairs.tolerance)[side[start] >> 1]
    yield from climb(
        pairs, deepest, side[start], seeds[:, start], stride, np.full(len(pairs), np.inf), rounds=8
    )


def _spread_over_guests(pairs: Pairs, side: Ints) -> tuple[Ints, Floats]:
    placed = pairs.placed
    guest = pairs.guest(side)
    counts = placed.face_count(guest)
    looked = np.minimum(counts, _FACES_LOOKED_AT)
    rank, owner = expand_ranges(np.zeros_like(looked), looked)
    face = placed.forest.face_starts[placed.mesh[guest]][owner] + rank * counts[owner] // looked[owner]
    points = placed.triangles(guest[owner], face).mean(axis=1)
    near = np.flatnonzero((placed.box_gap(pairs.host(side[owner]), points) == 0) & placed.is_of(REAL, face))
    near = near[group_ranks(owner[near], scatter(len(near))) < _FACES]
    return side[owner[near]], points[:, near]
