"""How each verdict looks and reads. Each has a shape of its own, so that colour is never the only cue."""

from typing import TYPE_CHECKING, Literal, NamedTuple

import bpy

from ...core import Finding
from ..ui.drawing import colors
from ..ui.units import format_length
from .contact import BodyByName, inner_and_outer

if TYPE_CHECKING:
    from bpy.stub_internal.rna_enums import IconItems


class Look(NamedTuple):
    label: str
    meaning: str
    icon: "IconItems"
    color: colors.Color
    marker: Literal["DOT", "SQUARE", "DIAMOND", "TRIANGLE"]


LOOKS = {
    "penetrating": Look(
        "Penetrating", "One reaches into the other", "SELECT_INTERSECT", colors.RED, "DIAMOND"
    ),
    "contained": Look("Contained", "One lies wholly inside the other", "PROP_CON", colors.PINK, "SQUARE"),
    "duplicate": Look(
        "Duplicate", "The same surface in the same place", "DUPLICATE", colors.YELLOW, "TRIANGLE"
    ),
    "touching": Look("Touching", "In contact, within the tolerance", "SNAP_ON", colors.GREEN, "DOT"),
    "near": Look("Near", "Apart, but closer than the clearance", "ARROW_LEFTRIGHT", colors.BLUE, "DOT"),
}


def measure(finding: Finding, scene: bpy.types.Scene) -> str:
    """The one figure that a row has room for: the depth of a clash, or the gap."""
    if finding.verdict == "duplicate":
        return "same"
    if finding.verdict == "touching":
        return "unsure" if finding.undecided else "touch"
    return format_length(finding.intrusion if finding.is_clash else finding.gap, scene)


def sentence(finding: Finding, body: BodyByName, collections: tuple[str, ...]) -> str:
    names = {name: name for name in (finding.a, finding.b)}
    names |= {name: f"{name} (in {collection})" for name, collection in zip(names, collections, strict=False)}
    if finding.undecided:
        return f"{names[finding.b]} may touch or penetrate {names[finding.a]}"
    if finding.verdict == "contained":
        inner, outer = inner_and_outer(body(finding.a), body(finding.b))
        return f"{names[inner.name]} is inside {names[outer.name]}"
    verbs = {"penetrating": "penetrates", "duplicate": "duplicates", "touching": "touches", "near": "is near"}
    return f"{names[finding.b]} {verbs[finding.verdict]} {names[finding.a]}"
