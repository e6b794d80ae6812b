"""Where a mesh crosses itself, by trying every edge on every triangle."""

import numpy as np


def crossing_pairs(vertices, triangles, margin):
    """Pairs of triangles with no corner in common, in which an edge of one goes through the other.

    Both ends of the edge are `margin` clear of the other's plane, and it goes through that far from the rim.
    """
    corners = np.asarray(vertices, dtype=float)[triangles]
    same = np.unique(np.round(vertices, 7) + 0.0, axis=0, return_inverse=True)[1].ravel()[triangles]
    low, high = corners.min(axis=1) - abs(margin), corners.max(axis=1) + abs(margin)
    have_area = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).any(axis=1)
    order, found = np.flatnonzero(have_area)[np.argsort(low[have_area, 2])], []
    for rows in np.array_split(order, len(order) // 256 + 1):
        others = order[((low <= high[rows].max(axis=0)) & (high >= low[rows].min(axis=0))).all(axis=1)[order]]
        meet = np.ones((len(rows), len(others)), dtype=bool)
        for least, most in zip(low.T, high.T, strict=True):
            meet &= (least[rows, None] <= most[others]) & (least[others] <= most[rows, None])
        one, other = meet.nonzero()
        pairs = np.column_stack([rows[one], others[other]])
        pairs = pairs[(same[pairs[:, 0], :, None] != same[pairs[:, 1], None]).all(axis=(1, 2))]
        found.append(pairs[_pierces(corners[pairs[:, 0]], corners[pairs[:, 1]], margin)])
    return np.unique(np.sort(np.concatenate(found), axis=1), axis=0)


def _pierces(ours, theirs, margin):
    def unit(vectors):
        return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)

    with np.errstate(all="ignore"):
        normal = unit(np.cross(theirs[:, 1] - theirs[:, 0], theirs[:, 2] - theirs[:, 0]))[:, None]
        tail = ((ours - theirs[:, :1]) * normal).sum(axis=-1)
        head = np.roll(tail, -1, axis=1)
        points = ours + (np.roll(ours, -1, axis=1) - ours) * (tail / (tail - head))[..., None]
        inward = unit(np.cross(normal, np.roll(theirs, -1, axis=1) - theirs))
        room = ((points[:, :, None] - theirs[:, None]) * inward[:, None]).sum(axis=-1).min(axis=2)
        reach = np.minimum(np.maximum(tail, head), -np.minimum(tail, head))
        return ((reach > margin) & (room > margin)).any(axis=1)


def assert_agrees(findings, vertices, triangles):
    """Every triangle that surely crosses is in a region, and no other that could not. Returns how many."""
    tolerance = 1e-4 * np.linalg.norm(np.ptp(vertices, axis=0))
    sure, possible = (set(crossing_pairs(vertices, triangles, by * tolerance).flat) for by in (2, -0.5))
    listed = {triangle for each in findings for triangle in each.region.triangles.tolist()}
    assert sure <= listed <= possible, (sorted(sure - listed), sorted(listed - possible))
    return len(sure)
