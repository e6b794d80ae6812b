"""A few contacts for each pair of bodies, which together keep the two apart during a small step.

1. The hierarchies give the pairs of faces that are within reach.
2. Two polyhedra can only meet with a vertex on a face, or an edge across an edge. Those are tested, and kept
   if nothing next to them would touch first.
3. Each pair keeps its deepest contact, and then those that a step could most break in spite of the others.

A contact that has passed through counts if it was on the right side one step ago, or else if it is inside the
other body. That tells a slight overlap from a point that is simply behind a sheet or a thin wall.
"""

from dataclasses import dataclass

import numpy as np

from ...base import (
    FLUSH,
    Batch,
    Bools,
    Floats,
    Ints,
    Steps,
    cross,
    dot,
    group_argmax,
    group_ranks,
    norm,
    take_last,
    unit,
)
from ...mesh import AXES, area_vectors, edges
from ...world import REAL, MeshPairs
from ..point import inside, nearest
from ..traversal import candidate_faces
from .features import Features

_MOST_CONTACTS = 10  # For a pair.
_MOST_FACE_PAIRS = 12_000  # For one pair of bodies. They grow with the fourth power of the reach.
_LEAN = 0.3  # The sine by which a neighbour may be nearer. The step may turn it back.
_ASIDE = 1.5  # Times its gap: how far beside a face or an edge a point may be. The step may bring it over.
_PARALLEL = 1e-4  # The sine under which two edges do not cross.


@dataclass(frozen=True)
class Contacts(Batch):
    pair: Ints
    point: Floats  # (3, n): halfway between the two.
    normal: Floats  # From the pair's first body to its second.
    gap: Floats  # Negative for an overlap.
    gap_before: Floats  # One step ago.


@dataclass(frozen=True)
class _Limits(Batch):
    """For each pair, as `find_contacts` takes them."""

    reach: Floats
    depth: Floats
    last_normal: Floats
    tolerance: Floats


def find_contacts(
    features: Features,
    pairs: MeshPairs,
    reach: Floats,
    least_reach: Floats,
    depth: Floats,
    last_normal: Floats,
) -> Steps[Contacts]:
    """Within each pair's `reach`. Where too many faces are, that is lowered in place, as far as the least.

    One step ago, no pair overlapped by more than its `depth`. `last_normal`, (3, pairs), is that of its
    deepest contact then, or zero.
    """
    are_sheets = ~pairs.placed.solid[pairs.bodies].any(axis=0)
    last_normal = np.where(are_sheets & ~last_normal.any(axis=0), AXES[2], last_normal)
    limits, counts = _Limits(reach, depth, last_normal, pairs.tolerance), np.zeros(len(pairs))
    parts = [Contacts(np.zeros(0, np.intp), np.zeros((3, 0)), np.zeros((3, 0)), np.zeros(0), np.zeros(0))]
    for found in candidate_faces(pairs.placed, pairs.bodies, reach) if len(pairs) else ():
        counts += np.bincount(found[0], minlength=len(pairs))
        reach[:] = np.where(counts > _MOST_FACE_PAIRS, np.maximum(reach * 0.6, least_reach), reach)
        counts = np.where(counts > _MOST_FACE_PAIRS, _MOST_FACE_PAIRS / 2, counts)
        found = found.compress(pairs.placed.is_of(REAL, found[1:]).all(axis=0), axis=1)
        pair, bodies = found[0], pairs.bodies.take(found[0], axis=1)
        yield from features.add(bodies.ravel())
        faces = features.faces(bodies, found[1:])
        for (face, other), sign in (faces, 1), (faces[::-1], -1):
            vertices = features.own_vertices.take(other, axis=1)
            slot, item = np.nonzero(vertices >= 0)
            parts.append(_on_faces(features, pair[item], face[item], vertices[slot, item], limits, sign))
        first, second = (features.own_edges.take(each, axis=1) for each in faces)
        one, other, item = np.nonzero((first >= 0)[:, None] & (second >= 0))
        parts.append(_across_edges(features, pair[item], first[one, item], second[other, item], limits))
        yield
    contacts = Contacts.joined(parts)
    is_sure = contacts.gap_before > -depth[contacts.pair]
    doubted = np.flatnonzero(~is_sure & (contacts.gap < -pairs.tolerance[contacts.pair] / 2))
    doubted = doubted[group_ranks(contacts.pair[doubted], contacts.gap[doubted]) < _MOST_CONTACTS]
    overlaps = yield from _true_overlaps(pairs, contacts.keep(doubted))
    return _without_opposed(Contacts.joined([contacts.keep(is_sure), overlaps]), len(pairs))


