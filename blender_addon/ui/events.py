"""What an event means to a modal operator."""

import bpy

_VIEW_EVENTS = ("MOUSEMOVE", "INBETWEEN_MOUSEMOVE", "MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF", "NUMPAD")
_GESTURES = ("MOUSEROTATE", "MOUSESMARTZOOM")


def is_navigation(event: bpy.types.Event) -> bool:
    """Whether an event orbits, pans or zooms. Alt and a button does on laptops and in other keymaps."""
    with_alt = event.alt and event.type in ("LEFTMOUSE", "RIGHTMOUSE")
    return with_alt or event.type.startswith(_VIEW_EVENTS + _GESTURES)


def is_key_press(event: bpy.types.Event) -> bool:
    """With Ctrl or Cmd held, a key is one of Blender's shortcuts and not ours."""
    return event.value == "PRESS" and not (event.ctrl or event.oskey)


def is_click(event: bpy.types.Event, button: str = "LEFTMOUSE") -> bool:
    """With Alt held, a button changes the view."""
    return event.value == "PRESS" and event.type == button and not event.alt


def is_cancel(event: bpy.types.Event) -> bool:
    return (event.value == "PRESS" and event.type == "ESC") or is_click(event, "RIGHTMOUSE")
