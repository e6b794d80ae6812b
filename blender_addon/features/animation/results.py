"""The latest animation scan. It is kept until it is cleared, replaced, or another file is opened."""

import weakref
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import bpy

from ....core import Finding
from ....core.results import AnimatedFinding, Report, undecided_text
from ...findings import results as still_results
from ...findings.animated_pictures import draw_worst_moments
from ...findings.animated_scan import Take
from ...findings.notices import OUTDATED, clashes_text
from ...findings.standing import ReviewStatus
from ...findings.verdicts import sentence
from ...scene.request import Request
from ...scene.stored_review import StoredReview, read_review
from ...ui.drawing import redraw_viewports
from ...ui.units import format_length, metres_per_unit
from ...ui.wording import unproven_text


@dataclass
class Results:
    request: Request
    take: Take
    scene: int  # Its `session_uid`.
    still_before: "weakref.ref[still_results.Results] | None"
    chosen: int | None = None  # A place in `rows`.
    is_outdated: bool = False

    def __post_init__(self) -> None:
        self.rows: list[AnimatedFinding] = []
        self.apply(StoredReview())

    def apply(self, stored_review: StoredReview, with_accepted: bool = False) -> None:
        """Work out the rows. The chosen pair stays chosen if it is still among them."""
        findings, chosen = self.take.timeline.findings, self.chosen_finding
        self.standing = ReviewStatus.of(
            findings, self.take.instances.__getitem__, self.request.clearance, stored_review
        )
        listed = self.standing.listed(findings, with_accepted)
        self.rows = [each for each in listed if each.is_clash or each.undecided or self.request.clearance]
        self.chosen = self.rows.index(chosen) if chosen and chosen in self.rows else None
        self.rows.sort(key=lambda finding: finding.verdict == "touching")  # Mostly things at rest.
        self.clashes = sum(finding.is_clash for finding in self.standing.listed(findings))

    @property
    def chosen_finding(self) -> AnimatedFinding | None:
        return None if self.chosen is None else self.rows[self.chosen]

    def sentence(self, finding: AnimatedFinding) -> str:
        return sentence(finding, self.take.bodies.__getitem__, self.collections_of(finding))

    def collections_of(self, finding: Finding) -> tuple[str, ...]:
        return self.request.scope.collections_of(self.take.instances.__getitem__, finding)

    def headline(self) -> str:
        found = clashes_text(self.clashes, self.standing, self.take.timeline.findings)
        return f"{found} in frames {self.take.timeline.first} to {self.take.timeline.last}"

    def warnings(self) -> list[str]:
        take = self.take
        texts = (
            [] if take.has_a_pair else ["Nothing to compare: a scan needs two visible objects with faces."]
        )
        if broken := [skipped for skipped in take.skipped if skipped.is_broken]:
            others = f", and {len(broken) - 1} more could not be checked" if len(broken) > 1 else ""
            texts.append(f"{broken[0].name} {broken[0].reason}{others}.")
        if undecided := self.standing.undecided(take.timeline.findings):
            texts.append(undecided_text(undecided))
        if take.timeline.unproven:
            texts.append(unproven_text(take.timeline.unproven))
        if self.standing.stored_review.problem:
            texts.append(self.standing.stored_review.problem)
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
    findings, stored_review = take.timeline.findings, read_review(context.scene)
    standing = ReviewStatus.of(findings, take.instances.__getitem__, request.clearance, stored_review)
    context.evaluated_depsgraph_get()  # Reports edits that are still pending.
    return Report(
        model=Path(bpy.data.filepath).name or "untitled",
        metres_per_unit=metres_per_unit(context.scene),
        tolerance=request.tolerance,
        clearance=request.clearance,
        findings=standing.listed(findings, with_accepted=True),
        skipped=take.skipped,
        shape=request.shape.lower(),
        notices=list(dict.fromkeys(current.warnings() + stored_review.notices())),
        animation=take.animation(),
        review=standing.review,
        collections_of=current.collections_of,
        format_length=partial(format_length, scene=context.scene),
        # After an edit they would not show what was found.
        draw_pictures=None if current.is_outdated else partial(draw_worst_moments, request.read),
    )
