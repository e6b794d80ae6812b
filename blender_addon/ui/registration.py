"""What a feature adds to Blender, and the one way to add it and take it away again."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

import bpy

from .menu import Entry


@dataclass(frozen=True)
class Feature:
    """The `__init__` of each folder in `features` has one, named `FEATURE`.

    Attributes:
        modules: Their classes named `ELBOWROOM_*` are registered, in the order in which they are written.
        properties: By path, such as "Scene.elbowroom_bounds": a `bpy.props` property or a property group.
        menu: Its section of Object > Elbow Room.
        tools: For the viewport's toolbar.
        appended: Draw functions, by the name of an earlier feature's panel that they add to.
        handlers: By the name of their list in `bpy.app.handlers`. They are on for as long as the add-on is.
        clean_up: These stop whatever is running, before anything is unregistered.
    """

    modules: Sequence[ModuleType]
    properties: Mapping[str, Any] = field(default_factory=dict)
    menu: Sequence[Entry] = ()
    tools: Sequence[type[bpy.types.WorkSpaceTool]] = ()
    appended: Mapping[str, Callable[..., None]] = field(default_factory=dict)
    handlers: Mapping[str, Callable[..., None]] = field(default_factory=dict)
    clean_up: Sequence[Callable[[], None]] = ()

    def register(self, undo: ExitStack) -> None:
        """Add it all to Blender. Closing `undo` takes away as much as was added."""
        for module in self.modules:
            for name, cls in vars(module).items():
                if name.startswith("ELBOWROOM_") and cls.__module__ == module.__name__:
                    bpy.utils.register_class(cls)
                    undo.callback(bpy.utils.unregister_class, cls)
        for path, value in self.properties.items():
            owner, name = path.split(".")
            definition = bpy.props.PointerProperty(type=value) if isinstance(value, type) else value
            setattr(getattr(bpy.types, owner), name, definition)
            undo.callback(delattr, getattr(bpy.types, owner), name)
        for tool in self.tools:
            bpy.utils.register_tool(tool, separator=True)
            undo.callback(bpy.utils.unregister_tool, tool)
        for name, draw in self.appended.items():
            getattr(bpy.types, name).append(draw)
            undo.callback(getattr(bpy.types, name).remove, draw)
        for name, handler in self.handlers.items():
            getattr(bpy.app.handlers, name).append(handler)
            undo.callback(getattr(bpy.app.handlers, name).remove, handler)
        for stop in reversed(self.clean_up):
            undo.callback(stop)
