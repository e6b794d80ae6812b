"""A batch of body pairs under judgement, and the faces where each pair comes close.

A *side* is a pair seen one way round: on side `2 * pair + k`, body `k` is the *guest* whose points
are looked at, and the other body is the *host*.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...groups import group_any
from ...jobs import Steps
from ...mesh.face_pairs import face_pairs, too_tangled
from ...mesh.placed import GUESSED, REAL, Placed
from ...mesh.triangles import heights, plane_gap

MARGIN = 2.0  # Of the tolerance: faces further apart than this play no part in a verdict.
CROWDED = 100_000  # Contacts of one pair, beyond which flush ones are not all listed.
MOST_CONTACTS = 12_000_000


@dataclass(frozen=True)
class Pairs:
    placed: Placed
    bodies: Ints  # (2, n)
    tolerance: Floats

    def __len__(self) -> int:
        return len(self.tolerance)

    def keep(self, pairs: Ints | Bools) -> "Pairs":
        return Pairs(self.placed, self.bodies[:, pairs], self.tolerance[pairs])

    def without_guesses(self) -> "Pairs":
        return replace(self, placed=self.placed.without_guesses())

    def have_guesses(self) -> Bools:
        guessed: Bools = (self.placed.solid[self.bodies] & GUESSED).any(axis=0)
        return guessed

    def pushed(self, shifts: Floats) -> "Pairs":
        """With each pair's second body translated by its column."""
        placed = self.placed.copies(self.bodies.ravel(), np.hstack([np.zeros_like(shifts), shifts]))
        return Pairs(placed, np.arange(self.bodies.size).reshape(2, -1), self.tolerance)

    def box_overlap(self) -> Floats:
        """A move this long along one of its axes parts the two boxes, so no intrusion is deeper."""
        placed, here, there = self.placed, self.bodies.ravel(), self.bodies[::-1].ravel()
        relative = placed.relative(here, there)
        reach = placed.half_size(here) + (np.abs(relative[:, :3]) * placed.half_size(there)).sum(axis=1)
        overlap = (reach - np.abs(relative[:, 3])) / np.linalg.norm(placed.to_local[:, :3, here], axis=1)
        least: Floats = overlap.reshape(6, -1).min(axis=0)
        return least

    def within_box(self, side: Ints, slack: Floats) -> Bools:
        """Whether the guest's outermost points are all within the host's box, grown by each pair's slack."""
        outermost = self.placed.outermost(self.guest(side)).reshape(3, -1)
        gaps = self.placed.box_gap(np.tile(self.host(side), 6), outermost).reshape(6, -1)
        within: Bools = gaps.max(axis=0) <= slack[side >> 1]
        return within

    def guest(self, side: Ints) -> Ints:
        return self.bodies.T.take(side)

    def host(self, side: Ints) -> Ints:
        return self.guest(side ^ 1)

    def only_present(self, found: Ints) -> Ints:
        """The columns of (pair, face, face) without those on the cap of a shell that is taken for hollow."""
        kinds = REAL | self.placed.solid.take(self.bodies.take(found[0], axis=1))
        return found.compress(self.placed.is_of(kinds, found[1:]).all(axis=0), axis=1)

    def triangles(self, pair: Ints, faces: Ints) -> tuple[Floats, Floats]:
        """The world corners of (2, n) faces, one of each body."""
        first, second = self.bodies.take(pair, axis=1)
        return self.placed.triangles(first, faces[0]), self.placed.triangles(second, faces[1])


def sides_of(pairs: Ints) -> Ints:
    sides: Ints = (2 * pairs[:, None] + np.arange(2)).ravel()
    return sides


@dataclass(frozen=True)
class Contacts:
    """Pairs of faces within the margin. Row `k` of an array is about the face of body `k`."""

    pair: Ints
    faces: Ints  # (2, n)
    lowest: Floats  # (2, n): of the face's corners, over the other face's plane.
    highest: Floats

    def __len__(self) -> int:
        return len(self.pair)

    def keep(self, kept: Bools) -> "Contacts":
        if kept.all():
            return self
        chosen = np.flatnonzero(kept)
        return Contacts(*(column.take(chosen, axis=-1) for column in vars(self).values()))

    @property
    def plane_gap(self) -> Floats:
        """A lower bound on the faces' distance; negative if each reaches through the other's plane."""
        gap: Floats = np.maximum(self.lowest, -self.highest).max(axis=0)
        return gap

    def real(self, placed: Placed) -> Bools:
        """Which faces are the user's own, not caps."""
        return placed.is_of(REAL, self.faces)

    def triangles(self, pairs: Pairs, which: Ints) -> tuple[Floats, Floats]:
        return pairs.triangles(self.pair[which], self.faces.take(which, axis=1))


def contacts_among(pairs: Pairs, found: Ints, reach: Floats) -> Contacts:
    """The (pair, face, face) columns that neither face's plane shows to be out of reach."""
    first, second = pairs.triangles(found[0], found[1:])
    height = np.array([heights(first, second), heights(second, first)], dtype=np.float32)
    close = np.flatnonzero(np.maximum(*map(plane_gap, height)) <= reach.take(found[0]))
    height, found = height.take(close, axis=2), found.take(close, axis=1)
    return Contacts(found[0], found[1:], height.min(axis=1), height.max(axis=1))


def find_contacts(pairs: Pairs, wanted: Bools, beam: int = 0) -> Steps[Contacts]:
    chosen, reach = np.flatnonzero(wanted), MARGIN * pairs.tolerance
    if not len(chosen):
        return Contacts(chosen, np.zeros((2, 0), np.intp), np.zeros((2, 0)), np.zeros((2, 0)))
    parts, counts = [], np.zeros(len(pairs), dtype=np.intp)
    for found in face_pairs(pairs.placed, pairs.bodies[:, chosen], reach[chosen], beams=[beam]):
        found[0] = chosen.take(found[0])
        contacts = contacts_among(pairs, found, reach)
        if counts.max(initial=0) > CROWDED:
            contacts = _thinned(pairs, contacts, counts > CROWDED)
        parts.append(contacts)
        counts += np.bincount(contacts.pair, minlength=len(pairs))
        if counts.sum() > MOST_CONTACTS:
            raise too_tangled(pairs.placed, pairs.bodies[:, counts.argmax()], MOST_CONTACTS)
        yield
    columns = zip(*(vars(part).values() for part in parts), strict=True)
    return Contacts(*(np.concatenate(column, axis=-1) for column in columns))


def _thinned(pairs: Pairs, contacts: Contacts, crowded: Bools) -> Contacts:
    """Two fans lying flush meet in millions of pairs that cannot cross. One for each face is enough."""
    flush = np.maximum(-contacts.lowest, contacts.highest).max(axis=0) < 0.04 * pairs.tolerance[contacts.pair]
    spare = np.flatnonzero(flush & crowded[contacts.pair])
    kept = ~group_any(spare, len(contacts))
    for faces in contacts.faces:
        kept[spare[np.unique(contacts.pair[spare] << 32 | faces[spare], return_index=True)[1]]] = True
    return contacts.keep(kept)
