"""Lengths as people read and type them. Values are in Blender units."""

import contextlib
import io
import math
import re
from typing import Any

import bpy

from ...core.results import Unit, format_measure

# Symbol and size in metres, by `UnitSettings.length_unit`. Blender's `to_string` ignores that setting.
_UNITS = {
    "KILOMETERS": ("km", 1e3),
    "METERS": ("m", 1.0),
    "CENTIMETERS": ("cm", 1e-2),
    "MILLIMETERS": ("mm", 1e-3),
    "MICROMETERS": ("µm", 1e-6),
    "MILES": ("mi", 1609.344),
    "FEET": ("ft", 0.3048),
    "INCHES": ("in", 0.0254),
    "THOU": ("thou", 2.54e-5),
}
_ADAPTIVE = {
    "METRIC": ("KILOMETERS", "METERS", "MILLIMETERS", "MICROMETERS"),
    "IMPERIAL": ("MILES", "FEET", "INCHES", "THOU"),
}
_SMALL = {"METRIC": ("METERS", "MILLIMETERS"), "IMPERIAL": ("FEET", "INCHES")}
_CUBED = {"METRIC": ("METERS", "CENTIMETERS", "MILLIMETERS"), "IMPERIAL": ("FEET", "INCHES")}

_LENGTH = re.compile(r"""((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*([a-zµ]+|["'])?""", re.IGNORECASE)


def metres_per_unit(scene: bpy.types.Scene) -> float:
    settings = scene.unit_settings
    assert settings
    return 1.0 if settings.system == "NONE" else as_typed(settings.scale_length)


def set_unit(scene: bpy.types.Scene, metres: float) -> None:
    """Say how long one Blender unit is, and show lengths in that unit if it has a name."""
    settings: Any = scene.unit_settings
    name = next((name for name, (_, size) in _UNITS.items() if size == metres), "ADAPTIVE")
    settings.system = "IMPERIAL" if name in _ADAPTIVE["IMPERIAL"] else "METRIC"
    settings.scale_length, settings.length_unit = metres, name


def display_units(scene: bpy.types.Scene) -> list[Unit]:
    """The units that the scene's lengths may be shown in, largest first."""
    settings = scene.unit_settings
    assert settings
    if settings.system == "NONE":
        return []
    names = [settings.length_unit] if settings.length_unit in _UNITS else _ADAPTIVE[settings.system]
    return [_UNITS[name] for name in names]


def format_length(length: float, scene: bpy.types.Scene) -> str:
    """In the scene's units, to four significant digits: `250 mm`."""
    return format_measure(length, metres_per_unit(scene), display_units(scene))


def format_distance(length: float, scene: bpy.types.Scene) -> str:
    """A depth, a gap or a move. Under a tenth of the scene's unit, it is in a smaller one: `0.098 mm`."""
    metres, units = metres_per_unit(scene), display_units(scene)
    if units and 0 < abs(length) * metres < 0.099995 * units[-1][1]:
        units += _smaller(_SMALL, units[-1], scene)
        if (share := abs(length) * metres / units[-1][1]) < 1:  # Three decimals, but at least two digits.
            share = round(share, max(3, 1 - math.floor(math.log10(share))))
            length = math.copysign(share * units[-1][1] / metres, length)
    return format_measure(length, metres, units)


def _smaller(names: dict[str, Any], unit: Unit, scene: bpy.types.Scene) -> list[Unit]:
    assert scene.unit_settings
    return [_UNITS[name] for name in names[scene.unit_settings.system] if _UNITS[name][1] < unit[1]]


def format_volume(volume: float, scene: bpy.types.Scene) -> str:
    """Under a thousandth of the scene's unit, it is in a smaller one: `140 mm³`, not `1.4e-07 m³`."""
    metres, units = metres_per_unit(scene), display_units(scene)
    if units and 0 < volume * metres**3 < 1e-3 * units[-1][1] ** 3:
        units += _smaller(_CUBED, units[-1], scene)
    return format_measure(volume, metres, units, power=3)


def parse_length(text: str, metres_per_unit: float) -> float:
    """A bare number is in Blender units; `2mm`, `2 mm` and `0.5in` are converted. Raises ValueError."""
    match = _LENGTH.fullmatch(text.strip())
    if not match or not math.isfinite(float(match[1])):
        raise ValueError(f"{text!r} is not a length of zero or more, such as 0.002, 2mm or 0.5in")
    number, unit = float(match[1]), match[2]
    return number * metres_in(unit) / metres_per_unit if unit else number


def metres_in(unit: str) -> float:
    """The size of any length unit that Blender knows, such as `mm` or `inches`. Raises ValueError."""
    # Blender runs its input as Python, and prints a traceback when that fails.
    if unit.isalpha() or unit in ("'", '"'):
        with contextlib.suppress(ValueError), contextlib.redirect_stderr(io.StringIO()):
            return as_typed(bpy.utils.units.to_value("METRIC", "LENGTH", f"1 {unit}"))
    raise ValueError(f"{unit!r} is not a unit of length, such as mm, cm, m, in or ft")


def typing_unit(scene: bpy.types.Scene) -> float:
    """In Blender units, what a 1 that is typed during a move stands for."""
    units = scene.unit_settings
    assert units
    if units.system == "NONE":
        return 1.0
    name = units.length_unit.lower()
    if name == "adaptive":
        name = "m" if units.system == "METRIC" else "ft"
    return metres_in(name) / metres_per_unit(scene)


def as_typed(value: float) -> float:
    """Blender stores 0.3 as 0.30000001."""
    return float(f"{value:.7g}")
