"""One pull on a vertex, from its start to its finish or cancel."""

import math
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field

import bpy
import numpy as np

from ...core.base import Floats, Ints, dot
from ...core.deform import Brush, Surface, SymmetryPlane, influences, mirror_plane_of
from . import seams
from . import shape_keys as keys
from .cage import Cage, Pick
from .mesh_edit import Edit, finish_together

_CORRECTIONS = 12
_MOST_EFFORT = 10  # A correction may make a move at most this many times as long.


@dataclass
class _GrabbedMesh:
    """One mesh's share in a grab."""

    edit: Edit
    cage: Cage
    gain: float
    vertices: Ints = field(default_factory=lambda: np.empty(0, dtype=np.intp))
    response: Floats = field(default_factory=lambda: np.empty((3, 0, 3)))  # The offsets for each world axis.
    crosses_seam: bool = False


class Grab:
    """Opens an edit on the cage's object and on those carried. Raises ValueError, with nothing changed."""

    def __init__(
        self,
        cage: Cage,
        pick: Pick,
        brush: Brush,
        shape_key: str | None = "",
        carried: Iterable[bpy.types.Object] = (),
    ) -> None:
        self.pick = pick
        self.warnings: list[str] = []
        self.remarks: list[str] = []
        self._move: Floats = np.zeros(3)
        self._plane: SymmetryPlane | None = None
        with ExitStack() as self._undo:
            self.edit = Edit(cage.obj, shape_key)
            self._undo.callback(self.edit.cancel)
            self.cage = Cage(cage.obj) if self.edit.changed_display else cage
            self.start = self.cage.position(pick)
            self._parts = [_GrabbedMesh(self.edit, self.cage, self.edit.gain(pick.vertex))]
            for obj in sorted(
                carried, key=lambda obj: math.dist(obj.matrix_world.translation[:], self.start)
            ):
                self._carry(obj)
            self.set_brush(brush)
            self._undo = self._undo.pop_all()

    @property
    def position(self) -> Floats:
        """Where the grabbed vertex is, to first order."""
        return self.start + self._move

    def set_brush(self, brush: Brush) -> None:
        """It takes effect at the next move."""
        self.brush = brush
        images = [self.pick.image, *(self._image_of(part.cage) for part in self._parts[1:])]
        surfaces = [part.cage.surfaces[image] for part, image in zip(self._parts, images, strict=True)]
        self._to_world = self.cage.to_world(np.array([self.pick.vertex]), self.pick.image)[0]
        if brush.mirror:
            surfaces = self._rest_surfaces()
            self._plane = self._plane or mirror_plane_of(surfaces)
        found = influences(surfaces, self.pick.vertex, brush, self._plane)
        self._row = int(np.searchsorted(found[0].vertices, self.pick.vertex))
        for part, image, surface, (vertices, response) in zip(
            self._parts, images, surfaces, found, strict=True
        ):
            to_mesh = (
                np.linalg.inv(surface.matrix[:3, :3]) if brush.mirror else part.cage.to_mesh(vertices, image)
            )
            first = surface.first_copies(vertices)  # Copies take one offset, however they are posed.
            if part.edit is self.edit:
                first[first == first[self._row]] = self._row
            part.vertices = vertices
            part.response = np.ascontiguousarray((to_mesh @ response)[first].transpose(2, 0, 1)) / part.gain
            part.crosses_seam = bool((first != np.arange(len(first))).any())

    def move_to(self, target: Floats) -> None:
        self._write(target - self.start, self._parts)

    def land_on(self, target: Floats) -> None:
        """As `move_to`, and then make up for modifiers that do not bend the mesh in proportion."""
        self.move_to(target)
        if self.cage.is_bent:
            self._correct(target)
        elif math.dist(self.position, target) > 0.01 * math.dist(self.start, target):
            self.remarks.append("The vertex was held on the mirror plane")

    def finish(self) -> None:
        with self._undo:
            leader = self.edit.key
            finish_together([part.edit for part in self._parts if len(part.vertices)])
            for part in self._parts:
                edit = part.edit
                if not len(part.vertices):
                    edit.cancel()
                    continue
                self.warnings += edit.warnings
                self.remarks += edit.remarks
                if edit.key and part.crosses_seam:
                    self.warnings.append(seams.note_crossing(edit.obj, edit.key_name))
            for part in self._parts[1:]:  # Last, since cancelling does not remove drivers.
                if leader and len(part.vertices) and part.edit.key:
                    keys.follow(part.edit.key, leader)
            self._undo.pop_all()

    def cancel(self) -> None:
        """Put everything back. After `finish`, this does nothing."""
        self._undo.close()

    def _correct(self, target: Floats) -> None:
        goal, aim = self.position, target - self.start
        surface, length = self.cage.surfaces[self.pick.image], float(np.linalg.norm(aim))
        enough = max(1e-5 * length, surface.tolerance * surface.stretch)

        # Broyden's method: `steer` learns what change of aim makes what change of position.
        steer, miss = np.eye(3), goal - self._displayed()
        best = (float(np.linalg.norm(miss)), aim)
        for _ in range(_CORRECTIONS):
            step = steer @ miss
            if best[0] <= enough or not np.linalg.norm(aim + step) <= _MOST_EFFORT * length:
                break
            aim = aim + step
            self._write(aim, self._parts[:1])
            gained = miss - (miss := goal - self._displayed())
            if np.linalg.norm(gained) < 0.02 * np.linalg.norm(step):
                break
            steer = steer + np.outer(step - steer @ gained, gained) / (gained @ gained)
            if (distance := float(np.linalg.norm(miss))) < best[0]:
                best = (distance, aim)
        if best[1] is not aim:
            self._write(best[1], self._parts[:1])
        reachable = self._to_world @ self.cage.to_mesh(np.array([self.pick.vertex]), self.pick.image)[0]
        lost = np.linalg.norm((reachable - np.eye(3)) @ (target - self.start))
        if max(best[0], float(lost)) > max(0.01 * length, enough):
            self.warnings.append(f"The modifiers of {self.cage.obj.name} keep the vertex short of the target")

    def _carry(self, obj: bpy.types.Object) -> None:
        if any(part.edit.obj.data == obj.data for part in self._parts):
            return  # It moves with the nearer object whose mesh it shares.
        try:
            with ExitStack() as undo:
                edit = Edit(obj, keys.counterpart_name(obj, self.edit.key) if self.edit.key else None)
                undo.callback(edit.cancel)
                self._parts.append(_GrabbedMesh(edit, Cage(obj), edit.gain()))
                self._undo.push(undo.pop_all())
        except ValueError as error:
            self.warnings.append(f"{obj.name} was not carried. {error}")

    def _image_of(self, cage: Cage) -> int:
        """Of a mirrored pair of eyes, the one on the grabbed side."""
        if len(cage.surfaces) == 1:
            return 0
        return int(np.argmin([surface.nearest(self.start)[1] for surface in cage.surfaces]))

    def _rest_surfaces(self) -> list[Surface]:
        """A pose is not symmetric, so a mirrored grab works at rest, placed as its vertex is posed."""
        matrix = self.cage.matrix.copy()
        if np.linalg.cond(np.linalg.solve(matrix[:3, :3], self._to_world)) < 50:
            matrix[:3, :3] = self._to_world
        posing = matrix @ np.linalg.inv(self.cage.matrix)
        return [part.cage.rest_surface(posing @ part.cage.matrix) for part in self._parts]

    def _write(self, move: Floats, parts: list[_GrabbedMesh]) -> None:
        for part in parts:
            if len(part.vertices) or len(part.edit.vertices):
                written = part.edit.write(part.vertices, dot(part.response, move))
                if part.edit is self.edit:
                    self._move = self._to_world @ written[self._row] * part.gain

    def _displayed(self) -> Floats:
        cage = Cage(self.cage.obj)
        return cage.position(Pick(self.pick.vertex, min(self.pick.image, len(cage.images) - 1)))
