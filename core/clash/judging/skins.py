"""Where a guest's faces cross the host's, once those are moved in or out by about the tolerance.

Faces that merely lie flush do not cross such a skin, however rounding has left them.
"""

from dataclasses import dataclass

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...groups import group_any
from ...jobs import Steps
from ...mesh.offsets import corner_offsets
from ...mesh.triangles import crossings
from .pairs import Contacts, Pairs


@dataclass(frozen=True)
class Skin:
    """Guest faces to try against host faces, with the moves that take each host face one unit out."""

    pairs: Pairs
    side: Ints
    guest_face: Ints
    host_face: Ints
    lowest: Floats  # Of the guest face, over the host face's plane.
    highest: Floats
    offsets: Floats

    @classmethod
    def of(cls, pairs: Pairs, contacts: Contacts, hosting: Bools, tried: Bools) -> Steps["Skin"]:
        """Both masks are (guest, contacts): host faces that belong to the skin, and contacts to try."""
        side = (2 * contacts.pair + np.arange(2)[:, None]).ravel()
        host_face, chosen = contacts.faces[::-1].ravel(), np.flatnonzero(tried & hosting)
        # Only the faces round the vertices of those tried decide where these go.
        forest = pairs.placed.forest
        is_moved = group_any(forest.faces.take(host_face.take(chosen), axis=0), len(forest.vertices))
        listed = np.flatnonzero(hosting.ravel() & group_any(side.take(chosen), 2 * len(pairs)).take(side))
        first, second, third = is_moved.take(forest.faces.take(host_face.take(listed), axis=0)).T
        listed = listed[first | second | third]
        sides, faces = side.take(listed), host_face.take(listed)
        offsets = yield from corner_offsets(
            pairs.placed, pairs.host(sides), faces, sides, np.searchsorted(listed, chosen)
        )
        lowest, highest = contacts.lowest.take(chosen), contacts.highest.take(chosen)
        return cls(
            pairs, side[chosen], contacts.faces.take(chosen), host_face[chosen], lowest, highest, offsets
        )

    def crossings(self, which: Ints, outward: float) -> tuple[Ints, Floats, Floats]:
        """Those that cross the skin moved by this share of the tolerance, their segments and guest faces."""
        side, placed = self.side[which], self.pairs.placed
        guests = placed.triangles(self.pairs.guest(side), self.guest_face[which])
        hosts = placed.triangles(self.pairs.host(side), self.host_face[which])
        hosts += self.offsets.take(which, axis=2) * (outward * self.pairs.tolerance[side >> 1])
        crossed, segments = crossings(guests, hosts)
        return which[crossed], segments, guests.take(crossed, axis=2)
