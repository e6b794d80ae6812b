"""A list of bodies as arrays: where each is, how large, and how finely it can be judged."""

import hashlib
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..convex.separation import Separation, separate_pairs_job
from ..convex.shapes import ConvexShape
from ..jobs import Job
from ..mesh.forest import Forest, gather, prepare
from ..mesh.mesh import Mesh
from ..mesh.placed import Placed
from .pairs import Pairs
from .records import Body
from .stand_ins import as_convex, as_mesh

DEFAULT_TOLERANCE = 1e-4  # Of the smaller body's diagonal.
_ROUNDING = 2 * float(
    np.finfo(np.float32).eps
)  # Of the largest coordinate: each body is rounded on three axes.
_FARTHEST = 1e15  # The trees square distances in single precision.
_AXES = np.hstack([np.eye(3), -np.eye(3)])


@dataclass(frozen=True)
class Layout:
    bodies: Sequence[Body]
    matrices: Floats
    hollow: Bools
    is_mesh: Bools
    centre: Floats  # (3, n), of a box in the world.
    half: Floats
    diagonal: Floats  # Of the box in the body's own frame, so turning the body does not change it.
    rounding: Floats

    @classmethod
    def of(cls, bodies: Sequence[Body]) -> Job["Layout"]:
        numbers: dict[Mesh | ConvexShape, int] = {}
        shape = np.array([numbers.setdefault(body.shape, len(numbers)) for body in bodies], dtype=np.intp)
        frames, half_sizes = yield from _shape_boxes(list(numbers))
        matrices = np.array([body.matrix for body in bodies]).reshape(-1, 4, 4)
        placed = matrices @ frames[shape]
        edges = placed[:, :3, :3] * half_sizes[shape, None]
        centre, half = placed[:, :3, 3], np.abs(edges).sum(axis=2)
        farthest = np.maximum(np.abs(centre) + half, np.abs(centre - matrices[:, :3, 3]) + half).max(axis=1)
        if (too_far := np.flatnonzero(np.maximum(farthest, half_sizes.max(axis=1)[shape]) > _FARTHEST)).size:
            raise ValueError(
                f"{bodies[too_far[0]].name} reaches beyond {_FARTHEST:g} units, the most that can be checked"
            )
        hollow = np.array([body.hollow for body in bodies], dtype=bool)
        is_mesh = np.array([isinstance(each, Mesh) for each in numbers], dtype=bool)[shape]
        diagonal = 2 * np.sqrt((edges * edges).sum(axis=(1, 2)))
        rounding = np.maximum(_ROUNDING * farthest, 1e-30)
        return cls(bodies, matrices, hollow, is_mesh, centre.T.copy(), half.T.copy(), diagonal, rounding)

    def tolerances(self, pairs: Ints, asked: float | None) -> tuple[Floats, Bools]:
        """For (2, n) pairs: the tolerance, and whether rounding raised it."""
        wanted = DEFAULT_TOLERANCE * self.diagonal[pairs].min(axis=0) if asked is None else asked
        rounding = self.rounding[pairs].max(axis=0)
        return np.maximum(wanted, rounding), rounding > wanted

    def most_tolerance(self, asked: float | None) -> Floats:
        """Per body. The sum for two bodies is at least their pair's tolerance."""
        return np.maximum(DEFAULT_TOLERANCE * self.diagonal if asked is None else asked, self.rounding)

    def distinct_placements(self, pairs: Ints) -> tuple[Ints, Ints]:
        """The first of each set of pairs that are alike in all but name, and each pair's place among those.

        A thousand copies at one spot make half a million pairs, but only one to work on.
        """
        used, place = np.unique(pairs.ravel(), return_inverse=True)
        numbers: dict[Hashable, int] = {}
        bodies, by_content = (self.bodies[k] for k in used.tolist()), pairs.shape[1] > 16 * len(used)
        keys = ((_identity(body.shape, by_content), body.matrix.tobytes(), body.hollow) for body in bodies)
        a, b = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)[place].reshape(
            2, -1
        )
        _, distinct, like = np.unique(a * len(numbers) + b, return_index=True, return_inverse=True)
        return np.sort(distinct), np.argsort(np.argsort(distinct))[like]

    def are_convex(self, pairs: Ints) -> Bools:
        used, place = np.unique(pairs.ravel(), return_inverse=True)
        convex = np.array(
            [as_convex(self.bodies[body].shape) is not None for body in used.tolist()], dtype=bool
        )
        both: Bools = (convex & ~self.hollow[used])[place].reshape(2, -1).all(axis=0)
        return both

    def separations(self, pairs: Ints, shift: Floats | float = 0.0) -> Job[Separation]:
        """Of pairs that `are_convex`, with the second body of each translated by a row of `shift`."""
        shapes = [shape for body in pairs.ravel().tolist() if (shape := as_convex(self.bodies[body].shape))]
        matrices = self.matrices[pairs.ravel()]
        matrices[pairs.shape[1] :, :3, 3] += shift
        return (yield from separate_pairs_job(shapes, matrices, *np.arange(pairs.size).reshape(2, -1)))

    def place(self, bodies: Ints, error: Floats) -> Job[tuple[Placed, Floats]]:
        """The bodies as meshes, each as near as may be to within its `error`, and the errors reached."""
        chosen = (self.bodies[body] for body in bodies.tolist())
        meshes, matrices, errors = zip(
            *(
                as_mesh(body.shape, body.matrix, wanted)
                for body, wanted in zip(chosen, error.tolist(), strict=True)
            ),
            strict=True,
        )
        forest, mesh = yield from gather(meshes)
        return Placed.of(forest, mesh, np.array(matrices), self.hollow[bodies]), np.array(errors)

    def mesh_pairs(self, pairs: Ints, tolerance: Floats, coarse: bool = False) -> Job[tuple[Pairs, Floats]]:
        """The pairs as meshes, and how far each pair's curved shapes may stray from those in all."""
        used, place = np.unique(pairs.ravel(), return_inverse=True)
        error = np.full(len(used), np.inf)
        if not coarse:
            np.minimum.at(error, place, np.tile(tolerance / 4, 2))
        placed, reached = yield from self.place(used, error)
        place = place.reshape(2, -1)
        return Pairs(placed, place, tolerance), reached[place].sum(axis=0)


