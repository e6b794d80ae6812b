"""What the review asks of a move: ignored pairs are no obstacle, and accepted ones stay as they are.

A clash that a rule allows counts as accepted.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from operator import is_not

import bpy
import numpy as np

from ...core import Body, Finding
from ...core.base import Bools, Ints, Job, Progress
from ...core.results import Acceptance, Review
from ...core.scan import Scanner
from ...core.solve import faces_inward
from ...core.world import all_but, both_rules
from ..scene.census import BodyKey, SceneCensus
from ..scene.instances import Instance
from ..scene.reading import PairRule, SceneBodies
from ..scene.request import Request, Scope
from ..scene.rule_sides import RuleSides
from ..scene.stored_review import AcceptedPair, StoredReview, read_review, write_review
from .move_group import MoveGroup


@dataclass(frozen=True)
class Accepted:
    """A pair that is now no worse than when it was accepted, or a clash that a rule allows."""

    finding: Finding
    instances: tuple[Instance, Instance]
    bodies: tuple[Body, Body]
    row: int | None  # In the stored review. None if it is only allowed.

    @property
    def word(self) -> str:
        return "allowed" if self.row is None else "accepted"

    @property
    def is_in_a_room(self) -> bool:
        """Then the one is not fixed to the other, whose walls must stay in its way."""
        is_held = self.finding.verdict == "contained" and any(faces_inward(b.shape) for b in self.bodies)
        return self.finding.assumed or is_held

    @property
    def is_fixed(self) -> bool:
        """Two that only touch may part. All that they are spared is a gap."""
        return self.finding.verdict != "touching"


@dataclass(frozen=True)
class MoveReview:
    stored_review: StoredReview
    accepted: list[Accepted]
    request: Request

    @classmethod
    def of(cls, move_group: MoveGroup, request: Request) -> Job["MoveReview"]:
        """With the accepted and allowed pairs that moving the group could change, in view or not."""
        review = yield from cls.of_movers(move_group.movers_of, request)
        taken = {each.finding.key for each in review.accepted}
        allowed = yield from _allowed(move_group, review.stored_review, request)
        more = [each for each in allowed if each.finding.key not in taken and not each.is_in_a_room]
        return replace(review, accepted=review.accepted + more)

    @classmethod
    def of_movers(
        cls, movers_of: Callable[[set[int]], dict[int, int]], request: Request
    ) -> Job["MoveReview"]:
        """With the accepted pairs alone, given the mover that each of some objects goes with."""
        assert bpy.context.scene
        stored_review = read_review(bpy.context.scene)
        mover_of = movers_of({key.owner for pair in stored_review.accepted for key in pair.keys})
        listed = {
            row: pair
            for row, pair in enumerate(stored_review.accepted)
            if len({mover_of[key.owner] for key in pair.keys}) > 1 and not stored_review.ignores(*pair.keys)
        }
        accepted: list[Accepted] = []
        for pairs, reading in (yield from _readings(listed, request)):
            subset, census = StoredReview(tuple(pairs.values())), SceneCensus(reading)
            scanner, findings = yield from _scanned(reading, pairs.values(), request)
            matches = subset.matches({each.key: each for each in findings}, census)
            review, rows = subset.review_of(findings, census), list(pairs)
            at = {body.name: index for index, body in enumerate(reading.bodies)}
            for finding in (yield from _refined(scanner, [each for each in findings if each.key in matches])):
                if review.status(finding) == "accepted":
                    a, b = at[finding.a], at[finding.b]
                    instances = reading.instances[a], reading.instances[b]
                    bodies, row = (reading.bodies[a], reading.bodies[b]), rows[matches[finding.key][0]]
                    accepted.append(Accepted(finding, instances, bodies, row))
        return cls(stored_review, [each for each in accepted if not each.is_in_a_room], request)

    def carry(self) -> Job[None]:
        """After a move along the surface, an accepted clash is in another place. The review is told so.

        Its measures stay those that were accepted. Nothing is changed before the last `yield`.
        """
        assert bpy.context.scene
        pairs = list(self.stored_review.accepted)
        moved = {
            each.finding.key: (each.row, each.bodies)
            for each in (self.accepted if not bpy.context.scene.library else ())
            if each.finding.is_clash and each.row is not None
        }
        listed = {row: pairs[row] for row, _ in moved.values()}
        for part, reading in (yield from _readings(listed, self.request)):
            now = {body.name: body.matrix for body in reading.bodies}
            keys = {
                key
                for key, (_, bodies) in moved.items()
                if not all(np.array_equal(body.matrix, now.get(body.name, ())) for body in bodies)
            }
            scanner, findings = yield from _scanned(reading, part.values() if keys else (), self.request)
            found = yield from _refined(scanner, [each for each in findings if each.key in keys])
            census = SceneCensus(reading)
            for finding, sighting in zip(found, census.lone_sightings(found, findings), strict=True):
                row, _ = moved[finding.key]
                level, note = pairs[row].acceptance
                if census.key(finding.a)[:2] == pairs[row].keys[0][:2]:
                    acceptance = Acceptance(level._replace(places=level.places and finding.places), note)
                    keys_now = census.key(finding.a), census.key(finding.b)
                    pairs[row] = AcceptedPair(keys_now, acceptance, sighting.sites, sighting.travels)
        if any(map(is_not, pairs, self.stored_review.accepted)):
            write_review(bpy.context.scene, replace(self.stored_review, accepted=tuple(pairs)))

    def obstacles(self, reading: SceneBodies) -> PairRule | None:
        """Picks the pairs of bodies that are in each other's way."""
        fixed = all_but(_pairs_in(reading, [each for each in self.accepted if each.is_fixed]))
        return both_rules(
            reading.can_collide, both_rules(self.stored_review.not_ignored(reading.instances), fixed)
        )

    def needs_gap(self, reading: SceneBodies) -> PairRule | None:
        return all_but(_pairs_in(reading, [each for each in self.accepted if not each.is_fixed]))

    def ignored(self, move_group: MoveGroup) -> dict[str, str]:
        """The movers that nothing is in the way of, each with that reason."""
        return {
            name: "is ignored, so nothing is in its way"
            for name, uid in zip(move_group.mover_names, move_group.mover_uids, strict=True)
            if uid in self.stored_review.objects
        }


