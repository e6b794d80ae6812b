"""How a scan's findings stand: accepted, ignored, or changed since the scan before."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import NamedTuple

import bpy

from ...core import Finding
from ...core.results import FindingKey, Level, Review, Status, faults
from ..scene.instances import Instance
from ..scene.stored_review import BodyKey, PairKey, StoredReview, pair_key

InstanceOf = Callable[[str], Instance]
Earlier = Mapping[PairKey, tuple[FindingKey, Level]]


def key_of(finding: Finding, instance: InstanceOf) -> PairKey:
    a, b = finding.a, finding.b
    return pair_key(BodyKey.of(a, instance(a)), BodyKey.of(b, instance(b)))


def remember(
    findings: Iterable[Finding],
    instance: InstanceOf,
    still_scanned: Collection[int],
    scene: bpy.types.Scene,
) -> Earlier:
    """What the next scan is set against. To hide an object resolves nothing, and to delete it does."""
    unscanned = {obj.session_uid for obj in scene.objects}.difference(still_scanned)
    earlier = {}
    for finding in findings:
        key, level = key_of(finding, instance), Level.of(finding)
        if unscanned.isdisjoint(body.owner for body in key):
            earlier[key] = finding.key, level
    return earlier


class ReviewStatus(NamedTuple):
    stored_review: StoredReview = StoredReview()
    review: Review = Review()
    ignored: frozenset[FindingKey] = frozenset()
    accepted: frozenset[FindingKey] = frozenset()
    outgrown: frozenset[FindingKey] = frozenset()  # Accepted once, and worse now.
    # Since the scan before. Only faults that are still open count.
    has_earlier: bool = False
    new: frozenset[FindingKey] = frozenset()
    worse: frozenset[FindingKey] = frozenset()
    resolved: tuple[FindingKey, ...] = ()

    @classmethod
    def of(
        cls,
        findings: Collection[Finding],
        instance: InstanceOf,
        clearance: float,
        stored_review: StoredReview,
        earlier: Earlier | None = None,
    ) -> "ReviewStatus":
        if not (stored_review.accepted or stored_review.objects or stored_review.collections):
            findings = [] if earlier is None else faults(findings, clearance)  # Live comes here at each move.
        by_key = {key_of(finding, instance): finding for finding in findings}
        names = {key: finding.key for key, finding in by_key.items()}
        ignored = frozenset(names[key] for key in by_key if stored_review.ignores(*key))
        kept = [finding for key, finding in by_key.items() if names[key] not in ignored]
        review = Review({names[key]: each for key, each in stored_review.accepted.items() if key in names})
        reviewed = _by_status(review, kept if review.accepted else ())
        status = cls(
            stored_review, review, ignored, frozenset(reviewed["accepted"]), frozenset(reviewed["worse"])
        )
        if earlier is None:
            return status
        levels = {
            names.get(key, old): level
            for key, (old, level) in earlier.items()
            if not stored_review.ignores(*key)
        }
        since = Review(baseline=levels)
        still_open = _by_status(since, status.listed(faults(kept, clearance)))
        return status._replace(
            has_earlier=True,
            new=frozenset(still_open["new"]),
            worse=frozenset(still_open["worse"]),
            resolved=tuple(since.resolved(kept, clearance)),
        )

    def listed(self, findings: Iterable[Finding], with_accepted: bool = False) -> list[Finding]:
        hidden = self.ignored if with_accepted else self.ignored | self.accepted
        return [each for each in findings if not hidden or each.key not in hidden]

    def word(self, finding: Finding) -> str:
        """What a row says of it, if anything."""
        names = finding.key
        if names in self.accepted:
            return "accepted"
        return (
            "worse" if names in self.outgrown or names in self.worse else "new" if names in self.new else ""
        )


def _by_status(review: Review, findings: Iterable[Finding]) -> defaultdict[Status, list[FindingKey]]:
    pairs: defaultdict[Status, list[FindingKey]] = defaultdict(list)
    for finding in findings:
        pairs[review.status(finding)].append(finding.key)
    return pairs
