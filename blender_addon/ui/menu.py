"""Object > Elbow Room. F3 searches menus, so it finds only the operators that are listed here."""

from collections.abc import Callable, Iterable

import bpy

Section = Callable[[bpy.types.UILayout], None]

_sections: list[Section] = []


class ELBOWROOM_MT_object(bpy.types.Menu):
    bl_label = "Elbow Room"

    def draw(self, context: bpy.types.Context | None) -> None:
        assert self.layout
        for index, draw_section in enumerate(_sections):
            if index:
                self.layout.separator()
            self.layout.operator_context = "INVOKE_REGION_WIN"
            draw_section(self.layout)


def _draw_submenu(menu: bpy.types.Menu, context: bpy.types.Context) -> None:
    assert menu.layout
    menu.layout.separator()
    menu.layout.menu(ELBOWROOM_MT_object.__name__)


def register(sections: Iterable[Section]) -> None:
    _sections[:] = sections
    bpy.utils.register_class(ELBOWROOM_MT_object)
    bpy.types.VIEW3D_MT_object.append(_draw_submenu)  # type: ignore[arg-type]


def unregister() -> None:
    bpy.types.VIEW3D_MT_object.remove(_draw_submenu)  # type: ignore[arg-type]
    bpy.utils.unregister_class(ELBOWROOM_MT_object)
