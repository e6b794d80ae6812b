"""Bodies as arrays, prepared once: where each is, how large, and how finely it can be judged."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..base import (
    OF_DIAGONAL,
    OF_THICKNESS,
    ROUNDING,
    Batch,
    Bools,
    Floats,
    Ints,
    Job,
    Progress,
    chunks,
    norm,
    reporting,
)
from ..convex import ConvexShape
from ..mesh import Mesh, MeshSet, gather, prepare
from .body import Body, margin_table
from .broad_phase import PairRule, collected, overlaps_among
from .placed_meshes import PlacedMeshes
from .proxies import as_mesh, mesh_hulls

_FARTHEST = 1e15  # The hierarchies square distances in single precision.
_PLACING = Progress("Preparing meshes", 1.0)
_FINDING_PAIRS = Progress("Finding pairs", 0.0)
_BOTH_WAYS = np.hstack([np.eye(3), -np.eye(3)])


@dataclass(frozen=True)
class World(Batch):
    """Each item is a body. Queries name a body by its index here."""

    names: NDArray[np.object_]
    shapes: list[Mesh | ConvexShape]
    shape: Ints  # Each body's, in that list.
    is_mesh: Bools
    hollow: Bools
    margins: Floats  # From `margin_table`.
    placement: Floats  # (4, 4, n): each body's matrix.
    box_frame: Floats  # (4, 4, n): from a box that fits the shape to the body's own frame.
    box_half: Floats  # (3, n)
    box_chords: Floats  # (3, n): how thin the shape is along that box's axes.

    @classmethod
    def of(cls, bodies: Sequence[Body]) -> Job["World"]:
        """Raises ValueError for a body that is too large or too far out to be checked."""
        numbers: dict[Mesh | ConvexShape, int] = {}
        shape = np.array([numbers.setdefault(body.shape, len(numbers)) for body in bodies], dtype=np.intp)
        frames, half_sizes, chords = yield from _shape_boxes(list(numbers))
        world = cls(
            np.array([body.name for body in bodies], dtype=object),
            list(numbers),
            shape,
            np.array([isinstance(each, Mesh) for each in numbers], dtype=bool)[shape],
            np.array([body.hollow for body in bodies], dtype=bool),
            margin_table(bodies),
            np.array([body.matrix for body in bodies]).reshape(-1, 4, 4).transpose(1, 2, 0),
            frames[shape].transpose(1, 2, 0),
            half_sizes[shape].T,
            chords[shape].T,
        )
        reach = np.maximum(world.rounding / ROUNDING, world.box_half.max(axis=0))
        if len(too_far := world.names[reach > _FARTHEST]):
            raise ValueError(f"{too_far[0]} reaches beyond {_FARTHEST:g} units, the most that can be checked")
        return world

    def moved(self, bodies: Ints, motions: Floats) -> "World":
        """With these bodies each moved by a rigid motion of the world, (n, 4, 4). No mesh is touched."""
        matrices = self.matrices.copy()
        matrices[bodies] = motions @ matrices[bodies]
        return replace(self, placement=matrices.transpose(1, 2, 0))

    @property
    def matrices(self) -> Floats:
        """Shape (n, 4, 4)."""
        return self.placement.transpose(2, 0, 1)

    @cached_property
    def _boxes(self) -> Floats:
        """(3, 4, n): from each box's frame to the world."""
        return (self.matrices @ self.box_frame.transpose(2, 0, 1))[:, :3].transpose(1, 2, 0).copy()

    @property
    def centre(self) -> Floats:
        """Of each body's axis-aligned box in the world, (3, n), as is `half`."""
        return self._boxes[:, 3]

    @cached_property
    def half(self) -> Floats:
        return (np.abs(self._boxes[:, :3]) * self.box_half).sum(axis=1)

    @cached_property
    def diagonal(self) -> Floats:
        """Of the box that fits the shape, so turning the body does not change it."""
        return 2 * norm(norm(self._boxes[:, :3]) * self.box_half)

    @cached_property
    def chords(self) -> Floats:
        """(2, n): the thickness and the width of each body's thinnest shell."""
        return np.sort(norm(self._boxes[:, :3]) * self.box_chords, axis=0)[:2]

    @cached_property
    def rounding(self) -> Floats:
        farthest = np.maximum(np.abs(self.centre), np.abs(self.centre - self.placement[:3, 3])) + self.half
        return np.maximum(ROUNDING * farthest.max(axis=0), 1e-30)

    def wanted_tolerance(self, asked: float | None) -> Floats:
        """Per body, before rounding is allowed for. None asks for the automatic one."""
        if asked is not None:
            return np.full(len(self), asked)
        return np.minimum(OF_DIAGONAL * self.diagonal, OF_THICKNESS * self.chords[0])

    def most_tolerance(self, asked: float | None) -> Floats:
        """Per body. The sum for two bodies is at least their pair's tolerance."""
        return np.maximum(self.wanted_tolerance(asked), self.rounding)

    def reach(self, asked: float | None, clearance: float = 0.0) -> Floats:
        """Half sizes, (3, n), of boxes that overlap for every pair that touches or is near."""
        return self.half + (self.most_tolerance(asked) + self.margins[0] + clearance / 2)

    def close_pairs(self, asked: float | None, clearance: float, wanted: PairRule | None = None) -> Job[Ints]:
        """The broad phase: the (2, n) pairs whose `reach` overlaps. Too many are a ValueError."""
        found = yield from reporting(
            overlaps_among(self.centre, self.reach(asked, clearance)), _FINDING_PAIRS
        )
        kept = found if wanted is None else (pairs[:, wanted(*pairs)] for pairs in found)
        return (yield from reporting(collected(kept), _FINDING_PAIRS))

    def as_a_and_b(self, pairs: Ints, movable: Bools | None) -> Ints:
        """`b` is the movable body, else the one with the smaller diagonal, else the later by name."""
        rank = np.argsort(np.argsort(self.names))
        first, second = self.diagonal[pairs]
        swap = np.where(np.abs(first - second) > 1e-5 * first, first < second, np.greater(*rank[pairs]))
        if movable is not None:
            first_moves, second_moves = np.asarray(movable, dtype=bool)[pairs]
            swap = np.where(first_moves != second_moves, first_moves, swap)
        return np.where(swap, pairs[::-1], pairs)

    def as_meshes(self, error: Floats) -> Job[tuple[PlacedMeshes, Floats]]:
        """Every body as triangles, as near as may be to within its `error`, and the errors reached."""
        matrices, reached = self.matrices.copy(), np.zeros(len(self))
        used, mesh = np.unique(np.where(self.is_mesh, self.shape, -1), return_inverse=True)
        meshes = [
            each for number in used[used >= 0].tolist() if isinstance(each := self.shapes[number], Mesh)
        ]
        mesh -= not self.is_mesh.all()
        yield from mesh_hulls(
            [self.shapes[number] for number in np.unique(self.shape[~self.is_mesh]).tolist()]
        )
        for row in np.flatnonzero(~self.is_mesh).tolist():
            proxy, matrices[row], reached[row] = as_mesh(
                self.shapes[self.shape[row]], matrices[row], error[row]
            )
            mesh[row] = len(meshes)
            meshes.append(proxy)
            yield _PLACING
        mesh_set, number = yield from gather(meshes)
        parts = []
        for part in chunks(len(self), 10_000):
            yield _PLACING
            rest = matrices[part], self.hollow[part], self.margins[:, part]
            parts.append(PlacedMeshes.of(mesh_set, number[mesh[part]], *rest))
        return PlacedMeshes.joined(parts), reached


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
            high, low = (shape.support(_BOTH_WAYS) * np.abs(_BOTH_WAYS)).sum(axis=0).reshape(2, 3)
            frames[number, :3, 3], half_sizes[number] = (high + low) / 2, (high - low) / 2
            chords[number] = np.where(high > low, high - low, np.inf)
    return frames, half_sizes, chords
