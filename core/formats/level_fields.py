"""A pair's measures as plain fields and back, as a JSON report and a .blend's review both store them."""

from typing import Any

from ..base import checked_array, checked_length
from ..results import VERDICTS, Acceptance, Level, Places, Spells


def measure_fields(level: Level) -> dict[str, object]:
    places = level.places
    return {
        "verdict": level.verdict,
        "gap": level.gap,
        "intrusion": level.intrusion,
        "provisional": level.provisional,
        "volume": level.volume,
        "buried": level.buried,
        "places": places and {name: rows.tolist() for name, rows in vars(places).items()},
    }


def acceptance_fields(acceptance: Acceptance, b: str) -> dict[str, object]:
    """`b` is the name that the entry which holds these has for its `b`."""
    level, note = acceptance
    spells = level.spells and level.spells._asdict()
    return {**measure_fields(level), "swapped": level.b not in (b, ""), "spells": spells, "note": note}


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
    volume, buried = (
        None if fields.get(name) is None else checked_length(fields[name], name)
        for name in ("volume", "buried")
    )
    places = None
    if stored := fields.get("places"):
        axes, anchors = (checked_array(stored[name], name).reshape(3, 3) for name in ("axes", "anchors"))
        places = Places(axes, anchors, checked_array(stored["boxes"], "boxes").reshape(-1, 7))
    return Level(
        fields["verdict"], gap, intrusion, bool(fields.get("provisional")), "", volume, buried, places
    )
