"""The latest animation scan. It is kept until it is cleared, replaced, or another file is opened."""

import weakref
from dataclasses import dataclass
from pathlib import Path

import bpy

from ...core.motion.records import AnimatedFinding
from ...core.report.report import Report
from ..clashes import results as still_results
from ..clashes.notices import OUTDATED, counted
from ..clashes.request import Request
from ..clashes.verdicts import sentence
from ..drawing import redraw_viewports
from ..units import metres_per_unit
from .scanning import Take
from .wording import unproven_text


@dataclass
class Results:
    request: Request
    take: Take
    scene: int  # Its `session_uid`.
    still_before: "weakref.ref[still_results.Results] | None"
    chosen: int | None = None  # A place in `rows`.
    is_outdated: bool = False

    def __post_init__(self) -> None:
        findings = self.take.timeline.findings
        self.rows = [finding for finding in findings if finding.is_clash or self.request.clearance]
        self.clashes = sum(finding.is_clash for finding in findings)

    @property
    def chosen_finding(self) -> AnimatedFinding | None:
        return None if self.chosen is None else self.rows[self.chosen]

    def sentence(self, finding: AnimatedFinding) -> str:
        return sentence(finding, self.take.bodies.__getitem__)

    def headline(self) -> str:
        found = counted(self.clashes, "clash", "clashes") if self.clashes else "No clashes"
        return f"{found} in frames {self.take.timeline.first} to {self.take.timeline.last}"

    def warnings(self) -> list[str]:
        take = self.take
        texts = (
            [] if take.has_a_pair else ["Nothing to compare: a scan needs two visible objects with faces."]
        )
        if broken := [skipped for skipped in take.skipped if skipped.is_broken]:
            others = f", and {len(broken) - 1} more could not be checked" if len(broken) > 1 else ""
            texts.append(f"{broken[0].name} {broken[0].reason}{others}.")
        if take.timeline.unproven:
            texts.append(unproven_text(take.timeline.unproven))
        return texts + [OUTDATED] * self.is_outdated


_latest: Results | None = None


def keep(results: Results | None) -> None:
    global _latest
    _latest = results
    redraw_viewports()


def latest() -> Results | None:
    return _latest


def shown_in(context: bpy.types.Context) -> Results | None:
    """The latest results, if they are of this scene."""
    return _latest if _latest and context.scene and context.scene.session_uid == _latest.scene else None


def report_if_latest(context: bpy.types.Context) -> Report | None:
    """The report of the animation scan, unless there is none or a still scan has come since."""
    current, still = shown_in(context), still_results.shown_in(context)
    if not current or (still and still is not (current.still_before and current.still_before())):
        return None
    assert context.scene
    request, take = current.request, current.take
    return Report(
        model=Path(bpy.data.filepath).name or "untitled",
        metres_per_unit=metres_per_unit(context.scene),
        tolerance=request.tolerance,
        clearance=request.clearance,
        findings=take.timeline.findings,
        skipped=take.skipped,
        shape=request.shape.lower(),
        notices=current.warnings(),
        animation=take.animation(),
    )
