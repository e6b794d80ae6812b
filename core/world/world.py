"""A list of bodies as arrays: where each is, how large, and how finely it can be judged."""

import hashlib
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from ..base import Bools, Floats, Ints, Job, Progress, chunks
from ..convex import ConvexShape, Separation, separate_pairs_job
from ..mesh import Mesh, MeshSet, gather, prepare
from .body import Body
from .pairs import MeshPairs
from .placed_meshes import PlacedMeshes
from .proxies import as_convex, as_mesh, mesh_hulls

DEFAULT_TOLERANCE = 1e-4  # Of the smaller body's diagonal.
_THIN_TOLERANCE = 0.1  # Of the thinner body's thickness, where that is less.
_UNDECIDED = 0.02  # Rounding above this share of a pair's thickness could hide a real clash.
_ROUNDING = 2 * float(
    np.finfo(np.float32).eps
)  # Of the largest coordinate: each body is rounded on three axes.
_FARTHEST = 1e15  # The trees square distances in single precision.
_CROWD = 16  # Pairs for each body, beyond which meshes are compared by content.
_PLACING = Progress("Preparing meshes", 1.0)
_AXES = np.hstack([np.eye(3), -np.eye(3)])


@dataclass(frozen=True)
class World:
    bodies: Sequence[Body]
    shapes: list[Mesh | ConvexShape]
    shape: Ints  # Each body's, in that list.
    matrices: Floats
    hollow: Bools
    is_mesh: Bools
    centre: Floats  # (3, n), of a box in the world.
    half: Floats
    diagonal: Floats  # Of the box in the body's own frame, so turning the body does not change it.
    chords: Floats  # (2, n): the thickness and the width of the body's thinnest shell.
    rounding: Floats

    @classmethod
    def of(cls, bodies: Sequence[Body]) -> Job["World"]:
        numbers: dict[Mesh | ConvexShape, int] = {}
        shape = np.array([numbers.setdefault(body.shape, len(numbers)) for body in bodies], dtype=np.intp)
        frames, half_sizes, chords = yield from _shape_boxes(list(numbers))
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
        chords = np.sort(chords[shape] * np.linalg.norm(placed[:, :3, :3], axis=1), axis=1)[:, :2].T.copy()
        rounding = np.maximum(_ROUNDING * farthest, 1e-30)
        return cls(
            bodies,
            list(numbers),
            shape,
            matrices,
            hollow,
            is_mesh,
            centre.T.copy(),
            half.T.copy(),
            diagonal,
            chords,
            rounding,
        )

    def tolerances(self, pairs: Ints, asked: float | None) -> tuple[Floats, Bools]:
        """For (2, n) pairs: the tolerance, and whether rounding raised it."""
        wanted = self._wanted(asked)[pairs].min(axis=0)
        rounding = self.rounding[pairs].max(axis=0)
        return np.maximum(wanted, rounding), (rounding > wanted) & (wanted > 0)

    def too_coarse(self, pairs: Ints, asked: float | None) -> Bools:
        """Whether rounding has raised the tolerance so far that "touching" could be a real clash.

        A foil on a thick slab is not so, since it would reach deep into the slab.
        """
        thickness, width = self.chords[:, pairs]
        least = _UNDECIDED * np.minimum(thickness.max(axis=0), width.min(axis=0))
        coarse: Bools = self.rounding[pairs].max(axis=0) > np.maximum(
            least, self._wanted(asked)[pairs].min(axis=0)
        )
        return coarse

    def _wanted(self, asked: float | None) -> Floats:
        if asked is not None:
            return np.full(len(self.diagonal), asked)
        return np.minimum(DEFAULT_TOLERANCE * self.diagonal, _THIN_TOLERANCE * self.chords[0])

    def most_tolerance(self, asked: float | None) -> Floats:
        """Per body. The sum for two bodies is at least their pair's tolerance."""
        return np.maximum(self._wanted(asked), self.rounding)

    def distinct_placements(self, pairs: Ints) -> tuple[Ints, Ints]:
        """The first of each set of pairs that are alike in all but name, and each pair's place among those.

        A thousand copies at one spot make half a million pairs, but only one to work on.
        """
        used, place = np.unique(pairs.ravel(), return_inverse=True)
        shape = self.shape[used]
        if pairs.shape[1] > _CROWD * len(used):
            numbers: dict[Hashable, int] = {}
            shape = np.array([numbers.setdefault(_content(each), len(numbers)) for each in self.shapes])[
                shape
            ]
        rows = np.column_stack([self.matrices[used, :3].reshape(-1, 12), shape, self.hollow[used]])
        _, placement = np.unique(rows.view(f"V{rows[0].nbytes}").ravel(), return_inverse=True)
        a, b = placement.astype(np.int64)[place].reshape(2, -1)
        _, distinct, like = np.unique(a * len(used) + b, return_index=True, return_inverse=True)
        return np.sort(distinct), np.argsort(np.argsort(distinct))[like]

    def are_convex(self, pairs: Ints) -> Job[Bools]:
        used, place = np.unique(self.shape[pairs].ravel(), return_inverse=True)
        convex = np.zeros(len(used), dtype=bool)
        for row, number in enumerate(used.tolist()):
            convex[row] = as_convex(self.shapes[number]) is not None
            yield _PLACING
        both: Bools = (convex[place].reshape(2, -1) & ~self.hollow[pairs]).all(axis=0)
        return both

    def separations(self, pairs: Ints, shift: Floats | float = 0.0) -> Job[Separation]:
        """Of pairs that `are_convex`, with the second body of each translated by a row of `shift`."""
        shapes = [shape for body in pairs.ravel().tolist() if (shape := as_convex(self.bodies[body].shape))]
        matrices = self.matrices[pairs.ravel()]
        matrices[pairs.shape[1] :, :3, 3] += shift
        return (yield from separate_pairs_job(shapes, matrices, *np.arange(pairs.size).reshape(2, -1)))

    def place(self, bodies: Ints, error: Floats) -> Job[tuple[PlacedMeshes, Floats]]:
        """The bodies as meshes, each as near as may be to within its `error`, and the errors reached."""
        matrices, reached, is_mesh = self.matrices[bodies], np.zeros(len(bodies)), self.is_mesh[bodies]
        used, mesh = np.unique(np.where(is_mesh, self.shape[bodies], -1), return_inverse=True)
        meshes = [
            shape for number in used[used >= 0].tolist() if isinstance(shape := self.shapes[number], Mesh)
        ]
        mesh -= not is_mesh.all()
        yield from mesh_hulls(
            [self.shapes[number] for number in np.unique(self.shape[bodies[~is_mesh]]).tolist()]
        )
        for row in np.flatnonzero(~is_mesh).tolist():
            proxy, matrices[row], reached[row] = as_mesh(
                self.shapes[self.shape[bodies[row]]], matrices[row], error[row]
            )
            mesh[row] = len(meshes)
            meshes.append(proxy)
            yield _PLACING
        mesh_set, number = yield from gather(meshes)
        parts = []
        for part in chunks(len(bodies), 10_000):
            yield _PLACING
            parts.append(
                PlacedMeshes.of(mesh_set, number[mesh[part]], matrices[part], self.hollow[bodies[part]])
            )
        return PlacedMeshes.joined(parts), reached

    def mesh_pairs(
        self, pairs: Ints, tolerance: Floats, coarse: bool = False
    ) -> Job[tuple[MeshPairs, Floats]]:
        """The pairs as meshes, and how far each pair's curved shapes may stray from those in all."""
        used, place = np.unique(pairs.ravel(), return_inverse=True)
        error = np.full(len(used), np.inf)
        if not coarse:
            np.minimum.at(error, place, np.tile(tolerance / 4, 2))
        placed, reached = yield from self.place(used, error)
        place = place.reshape(2, -1)
        return MeshPairs(placed, place, tolerance), reached[place].sum(axis=0)


