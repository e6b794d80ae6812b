"""Accepting findings, and taking that back."""

from dataclasses import replace
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty

from ....core import Finding
from ....core.base import finish
from ....core.results import Acceptance, FindingKey, Level
from ....core.scan import Scanner
from ...findings.kept import KeptScan, StillScan
from ...findings.operators import OnEitherScan
from ...findings.status import key_of
from ...scene.reading import SceneBodies
from ...scene.stored_review import StoredReview, read_review
from ...ui.job_operator import Outcome
from ...ui.wording import counted
from .editing import NOT_REMEMBERED, UNSEEN, ReviewOperator


class _OnFindings(OnEitherScan, ReviewOperator):
    a: StringProperty(description="With b, a pair's names. Left out, it is the chosen row", options=UNSEEN)  # type: ignore[valid-type]
    b: StringProperty(options=UNSEEN)  # type: ignore[valid-type]
    all_listed: BoolProperty(description="Every row that the list shows", options=UNSEEN)  # type: ignore[valid-type]

    def pick(self, context: bpy.types.Context) -> tuple[KeptScan, list[Finding]]:
        current = self.scan_meant(context)
        current.tracker.catch_up()
        if self.a or self.b:
            key = FindingKey.of(self.a, self.b)
            if named := [finding for finding in current.findings.values() if finding.key == key]:
                return current, named
            raise ValueError(f"The last scan has no finding of {self.a!r} and {self.b!r}")
        if pairs := current.rows if self.all_listed else [current.chosen] if current.chosen else []:
            return current, [current.findings[pair] for pair in pairs]
        raise ValueError("Choose a finding in the list first" if current.rows else "The list is empty")


class ELBOWROOM_OT_accept_finding(_OnFindings):
    """Mark this as intended. It leaves the list, and fails no check unless it gets worse"""

    bl_idname = "elbowroom.accept_finding"
    bl_label = "Accept Finding"

    note: StringProperty(name="Note", description="Why it is as it should be", options=NOT_REMEMBERED)  # type: ignore[valid-type]

    def invoke(self, context: Any, event: bpy.types.Event) -> Outcome:
        try:
            current, findings = self.pick(context)
        except ValueError as error:
            return self.refuse(error)
        title = f"Accept {counted(len(findings), 'Finding', 'Findings')}"
        if len(findings) == 1:
            title = f"Accept {findings[0].b} and {findings[0].a}"
            earlier = read_review(context.scene).accepted.get(key_of(findings[0], current.instance))
            if earlier and not self.properties.is_property_set("note"):
                self.note = earlier.note
        outcome: Outcome = context.window_manager.invoke_props_dialog(
            self, width=360, title=title, confirm_text="Accept", translate=False
        )
        return outcome

    def draw(self, context: bpy.types.Context) -> None:
        assert self.layout
        self.layout.activate_init = True
        self.layout.prop(self, "note", text="", placeholder="Why is it intended?")

    def edit(self, context: bpy.types.Context, stored_review: StoredReview) -> StoredReview:
        current, findings = self.pick(context)
        current.require_unchanged(findings)
        if isinstance(current, StillScan):
            findings = _refined(current, findings)
        accepted = dict(stored_review.accepted)
        for finding in findings:
            key = key_of(finding, current.instance)
            level, note = accepted.get(key) or Acceptance(Level.of(finding), "")
            if level.is_exceeded_by(finding):  # To edit a note must not move what "worse" is measured from.
                level = Level.of(finding)
            accepted[key] = Acceptance(level, self.note if self.properties.is_property_set("note") else note)
        return replace(stored_review, accepted=accepted)


class ELBOWROOM_OT_reopen_finding(_OnFindings):
    """Take back the acceptance of this finding, and its note"""

    bl_idname = "elbowroom.reopen_finding"
    bl_label = "Reopen Finding"

    def edit(self, context: bpy.types.Context, stored_review: StoredReview) -> StoredReview:
        current, findings = self.pick(context)
        keys = {key_of(finding, current.instance) for finding in findings}
        return replace(
            stored_review,
            accepted={key: each for key, each in stored_review.accepted.items() if key not in keys},
        )


def _refined(current: StillScan, findings: list[Finding]) -> list[Finding]:
    """A depth is rough until its push is found. Accepted like that, it would soon seem to be worse."""
    rough = {each.key for each in findings if each.provisional}
    if not rough:
        return findings
    whole, names = current.reading, {name for key in rough for name in key}
    rows = [row for row, body in enumerate(whole.bodies) if body.name in names]
    columns: Any = whole.bodies, whole.instances
    part: Any = ([column[row] for row in rows] for column in columns)
    scanner = Scanner()
    again = [each for each in finish(current.request.scan(SceneBodies(*part), scanner)) if each.key in rough]
    refined = {each.key: each for step in scanner.refine(again) for each in step}
    return [refined.get(each.key, each) for each in findings]
