"""What `elbowroom check` prints."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from ...core import world_bounds
from ...core.base import Floats
from ...core.formats import verdict_text
from ...core.results import PASSING_REASONS, VERDICTS, AnimatedFinding, Finding, ScanResult, Skipped
from ...core.world import Body
from ..scene.omissions import COLLIDER
from ..scene.unevaluated import NEEDS_PYTHON
from ..ui.wording import frame_text, intervals_text, listed, unproven_text
from .model import Model
from .terminal import table

_SEEN_AS = {"mesh": "meshes", "hull": "convex hulls", "physics": "collision shapes"}
_FIGURES = "Intrusion", "Volume", "B buried", "Gap", "Push B by"
_MOST_SKIPPED = 10
_MOST_RESOLVED = 10
_MOST_INTERVALS = 3


def opening(
    model: Model, bodies: list[Body], shape: str, tolerance: float | None, clearance: float
) -> list[str]:
    """The model's size and the lengths as they were understood, so that a slip in units shows."""

    def understood(length: float) -> str:
        return f"{model.format_length(length)} ({length:g} units)"

    size = " x ".join(map(model.format_length, _size(bodies)))
    return [
        f"Model      {model.name}: {len(bodies)} {_SEEN_AS[shape]}",
        f"Size       {size} ({model.unit_text})",
        f"Tolerance  {'automatic, for each pair' if tolerance is None else understood(tolerance)}",
        f"Clearance  {understood(clearance) if clearance else 'none'}",
        "",
    ]


def results(result: ScanResult) -> list[str]:
    """What does not fail the check is only counted: accepted, allowed and known pairs, and mere contact."""
    failures = result.failures()
    lines = [*_findings_table(result, failures), ""] if failures else []
    resolved = result.resolved()
    lines += [f"Resolved: {key.text}" for key in resolved[:_MOST_RESOLVED]]
    tally = result.tally()
    tally = tally and f": {tally}"
    lines += [f"Rule: {text}" for text in result.rule_texts()]
    lines += skipped_lines(result.skipped)
    lines += [f"Note: {note}" for note in (*result.notices, *_cautions(result))]
    if not (timeline := result.timeline):
        return [*lines, _summary(result.findings) + tally]
    lines += [f"Note: {unproven_text(timeline.unproven)}"] if timeline.unproven else []
    return [*lines, f"{_summary(result.findings)} in {timeline.text}{tally}"]


def skipped_lines(skipped: Sequence[Skipped]) -> list[str]:
    """Colliders are left to a note. What changes the status comes before what does not."""
    shown = [each for each in skipped if each.reason != COLLIDER]
    shown.sort(key=lambda each: each.reason in PASSING_REASONS)
    lines = [f"Skipped: {each.name} {each.reason}" for each in shown[:_MOST_SKIPPED]]
    if len(shown) > _MOST_SKIPPED:
        lines.append(f"Skipped: {len(shown) - _MOST_SKIPPED} more, which a report lists")
    return lines


def notices_on(skipped: Sequence[Skipped]) -> list[str]:
    texts = []
    if names := [each.name for each in skipped if each.reason == COLLIDER]:
        texts.append(f"Left out as colliders, by their names: {listed(names, 5)}.")
    if names := [each.name for each in skipped if each.reason.endswith(NEEDS_PYTHON)]:
        texts.append(
            f"The model's scripts are never run, so drivers that need Python were not evaluated (on "
            f"{listed(names, 5)}). Bake them to keys, or trust the file in Blender and scan it there."
        )
    return texts


def _findings_table(result: ScanResult, findings: list[Finding]) -> list[str]:
    def row(finding: Finding) -> dict[str, str]:
        cells = {
            "Verdict": verdict_text(finding),
            "A": finding.a_text,
            "B": finding.b_text,
            "Clip": finding.clip,
        }
        if (status := result.review.status(finding)) != "open":
            cells["Status"] = status
        cells |= {column: text for column, (_, text) in result.figures(finding).items()}
        if finding.push is not None and (length := float(np.linalg.norm(finding.push))):
            cells["Along"] = _direction(finding.push / length)
        if isinstance(finding, AnimatedFinding):
            cells["Worst at"] = frame_text(finding.worst_frame)
            cells["Frames"] = intervals_text(finding.frames, _MOST_INTERVALS)
        return cells

    rows = [row(finding) for finding in findings]
    lengths = [column for column in _FIGURES if any(column in cells for cells in rows)]
    columns = ["Verdict", "A", "B", *lengths, *(["Along"] if "Push B by" in lengths else [])]
    columns += [
        column
        for column in ("Clip", "Worst at", "Frames", "Status")
        if any(cells.get(column) for cells in rows)
    ]
    body = [[cells.get(column, "") for column in columns] for cells in rows]
    return table([columns, *body], align_right=[columns.index(column) for column in lengths])


def _direction(unit: Floats) -> str:
    rounded = unit.round(2) + 0.0
    if np.count_nonzero(rounded) == 1:
        axis = int(np.abs(rounded).argmax())
        return ("+" if rounded[axis] > 0 else "-") + "XYZ"[axis]
    return "({:.2f}, {:.2f}, {:.2f})".format(*rounded)


def _cautions(result: ScanResult) -> list[str]:
    findings, cautions = result.findings, []
    if any(finding.assumed for finding in findings):
        cautions.append(
            "'assumed' means that the outer object has holes, or no bottom, and was taken to be solid. "
            "If it is a room, a tube or a sky, name it with --hollow."
        )
    if raised := [finding.tolerance for finding in findings if finding.precision_limited]:
        cautions.append(
            f"Precision limits the tolerance of {_count(len(raised), 'pair', 'pairs')}, to as much as "
            f"{result.format_length(max(raised))}: coordinates are coarser far from the origin."
        )
    return cautions


def _summary(findings: Sequence[Finding]) -> str:
    clashes = sum(finding.is_clash for finding in findings)
    counts = Counter("undecided" if finding.undecided else finding.verdict for finding in findings)
    details = ", ".join(f"{counts[word]} {word}" for word in (*VERDICTS, "undecided") if counts[word])
    none = "No certain clashes" if counts["undecided"] else "No clashes"
    headline = _count(clashes, "clash", "clashes") if clashes else none
    return f"{headline} ({details})" if details else headline


def _size(bodies: list[Body]) -> Floats:
    sharing: defaultdict[int, list[Body]] = defaultdict(list)
    for body in bodies:
        sharing[id(body.shape)].append(body)
    boxes = [
        world_bounds(group[0].shape, np.array([body.matrix for body in group])) for group in sharing.values()
    ]
    corners = np.concatenate([box.center + side * box.extents for box in boxes for side in (-1, 1)])
    size: Floats = np.ptp(corners, axis=0)
    return size


def _count(number: int, one: str, many: str) -> str:
    return f"{number} {one if number == 1 else many}"
