"""Graphs given as two arrays of edge ends: their connected components, and keys to sort edges by."""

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


def edge_keys(tail: Ints, head: Ints) -> Ints:
    """One number for each edge, whichever way it runs. `edge_ends` is the inverse."""
    return np.minimum(tail, head).astype(np.int64) << 32 | np.maximum(tail, head)


def edge_ends(keys: Ints) -> Ints:
    """Shape (2, n), with the lower end first."""
    return np.array([keys >> 32, keys & 0xFFFFFFFF])
