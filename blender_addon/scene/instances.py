"""Everything that the view layer displays, each thing once, under a name that finds it."""

import time
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from typing import Any

import bpy
import numpy as np

from ...core.base import Floats, Job, Progress, chunks, read_only
from ...core.results import Site
from .animation.frames import present_frame
from .changes import Changes, Watcher
from .fields import read
from .geometry import Geometry, geometry_of
from .objects import hidden_by_collection, unique_name

STAGE = "Reading the scene"
_SLICE_SECONDS = 0.08

# Metaballs are absent: one object of each family carries the surface of them all.
_GEOMETRY_TYPES = {"MESH", "CURVE", "SURFACE", "FONT", "CURVES", "POINTCLOUD", "VOLUME"}
_GEOMETRY_TYPES |= {"GPENCIL", "GREASEPENCIL"}


@dataclass(slots=True, eq=False)
class Instance:
    """One geometry at one place. `owner` and `source` are the `session_uid` of objects."""

    name: str  # "Chair"; an instance is "Room > Chair", or "Scatter > Rock #12" if one of several.
    owner: int  # The object that a user selects and moves: for an instance, its outermost instancer.
    source: int  # The object that the geometry belongs to. The owner, unless that instances another.
    geometry: Geometry
    matrix: Floats  # Local to world, (4, 4).
    is_instance: bool
    suffix: str = ""  # What the name has after those of its objects: " #12".
    holder: Floats | None = None  # For an instance, the matrix of its owner.
    frame: float = 0.0  # The scene's, when this was read.
    site: Site | None = None  # Only in a scan that was saved: where the body was then.

    def matches(self, other: "Instance") -> bool:
        return self.geometry is other.geometry and self.matrix.tobytes() == other.matrix.tobytes()


def read_instances(owners: Collection[int] | None = None) -> Job[list[Instance]]:
    """What is displayed, or only what these objects own. Faceless and broken geometry is included."""
    walk = _Walk(owners)
    if not walk.advance(_SLICE_SECONDS):
        changes: list[Changes] = []
        watcher = Watcher(changes.append)
        watcher.start()
        try:
            while True:
                yield Progress(STAGE, walk.position / len(walk.matrices))
                bpy.context.evaluated_depsgraph_get()  # Reports edits that are still pending.
                if changes:  # Start again, and in one go: playback would never let it finish.
                    walk = _Walk(owners)
                if walk.advance(np.inf if changes else _SLICE_SECONDS):
                    break
        finally:
            watcher.stop()
    instances = walk.found + walk.faceless_objects()
    yield from _name(instances, walk.names)
    return instances


class _Walk:
    """A pass over the dependency graph's instances that can pause, holding none of Blender's data."""

    def __init__(self, owners: Collection[int] | None) -> None:
        self.owners = owners
        self.position = 0
        self.found: list[Instance] = []
        self.names: dict[int, str] = {}
        self._hidden = hidden_by_collection()
        self._faceless: list[Instance] = []
        self._by_address: dict[int, Geometry] = {}
        self._holders: dict[int, Floats] = {}
        assert bpy.context.scene
        self._frame = present_frame(bpy.context.scene)
        columns = read(bpy.context.evaluated_depsgraph_get().object_instances, "matrix_world", np.float32, 16)
        self.matrices = read_only(columns.reshape(-1, 4, 4).transpose(0, 2, 1).astype(np.float64, order="C"))

    def advance(self, seconds: float) -> bool:
        """Go on for about this long. True at the end."""
        entries = iter(bpy.context.evaluated_depsgraph_get().object_instances)
        deadline = None
        for entry in islice(entries, self.position, None):
            now = time.perf_counter()
            deadline = deadline or now + seconds  # Counted from here, as skipping ahead takes time too.
            if now > deadline:
                return False
            self._visit(entry)
            self.position += 1
        return True

    def _visit(self, entry: Any) -> None:
        evaluated, is_instance = entry.object, entry.is_instance
        owner = (entry.parent if is_instance else evaluated).original
        if self.owners is not None and owner.session_uid not in self.owners:
            return
        if owner.session_uid in self._hidden or not entry.show_self:
            return
        # The surface of a curve, a text or a metaball is listed again, as an instance that is a mesh.
        kind = evaluated.type
        if kind != "MESH" and (is_instance or kind not in _GEOMETRY_TYPES):
            return
        source = evaluated.original
        for obj in (owner, source):
            if obj.session_uid not in self.names:
                self.names[obj.session_uid] = unique_name(obj)
        geometry = self._geometry(evaluated)
        matrix = self.matrices[self.position]
        instance = Instance("", owner.session_uid, source.session_uid, geometry, matrix, is_instance)
        instance.frame = self._frame
        if is_instance:
            if instance.owner not in self._holders:
                self._holders[instance.owner] = np.nan_to_num(np.array(entry.parent.matrix_world, np.float64))
            instance.holder = self._holders[instance.owner]
        if kind == "MESH" and len(geometry.points):
            self.found.append(instance)
        elif not is_instance:
            self._faceless.append(instance)

    def _geometry(self, evaluated: Any) -> Geometry:
        if evaluated.type != "MESH":
            return geometry_of(evaluated)
        address = evaluated.data.as_pointer()
        if address not in self._by_address:
            self._by_address[address] = geometry_of(evaluated)
        return self._by_address[address]

    def faceless_objects(self) -> list[Instance]:
        """Objects that gave no mesh, of their own or instanced."""
        represented = {instance.owner for instance in self.found}
        return [instance for instance in self._faceless if instance.owner not in represented]


def _name(instances: list[Instance], object_names: dict[int, str]) -> Job[None]:
    totals = Counter((instance.owner, instance.source) for instance in instances)
    numbers: Counter[tuple[int, int]] = Counter()
    taken = set(object_names.values())
    for chunk in chunks(len(instances), 20_000):
        for instance in instances[chunk]:
            key = owner, source = instance.owner, instance.source
            name = object_names[owner]
            if source != owner:
                name += f" > {object_names[source]}"
            stem = len(name)
            if instance.is_instance and totals[key] > 1:
                numbers[key] += 1
                name += f" #{numbers[key]}"
            instance.name = name if name == object_names[owner] else claim_name(name, taken)
            instance.suffix = instance.name[stem:]
        yield Progress(STAGE, 1.0)


def claim_name(name: str, taken: set[str]) -> str:
    """Take a made-up name, altered if some object really has it."""
    while name in taken:
        name += "'"
    taken.add(name)
    return name
