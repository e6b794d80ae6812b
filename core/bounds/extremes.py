"""The extreme points of a cloud along many directions, in blocks that bound the memory. Vectors are rows."""

import numpy as np

from ..base import Floats, Ints, Job, Progress, chunks

_CHUNK = 2**18  # Products of a point and a direction.


def hemisphere(count: int) -> Floats:
    """Evenly spread unit directions, (count, 3), on a Fibonacci spiral."""
    index = np.arange(count) + 0.5
    z, angle = index / count, index * np.pi * (3 - np.sqrt(5))
    ring = np.sqrt(1 - z * z)
    return np.stack([ring * np.cos(angle), ring * np.sin(angle), z], axis=1)


def extremes_job(points: Floats, directions: Floats) -> Job[Ints]:
    """The index of the lowest and of the highest point along each direction, shape (2, m)."""
    picks = np.zeros((2, len(directions)), np.intp)
    reach = np.full(picks.shape, -np.inf)
    for block in chunks(len(points), _CHUNK // 32):
        coordinates = np.ascontiguousarray(points[block].T)
        for part in chunks(len(directions), _CHUNK // coordinates.shape[1]):
            heights = directions[part] @ coordinates
            found = np.array([heights.argmin(axis=1), heights.argmax(axis=1)])
            height = heights[np.arange(len(heights)), found] * [[-1], [1]]
            picks[:, part] = np.where(height > reach[:, part], found + block.start, picks[:, part])
            reach[:, part] = np.maximum(height, reach[:, part])
        yield Progress("Finding extremes", block.stop / len(points))
    return picks


def spans_job(points: Floats, directions: Floats) -> Job[Floats]:
    """The least and the greatest product of the points with each direction, shape (2, m)."""
    picks = yield from extremes_job(points, directions)
    return (points[picks] * directions).sum(axis=2)
