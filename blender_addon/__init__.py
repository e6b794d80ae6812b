"""The Blender half. Nothing is imported until `register`, so the command line can start without `bpy`."""

import sys
from contextlib import ExitStack
from importlib import import_module

# The folders of `features`, in the order of the sidebar and the menu.
FEATURES = ["clashes", "live", "moves", "animation", "review", "clipping", "bounds", "sculpt"]

_registered = ExitStack()


def register() -> None:
    import bpy

    from . import cli
    from .ui import job_operator, menu
    from .ui.drawing import overlay

    features = [import_module(f".features.{name}", __name__).FEATURE for name in FEATURES]
    # If one step fails, the earlier ones are undone, so that enabling can be tried again.
    with ExitStack() as undo:
        for feature in features:
            feature.register(undo)
        menu.register([feature.menu for feature in features], undo)
        command = bpy.utils.register_cli_command("elbowroom", cli.blender_command)
        undo.callback(bpy.utils.unregister_cli_command, command)
        undo.callback(overlay.hide_all)
        undo.callback(job_operator.stop_all)
        _registered.push(undo.pop_all())
    if bpy.app.version < (5, 0):
        _clear_at_exit(__name__)


def unregister() -> None:
    _registered.close()


def _clear_at_exit(package: str) -> None:
    """Keep the `bpy` module of Blender 4 from crashing or hanging as Python exits.

    It leaks each property's callbacks, and with them a package's globals, which hold `bpy` past its own
    clean-up. Python empties the globals of modules that still exist, so those must refer to their module.
    """
    for name, module in list(sys.modules.items()):
        if name.startswith(package):
            vars(module)["_this_module"] = module