def _shape_boxes(shapes: list[Mesh | ConvexShape]) -> Job[tuple[Floats, Floats, Floats]]:
    """Each shape's box, as a frame at its centre and a half size, and its mean chords along its axes."""
    chords = np.empty((len(shapes), 3))
    frames, half_sizes = np.tile(np.eye(4), (len(shapes), 1, 1)), np.empty((len(shapes), 3))
    meshes = {number: shape for number, shape in enumerate(shapes) if isinstance(shape, Mesh)}
    members: dict[int, tuple[MeshSet, list[int], list[int]]] = {}
    for number, (mesh_set, index) in zip(meshes, (yield from prepare(list(meshes.values()))), strict=True):
        _, numbers, indices = members.setdefault(id(mesh_set), (mesh_set, [], []))
        numbers.append(number)
        indices.append(index)
    for mesh_set, numbers, indices in members.values():
        frames[numbers], half_sizes[numbers] = mesh_set.frame[indices], mesh_set.half_size[indices]
        chords[numbers] = mesh_set.chords[indices]
    for number, shape in enumerate(shapes):
        if isinstance(shape, ConvexShape):
            high, low = (shape.support(_AXES) * np.abs(_AXES)).sum(axis=0).reshape(2, 3)
            frames[number, :3, 3], half_sizes[number] = (high + low) / 2, (high - low) / 2
            chords[number] = np.where(high > low, high - low, np.inf)
    return frames, half_sizes, chords


def _content(shape: Mesh | ConvexShape) -> Hashable:
    if isinstance(shape, Mesh):
        return hashlib.sha256(shape.vertices.tobytes() + shape.triangles.tobytes()).digest(), len(
            shape.vertices
        )
    return shape
