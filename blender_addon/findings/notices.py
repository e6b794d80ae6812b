"""What a user must know to read a scan's result rightly. The panel and the report say the same."""

from collections.abc import Iterable

import bpy

from ...core.results import CLASHES, Finding, undecided_text
from ..ui.units import format_length
from .results import Results
from .standing import ReviewStatus

OUTDATED = "The scene has changed since this scan."


def counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"


def clashes_text(count: int, standing: ReviewStatus, findings: Iterable[Finding]) -> str:
    kind = "open " if standing.accepted or standing.ignored else ""
    kind = "certain " if standing.undecided(findings) else kind
    return counted(count, f"{kind}clash", f"{kind}clashes") if count else f"No {kind}clashes"


def headline(current: Results) -> str:
    clashes = sum(current.counts[verdict] for verdict in CLASHES)
    found = clashes_text(clashes, current.standing, current.undecided)
    request = current.request
    things = {"MESH": "parts" if request.parts else "objects", "HULL": "hulls", "PHYSICS": "collision shapes"}
    return f"{found} among {len(current.reading.bodies):,} {things[request.shape]}"


def warnings(current: Results, scene: bpy.types.Scene) -> list[str]:
    texts = [current.nothing_to_check] if current.nothing_to_check else []
    if current.standing.stored_review.problem:
        texts.append(current.standing.stored_review.problem)
    if current.broken:
        texts.append(
            f"{counted(current.broken, 'object is', 'objects are')} broken and could not be checked."
        )
    if undecided := current.standing.undecided(current.undecided):
        texts.append(undecided_text(undecided))
    if current.coarsest_tolerance:
        texts.append(
            "Precision this far from the origin limits the tolerance to "
            f"{format_length(current.coarsest_tolerance, scene)}. Smaller overlaps count as touching."
        )
    return texts


def missing_pushes(current: Results) -> str:
    left = counted(current.pushes_left, "push", "pushes")
    return f"Finding {left}, worst first." if current.is_refining else f"Canceled with {left} still to find."
