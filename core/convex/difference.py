"""The Minkowski difference A - B, which holds the origin exactly when A and B overlap."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..base import Batch, Bools, Floats, Ints, cross, dot, unit
from .supports import SupportMaps


class MinkowskiDifference(NamedTuple):
    """A batch of pairs, each with A's centre at the origin and scaled to lie within the unit ball."""

    a: SupportMaps
    b: SupportMaps
    offset: Floats  # B's centre.

    @property
    def size(self) -> int:
        return self.offset.shape[1]

    def keep(self, rows: Ints) -> "MinkowskiDifference":
        return MinkowskiDifference(self.a.keep(rows), self.b.keep(rows), self.offset.take(rows, axis=1))

    def support(self, directions: Floats) -> Floats:
        """Shape (6, n): the difference's farthest point, then the point of A that it comes from."""
        on_a = self.a.support(directions)
        return np.concatenate([on_a - self.b.support(-directions) - self.offset, on_a])

    def gap_along(self, normals: Floats) -> Floats:
        """Never more than the signed distance, and equal to it along the right normal."""
        return -dot(self.support(normals), normals)

    def is_curved(self) -> Bools:
        return self.a.is_curved() | self.b.is_curved()


@dataclass(frozen=True)
class Witness(Batch):
    """The answers for a batch of pairs, filled in as each finishes."""

    gap: Floats  # Along `normal`.
    normal: Floats
    witness: Floats  # (6, n): a point of the difference, ideally -gap * normal, and its point of A.
    converged: Bools

    @classmethod
    def blank(cls, count: int) -> "Witness":
        return cls(np.zeros(count), np.zeros((3, count)), np.zeros((6, count)), np.zeros(count, bool))


def perpendicular(vectors: Floats) -> Floats:
    """A unit vector square to each, even to a zero one."""
    across = cross(vectors, np.eye(3)[:, np.abs(vectors).argmin(axis=0)])
    across[0] += ~across.any(axis=0)
    return unit(across)
