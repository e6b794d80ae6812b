"""Connected components of a graph given as two arrays of edge ends."""

import numpy as np

from ..base import Ints


def components(count: int, first: Ints, second: Ints) -> Ints:
    """For each node, the lowest node that it is connected to.

    Each round hooks every root to its lowest neighbour and then flattens the trees, as in
    Shiloach and Vishkin's method, so the rounds grow with the logarithm of the size.
    """
    root = np.arange(count)
    while len(first):
        np.minimum.at(root, np.maximum(first, second), np.minimum(first, second))
        while not np.array_equal(above := root.take(root), root):
            root = above
        first, second = root.take(first), root.take(second)
        apart = np.flatnonzero(first != second)
        first, second = first.take(apart), second.take(apart)
    return root


def numbered(roots: Ints) -> tuple[Ints, int]:
    """The result of `components` renumbered from 0 without gaps, and the number of components."""
    rank = np.cumsum(roots == np.arange(len(roots)))
    return rank.take(roots) - 1, int(rank[-1]) if len(rank) else 0
