"""Accepting findings, and taking that back."""

from dataclasses import replace
from typing import Any, NamedTuple

import bpy
from bpy.props import BoolProperty, StringProperty

from ....core import Finding
from ....core.base import finish
from ....core.results import Acceptance, Level
from ....core.scan import Scanner
from ...findings import results
from ...findings.notices import counted
from ...findings.standing import InstanceOf, key_of
from ...scene.reading import SceneBodies
from ...scene.stored_review import StoredReview, read_review
from ...ui.job_operator import Outcome
from ..animation import results as animated_results
from .editing import NOT_REMEMBERED, UNSEEN, ReviewOperator


class _Picked(NamedTuple):
    findings: list[Finding]
    instance: InstanceOf
    still: results.Results | None


class _OnFindings(ReviewOperator):
    a: StringProperty(description="With b, a pair's names. Left out, it is the chosen row", options=UNSEEN)  # type: ignore[valid-type]
    b: StringProperty(options=UNSEEN)  # type: ignore[valid-type]
    all_listed: BoolProperty(description="Every row that the list shows", options=UNSEEN)  # type: ignore[valid-type]
    animated: BoolProperty(description="Of the animation scan, if there are both", options=UNSEEN)  # type: ignore[valid-type]

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Scan this scene first")
        return bool(results.shown_in(context) or animated_results.shown_in(context))

    def pick(self, context: bpy.types.Context) -> _Picked:
        still, moving = results.shown_in(context), animated_results.shown_in(context)
        if moving and (self.animated or not still):
            every = list(moving.take.timeline.findings)
            findings = self._among(every, list(moving.rows), moving.chosen_finding)
            return _Picked(findings, moving.take.instances.__getitem__, None)
        assert still
        listed = [still.findings[pair] for pair in still.rows]
        findings = self._among(
            list(still.findings.values()), listed, still.chosen and still.findings[still.chosen]
        )
        return _Picked(findings, still.instance, still)

    def _among(self, every: list[Any], listed: list[Any], chosen: Any) -> list[Finding]:
        if self.a or self.b:
            if named := [finding for finding in every if {finding.a, finding.b} == {self.a, self.b}]:
                return named
            raise ValueError(f"The last scan has no finding of {self.a!r} and {self.b!r}")
        if self.all_listed and listed:
            return listed
        if chosen and not self.all_listed:
            return [chosen]
        raise ValueError("Choose a finding in the list first" if listed else "The list is empty")


class ELBOWROOM_OT_accept_finding(_OnFindings):
    """Mark this as intended. It leaves the list, and fails no check unless it gets worse"""

    bl_idname = "elbowroom.accept_finding"
    bl_label = "Accept Finding"

    note: StringProperty(name="Note", description="Why it is as it should be", options=NOT_REMEMBERED)  # type: ignore[valid-type]

    def invoke(self, context: Any, event: bpy.types.Event) -> Outcome:
        try:
            findings, instance, _ = self.pick(context)
        except ValueError as error:
            return self.refuse(error)
        title = f"Accept {counted(len(findings), 'Finding', 'Findings')}"
        if len(findings) == 1:
            title = f"Accept {findings[0].b} and {findings[0].a}"
            earlier = read_review(context.scene).accepted.get(key_of(findings[0], instance))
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
        findings, instance, still = self.pick(context)
        if still:
            findings = _refined(still, findings)
        accepted = dict(stored_review.accepted)
        for finding in findings:
            key = key_of(finding, instance)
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
        findings, instance, _ = self.pick(context)
        keys = {key_of(finding, instance) for finding in findings}
        return replace(
            stored_review,
            accepted={key: each for key, each in stored_review.accepted.items() if key not in keys},
        )


def _refined(current: results.Results, findings: list[Finding]) -> list[Finding]:
    """A depth is rough until its push is found. Accepted like that, it would soon seem to be worse."""
    rough = {
        frozenset((each.a, each.b))
        for each in findings
        if each.is_clash and (each.push is None or current.is_refining)
    }
    if not rough:
        return findings
    whole, names = current.reading, frozenset[str]().union(*rough)
    rows = [row for row, body in enumerate(whole.bodies) if body.name in names]
    columns: Any = whole.bodies, whole.instances
    part: Any = ([column[row] for row in rows] for column in columns)
    scanner = Scanner()
    again = [
        each
        for each in finish(current.request.scan(SceneBodies(*part), scanner))
        if {each.a, each.b} in rough
    ]
    refined = {frozenset((each.a, each.b)): each for step in scanner.refine(again) for each in step}
    return [refined.get(frozenset((each.a, each.b)), each) for each in findings]
