"""Elbow Room. The Blender half loads on demand, so `core` can be imported without Blender."""


def register() -> None:
    from . import blender_addon

    blender_addon.register()


def unregister() -> None:
    from . import blender_addon

    blender_addon.unregister()