def _without_opposed(contacts: Contacts, count: int) -> Contacts:
    """A thin plate that is half through a sheet could leave by either side. It goes back as it came."""
    through = np.flatnonzero(contacts.gap < 0)
    pair, normal = contacts.pair[through], contacts.normal[:, through]
    latest = group_argmax(pair, contacts.gap_before[through], count)
    kept = np.ones(len(contacts), dtype=bool)
    kept[through] = (dot(normal, normal[:, latest[pair]]) > -0.9) | (contacts.gap_before[through] >= 0)
    return contacts.keep(kept)


def _true_overlaps(pairs: MeshPairs, doubted: Contacts) -> Steps[Contacts]:
    """For each pair, the shallowest that has one body's point inside the other, and about that deep."""
    ends = (
        doubted.point[:, None] + np.array([[0.5], [-0.5]]) * (doubted.gap * doubted.normal)[:, None]
    ).reshape(3, -1)
    body = pairs.bodies[:, doubted.pair].ravel()
    within = np.flatnonzero((yield from inside(pairs.placed, body, ends)))
    depth = (yield from nearest(pairs.placed, body[within], ends[:, within], REAL)).distance
    within %= max(len(doubted), 1)
    doubted = doubted.keep(within[depth > -_LEAN * doubted.gap[within]])
    least = group_argmax(doubted.pair, doubted.gap, len(pairs))
    return doubted.keep(least[least >= 0])


def reduce_contacts(contacts: Contacts, stride: Floats, size: Floats) -> Contacts:
    """Each pair's deepest, and then those that a step could most break in spite of those.

    Each pair may move by its `stride` in a step, and its smaller body has this `size`.
    """
    pair, count = contacts.pair, len(stride)
    excess, kept = -contacts.gap, [np.zeros(0, np.intp)]
    left = np.arange(len(pair))
    for turn in range(_MOST_CONTACTS):
        best = group_argmax(pair[left], excess, count)
        kept.append(left[best[best >= 0]])
        chosen = left[best[pair[left]]]
        normal, like = contacts.normal[:, left], contacts.normal[:, chosen]
        lever = norm(cross(contacts.point[:, left] - contacts.point[:, chosen], normal)) / size[pair[left]]
        could = stride[pair[left]] * (norm(normal - like) + lever) - contacts.gap[left] + contacts.gap[chosen]
        excess = np.minimum(excess, could) if turn else could
        matters = excess > 1e-3 * stride[pair[left]]
        left, excess = left[matters], excess[matters]
    return contacts.keep(np.concatenate(kept))


def _on_faces(
    features: Features, pair: Ints, face: Ints, vertex: Ints, limits: _Limits, sign: int
) -> Contacts:
    corners = features.corners.take(face, axis=1)
    triangles, point = features.points.take(corners, axis=1), features.points.take(vertex, axis=1)
    normal, offset = unit(area_vectors(triangles)), point[:, None] - triangles
    gap = dot(offset[:, 0], normal)
    beside = dot(unit(cross(edges(triangles), normal[:, None])), offset).max(axis=0)
    near = np.flatnonzero(_is_near(np.abs(gap), beside, limits, pair) & normal.any(axis=0))
    pair, face, vertex, corners = (take_last(each, near) for each in (pair, face, vertex, corners))
    point, normal, gap, beside = (take_last(each, near) for each in (point, normal, gap, beside))
    earlier = features.before.take(corners, axis=1)
    gap_before = dot(features.before.take(vertex, axis=1) - earlier[:, 0], unit(area_vectors(earlier)))
    spokes = features.points.take(features.around.take(vertex, axis=1), axis=1) - point[:, None]
    lean = dot(unit(spokes), normal[:, None])
    side = np.where(features.is_solid[face], 1, _side(gap_before, lean, sign * normal, limits.keep(pair)))
    found = Contacts(pair, point - normal * gap / 2, normal * (sign * side), gap * side, gap_before * side)
    return _locally_closest(found, beside, lean * side, limits)


