"""How a scan's findings stand: accepted, allowed, ignored, or changed since the scan before."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...core import Finding
from ...core.results import FindingKey, Level, Review, Rule, RuleCount, Status, faults
from ..scene.census import SceneCensus
from ..scene.reading import SceneBodies
from ..scene.request import Request
from ..scene.rule_sides import RuleSides
from ..scene.stored_review import StoredReview
from .contact import diagonal
from .earlier import EarlierScan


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

    @classmethod
    def of(
        cls,
        findings: Collection[Finding],
        reading: SceneBodies,
        request: Request,
        stored_review: StoredReview,
        earlier: EarlierScan | None,
    ) -> "ReviewStatus":
        census, clearance = SceneCensus(reading), request.clearance
        ignored = frozenset(each.key for each in findings if stored_review.ignores_finding(each, census))
        kept = [each for each in findings if not ignored or each.key not in ignored]
        sides = RuleSides(stored_review.rules, reading)
        larger_b = _with_larger_b(kept, reading) if request.scope.first_side_moves else frozenset()
        judged = faults(kept, clearance) + [each for each in kept if each.undecided]
        covering = sides.covering(each.key.names for each in judged if not each.floating)
        for names in covering.keys() & {key.names for key in larger_b}:
            covering[names] = tuple(rule for rule in covering[names] if rule.max_buried is None)
        review = replace(
            stored_review.review_of(findings, census), rules=stored_review.rules, covering=covering
        )
        reviewed: defaultdict[Status, set[FindingKey]] = defaultdict(set)
        for finding in kept if review.accepted or covering else filter(Level.at_rest, kept):
            reviewed[review.status(finding)].add(finding.key)
        status = cls(
            stored_review,
            review,
            ignored,
            accepted=frozenset(reviewed["accepted"]),
            outgrown=frozenset(reviewed["worse"]),
            known=frozenset(reviewed["known"]),
            allowed=frozenset(reviewed["allowed"]),
            rule_counts=review.rule_counts(kept, clearance),
            rule_notices=sides.notices(),
            larger_b=larger_b,
        )
        if earlier is None:
            return status
        new, worse, resolved = earlier.compare(kept, census, stored_review)
        passing = status.accepted | status.known | status.allowed
        return status._replace(has_earlier=True, new=new - passing, worse=worse - passing, resolved=resolved)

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
        key = finding.key
        if key in self.accepted:
            return "accepted"
        if key in self.allowed:
            return "allowed"
        if key in self.known:
            return "known"
        if key in self.outgrown or key in self.worse:
            return "worse"
        return "new" if key in self.new else ""


def _with_larger_b(findings: Sequence[Finding], reading: SceneBodies) -> frozenset[FindingKey]:
    clashes = [each for each in findings if each.is_clash]
    names = {name for each in clashes for name in (each.a, each.b)}
    sizes = {body.name: diagonal(body) for body in reading.bodies if body.name in names}
    return frozenset(each.key for each in clashes if sizes[each.b] > 1.001 * sizes[each.a])
