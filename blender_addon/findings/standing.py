"""How a scan's findings stand: accepted, ignored, or changed since the scan before."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import NamedTuple, TypeVar

import bpy

from ...core import Finding
from ...core.results import Level, Names, Review, Status, faults, names_of
from ..scene.instances import Instance
from ..scene.stored_review import BodyKey, PairKey, StoredReview, pair_key

F = TypeVar("F", bound=Finding)
InstanceOf = Callable[[str], Instance]
Earlier = Mapping[PairKey, tuple[Names, Level]]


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
        if finding.is_clash and finding.push is None:  # Its depth was not refined, so it cannot be compared.
            level = level._replace(intrusion=math.inf)
        if unscanned.isdisjoint(body.owner for body in key):
            earlier[key] = names_of(finding.a, finding.b), level
    return earlier


class ReviewStatus(NamedTuple):
    stored_review: StoredReview = StoredReview()
    review: Review = Review()
    ignored: frozenset[Names] = frozenset()
    accepted: frozenset[Names] = frozenset()
    outgrown: frozenset[Names] = frozenset()  # Accepted once, and worse now.
    # Since the scan before. Only faults that are still open count.
    has_earlier: bool = False
    new: frozenset[Names] = frozenset()
    worse: frozenset[Names] = frozenset()
    resolved: tuple[Names, ...] = ()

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
        names = {key: names_of(finding.a, finding.b) for key, finding in by_key.items()}
        ignored = frozenset(names[key] for key in by_key if stored_review.ignores(*key))
        kept = [finding for key, finding in by_key.items() if names[key] not in ignored]
        review = Review({names[key]: each for key, each in stored_review.accepted.items() if key in names})
        reviewed = _by_status(review, kept if review.accepted else ())
        standing = cls(
            stored_review, review, ignored, frozenset(reviewed["accepted"]), frozenset(reviewed["worse"])
        )
        if earlier is None:
            return standing
        levels = {
            names.get(key, old): level
            for key, (old, level) in earlier.items()
            if not stored_review.ignores(*key)
        }
        since = Review(baseline=levels)
        still_open = _by_status(since, standing.listed(faults(kept, clearance)))
        return standing._replace(
            has_earlier=True,
            new=frozenset(still_open["new"]),
            worse=frozenset(still_open["worse"]),
            resolved=tuple(since.resolved(kept, clearance)),
        )

    def listed(self, findings: Iterable[F], with_accepted: bool = False) -> list[F]:
        hidden = self.ignored if with_accepted else self.ignored | self.accepted
        return [each for each in findings if not hidden or names_of(each.a, each.b) not in hidden]

    def undecided(self, findings: Iterable[Finding]) -> list[Finding]:
        return self.listed(each for each in findings if each.undecided)

    def word(self, finding: Finding) -> str:
        """What a row says of it, if anything."""
        names = names_of(finding.a, finding.b)
        if names in self.accepted:
            return "accepted"
        return (
            "worse" if names in self.outgrown or names in self.worse else "new" if names in self.new else ""
        )


def _by_status(review: Review, findings: Iterable[Finding]) -> defaultdict[Status, list[Names]]:
    pairs: defaultdict[Status, list[Names]] = defaultdict(list)
    for finding in findings:
        pairs[review.status(finding)].append(names_of(finding.a, finding.b))
    return pairs
