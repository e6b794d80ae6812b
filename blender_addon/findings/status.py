"""How a scan's findings stand: accepted, allowed, ignored, or changed since the scan before."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import bpy

from ...core import Finding
from ...core.results import (
    FindingKey,
    Level,
    Review,
    Rule,
    RuleCount,
    Sighting,
    Status,
    faults,
    match_findings,
)
from ..scene.census import BodyKey, SceneCensus
from ..scene.reading import SceneBodies
from ..scene.rule_sides import RuleSides
from ..scene.stored_review import StoredReview, upgrade_review
from .contact import diagonal


class _EarlierFinding(NamedTuple):
    names: FindingKey
    keys: tuple[BodyKey, BodyKey]
    sighting: Sighting
    level: Level


class _Recognised(NamedTuple):
    finding: Finding
    earlier: _EarlierFinding
    level: Level  # The earlier one's, as one of the present pair.


_REVIEWED: tuple[Status, ...] = "accepted", "worse", "known", "allowed"

Earlier = Sequence[_EarlierFinding]


def remember(
    findings: Iterable[Finding], reading: SceneBodies, still_scanned: Collection[int], scene: bpy.types.Scene
) -> Earlier:
    """What the next scan is set against. To hide an object resolves nothing, and to delete it does."""
    unscanned = {obj.session_uid for obj in scene.objects}.difference(still_scanned)
    census, earlier = SceneCensus(reading), []
    for each in findings:
        keys = census.key(each.a), census.key(each.b)
        if unscanned.isdisjoint(key.owner for key in keys):
            earlier.append(_EarlierFinding(each.key, keys, census.sighting(each), Level.of(each)))
    return earlier


def upgrade(findings: Collection[Finding], reading: SceneBodies, scene: int) -> None:
    """Bring the review of an earlier release up to date, if the scan's scene is still the current one."""
    if bpy.context.scene and bpy.context.scene.session_uid == scene:
        upgrade_review(bpy.context.scene, findings, SceneCensus(reading))


