"""Batches of pairs of bodies: as they are, as triangles, and seen one way round."""

import hashlib
from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from ..base import PROXY_ERROR, UNDECIDED, Batch, Bools, Floats, Ints, Job, Progress, distinct_rows
from ..convex import ConvexShape, Separation, separate_pairs_job
from ..mesh import Mesh
from .body import pair_margins
from .placed_meshes import GUESSED, REAL, PlacedMeshes
from .proxies import as_convex
from .world import World

_CROWD = 16  # Pairs for each body, beyond which meshes are compared by content.


@dataclass(frozen=True)
class Pairs(Batch):
    """Pairs of any shapes. A body may be in any number of them, and on both sides of one."""

    world: World
    bodies: Ints  # (2, n): `a`, then `b`.
    tolerance: Floats

    @classmethod
    def of(cls, world: World, bodies: Ints, asked: float | None) -> "Pairs":
        """With the tolerance asked for, or the automatic one, raised to the rounding where that is more."""
        wanted, rounding = world.wanted_tolerance(asked)[bodies], world.rounding[bodies]
        return cls(world, bodies, np.maximum(wanted.min(axis=0), rounding.max(axis=0)))

    @property
    def margins(self) -> Floats:
        """How far each body is grown all round, (2, n)."""
        return pair_margins(self.world.margins, self.bodies)

    def precision(self, asked: float | None) -> tuple[Bools, Bools]:
        """Whether rounding raised the tolerance, and whether so far that "touching" could be a real clash.

        A foil on a thick slab is never so, since it would reach deep into the slab.
        """
        wanted = self.world.wanted_tolerance(asked)[self.bodies].min(axis=0)
        thickness, width = self.world.chords[:, self.bodies]
        too_coarse = self.tolerance > UNDECIDED * np.minimum(thickness.max(axis=0), width.min(axis=0))
        return (self.tolerance > wanted) & (wanted > 0), (self.tolerance > wanted) & too_coarse

    def moved(self, motions: Floats) -> "Pairs":
        """With each pair's `b` moved by its own rigid motion, (n, 4, 4)."""
        copies = np.arange(self.bodies.size).reshape(2, -1)
        return Pairs(self.world.keep(self.bodies.ravel()).moved(copies[1], motions), copies, self.tolerance)

    def distinct(self) -> tuple[Ints, Ints]:
        """The first of each set of pairs that are alike in all but name, and each pair's place among those.

        A thousand copies at one spot make half a million pairs, but only one to work on.
        """
        used, place = np.unique(self.bodies.ravel(), return_inverse=True)
        world, shape = self.world, self.world.shape[used]
        if len(self) > _CROWD * len(used):
            numbers: dict[Hashable, int] = {}
            shape = np.array([numbers.setdefault(_content(each), len(numbers)) for each in world.shapes])[
                shape
            ]
        matrices = world.matrices[used, :3].reshape(-1, 12)
        _, placement = distinct_rows(
            np.column_stack([matrices, shape, world.hollow[used], world.margins[0, used]])
        )
        a, b = placement.astype(np.int64)[place].reshape(2, -1)
        _, distinct, like = np.unique(a * len(used) + b, return_index=True, return_inverse=True)
        return np.sort(distinct), np.argsort(np.argsort(distinct))[like]

    def are_convex(self) -> Job[Bools]:
        used, place = np.unique(self.world.shape[self.bodies].ravel(), return_inverse=True)
        convex = np.zeros(len(used), dtype=bool)
        for row, number in enumerate(used.tolist()):
            convex[row] = as_convex(self.world.shapes[number]) is not None
            yield Progress("Preparing meshes", 1.0)
        return (convex[place].reshape(2, -1) & ~self.world.hollow[self.bodies]).all(axis=0)

    def separations(self) -> Job[Separation]:
        """By GJK and EPA, for pairs that `are_convex`. Margins are not counted."""
        world, body = self.world, self.bodies.ravel()
        shapes = [
            shape for number in world.shape[body].tolist() if (shape := as_convex(world.shapes[number]))
        ]
        return separate_pairs_job(shapes, world.matrices[body], *np.arange(len(body)).reshape(2, -1))

    def as_meshes(self, error: Floats | float | None = None) -> Job[tuple["MeshPairs", Floats]]:
        """The pairs as triangles, and how far each pair's curved shapes may stray from those in all.

        Each is to keep within `error`, or else `PROXY_ERROR`. An infinite one gives the coarsest proxies.
        """
        # A curved shape gets a proxy for each error, so that no pair's depends on the others.
        error = PROXY_ERROR * self.tolerance if error is None else error
        errors = np.where(self.world.is_mesh[self.bodies], np.inf, error)
        errors, level = np.unique(errors.ravel(), return_inverse=True)
        used, place = np.unique(
            self.bodies.ravel().astype(np.int64) * len(errors) + level, return_inverse=True
        )
        placed, reached = yield from self.world.keep(used // len(errors)).as_meshes(
            errors[used % len(errors)]
        )
        place = place.reshape(2, -1)
        return MeshPairs(placed, place, self.tolerance), reached[place].sum(axis=0)


