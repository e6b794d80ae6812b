"""Where a guest's faces cross the host's, once those are moved in or out by about the tolerance.

Faces that merely lie flush do not cross such a skin, however rounding has left them.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..groups import group_any
from ..jobs import Steps
from ..mesh.offsets import corner_offsets
from ..mesh.triangles import crossings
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
        side = 2 * contacts.pair + np.arange(2)[:, None]
        tried = tried & hosting
        listed = hosting & group_any(side[tried], 2 * len(pairs))[side]
        side, host_face = side[listed], contacts.faces[::-1][listed]
        which = np.flatnonzero(tried[listed])
        offsets = yield from corner_offsets(pairs.placed, pairs.host(side), host_face, side, which)
        heights = contacts.lowest[tried], contacts.highest[tried]
        return cls(pairs, side[which], contacts.faces[tried], host_face[which], *heights, offsets)

    def crossings(self, which: Ints, outward: float) -> tuple[Ints, Floats, Floats]:
        """Those that cross the skin moved by this share of the tolerance, their segments and guest faces."""
        side, placed = self.side[which], self.pairs.placed
        guests = placed.triangles(self.pairs.guest(side), self.guest_face[which])
        hosts = placed.triangles(self.pairs.host(side), self.host_face[which])
        hosts += self.offsets.take(which, axis=2) * (outward * self.pairs.tolerance[side >> 1])
        crossed, segments = crossings(guests, hosts)
        return which[crossed], segments, guests.take(crossed, axis=2)
