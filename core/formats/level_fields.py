"""Measures and sites as plain fields and back, as a JSON report and a .blend's review both store them.

Arrays of a region or a site are joined into text, since an indented report would give each number a line.
Every reader raises ValueError for a field that makes no sense.
"""

import math
from typing import Any

import numpy as np

from ..base import Floats, checked_array, checked_length
from ..results import VERDICTS, Acceptance, Level, Places, Region, Rule, Site, Spells
from .text import numbers_text


def read_number(value: Any, name: str) -> float:
    """Raises ValueError unless it is one finite number. JSON as Python reads it can hold NaN and infinity."""
    number = checked_array(value, name)
    if number.ndim:
        raise ValueError(f"{name} must be one number, not {value!r}")
    return float(number)


def read_number_pairs(value: Any, name: str) -> tuple[tuple[float, float], ...]:
    numbers = checked_array(value, name)
    if numbers.shape != (0,) and numbers.shape[1:] != (2,):
        raise ValueError(f"{name} must be pairs of numbers")
    return tuple((one, other) for one, other in numbers.tolist())


def _optional_length(fields: Any, name: str) -> float | None:
    return None if fields.get(name) is None else checked_length(fields[name], name)


def measure_fields(level: Level) -> dict[str, object]:
    places = level.places
    return {
        "verdict": level.verdict,
        "gap": level.gap,
        "intrusion": level.intrusion,
        "provisional": level.provisional,
        "volume": level.volume,
        "buried": level.buried,
        "curve_length": level.curve_length,
        "places": places and {name: rows.tolist() for name, rows in vars(places).items()},
    }


def acceptance_fields(acceptance: Acceptance, b: str) -> dict[str, object]:
    """`b` is the name that the entry which holds these has for its `b`."""
    level, note = acceptance
    spells = level.spells and level.spells._asdict()
    over_time = {"spells": spells, "most_buried": level.most_buried}
    return {**measure_fields(level), "swapped": level.b not in (b, ""), **over_time, "note": note}


def read_acceptance(fields: Any, a: str, b: str) -> Acceptance:
    """The inverse of `acceptance_fields`, for an entry with these names."""
    level = read_level(fields)._replace(b=a if fields.get("swapped") else b)
    if spells := fields.get("spells"):
        scanned, *intervals = read_number_pairs([spells["scanned"], *spells["intervals"]], "spells")
        worst_frame = read_number(spells["worst_frame"], "worst_frame")
        level = level._replace(spells=Spells(tuple(intervals), scanned, worst_frame))
    return Acceptance(level, str(fields["note"]))


def read_level(fields: Any) -> Level:
    """The inverse of `measure_fields`."""
    if fields["verdict"] not in VERDICTS:
        raise ValueError(f"{fields['verdict']!r} is not a verdict")
    gap, intrusion = (checked_length(fields[name], name) for name in ("gap", "intrusion"))
    optional: dict[str, Any] = {
        name: _optional_length(fields, name) for name in ("volume", "buried", "most_buried", "curve_length")
    }
    places = None
    if stored := fields.get("places"):
        axes, anchors = (checked_array(stored[name], name).reshape(3, 3) for name in ("axes", "anchors"))
        places = Places(axes, anchors, checked_array(stored["boxes"], "boxes").reshape(-1, 7))
    return Level(
        fields["verdict"], gap, intrusion, bool(fields.get("provisional")), places=places, **optional
    )


def read_rule(fields: Any) -> Rule:
    """The inverse of `dataclasses.asdict`."""
    limits = (_optional_length(fields, name) for name in ("max_intrusion", "max_buried"))
    return Rule(fields["a"], fields["b"], *limits)


def region_fields(region: Region) -> dict[str, object]:
    arrays = {name: numbers_text(getattr(region, name)) for name in ("triangles", "curve", "box")}
    visited = {"visited": numbers_text(region.visited)} if len(region.visited) > len(region.triangles) else {}
    return {"number": region.number, "mesh_size": region.mesh_size, **arrays, **visited}


def read_region(fields: Any) -> Region | None:
    """The inverse of `region_fields`."""
    if fields is None:
        return None
    number, size = (int(read_number(fields[name], name)) for name in ("number", "mesh_size"))
    curve, box = (checked_array(fields[name].split(), name) for name in ("curve", "box"))
    triangles, visited = (
        checked_array(fields.get(name, fields["triangles"]).split(), name)
        for name in ("triangles", "visited")
    )
    if number < 1 or not all(
        len(each) and 0 <= each.min() <= each.max() < size < 2**31 for each in (triangles, visited)
    ):
        raise ValueError("a region's number or triangles are out of range")
    return Region(
        number,
        triangles.astype(np.int32),
        curve.reshape(-1, 2, 3),
        box.reshape(2, 3),
        size,
        visited.astype(np.int32),
    )


def site_fields(site: Site) -> dict[str, object]:
    fields = {
        "matrix": numbers_text(site.matrix[:3]),
        "outline": numbers_text(site.outline),
        "kin": site.kin,
        "frame": site.frame,
    }
    fields |= {} if site.holder is None else {"holder": numbers_text(site.holder[:3])}
    return fields | ({} if math.isinf(site.leeway) else {"leeway": site.leeway})


def read_site(fields: Any) -> Site:
    """The inverse of `site_fields`."""

    def rows(name: str, width: int) -> Floats:
        return checked_array(fields[name].split(), name).reshape(3, width)

    def matrix(name: str) -> Floats:
        return np.vstack([rows(name, 4), (0, 0, 0, 1)])

    holder = matrix("holder") if "holder" in fields else None
    kin, frame = (read_number(fields[name], name) for name in ("kin", "frame"))
    leeway = checked_length(fields["leeway"], "leeway") if "leeway" in fields else math.inf
    return Site(matrix("matrix"), rows("outline", 6), holder, int(kin), frame, leeway)
