"""What is new, worse or resolved since the scan before."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import bpy

from ...core import Finding
from ...core.results import FindingKey, Level, Review, Status, faults, match_findings
from ..scene.census import SceneCensus
from ..scene.reading import SceneBodies
from ..scene.stored_review import StoredReview


class Comparison(NamedTuple):
    new: frozenset[FindingKey]
    worse: frozenset[FindingKey]
    resolved: tuple[FindingKey, ...]


class _Recognised(NamedTuple):
    earlier: Finding
    change: Status | Literal["resolved"]  # "known" if it is no worse.


class EarlierScan:
    """The faults of the scan before. To hide an object resolves nothing, and to delete it does.

    Live compares at each move, and recognising a pair is slow. So each finding is recognised only once, and
    one that the scanner has carried over is simply itself. Findings are hashed by identity.

    Args:
        findings: Those of the scan before.
        reading: Its bodies.
        now: The bodies of the new scan.
        clearance: That of both.
    """

    def __init__(
        self, findings: Iterable[Finding], reading: SceneBodies, now: SceneBodies, clearance: float
    ) -> None:
        assert bpy.context.scene
        self._census, self._clearance = SceneCensus(reading), clearance
        before, after = _objects_by_name(reading), _objects_by_name(now)
        unscanned = {obj.session_uid for obj in bpy.context.scene.objects}
        unscanned.difference_update(instance.owner for instance in now.instances)
        self._findings = [
            each
            for each in faults(findings, clearance)
            if before[each.a][0] not in unscanned and before[each.b][0] not in unscanned
        ]
        # The scanner goes by names, so it also carries a finding over to a copy that replaced an object.
        self._recognised = {
            each: _Recognised(each, "known")
            for each in self._findings
            if before[each.a] == after.get(each.a) and before[each.b] == after.get(each.b)
        }

    def compare(self, findings: Sequence[Finding], census: SceneCensus, review: StoredReview) -> Comparison:
        """`findings` are all that the review does not ignore."""
        gone = self._recognise(findings, census, review)
        since = Review(baseline={}, gone={each.key: Level.of(each) for each in gone})
        unmatched = faults((each for each in findings if each not in self._recognised), self._clearance)
        changes = [(finding, each.change) for finding, each in self._recognised.items()]
        changes += [(each, since.status(each)) for each in unmatched]
        new, worse, eased = (
            [each.key for each, change in changes if change == wanted]
            for wanted in ("new", "worse", "resolved")
        )
        return Comparison(frozenset(new), frozenset(worse), (*since.resolved([], self._clearance), *eased))

    def _recognise(
        self, findings: Sequence[Finding], census: SceneCensus, review: StoredReview
    ) -> list[Finding]:
        """Bring `_recognised` up to date. Returns the earlier findings that are gone."""
        present = set(findings)
        found = {finding: each for finding, each in self._recognised.items() if finding in present}
        claimed = {each.earlier for each in found.values()}
        others = [
            each
            for each in self._findings
            if each not in claimed and not review.ignores_finding(each, self._census)
        ]
        rest = {each.key: each for each in findings if each not in found}
        for key, (row, match) in match_findings(
            list(map(self._census.sighting, others)), rest, census
        ).items():
            finding, earlier = rest[key], others[row]
            since = Review(baseline={key: match.carry(Level.of(earlier), finding)})
            is_resolved = since.resolved([finding], self._clearance)
            found[finding] = _Recognised(earlier, "resolved" if is_resolved else since.status(finding))
            claimed.add(earlier)
        self._recognised = found
        return [each for each in others if each not in claimed]


def _objects_by_name(reading: SceneBodies) -> dict[str, tuple[int, int]]:
    """Each body's owner and source."""
    pairs = zip(reading.bodies, reading.instances, strict=True)
    return {body.name: (instance.owner, instance.source) for body, instance in pairs}
