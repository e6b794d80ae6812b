"""Names for colliders. Engines find a collider's mesh by its name, so Blender must not alter one."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import count

import bpy

from ..scene.bounds.engines import Naming
from ..scene.bounds.kinds import LABELS, Kind
from ..ui.wording import shortened

_UNREAL_PREFIXES = {"AABB": "UBX", "OBB": "UBX", "SPHERE": "USP", "CAPSULE": "UCP", "HULL": "UCX"}


class Names:
    """Hands out names that no object has, and that an engine will give to the right mesh alone."""

    def __init__(self, naming: Naming, kind: Kind, leaving: Collection[bpy.types.Object] = ()) -> None:
        """The names of the objects that are `leaving` count as free."""
        assert bpy.context.scene
        self._naming, self._kind = naming, kind
        self._taken = {folded(obj.name) for obj in set(bpy.data.objects) - set(leaving) if not obj.library}
        self._meshes = Counter(
            name.casefold() for name in {obj.name for obj in bpy.context.scene.objects if obj.type == "MESH"}
        )
        self._series: dict[str, Iterator[str]] = {}
        self._room: int = bpy.types.ID.bl_rna.properties["name"].length_max - 1  # type: ignore[attr-defined]

    def claim(self, source: str) -> str:
        """The next name for a collider of the object `source`. Raises ValueError if Unreal can have none."""
        if self._naming == "UNREAL" and self._meshes[source.casefold()] > 1:
            raise ValueError(
                f"Unreal ignores case, so it cannot tell {source!r} from another mesh: rename one of them"
            )
        series = self._series.setdefault(source, (self._spell(source, number) for number in count()))
        name = next(name for name in series if self._is_free(name))
        self._taken.add(folded(name))
        return name

    def _is_free(self, name: str) -> bool:
        # Unreal gives UCX_Chair_01 to Chair, but also to a mesh named Chair_01.
        is_ambiguous = self._naming == "UNREAL" and folded(name.partition("_")[2]) in self._taken
        return not is_ambiguous and folded(name) not in self._taken

    def _spell(self, source: str, number: int) -> str:
        if self._naming == "UNREAL":
            name = f"{_UNREAL_PREFIXES[self._kind]}_{source}_{number:02}"
            if len(name.encode()) > self._room:
                raise ValueError(
                    f"The name {source!r} is too long for Unreal's prefix and number: shorten it"
                )
            return name
        serial = f"_{number:02}" if number else ""
        ending = f"{serial}-convcolonly" if self._naming == "GODOT" else f"_{LABELS[self._kind]}{serial}"
        return shortened(source, self._room - len(ending)) + ending


def folded(name: str) -> str:
    """Engines ignore case, or turn a dot into an underscore."""
    return name.casefold().replace(".", "_")
