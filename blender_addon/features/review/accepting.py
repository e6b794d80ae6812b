"""Accepting findings, and taking that back."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.props import BoolProperty, StringProperty

from ....core import Finding
from ....core.base import Job, Progress
from ....core.results import Acceptance, FindingKey, Level
from ....core.scan import Scanner
from ....core.world import all_but
from ...findings.kept import KeptScan, StillScan
from ...findings.operators import OnEitherScan
from ...scene.census import SceneCensus
from ...scene.reading import SceneBodies
from ...scene.stored_review import AcceptedPair, StoredReview
from ...ui.job_operator import JobOperator
from ...ui.operators import Outcome, refuse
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
            if named := [finding for finding in current.findings.values() if self._names(finding)]:
                return current, named
            raise ValueError(f"The last scan has no finding of {self.a!r} and {self.b!r}")
        if pairs := current.rows if self.all_listed else [current.chosen] if current.chosen else []:
            return current, [current.findings[pair] for row in pairs for pair in current.pairs_of(row)]
        raise ValueError("Choose a finding in the list first" if current.rows else "The list is empty")

    def _names(self, finding: Finding) -> bool:
        """Any one of a floating group's objects names it, alone or with what is nearest."""
        if finding.floating:
            names = {self.a, self.b} - {"", finding.floating.nearest}
            return len(names) == 1 and names <= set(finding.floating.objects)
        return finding.key.names == FindingKey.of(self.a, self.b).names


class ELBOWROOM_OT_accept_finding(_OnFindings, JobOperator):
    """Mark this as intended. It leaves the list, and fails no check unless it gets worse"""

    bl_idname = "elbowroom.accept_finding"
    bl_label = "Accept Finding"

    note: StringProperty(name="Note", description="Why it is as it should be", options=NOT_REMEMBERED)  # type: ignore[valid-type]

    def invoke(self, context: Any, event: bpy.types.Event) -> Outcome:
        try:
            current, findings = self.pick(context)
        except ValueError as error:
            return refuse(self, error)
        title = f"Accept {counted(len(findings), 'Finding', 'Findings')}"
        if len(findings) == 1:
            title = f"Accept {findings[0].key._replace(a=findings[0].b, b=findings[0].a).text}"
            earlier = current.status.review.acceptance(findings[0])
            if earlier and not self.properties.is_property_set("note"):
                self.note = earlier.note
        self.is_after_dialog = True
        outcome: Outcome = context.window_manager.invoke_props_dialog(
            self, width=360, title=title, confirm_text="Accept", translate=False
        )
        return outcome

    def draw(self, context: bpy.types.Context) -> None:
        assert self.layout
        self.layout.activate_init = True
        self.layout.prop(self, "note", text="", placeholder="Why is it intended?")

    def execute(self, context: bpy.types.Context) -> Outcome:
        return JobOperator.execute(self, context)

    def job(self, context: bpy.types.Context) -> Job[Outcome]:
        """Only clashes that the scan has not yet measured take any time."""
        current, findings = self.pick(context)
        current.require_unchanged(findings)
        self._chosen = current, (yield from measured(current, findings))
        return ReviewOperator.execute(self, context)

    def edit(self, context: bpy.types.Context, stored_review: StoredReview) -> StoredReview:
        current, findings = self._chosen
        current.require_unchanged(findings)
        census, every = SceneCensus(current.reading), {each.key: each for each in current.findings.values()}
        matches, accepted = stored_review.matches(every, census), dict(enumerate(stored_review.accepted))
        assert context.scene
        frame = context.scene.frame_float
        for finding, sighting in zip(findings, census.lone_sightings(findings, every.values()), strict=True):
            row, match = matches.get(finding.key) or (len(accepted), None)
            keys, level = (census.key(finding.a), census.key(finding.b)), Level.of(finding, frame)
            seen = sighting.sites, sighting.travels, finding.region, finding.clip
            pair, note = AcceptedPair(keys, Acceptance(level, ""), *seen), ""
            if match:
                earlier, note = accepted[row].acceptance
                # To edit a note must not move what "worse" is measured from.
                if not match.carry(earlier, finding).is_exceeded_by(finding):
                    pair = accepted[row]
                elif accepted[row].clip != finding.clip:  # That one still holds for the other clips.
                    row = len(accepted)
            note = self.note if self.properties.is_property_set("note") else note
            accepted[row] = pair._replace(acceptance=pair.acceptance._replace(note=note))
        return replace(stored_review, accepted=tuple(accepted.values()))


class ELBOWROOM_OT_reopen_finding(_OnFindings):
    """Take back the acceptance of this finding, and its note"""

    bl_idname = "elbowroom.reopen_finding"
    bl_label = "Reopen Finding"

    def edit(self, context: bpy.types.Context, stored_review: StoredReview) -> StoredReview:
        current, findings = self.pick(context)
        every = {each.key: each for each in current.findings.values()}
        matches = stored_review.matches(every, SceneCensus(current.reading))
        rows = {matches[each.key][0] for each in findings if each.key in matches}
        kept = (pair for row, pair in enumerate(stored_review.accepted) if row not in rows)
        return replace(stored_review, accepted=tuple(kept))


def measured(current: KeptScan, findings: list[Finding]) -> Job[list[Finding]]:
    """Accepted with provisional figures, a pair could grow worse unseen."""
    if not isinstance(current, StillScan):
        return findings
    rough = {each.key.names for each in findings if each.provisional}
    if not rough:
        return findings
    names = sorted({name for key in rough for name in key})
    part = SceneBodies(list(map(current.body, names)), list(map(current.instance, names)))
    rows = {name: row for row, name in enumerate(names)}
    others = all_but(np.array([(rows[a], rows[b]) for a, b in rough]).T)
    assert others
    part.can_collide = lambda first, second: ~others(first, second)
    scanner = Scanner()
    again = yield from replace(current.request, self_check=False).scan(part, scanner)
    final: dict[FindingKey, Finding] = {}
    for step in scanner.refine(again, push=False):
        final |= {each.key: each for each in step}
        yield Progress("Measuring", len(final) / len(rough))
    return [final.get(each.key, each) for each in findings]
