"""The faces where each pair of bodies comes close."""

from dataclasses import dataclass

import numpy as np

from ..base import Bools, Floats, Ints, Steps, group_any
from ..mesh import heights, plane_gap
from ..world import REAL, Pairs, Placed
from .traversal import face_pairs, too_tangled

FACE_REACH = 2.0  # Of the tolerance: faces further apart than this play no part in a verdict.


CROWDED = 100_000  # Contacts of one pair, beyond which flush ones are not all listed.


MOST_CONTACTS = 12_000_000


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
    chosen, reach = np.flatnonzero(wanted), FACE_REACH * pairs.tolerance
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
