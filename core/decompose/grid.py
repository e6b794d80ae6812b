"""A regular grid round a mesh: each node's nearest point of the surface, and which nodes are walled in."""

from dataclasses import dataclass

import numpy as np

from ..base import TINY, Bools, Floats, Ints, Steps, chunks_by_weight, dot, expand_ranges, norm, scatter_min
from ..mesh import area_vectors, edges

_NODES = 400_000
_FINEST = 1 / 400  # Of the diagonal, which is 1.
_BORDER = 2  # Nodes on each side.
SPACING = 0.7  # Of a step: how far apart the samples of a face are at most.


@dataclass(frozen=True)
class Grid:
    origin: Floats  # (3, 1)
    step: float
    shape: tuple[int, ...]

    @classmethod
    def around(cls, points: Floats) -> "Grid":
        low, size = points.min(axis=1), np.ptp(points, axis=1)
        steps = _FINEST * 1.02 ** np.arange(100)
        counts = np.ceil(size[:, None] / steps) + 2 * _BORDER + 2
        finest = int(np.argmax(counts.prod(axis=0) <= _NODES))
        # The odd offsets keep nodes off the faces of boxes.
        origin = low - steps[finest] * (_BORDER + np.array([0.37, 0.43, 0.41]))
        return cls(origin[:, None], float(steps[finest]), tuple(counts[:, finest].astype(int).tolist()))

    def nodes(self) -> Floats:
        return self.origin + self.step * np.indices(self.shape).reshape(3, -1)

    def node_at(self, points: Floats) -> Ints:
        """The number of the node that is nearest to each point, (3, ...)."""
        node = 0
        for along, origin, count in zip(points, self.origin[:, 0].tolist(), self.shape, strict=True):
            place = np.clip((along - (origin - self.step / 2)) * (1 / self.step), 0, count - 1)
            node = node * count + place.astype(np.int32)
        return np.asarray(node)

    def samples(self, triangles: Floats) -> Steps[tuple[Floats, Ints]]:
        """Points all over the triangles, closer together than the nodes, and the triangle of each."""
        lengths = norm(edges(triangles))
        first = (lengths.argmax(axis=0) + np.arange(3)[:, None]) % 3
        a, b, c = np.take_along_axis(triangles, first[None], axis=1).swapaxes(0, 1)
        longest = lengths.max(axis=0)
        height = norm(area_vectors(triangles)) / np.maximum(longest, TINY)
        across, up = (
            np.ceil(each / (SPACING * self.step)).clip(1).astype(np.intp) for each in (longest, height)
        )
        points, faces = [], []
        for part in chunks_by_weight(across * up, 100_000):
            row, face = expand_ranges(np.zeros_like(up[part]), up[part])
            face += part.start
            rise = (row + 0.3) / up[face]
            counts = np.ceil(across[face] * (1 - rise)).astype(np.intp)
            column, row = expand_ranges(np.zeros_like(counts), counts)
            face, rise, run = face[row], rise[row], (column + 0.5) / counts[row]
            base = a[:, face] + run * (b - a)[:, face]
            points.append(base + rise * (c[:, face] - base))
            faces.append(face)
            yield
        return np.hstack(points), np.concatenate(faces)

    def nearest(self, points: Floats) -> Steps[Ints]:
        """For each node, the nearest of the points or nearly so, by sweeps along each axis in turn."""
        node, count = self.node_at(points), int(np.prod(self.shape))
        # Each node holds the way to its point, in steps, and the square of that length.
        ways = ((points - self.origin) / self.step - np.unravel_index(node, self.shape)).astype(np.float32)
        best = scatter_min(np.full(count, np.inf), node, dot(ways, ways))
        table = np.full((5, count), 1e6, np.float32)
        table[3] = 3e12
        table[:, node[best]] = np.vstack([ways[:, best], dot(ways, ways)[best], np.arange(len(best))])
        table = table.reshape(5, *self.shape)
        for axis in 0, 1, 2, 0, 1:
            layers = np.ascontiguousarray(np.moveaxis(table, axis + 1, 0))
            for sign in 1, -1:
                for before, layer in zip(layers[::sign], layers[::sign][1:], strict=False):
                    offer = before.copy()
                    offer[3] += 1 - 2 * sign * offer[axis]
                    offer[axis] -= sign
                    np.copyto(layer, offer, where=offer[3] < layer[3])
                yield
            table = np.moveaxis(layers, 0, axis + 1)
        return best[table[4].ravel().astype(np.intp)]

    def walled_in(self, is_wall: Bools) -> Steps[Bools]:
        """The open nodes that a flood fill from outside does not reach, and the wall nodes beside them."""
        is_wall = is_wall.reshape(self.shape)
        runs = [
            np.cumsum(is_wall, axis=axis, dtype=np.int32)
            + (count + 1) * np.expand_dims(_numbered(np.delete(self.shape, axis)), axis)
            for axis, count in enumerate(self.shape)
        ]
        runs = [run[~is_wall] for run in runs]
        reached, total = np.arange(len(runs[0])) == 0, 0
        while total < (total := int(reached.sum())):
            for run in runs:
                is_reached = np.zeros(2 * is_wall.size, dtype=bool)
                is_reached[run[reached]] = True
                reached = is_reached[run]
            yield
        sides = np.zeros(self.shape, np.int8)
        sides[~is_wall] = np.where(reached, -1, 1)
        for _ in range(2):
            votes = sum(np.roll(sides, by, axis) for by in (1, -1) for axis in range(3))
            sides = np.where(sides == 0, np.sign(votes), sides)
        return sides.ravel() > 0


def _numbered(shape: Ints) -> Ints:
    return np.arange(shape.prod()).reshape(shape)
