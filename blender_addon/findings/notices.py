"""What a user must know to read a scan's result rightly. The panel and the report say the same."""

import bpy

from ...core.results import CLASHES, undecided_text
from ..ui.units import format_distance
from ..ui.wording import counted, first_skipped, unproven_text
from .kept import KeptScan, StillScan

OUTDATED = "The scene has changed since this scan."


def headline(current: KeptScan) -> str:
    status, request = current.status, current.request
    count = sum(current.counts[verdict] for verdict in CLASHES)
    if current.is_outdated and not count:  # What was not scanned is not called clear.
        return "Checking the scene for changes" if current.tracker.is_checking else "Not scanned as it is now"
    kind = (
        "certain "
        if status.listed(current.undecided)
        else "open "
        if status.accepted or status.ignored or status.known or status.allowed
        else ""
    )
    found = counted(count, f"{kind}clash", f"{kind}clashes") if count else f"No {kind}clashes"
    if floating := current.counts["floating"]:
        found += f" and {floating:,} floating"
    if current.timeline:
        return f"{found} in {current.timeline.text}"
    things = {"MESH": "parts" if request.parts else "objects", "HULL": "hulls", "PHYSICS": "collision shapes"}
    if len(current.reading.bodies) == 1:
        return f"{found} in {current.reading.bodies[0].name}"
    return f"{found} among {len(current.reading.bodies):,} {things[request.shape]}"


def warnings(current: KeptScan, scene: bpy.types.Scene) -> list[str]:
    problem, undecided = current.status.stored_review.problem, current.status.listed(current.undecided)
    doubt = undecided_text(undecided) if undecided else ""
    if isinstance(current, StillScan):
        broken = counted(len(current.broken), "object is", "objects are")
        precision = (
            "Precision this far from the origin limits the tolerance to "
            f"{format_distance(current.coarsest_tolerance, scene)}. Smaller overlaps count as touching."
        )
        texts = [
            current.nothing_to_check,
            problem,
            f"{broken} broken and could not be checked." if current.broken else "",
            doubt,
            precision if current.coarsest_tolerance else "",
        ]
    else:
        assert current.timeline
        texts = [
            "" if current.has_a_pair else current.request.why_nothing_to_check(current.reading),
            f"{first_skipped(current.broken)}." if current.broken else "",
            doubt,
            unproven_text(current.timeline.unproven) if current.timeline.unproven else "",
            problem,
        ]
    return list(filter(None, texts))


def missing_pushes(current: StillScan) -> str:
    left = counted(current.pushes_left, "push", "pushes")
    return f"Finding {left}, worst first." if current.is_refining else f"Canceled with {left} still to find."
