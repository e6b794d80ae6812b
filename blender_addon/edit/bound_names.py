"""Names for new bounds. Engines find a collider's mesh by its name, so Blender must not alter one."""

from collections.abc import Iterator
from itertools import count
from typing import Literal

import bpy

from ..scene.bounds.kinds import LABELS, Kind

Naming = Literal["PLAIN", "UNREAL", "GODOT"]

_UNREAL_PREFIXES = {"AABB": "UBX", "OBB": "UBX", "SPHERE": "USP", "CAPSULE": "UCP", "HULL": "UCX"}


class Names:
    """Hands out names that no object has."""

    def __init__(self, naming: Naming, kind: Kind) -> None:
        self._naming, self._kind = naming, kind
        self._taken = {obj.name for obj in bpy.data.objects if not obj.library}
        self._series: dict[str, Iterator[str]] = {}
        self._room: int = bpy.types.ID.bl_rna.properties["name"].length_max - 1  # type: ignore[attr-defined]

    def claim(self, source: str) -> str:
        series = self._series.setdefault(source, (self._spell(source, number) for number in count()))
        name = next(name for name in series if name not in self._taken)
        self._taken.add(name)
        return name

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
        return source.encode()[: self._room - len(ending)].decode(errors="ignore") + ending