def _shape_boxes(shapes: list[Mesh | ConvexShape]) -> Job[tuple[Floats, Floats]]:
    """Each shape's box: a frame at its centre, and its half size."""
    frames, half_sizes = np.tile(np.eye(4), (len(shapes), 1, 1)), np.empty((len(shapes), 3))
    meshes = {number: shape for number, shape in enumerate(shapes) if isinstance(shape, Mesh)}
    members: dict[int, tuple[Forest, list[int], list[int]]] = {}
    for number, (forest, index) in zip(meshes, (yield from prepare(list(meshes.values()))), strict=True):
        _, numbers, indices = members.setdefault(id(forest), (forest, [], []))
        numbers.append(number)
        indices.append(index)
    for forest, numbers, indices in members.values():
        frames[numbers], half_sizes[numbers] = forest.frame[indices], forest.half_size[indices]
    for number, shape in enumerate(shapes):
        if isinstance(shape, ConvexShape):
            high, low = (shape.support(_AXES) * np.abs(_AXES)).sum(axis=0).reshape(2, 3)
            frames[number, :3, 3], half_sizes[number] = (high + low) / 2, (high - low) / 2
    return frames, half_sizes


def _identity(shape: Mesh | ConvexShape, by_content: bool) -> Hashable:
    if by_content and isinstance(shape, Mesh):
        return hashlib.blake2b(shape.vertices.tobytes() + shape.triangles.tobytes()).digest(), len(
            shape.vertices
        )
    return shape
