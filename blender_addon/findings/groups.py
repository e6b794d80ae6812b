"""The list by object, in which a pipe through 40 studs is one entry. Choosing an entry lists its pairs."""

from typing import Any

import bpy

from . import results
from .verdicts import LOOKS


def active_group_index(_state: object) -> int:
    current = results.latest()
    names = [name for name, _ in current.groups] if current else []
    return names.index(current.chosen_group) if current and current.chosen_group in names else -1


class ELBOWROOM_UL_clash_groups(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self, _context: Any, layout: Any, _data: Any, row: Any, _icon: int, _active: Any, _property: str
    ) -> None:
        current = results.latest()
        assert current
        name, findings = current.groups[row.index]
        layout.label(text=name, icon=LOOKS[findings[0].verdict].icon, translate=False)
        right = layout.row()
        right.alignment = "RIGHT"
        right.label(text=f"{len(findings):,}")

    def draw_filter(self, context: bpy.types.Context | None, layout: bpy.types.UILayout | None) -> None:
        """The filters are above the list."""

    def filter_items(self, context: Any, data: Any, property: Any) -> Any:
        return [], []
