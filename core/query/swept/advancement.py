"""Proving that two bodies keep a distance throughout a span: the bound that makes advancing safe.

Classic conservative advancement (Mirtich, 1996) steps by the gap over the fastest speed, and so stalls
where the gap is zero. Here each pair of boxes, then of triangles, only has to stay apart along some one
axis, and motion square to that axis costs nothing. A negative distance allows that much overlap.
"""

from collections.abc import Callable, Iterator

import numpy as np

from ...base import PROXY_ERROR, TINY, Bools, Floats, Ints, Steps, best_first, cross, dot, norm, unit
from ...mesh import WIDTH, area_vectors, closest_pairs, descend, edges
from .bvh import SweptBVH
from .motion_bounds import limits
from .track_pairs import TrackPairs, target_views

# Overlap is allowed only up to this share of a part's width. Otherwise parts finer than the tolerance
# could all slip past each other.
_OF_WIDTH = 0.2
_LONG_SWEEP = 0.1  # Of the probe's size. The boxes of a long sweep are loose, so halving it can be quicker...
_MOST_VISITS = 20_000  # ...than trying more pairs of boxes than this.


def keep_apart(pairs: TrackPairs, distance: Floats) -> Steps[Bools]:
    """Which pairs surely keep their surfaces `distance` apart. For the others it is not known."""
    error = np.full(len(pairs.tracks.bodies), np.inf)
    np.minimum.at(error, pairs.pair.ravel(), np.tile(PROXY_ERROR * pairs.tolerance, 2))
    trees = yield from SweptBVH.of(pairs.tracks, error)
    views = target_views(trees.matrices[:, pairs.pair[0]])
    target, probe = (
        (views @ trees.matrices[:, track])[..., :3, :].transpose(2, 3, 0, 1).copy() for track in pairs.pair
    )
    stretch = np.linalg.svd(views[..., :3, :3], compute_uv=False)  # Not 1 while the target changes size.
    distance = distance * np.where(distance > 0, stretch.max(axis=(0, 2)), stretch.min(axis=(0, 2)))
    failed: Bools = np.zeros(len(pairs), dtype=bool)
    descent = _Descent(pairs, trees, target[:, :3, 0], probe, distance, failed)
    for found in descend(np.vstack([np.arange(len(pairs)), trees.root[pairs.pair]]), descent.step):
        for items in _few_first(found[0], failed):
            span, *faces = found[:, items]
            ours, theirs = (
                trees.triangles(track[span], face, matrices.take(span, axis=-1))
                for track, face, matrices in zip(pairs.pair, faces, (target, probe), strict=True)
            )
            failed[span[_may_meet(ours, theirs, distance[span], pairs.stray[span])]] = True
            yield
        yield
    return ~failed


def _few_first(span: Ints, failed: Bools) -> Iterator[Ints]:
    """One pair of faces that may meet settles a pair of tracks, and then its others are skipped."""
    return best_first(span, np.zeros(len(span)), lambda items: ~failed[span[items]], first=8, size=1024)