@dataclass(frozen=True)
class MeshPairs(Batch):
    placed: PlacedMeshes
    bodies: Ints  # (2, n)
    tolerance: Floats

    def both_ways(self, which: Ints | Bools | None = None) -> "OrderedPairs":
        """Each of these pairs, or of all, with `a` as the probe and then with `b`."""
        pair = np.arange(len(self)) if which is None else np.arange(len(self))[which]
        return self.ordered(pair.repeat(2), np.tile([0, 1], len(pair)))

    def ordered(self, pair: Ints, probe_is_b: Ints | int) -> "OrderedPairs":
        return OrderedPairs(self, 2 * pair + probe_is_b)

    def without_guesses(self) -> "MeshPairs":
        return replace(self, placed=self.placed.without_guesses())

    def have_guesses(self) -> Bools:
        return (self.placed.solid[self.bodies] & GUESSED).any(axis=0)

    def pushed(self, shifts: Floats) -> "MeshPairs":
        """With each pair's `b` translated by its column of (3, n)."""
        placed = self.placed.keep(self.bodies.ravel()).shifted(np.hstack([np.zeros_like(shifts), shifts]))
        return MeshPairs(placed, np.arange(self.bodies.size).reshape(2, -1), self.tolerance)

    def box_overlap(self) -> Floats:
        """A move this long along one of its axes parts the two boxes, so no intrusion is deeper."""
        placed, here, there = self.placed, self.bodies.ravel(), self.bodies[::-1].ravel()
        relative = placed.relative(here, there)
        reach = placed.half_size(here) + (np.abs(relative[:, :3]) * placed.half_size(there)).sum(axis=1)
        overlap = (reach - np.abs(relative[:, 3])) / np.linalg.norm(placed.to_local[:, :3, here], axis=1)
        return overlap.reshape(6, -1).min(axis=0)

    def only_present(self, found: Ints) -> Ints:
        """The columns of (pair, face, face) without those on the cap of a shell that is taken for hollow."""
        kinds = REAL | self.placed.solid.take(self.bodies.take(found[0], axis=1))
        return found.compress(self.placed.is_of(kinds, found[1:]).all(axis=0), axis=1)

    def triangles(self, pair: Ints, faces: Ints) -> tuple[Floats, Floats]:
        """The world corners of (2, n) faces, one of each body."""
        first, second = self.bodies.take(pair, axis=1)
        return self.placed.triangles(first, faces[0]), self.placed.triangles(second, faces[1])


@dataclass(frozen=True)
class OrderedPairs(Batch):
    """Pairs seen one way round: points of the *probe* are looked for in the *target*."""

    pairs: MeshPairs
    index: Ints  # The place in `pairs.both_ways()`.

    @property
    def pair(self) -> Ints:
        return self.index >> 1

    @property
    def probe_is_b(self) -> Ints:
        return self.index & 1

    @property
    def probe(self) -> Ints:
        return self.pairs.bodies.T.take(self.index)

    @property
    def target(self) -> Ints:
        return self.pairs.bodies.T.take(self.index ^ 1)

    @property
    def tolerance(self) -> Floats:
        return self.pairs.tolerance.take(self.pair)

    def reversed(self) -> "OrderedPairs":
        return OrderedPairs(self.pairs, self.index ^ 1)

    def tiled(self, times: int) -> "OrderedPairs":
        return OrderedPairs(self.pairs, np.tile(self.index, times))

    def into_solids(self) -> "OrderedPairs":
        """Those whose target has an inside."""
        return self.keep(self.pairs.placed.solid[self.target] != 0)

    def within_box(self, slack: float) -> Bools:
        """Whether the probe's outermost points are in the target's box, grown by `slack` tolerances."""
        placed = self.pairs.placed
        return placed.box_gap(self.target, placed.outermost(self.probe)).max(axis=0) <= slack * self.tolerance


def _content(shape: Mesh | ConvexShape) -> Hashable:
    if isinstance(shape, Mesh):
        return hashlib.sha256(shape.vertices.tobytes() + shape.triangles.tobytes()).digest(), len(
            shape.vertices
        )
    return shape
