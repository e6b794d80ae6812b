"""A mesh's vertices as placed in the world, and the searches that start an edit.

Nothing is built ahead. Each search passes once over one coordinate, and then works only on what is near,
so starting an edit on a large mesh costs far less than building a tree of it.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..base import SEAM, Bools, Floats, Ints
from ..mesh import weld

_PARTED = 1e-3  # Of the diagonal: copies that keys hold this far apart, such as lips, are no seam.
_SAMPLES = 4096


@dataclass(frozen=True)
class Surface:
    """Arrays are (n, 3), local, of either precision, and are not copied. A NaN vertex is never near."""

    points: Floats  # What distances are measured on.
    matrix: Floats
    triangles_around: Callable[[Ints], Ints]  # At least those that touch the given vertices, (m, 3).
    rest: Floats  # Before any pose or shape key. Seams are found here.
    keyed: Floats  # With shape keys, but before any pose.

    @cached_property
    def diagonal(self) -> float:
        return float(np.linalg.norm(self._corners[1] - self._corners[0]))

    @cached_property
    def tolerance(self) -> float:
        rounding = 2 * float(np.finfo(self.rest.dtype).eps) * float(np.abs(self._corners).max())
        return max(SEAM * self.diagonal, rounding)

    @cached_property
    def stretch(self) -> float:
        """The most that the matrix lengthens anything."""
        return float(np.linalg.norm(self.matrix[:3, :3], 2))

    def world(self, vertices: Ints | int) -> Floats:
        local = self.points.take(vertices, axis=0).astype(np.float64)
        return local @ self.matrix[:3, :3].T + self.matrix[:3, 3]

    def distances(self, vertices: Ints, point: Floats) -> Floats:
        apart = self.world(vertices) - point
        return np.sqrt(np.einsum("ij,ij->i", apart, apart))

    def within(self, center: Floats, radius: float) -> tuple[Ints, Floats]:
        """The vertices in a world-space ball, in order, and their distances."""
        inverse = np.linalg.inv(self.matrix[:3, :3])
        middle = inverse @ (center - self.matrix[:3, 3])
        reach = radius * np.linalg.norm(inverse, axis=1)
        reach += 1e-6 * (reach + np.abs(middle))  # The comparisons may be in float32.
        low, high = np.clip([middle - reach, middle + reach], -1e38, 1e38).tolist()
        axis = int(np.argmax(np.ptp(self._corners, axis=0) / np.maximum(reach, 1e-30)))
        column = self.points[:, axis]
        vertices = np.flatnonzero((column >= low[axis]) & (column <= high[axis]))
        for other in (axis + 1) % 3, (axis + 2) % 3:
            column = self.points[vertices, other]
            vertices = vertices[(column >= low[other]) & (column <= high[other])]
        distances = self.distances(vertices, center)
        inside = distances <= radius
        return vertices[inside], distances[inside]

    def nearest(self, point: Floats, among: Bools | None = None) -> tuple[int, float]:
        """The vertex nearest to a world point, and its distance. That is infinite if there is none."""
        allowed = None if among is None else np.flatnonzero(among)
        count = len(self.points if allowed is None else allowed)
        sample = np.arange(0, count, count // _SAMPLES + 1)
        bound = np.fmin.reduce(
            self.distances(sample if allowed is None else allowed[sample], point), initial=1e38
        )
        vertices, distances = self.within(point, float(bound) * (1 + 1e-9) + self.tolerance * self.stretch)
        if among is not None:
            vertices, distances = vertices[among[vertices]], distances[among[vertices]]
        if not len(vertices):
            return 0, np.inf
        best = np.argmin(distances)
        return int(vertices[best]), float(distances[best])

    def around(self, center: Floats, radius: float) -> tuple[Ints, Floats]:
        """As `within`, with all the copies of each vertex, and perhaps some just outside the ball."""
        vertices, distances = self.within(center, radius + 4 * self.tolerance * self.stretch)
        if self.points is self.rest or not len(vertices):
            return vertices, distances
        # A pose or a modifier can show copies any distance apart, so look for them at rest.
        at_rest = replace(self, points=self.rest, matrix=np.eye(4))
        middle = at_rest.world(int(vertices[np.argmin(distances)]))
        nearby, _ = at_rest.around(
            middle, float(np.fmax.reduce(at_rest.distances(vertices, middle), initial=0))
        )
        first = self.first_copies(nearby)
        vertices = nearby[np.isin(first, first[np.isin(nearby, vertices)])]
        return vertices, self.distances(vertices, center)

    def first_copies(self, vertices: Ints) -> Ints:
        """For each of these vertices, the place in `vertices` of the first one that it coincides with."""
        if not len(vertices):
            return vertices
        first = weld(self.rest[vertices].astype(np.float64), self.tolerance)
        if self.keyed is not self.rest:
            keyed = self.keyed[vertices].astype(np.float64)
            parted = np.flatnonzero(np.linalg.norm(keyed - keyed[first], axis=1) > _PARTED * self.diagonal)
            if len(parted):
                first = first.copy()
                first[parted] = parted[weld(keyed[parted], self.tolerance)]
        return first

    def has_copies(self, vertices: Ints) -> bool:
        return bool((self.first_copies(vertices) != np.arange(len(vertices))).any())

    @cached_property
    def _corners(self) -> Floats:
        """The box round the rest shape, (2, 3)."""
        # NumPy reduces wide rows many times faster than rows of three.
        whole = len(self.rest) // 256 * 256
        wide, tail = self.rest[:whole].reshape(-1, 768), self.rest[whole:]
        corners = [
            pick.reduce(np.concatenate([pick.reduce(wide, initial=start).reshape(-1, 3), tail]))
            for pick, start in ((np.fmin, np.inf), (np.fmax, -np.inf))
        ]
        return np.nan_to_num(np.array(corners, dtype=np.float64), posinf=0.0, neginf=0.0)
