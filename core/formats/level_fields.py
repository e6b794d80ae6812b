"""Measures and sites as plain fields and back, as a JSON report and a .blend's review both store them."""

import math
from typing import Any

import numpy as np

from ..base import Floats, Ints, checked_array, checked_length
from ..results import VERDICTS, Acceptance, Level, Places, Region, Rule, Site, Spells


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
        intervals = tuple((float(first), float(last)) for first, last in spells["intervals"])
        first, last = map(float, spells["scanned"])
        level = level._replace(spells=Spells(intervals, (first, last), float(spells["worst_frame"])))
    return Acceptance(level, str(fields["note"]))


def read_level(fields: Any) -> Level:
    """The inverse of `measure_fields`. Raises ValueError for a field that makes no sense."""
    if fields["verdict"] not in VERDICTS:
        raise ValueError(f"{fields['verdict']!r} is not a verdict")
    gap, intrusion = (checked_length(fields[name], name) for name in ("gap", "intrusion"))
    optional: dict[str, Any] = {
        name: None if fields.get(name) is None else checked_length(fields[name], name)
        for name in ("volume", "buried", "most_buried", "curve_length")
    }
    places = None
    if stored := fields.get("places"):
        axes, anchors = (checked_array(stored[name], name).reshape(3, 3) for name in ("axes", "anchors"))
        places = Places(axes, anchors, checked_array(stored["boxes"], "boxes").reshape(-1, 7))
    level = Level(fields["verdict"], gap, intrusion, bool(fields.get("provisional")))
    return level._replace(places=places, **optional)


def read_rule(fields: Any) -> Rule:
    """The inverse of `dataclasses.asdict`. Raises ValueError for a field that makes no sense."""
    return Rule(fields["a"], fields["b"], fields.get("max_intrusion"), fields.get("max_buried"))


def _text(numbers: Floats | Ints) -> str:
    """Numbers are joined into text, since an indented report would give each of them a line."""
    return " ".join(f"{number:.9g}" for number in numbers.ravel().tolist())


def region_fields(region: Region) -> dict[str, object]:
    arrays = {name: _text(getattr(region, name)) for name in ("triangles", "curve", "box")}
    visited = {"visited": _text(region.visited)} if len(region.visited) > len(region.triangles) else {}
    return {"number": region.number, "mesh_size": region.mesh_size, **arrays, **visited}


def read_region(fields: Any) -> Region | None:
    """The inverse of `region_fields`. Raises ValueError for a field that makes no sense."""
    if fields is None:
        return None
    number, size = int(fields["number"]), int(fields["mesh_size"])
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
        "matrix": _text(site.matrix[:3]),
        "outline": _text(site.outline),
        "kin": site.kin,
        "frame": site.frame,
    }
    fields |= {} if site.holder is None else {"holder": _text(site.holder[:3])}
    return fields | ({} if math.isinf(site.leeway) else {"leeway": site.leeway})


def read_site(fields: Any) -> Site:
    """The inverse of `site_fields`. Raises ValueError for a field that makes no sense."""

    def rows(name: str, width: int) -> Floats:
        return checked_array(fields[name].split(), name).reshape(3, width)

    def matrix(name: str) -> Floats:
        return np.vstack([rows(name, 4), (0, 0, 0, 1)])

    holder = matrix("holder") if "holder" in fields else None
    numbers = int(fields["kin"]), float(fields["frame"]), float(fields.get("leeway", math.inf))
    return Site(matrix("matrix"), rows("outline", 6), holder, *numbers)
