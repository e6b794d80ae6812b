"""How each verdict looks and reads. Each has a shape of its own, so that colour is never the only cue."""

from typing import TYPE_CHECKING, Literal, NamedTuple

import bpy
import numpy as np

from ...core import Finding
from ...core.results import format_share
from ..ui.drawing import colors
from ..ui.units import format_distance, format_volume
from .contact import BodyByName, inner_and_outer

if TYPE_CHECKING:
    from bpy.stub_internal.rna_enums import IconItems


class Look(NamedTuple):
    label: str
    meaning: str
    icon: "IconItems"
    color: colors.Color
    marker: Literal["DOT", "SQUARE", "DIAMOND", "TRIANGLE"]


UNMEASURED = "…"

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
    "floating": Look("Floating", "Nothing holds it up", "TRIA_UP_BAR", colors.WHITE, "TRIANGLE"),
}


def measure(finding: Finding, scene: bpy.types.Scene) -> str:
    """The intrusion of a clash, or the gap."""
    if finding.verdict == "duplicate":
        return "same"
    if finding.verdict == "touching":
        return "unsure" if finding.undecided else "touch"
    return intrusion_text(finding, scene) if finding.is_clash else format_distance(finding.gap, scene)


def intrusion_text(finding: Finding, scene: bpy.types.Scene) -> str:
    return "≥ " * finding.provisional + format_distance(finding.intrusion, scene)


def push_text(finding: Finding, scene: bpy.types.Scene) -> str:
    """A provisional push is one that Live has carried over from before a move, so a shorter may exist."""
    assert finding.push is not None
    return "≤ " * finding.provisional + format_distance(float(np.linalg.norm(finding.push)), scene)


def volume_text(finding: Finding, scene: bpy.types.Scene) -> str:
    if finding.region:
        return "self"
    if finding.volume is None:
        return UNMEASURED if finding.provisional else "surface"
    return format_volume(finding.volume, scene)


def buried_text(finding: Finding) -> str:
    if finding.region:
        return "self"
    return UNMEASURED if finding.buried is None else format_share(finding.buried)


def figures(finding: Finding, scene: bpy.types.Scene) -> dict[str, str]:
    """All that is measured of a pair, by label."""
    if not finding.is_clash:
        return {"Gap": format_distance(finding.gap, scene)}
    if finding.region:
        return {
            "Intrusion": intrusion_text(finding, scene),
            "Curve": format_distance(finding.region.length, scene),
        }
    texts = {
        "Intrusion": intrusion_text(finding, scene),
        "Volume": volume_text(finding, scene),
        "Buried": buried_text(finding),
    }
    return texts if finding.push is None else texts | {"Push": push_text(finding, scene)}


def sentence(finding: Finding, body: BodyByName, collections: tuple[str, ...]) -> str:
    names = {name: name for name in (finding.a, finding.b)}
    names |= {name: f"{name} (in {collection})" for name, collection in zip(names, collections, strict=False)}
    if finding.floating:
        verb = "floats" if len(finding.floating.objects) == 1 else "float"
        return f"{finding.b_text} {verb}, nearest to {finding.a_text}"
    if finding.region:
        return f"{finding.a} passes through itself"
    if finding.undecided:
        return f"{names[finding.b]} may touch or penetrate {names[finding.a]}"
    if finding.verdict == "contained":
        inner, outer = inner_and_outer(body(finding.a), body(finding.b))
        return f"{names[inner.name]} is inside {names[outer.name]}"
    verbs = {"penetrating": "penetrates", "duplicate": "duplicates", "touching": "touches", "near": "is near"}
    return f"{names[finding.b]} {verbs[finding.verdict]} {names[finding.a]}"