def in_the_way_of_a_turn(stored_review: StoredReview, reading: SceneBodies) -> PairRule | None:
    """Picks the pairs that stop a turn: not the ignored ones, nor those that may overlap with no limit."""
    rule = both_rules(reading.can_collide, stored_review.not_ignored(reading.instances))
    if not (unlimited := [each for each in stored_review.rules if not each.has_limit]):
        return rule
    is_covered = RuleSides(unlimited, reading).picks()
    return both_rules(rule, lambda first, second: ~is_covered(first, second))


def _allowed(move_group: MoveGroup, stored_review: StoredReview, request: Request) -> Job[list[Accepted]]:
    if not stored_review.rules:
        return []
    reading = yield from replace(request, scope=Scope("VISIBLE")).read()
    mover_of = move_group.movers_of({each.owner for each in reading.instances})
    mover = np.array([mover_of[each.owner] for each in reading.instances], np.intp)
    sides, scanner = RuleSides(stored_review.rules, reading), Scanner()
    covered = both_rules(sides.picks(), stored_review.not_ignored(reading.instances))
    wanted = both_rules(lambda first, second: mover[first] != mover[second], covered)
    found = yield from reading.scan(scanner, request.tolerance, 0.0, wanted)
    clashes = yield from _refined(scanner, [each for each in found if each.is_clash])
    review = Review(covering=sides.covering(each.key.names for each in clashes))
    bodies = {body.name: body for body in reading.bodies}
    instances = dict(zip(bodies, reading.instances, strict=True))
    return [
        Accepted(each, (instances[each.a], instances[each.b]), (bodies[each.a], bodies[each.b]), None)
        for each in filter(review.allows, clashes)
    ]


def _names_a_part(pair: Collection[BodyKey]) -> bool:
    return any("(part " in key.suffix for key in pair)


def _readings(
    pairs: Mapping[int, AcceptedPair], request: Request
) -> Job[list[tuple[dict[int, AcceptedPair], SceneBodies]]]:
    """Only a scan of loose parts gives the bodies that an acceptance of parts names, so there may be two."""
    readings = []
    for parts in {_names_a_part(pair.keys) for pair in pairs.values()}:
        some = {row: pair for row, pair in pairs.items() if _names_a_part(pair.keys) == parts}
        whole = replace(request, scope=Scope("VISIBLE"), parts=parts)
        readings.append(
            (some, (yield from whole.read({key.owner for pair in some.values() for key in pair.keys})))
        )
    return readings


def _scanned(
    reading: SceneBodies, pairs: Iterable[AcceptedPair], request: Request
) -> Job[tuple[Scanner, list[Finding]]]:
    """The findings that could be these pairs."""
    kinds: dict[tuple[int, int], int] = {}
    kind = np.array(
        [kinds.setdefault((each.owner, each.source), len(kinds)) for each in reading.instances], np.int64
    )
    ends = [[kinds.get(key[:2], -1) for key in pair.keys] for pair in pairs]
    codes = [min(pair) * len(kinds) + max(pair) for pair in ends if min(pair) >= 0]

    def wanted(first: Ints, second: Ints) -> Bools:
        """Any instance or part of the two objects may be the accepted one by now."""
        one, other = kind[first], kind[second]
        return np.isin(np.minimum(one, other) * len(kinds) + np.maximum(one, other), codes)

    scanner = Scanner()
    findings = (
        (yield from reading.scan(scanner, request.tolerance, request.clearance, wanted)) if codes else []
    )
    return scanner, findings


def _refined(scanner: Scanner, findings: list[Finding]) -> Job[list[Finding]]:
    latest = {each.key: each for each in findings}
    for finished in scanner.refine(findings) if findings else ():
        latest.update({each.key: each for each in finished})
        yield Progress("Checking accepted pairs", 1.0)
    return list(latest.values())


def _pairs_in(reading: SceneBodies, accepted: list[Accepted]) -> Ints:
    """As (2, n) bodies of this reading. A loose part stands for its whole object."""
    bodies = defaultdict(list)
    for index, instance in enumerate(reading.instances if accepted else ()):
        bodies[instance.name].append(index)
    names = ([instance.name for instance in each.instances] for each in accepted)
    pairs = [(a, b) for first, second in names for a in bodies[first] for b in bodies[second]]
    return np.array(pairs, dtype=np.intp).reshape(-1, 2).T
