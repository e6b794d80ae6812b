"""The displayed garment's contacts, round after round, sought only where it moved or lacked the gap."""

import numpy as np

from ...base import SEAM, Floats, Ints, Steps
from ...mesh import weld
from .cloth_mesh import Anchors, ClothMesh, corner_weights
from .contacts import ClothContacts, find_cloth_contacts, uncrossed_released
from .garment import Garment
from .obstacles import Obstacles
from .sides import beyond_a_layer


class Survey:
    """The first look must be at the garment with no offsets."""

    def __init__(self, garment: Garment, cloth_mesh: ClothMesh) -> None:
        self.garment, self.cloth_mesh = garment, cloth_mesh
        # The displayed vertices now, and when `cloth_mesh` was made.
        self.shown = self._bound = np.zeros((3, 0))
        self.faces = self._faulty = np.zeros((3, 0), dtype=np.intp)
        self._last: tuple[Obstacles, float] | None = None

    def look(self, offsets: Floats, obstacles: Obstacles, gap: float, reach: float) -> Steps[ClothContacts]:
        """The contacts wherever the surface has moved, or was within the gap, since the last look."""
        mesh = self.garment.show(offsets.T)
        before, faces_before = self.shown, self.faces
        self.shown, self.faces = mesh.vertices.T.copy(), mesh.triangles.T.copy()
        yield
        is_changed = np.ones(self.shown.shape[1], dtype=bool)
        if before.shape != self.shown.shape or not np.array_equal(faces_before, self.faces):
            self._bound = self.shown
            if before.size:  # A modifier has made another mesh of it, as Decimate does.
                moved = self.garment.offset_by(offsets.T)
                self.cloth_mesh = yield from ClothMesh.of(moved.images, moved.triangles)
        elif self._last and self._last[0] is obstacles and self._last[1] == gap:
            is_changed = (before != self.shown).any(axis=0)
            is_changed[self._faulty] = True
        active = np.flatnonzero(is_changed[self.faces].any(axis=0))
        contacts = yield from find_cloth_contacts(obstacles, self.shown, self.faces, active, gap, reach)
        if (is_behind := contacts.is_surface & (contacts.height < 0)).any():
            behind = contacts.keep(is_behind)
            is_sleeve = np.zeros(len(contacts), dtype=bool)
            is_sleeve[is_behind] = yield from beyond_a_layer(
                self.cloth_mesh, behind.points, behind.outward, -behind.height
            )
            contacts = contacts.released(is_sleeve)
            welded = weld(self.shown.T, SEAM * self.cloth_mesh.size)[self.faces[:, contacts.face]]
            contacts = uncrossed_released(contacts, welded, self.shown.shape[1])
        self._faulty, self._last = self.faces[:, contacts.face[contacts.height < gap]], (obstacles, gap)
        return contacts

    def anchors(self, contacts: ClothContacts) -> Steps[Anchors]:
        """Each contact's place on the cloth mesh. For a modifier's vertices, it is the nearest one."""
        corners = self.faces[:, contacts.face]
        weights = corner_weights(self.shown[:, corners], contacts.points)
        return (yield from self.cloth_mesh.anchors((self._bound[:, corners] * weights).sum(axis=1)))

    def cloth_faces(self, contacts: ClothContacts) -> Steps[Ints]:
        """Rougher than `anchors`, and quicker where many contacts share a face."""
        faces, place = np.unique(contacts.face, return_inverse=True)
        anchors = yield from self.cloth_mesh.anchors(self._bound[:, self.faces[:, faces]].mean(axis=1))
        return anchors.face[place]