class ReviewStatus(NamedTuple):
    stored_review: StoredReview = StoredReview()
    review: Review = Review()
    ignored: frozenset[FindingKey] = frozenset()
    accepted: frozenset[FindingKey] = frozenset()
    outgrown: frozenset[FindingKey] = frozenset()  # Worse than when it was accepted, or than at rest.
    known: frozenset[FindingKey] = frozenset()  # The rest pose has it too.
    allowed: frozenset[FindingKey] = frozenset()
    rule_counts: Mapping[Rule, RuleCount] = {}
    rule_notices: Sequence[str] = ()
    larger_b: frozenset[FindingKey] = frozenset()  # There `buried` is not the share that rules limit.
    # Since the scan before. Only faults that are still open count.
    has_earlier: bool = False
    new: frozenset[FindingKey] = frozenset()
    worse: frozenset[FindingKey] = frozenset()
    resolved: tuple[FindingKey, ...] = ()
    recognised: Mapping[FindingKey, _Recognised] = {}

    @classmethod
    def of(
        cls,
        findings: Collection[Finding],
        reading: SceneBodies,
        clearance: float,
        stored_review: StoredReview,
        earlier: Earlier | None = None,
        selection_is_b: bool = False,
        before: "ReviewStatus | None" = None,
    ) -> "ReviewStatus":
        """Findings that are the very ones of `before` are not looked for again among the earlier."""
        census, ignored = SceneCensus(reading), frozenset[FindingKey]()
        if stored_review.objects or stored_review.collections:  # Live comes here at each move.
            ignored = frozenset(
                each.key
                for each in findings
                if stored_review.ignores(census.key(each.a), None if each.floating else census.key(each.b))
            )
        kept = [each for each in findings if not ignored or each.key not in ignored]
        review = stored_review.review_of(findings, census)
        sides = RuleSides(stored_review.rules, reading)
        larger_b = _with_larger_b(kept, reading) if selection_is_b else frozenset()
        judged = faults(kept, clearance) + [each for each in kept if each.undecided]
        covering = sides.covering(each.key.names for each in judged if not each.floating)
        for names in covering.keys() & {key.names for key in larger_b}:
            covering[names] = tuple(rule for rule in covering[names] if rule.max_buried is None)
        review = replace(review, rules=stored_review.rules, covering=covering)
        reviewed = _by_status(review, kept if review.accepted or covering else filter(Level.at_rest, kept))
        accepted, outgrown, known, allowed = (frozenset(reviewed[word]) for word in _REVIEWED)
        of_rules = allowed, review.rule_counts(kept, clearance), sides.notices(), larger_b
        status = cls(stored_review, review, ignored, accepted, outgrown, known, *of_rules)
        if earlier is None:
            return status
        if stored_review.objects or stored_review.collections:
            earlier = [each for each in earlier if not stored_review.ignores(*each.keys)]
        recognised, gone = _recognise(earlier, kept, census, before.recognised if before else {})
        levels = {key: each.level for key, each in recognised.items()}
        since = Review(baseline=levels, gone={each.names: each.level for each in gone})
        still_open = _by_status(since, status.listed(faults(kept, clearance)))
        return status._replace(
            has_earlier=True,
            recognised=recognised,
            new=frozenset(still_open["new"]),
            worse=frozenset(still_open["worse"]),
            resolved=tuple(since.resolved(kept, clearance)),
        )

    def listed(
        self,
        findings: Iterable[Finding],
        with_accepted: bool = False,
        with_known: bool = False,
        with_allowed: bool = False,
    ) -> list[Finding]:
        hidden = self.ignored.union(() if with_accepted else self.accepted, () if with_known else self.known)
        hidden |= frozenset() if with_allowed else self.allowed
        return [each for each in findings if not hidden or each.key not in hidden]

    def word(self, finding: Finding) -> str:
        """What a row says of it, if anything."""
        names = finding.key
        if names in self.accepted:
            return "accepted"
        if names in self.allowed:
            return "allowed"
        if names in self.known:
            return "known"
        return (
            "worse" if names in self.outgrown or names in self.worse else "new" if names in self.new else ""
        )


def _with_larger_b(findings: Sequence[Finding], reading: SceneBodies) -> frozenset[FindingKey]:
    clashes = [each for each in findings if each.is_clash]
    names = {name for each in clashes for name in (each.a, each.b)}
    sizes = {body.name: diagonal(body) for body in reading.bodies if body.name in names}
    return frozenset(each.key for each in clashes if sizes[each.b] > 1.001 * sizes[each.a])


def _recognise(
    earlier: Earlier,
    findings: Iterable[Finding],
    census: SceneCensus,
    before: Mapping[FindingKey, _Recognised],
) -> tuple[dict[FindingKey, _Recognised], Earlier]:
    """The findings that were seen earlier, and the earlier ones that are gone."""
    present, unclaimed = {each.key: each for each in findings}, {id(each): each for each in earlier}
    found = {
        key: each
        for key, each in before.items()
        if present.get(key) is each.finding and id(each.earlier) in unclaimed
    }
    for each in found.values():
        unclaimed.pop(id(each.earlier), None)
    others, rest = list(unclaimed.values()), {key: each for key, each in present.items() if key not in found}
    for key, (row, match) in match_findings([each.sighting for each in others], rest, census).items():
        found[key] = _Recognised(rest[key], others[row], match.carry(others[row].level, rest[key]))
        unclaimed.pop(id(others[row]), None)
    return found, list(unclaimed.values())


def _by_status(review: Review, findings: Iterable[Finding]) -> defaultdict[Status, list[FindingKey]]:
    pairs: defaultdict[Status, list[FindingKey]] = defaultdict(list)
    for finding in findings:
        pairs[review.status(finding)].append(finding.key)
    return pairs