class _Descent:
    """Items are (pair, target node, probe node). The probe's matrix is held as a range of values."""

    def __init__(
        self,
        pairs: TrackPairs,
        trees: SweptBVH,
        target: Floats,
        probe: Floats,
        distance: Floats,
        failed: Bools,
    ) -> None:
        self._tree, self._failed = trees.tree, failed
        squared = np.linalg.qr(probe[:, :3, probe.shape[2] // 2].transpose(2, 0, 1))[0]
        turned = np.einsum("nij,ikn->jkn", squared, target), np.einsum("nij,iksn->jksn", squared, probe)
        self._tables = (
            _table(target, probe),
            _table(*turned),
        )  # Along the target's axes, and along the probe's.
        self._distance, self._stray = distance, pairs.stray
        self._visits_left = np.where(pairs.travel > _LONG_SWEEP * pairs.size, _MOST_VISITS, np.inf)

    def step(self, front: Ints) -> tuple[Ints, Ints]:
        tree = self._tree
        self._visits_left -= np.bincount(front[0], minlength=len(self._failed))
        self._failed |= self._visits_left < 0
        front = front.compress(~self._failed.take(front[0]), axis=1)
        for table in self._tables:
            close, host_is_larger = self._test(table, *front)
            front, host_is_larger = front.compress(close, axis=1), host_is_larger[close]
        family = tree.family.take(front[1:])
        are_leaves = (family < 0).all(axis=0)
        leaves = np.vstack([front[0, are_leaves], tree.face.take(front[1:, are_leaves])])
        split_target = (family[1] < 0) | host_is_larger & (family[0] >= 0)
        below = np.where(split_target, family[0], family[1])[:, None] * WIDTH + np.arange(WIDTH)
        item, slot = np.nonzero(~are_leaves[:, None] & ~np.isnan(tree.boxes[0, below]))
        front, child, split_target = front.take(item, axis=1), below[item, slot], split_target.take(item)
        front[1], front[2] = np.where(split_target, child, front[1]), np.where(split_target, front[2], child)
        return front, leaves

    def _test(self, table: Floats, span: Ints, host_node: Ints, guest_node: Ints) -> tuple[Bools, Bools]:
        target, probe, spread = np.split(table.take(span, axis=2), [3, 7], axis=1)
        ours, theirs = (self._tree.boxes.take(node, axis=1).astype(float) for node in (host_node, guest_node))
        half, other_half = _times(np.abs(target), ours[3:]), _times(np.abs(probe), theirs[3:])
        swept = _times(spread, np.abs(theirs[:3]) + theirs[3:]) + spread[:, 3]
        between = _times(probe, theirs[:3]) + probe[:, 3] - _times(target, ours[:3])
        gaps = np.abs(between) - half - other_half - swept
        distance, stray = self._distance.take(span), self._stray.take(span)
        width, other_width = _middle(half), _middle(other_half)
        allowed = -2 * _OF_WIDTH * np.where(half <= -distance, width, np.minimum(width, other_width))
        apart = (gaps - stray >= np.maximum(distance, allowed)).any(axis=0)
        apart |= norm(np.maximum(gaps, 0)) - stray > np.maximum(distance, 0)
        return ~apart, half.sum(axis=0) > other_half.sum(axis=0)


def _table(target: Floats, probe: Floats) -> Floats:
    """Side by side: the target's matrix, the middle of the probe's range, and half that range."""
    low, high = limits(np.moveaxis(probe, 2, 0))
    return np.concatenate([target, (low + high) / 2, (high - low) / 2], axis=1)


def _times(matrices: Floats, vectors: Floats) -> Floats:
    return dot(matrices.swapaxes(0, 1), vectors)


def _middle(half: Floats) -> Floats:
    return half.sum(axis=0) - half.max(axis=0) - half.min(axis=0)


def _may_meet(ours: Floats, theirs: Floats, distance: Floats, stray: Floats) -> Bools:
    """The pairs of moving triangles, each (axis, sample, corner, n), that no axis keeps apart."""
    origin = ours.mean(axis=2, keepdims=True)
    ours, theirs = ours - origin, theirs - origin
    middle = ours.shape[1] // 2
    normals = np.stack([area_vectors(each[:, middle]) for each in (ours, theirs)], axis=1)
    longest = np.array([norm(edges(each[:, middle])).max(axis=0) for each in (ours, theirs)])
    needed = np.maximum(distance, -_OF_WIDTH * norm(normals) / np.maximum(longest, TINY)) + stray
    may: Bools = ~(_gaps_along(normals, ours, theirs) >= needed).any(axis=0)

    def part_by(axes_of: Callable[[Floats, Floats], Floats], tried: Ints) -> None:
        if len(tried):
            some = ours.take(tried, axis=-1), theirs.take(tried, axis=-1)
            may[tried] = ~(_gaps_along(axes_of(*some), *some) >= needed[:, tried].max(axis=0)).any(axis=0)

    part_by(_closest_directions, np.flatnonzero(may & (distance > 0)))
    part_by(_edge_directions, np.flatnonzero(may))
    return may


def _closest_directions(ours: Floats, theirs: Floats) -> Floats:
    """At the start, middle and end."""
    first, second = (
        each[:, :: ours.shape[1] // 2].swapaxes(1, 2).reshape(3, 3, -1) for each in (ours, theirs)
    )
    return np.subtract(*closest_pairs(first, second)).reshape(3, 3, -1)


def _edge_directions(ours: Floats, theirs: Floats) -> Floats:
    """Square to an edge and to another edge, the motion or a normal: all that a straight sweep needs."""
    first, second = (each[:, ours.shape[1] // 2] for each in (ours, theirs))
    motion = (theirs[:, -1] - theirs[:, 0]).mean(axis=1)
    both = np.concatenate([edges(first), edges(second)], axis=1)
    return np.concatenate(
        [
            cross(both[:, :3, None], both[:, None, 3:]).reshape(3, 9, -1),
            cross(both, motion[:, None]),
            cross(both[:, :3], area_vectors(first)[:, None]),
            cross(both[:, 3:], area_vectors(second)[:, None]),
        ],
        axis=1,
    )


def _gaps_along(axes: Floats, ours: Floats, theirs: Floats) -> Floats:
    """The least gap over the span along each of (3, axes, n). An axis of no length shows nothing."""
    direction = unit(axes)[:, None, None]
    (low, high), (other_low, other_high) = (
        limits(dot(each[:, :, :, None], direction)) for each in (ours, theirs)
    )
    gaps = np.maximum(other_low.min(axis=0) - high.max(axis=0), low.min(axis=0) - other_high.max(axis=0))
    return np.where(norm(axes) > 1e-150, gaps, -np.inf)
