"""Object > Elbow Room. F3 searches menus, so it finds only the operators that are listed here."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack

import bpy

# An operator's name without "elbowroom.", a submenu, or a function that draws.
Entry = str | type[bpy.types.Menu] | Callable[[bpy.types.UILayout], object]

_sections: list[Sequence[Entry]] = []


class ELBOWROOM_MT_object(bpy.types.Menu):
    bl_label = "Elbow Room"

    def draw(self, context: bpy.types.Context | None) -> None:
        assert self.layout
        for index, section in enumerate(_sections):
            if index:
                self.layout.separator()
            self.layout.operator_context = "INVOKE_REGION_WIN"
            for entry in section:
                if isinstance(entry, str):
                    self.layout.operator(f"elbowroom.{entry}")
                elif isinstance(entry, type):
                    self.layout.menu(entry.__name__)
                else:
                    entry(self.layout)


def _draw_submenu(menu: bpy.types.Menu, context: bpy.types.Context) -> None:
    assert menu.layout
    menu.layout.separator()
    menu.layout.menu(ELBOWROOM_MT_object.__name__)


def register(sections: Iterable[Sequence[Entry]], undo: ExitStack) -> None:
    _sections[:] = sections
    bpy.utils.register_class(ELBOWROOM_MT_object)
    undo.callback(bpy.utils.unregister_class, ELBOWROOM_MT_object)
    bpy.types.VIEW3D_MT_object.append(_draw_submenu)  # type: ignore[arg-type]
    undo.callback(bpy.types.VIEW3D_MT_object.remove, _draw_submenu)  # type: ignore[arg-type]
