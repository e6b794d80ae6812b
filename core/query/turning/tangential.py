"""Which nodes of a body's tree have only tangential faces below them. In a joint, those can only rub."""

from dataclasses import dataclass

import numpy as np

from ...base import Bools, Ints, Steps, chunks, expand_ranges, starts_of
from ...mesh import CHUNK, WIDTH
from ...world import PlacedMeshes
from .rings import are_tangential


@dataclass(frozen=True)
class TangentialNodes:
    start: Ints  # Per body, less its first node.
    flags: Bools

    @classmethod
    def of(cls, placed: PlacedMeshes, bodies: Ints) -> Steps["TangentialNodes"]:
        tree, bodies = placed.mesh_set.tree, np.unique(bodies)
        first = tree.starts[placed.mesh[bodies]]
        counts = tree.starts[placed.mesh[bodies] + 1] - first
        start = np.zeros(len(placed), dtype=np.int64)
        start[bodies] = starts_of(counts) - first
        node, owner = expand_ranges(first, counts)
        flags, body, family = np.ones(len(node), dtype=bool), bodies[owner], tree.family[node]
        leaves, inner = np.flatnonzero(tree.size[node] < 0), np.flatnonzero(family >= 0)
        leaves = leaves[~np.isnan(tree.boxes[0, node[leaves]])]
        for part in chunks(len(leaves), CHUNK):
            some = leaves[part]
            flags[some] = are_tangential(placed.triangles(body[some], tree.face[node[some]]))
            yield
        below = family[inner] + start[body[inner]] // WIDTH
        while (flags[inner] != (tangential := flags.reshape(-1, WIDTH).all(axis=1)[below])).any():
            flags[inner] = tangential  # One level each time.
        return cls(start, flags)

    def has(self, bodies: Ints, nodes: Ints) -> Bools:
        return self.flags.take(self.start.take(bodies) + nodes)
