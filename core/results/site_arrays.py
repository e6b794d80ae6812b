"""Many sites as arrays, and the distances between them."""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from ..base import Bools, Floats
from .site import Site

EXACT = 1e-3  # Of a body's size: what counts as not moved.
_ROUNDING = 1e-6  # Of a coordinate, which Blender holds in single precision.
# Centres are first compared along this one direction, to rule most pairs out cheaply. It is just under unit
# length, so it never overstates a distance, and lies across no usual row of objects.
SKEW = np.array([0.74, 0.56, 0.37, 0.0])
_DIRECTIONS = np.array([way for way in product((1, 0, -1), repeat=3) if way > (0, 0, 0)], dtype=float)
_DIRECTIONS /= np.linalg.norm(_DIRECTIONS, axis=1, keepdims=True)
_IDENTITY = np.eye(4)


class SiteArrays:
    """Sites as arrays. A shape is a (4, 4) matrix whose columns are the spread's axes and the centre."""

    def __init__(self, sites: Sequence[Site]) -> None:
        self.matrices = np.array([site.matrix for site in sites])
        self.outlines = np.array([site.outline for site in sites])
        self.holders = np.array([_IDENTITY if site.holder is None else site.holder for site in sites])
        self.shapes = self.matrices.copy()
        self.shapes[:, :3, :3] = 0
        self.shapes[:, :3] += self.matrices[:, :3, :3] @ self.outlines[:, :, :4]
        edges = self.matrices[:, :3, :3] * (self.outlines[:, None, :, 5] - self.outlines[:, None, :, 4])
        self.sizes = np.linalg.norm(edges, axis=(1, 2)) / 2
        self.exact = EXACT * self.sizes + _ROUNDING * np.abs(self.shapes[:, :3, 3]).max(axis=1)

    def viewpoints(self) -> Floats:
        """For sites that are listed two by two: (3, n, 4, 4), the world, the holder and the partner."""
        own = self.matrices.copy()
        own[:, :, 3] = self.shapes[:, :, 3]  # The parts of one object have one matrix.
        partners = own.reshape(-1, 2, 4, 4)[:, ::-1].reshape(-1, 4, 4)
        return np.array([np.broadcast_to(_IDENTITY, own.shape), self.holders, partners])


def differences(shape: Floats, others: Floats) -> tuple[Floats, Floats]:
    """How far the centres are apart, and by how much the spreads differ at most."""
    one, other = (np.linalg.norm(_DIRECTIONS @ each[..., :3, :3], axis=-1) for each in (shape, others))
    return np.linalg.norm(others[..., 3] - shape[..., 3], axis=-1), np.abs(one - other).max(axis=-1)


def leeways(sites: Sequence[Site], chosen: Iterable[int]) -> list[float]:
    """For the chosen among the sites of one body's kin: half the distance to the nearest of the others."""
    placed = SiteArrays(sites)
    shapes, sizes, along = placed.shapes, placed.sizes, placed.shapes[:, :, 3] @ SKEW
    found = []
    for row in chosen:
        near = np.flatnonzero(np.abs(along - along[row]) <= 2 * sizes[row])
        near = near[np.linalg.norm(shapes[near, :, 3] - shapes[row, :, 3], axis=1) <= 2 * sizes[row]]
        distances = np.maximum(*differences(shapes[row], shapes[near[near != row]]))
        found.append(float(distances.min(initial=np.inf)) / 2)
    return found


def have_twins(pairs: Sequence[tuple[Site, Site]]) -> Bools:
    """Which of these pairs, all of the same kin, have their bodies as far apart as some other has."""
    placed = SiteArrays([site for pair in pairs for site in pair])
    centres = placed.shapes[:, :3, 3]
    spans = np.linalg.norm(centres[::2] - centres[1::2], axis=1)
    slack, ordered = 2 * placed.exact.reshape(-1, 2).max(axis=1), np.sort(spans)
    twins: Bools = (
        np.searchsorted(ordered, spans + slack, "right") - np.searchsorted(ordered, spans - slack) > 1
    )
    return twins