def _across_edges(features: Features, pair: Ints, first: Ints, second: Ints, limits: _Limits) -> Contacts:
    ends = np.vstack([features.edges[:2].take(first, axis=1), features.edges[:2].take(second, axis=1)])
    p, p_end, q, q_end = (features.points.take(each, axis=1) for each in ends)
    along_p, along_q, offset = p_end - p, q_end - q, q - p
    normal, lengths = cross(along_p, along_q), np.array([norm(along_p), norm(along_q)])
    area = norm(normal)
    is_crossing = area > _PARALLEL * lengths[0] * lengths[1]
    area = np.where(is_crossing, area, np.inf)
    normal /= area
    sideways = cross(normal, offset)
    shares = np.array([dot(sideways, along_q), dot(sideways, along_p)]) / area
    gap, beside = dot(offset, normal), ((np.abs(shares - 0.5) - 0.5) * lengths).max(axis=0)
    near = np.flatnonzero(_is_near(np.abs(gap), beside, limits, pair) & is_crossing)
    point = take_last(p, near) + take_last(along_p, near) * shares[0, near]
    pair, first, second, ends = (take_last(each, near) for each in (pair, first, second, ends))
    normal, gap, beside = (take_last(each, near) for each in (normal, gap, beside))
    p, p_end, q, q_end = (features.before.take(each, axis=1) for each in ends)
    normal_before = unit(cross(p_end - p, q_end - q))
    gap_before = dot(q - p, normal_before) * np.sign(dot(normal_before, normal))
    lean = np.vstack([-_face_slopes(features, first, normal), _face_slopes(features, second, normal)])
    side = _side(gap_before, lean, normal, limits.keep(pair))
    found = Contacts(pair, point + normal * gap / 2, normal * side, gap * side, gap_before * side)
    return _locally_closest(found, beside, lean * side, limits)


def _face_slopes(features: Features, edge: Ints, normal: Floats) -> Floats:
    """The sines, (2, n), by which an edge's faces rise along a normal of the edge."""
    points = features.points.take(features.edges.take(edge, axis=1), axis=1)
    along, spokes = unit(points[:, 1:2] - points[:, :1]), points[:, 2:] - points[:, :1]
    return dot(unit(spokes - along * dot(spokes, along)), normal[:, None])


def _is_near(gap: Floats, beside: Floats, limits: _Limits, pair: Ints) -> Bools:
    reach, tolerance = limits.reach.take(pair), limits.tolerance.take(pair)
    aside = np.minimum(_ASIDE * np.maximum(gap - tolerance, 0), reach)
    return (np.abs(gap) <= reach) & (beside <= FLUSH * tolerance + aside)


def _side(gap_before: Floats, lean: Floats, normal: Floats, limits: _Limits) -> Floats:
    """1 or -1. A sharp feature leans to its side. A blunt one is on the side where it, or its pair, was."""
    is_blunt, as_before = np.abs(lean).max(axis=0) < _LEAN, dot(normal, limits.last_normal)
    are_telling = [is_blunt & (np.abs(gap_before) > limits.depth), is_blunt & (np.abs(as_before) > 0.7)]
    return np.where(np.select(are_telling, [gap_before, as_before], lean.sum(axis=0)) < 0, -1.0, 1.0)


def _locally_closest(found: Contacts, beside: Floats, lean: Floats, limits: _Limits) -> Contacts:
    return found.keep(_is_near(found.gap, beside, limits, found.pair) & (lean.min(axis=0) > -_LEAN))
