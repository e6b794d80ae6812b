"""A garment and its obstacles as Blender shows them at any moment, for Fix Clipping over frames."""

from collections.abc import Callable, Collection
from dataclasses import replace

import bpy
import numpy as np

from ...core import Body
from ...core.base import Bools, Floats, Ints, Job, Steps, reporting
from ...core.deform import Eased, Garment, SelfContact, ease_further
from ..scene.animation.animated_scene import Source
from ..scene.animation.frames import go_to
from ..scene.bodies import read_bodies
from ..scene.objects import with_metaball_families
from ..scene.reading import SceneBodies
from .cage import Cage
from .garment import posed_garment
from .mesh_data import faces_of, mesh_of
from .mesh_edit import Edit


class MovingGarment:
    """Offsets are (n, 3), in the mesh's own space. The obstacles that `hollow` names are taken as hollow."""

    def __init__(self, obj: bpy.types.Object, others: list[bpy.types.Object], hollow: set[str]) -> None:
        self._obj, self._hollow = obj, hollow
        self._owners = {*with_metaball_families(others), obj.session_uid}
        faces = faces_of(mesh_of(obj))
        self._quads = faces.corners[faces.starts[faces.sizes == 4][:, None] + np.arange(4)]
        self.source = Source(self._read, self._sides, first_side_moves=True)

    def obstacles_at(self, moment: float) -> Job[list[Body] | None]:
        """Go to a moment. None if the garment is not there, being hidden or scaled to nothing."""
        go_to(moment)
        reading = yield from self._read(None)
        is_own, _ = self._sides(reading)
        others = [body for body, own in zip(reading.bodies, is_own, strict=True) if not own]
        return others if is_own.any() else None

    def crossed_at(self, moment: float, offsets: Floats, reach: float) -> Steps[Floats | None]:
        """Where the offsets that its keys give it make it cross itself, as `SelfContact.around`, or None."""
        if not offsets.any() or (yield from reporting(self.obstacles_at(moment), None)) is None:
            return None
        garment, moves = self._posed(offsets, lambda *_: None)
        contact = SelfContact(garment.offset_by(-moves))
        pairs = yield from contact.crossing(moves.T)
        return (yield from contact.around(pairs, reach)) if pairs.size else None

    def longest_move_at(self, moment: float, offsets: Floats) -> Job[float]:
        """In the world. A bent joint shortens an offset."""
        if (yield from self.obstacles_at(moment)) is None:
            return 0.0
        return float(np.linalg.norm(self._posed(offsets, lambda *_: None)[1], axis=1).max())

    def ease_at(
        self, moment: float, edit: Edit, offsets: Floats, gap: float, falloff: float, briefly: bool
    ) -> Job[Eased]:
        """What has to be added to these offsets at that moment. It is tried out in `edit`."""
        if (obstacles := (yield from self.obstacles_at(moment))) is None:
            return Eased(np.zeros_like(offsets), clips=False)
        every = np.arange(len(offsets))
        shown = start = edit.write(every, offsets.astype(float))

        def write(moved: Ints, more: Floats) -> None:
            nonlocal shown
            wanted = start.copy()
            wanted[moved] += more
            shown = edit.write(every, wanted)

        garment, moves = self._posed(start, write)
        eased = yield from ease_further(garment, moves, obstacles, gap, falloff, briefly)
        return eased._replace(offsets=(shown - start) * eased.offsets.any(axis=1, keepdims=True))

    def _posed(self, offsets: Floats, write: Callable[[Ints, Floats], object]) -> tuple[Garment, Floats]:
        """The garment as it stands, and the moves in the world that these offsets come to."""
        cage = Cage(self._obj)
        moves = np.einsum("nij,nj->ni", cage.to_world(np.arange(len(offsets))), offsets)
        return replace(posed_garment(cage, write), quads=self._quads), moves

    def _read(self, owners: Collection[int] | None) -> Job[SceneBodies]:
        wanted = self._owners if owners is None else self._owners.intersection(owners)
        reading = yield from read_bodies(owners=wanted, chosen=self._owners)
        for row, is_own in enumerate(self._sides(reading)[0]):
            if is_own or reading.bodies[row].name in self._hollow:
                reading.bodies[row] = replace(reading.bodies[row], hollow=True)
        return reading

    def _sides(self, reading: SceneBodies) -> tuple[Bools, Bools]:
        is_own = np.array([each.owner == self._obj.session_uid for each in reading.instances], dtype=bool)
        return is_own, ~is_own
