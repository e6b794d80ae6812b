"""What the review asks of a move: ignored pairs are no obstacle, and accepted ones stay as they are."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace

import bpy
import numpy as np

from ...core import Body, Finding
from ...core.base import Bools, Floats, Ints, Job, Progress, finish
from ...core.scan import Scanner
from ...core.solve import Overlaps, along_the_surface, faces_inward, in_common
from ...core.world import all_but, both_rules
from ..scene.census import BodyKey, SceneCensus
from ..scene.instances import Instance
from ..scene.reading import PairRule, SceneBodies
from ..scene.request import Request, Scope
from ..scene.stored_review import StoredReview, read_review
from .move_group import MoveGroup


@dataclass(frozen=True)
class Accepted:
    """A pair that is now no worse than when it was accepted."""

    finding: Finding
    instances: tuple[Instance, Instance]
    bodies: tuple[Body, Body]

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

    @classmethod
    def of(cls, move_group: MoveGroup, request: Request) -> Job["MoveReview"]:
        """With the accepted pairs that moving the group could change, in the request's view or not."""
        assert bpy.context.scene
        stored_review = read_review(bpy.context.scene)
        mover_of = move_group.movers_of({key.owner for pair in stored_review.accepted for key in pair.keys})
        listed = [
            pair
            for pair in stored_review.accepted
            if len({mover_of[key.owner] for key in pair.keys}) > 1 and not stored_review.ignores(*pair.keys)
        ]
        accepted: list[Accepted] = []
        # Only a scan of loose parts gives the bodies that an acceptance of parts names.
        for parts in {_names_a_part(pair.keys) for pair in listed}:
            pairs = tuple(pair for pair in listed if _names_a_part(pair.keys) == parts)
            whole = replace(request, scope=Scope("VISIBLE"), parts=parts)
            reading = yield from whole.read({key.owner for pair in pairs for key in pair.keys})
            rows = {body.name: row for row, body in enumerate(reading.bodies)}
            for finding in (yield from _still_accepted(reading, StoredReview(pairs), request)):
                a, b = rows[finding.a], rows[finding.b]
                instances = reading.instances[a], reading.instances[b]
                accepted.append(Accepted(finding, instances, (reading.bodies[a], reading.bodies[b])))
        return cls(stored_review, [each for each in accepted if not each.is_in_a_room])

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


@dataclass(frozen=True)
class _Anchor:
    """An accepted pair of which one body moves and the other stays."""

    group: int
    bodies: tuple[Body, Body]  # The one that stays, then the one that moves.
    push: Floats | None  # Of the one that moves.
    tolerance: float


class Groups:
    """The movers of a `MoveGroup`, with those that an accepted pair joins counted as one.

    A group is *anchored* if an accepted pair joins it to something that stays.
    """

    def __init__(self, move_group: MoveGroup, review: MoveReview, together: bool = False) -> None:
        fixed = [each for each in review.accepted if each.is_fixed]
        mover_of = move_group.movers_of({instance.owner for each in fixed for instance in each.instances})
        ends = [[mover_of[instance.owner] for instance in each.instances] for each in fixed]
        label = np.zeros(len(move_group), dtype=np.intp) if together else np.arange(len(move_group))
        for first, second in ends:
            if min(first, second) >= 0:
                label[label == label[first]] = label[second]
        self.of_mover: Ints = np.unique(label, return_inverse=True)[1]
        self.of_body: Ints = np.append(self.of_mover, -1)[move_group.mover]
        self.count = int(self.of_mover.max(initial=-1)) + 1
        own = move_group.freedom
        self._freedom = np.array([in_common(*own[self.of_mover == k]) for k in range(self.count)])
        self._anchors: list[_Anchor] = []
        self._overlaps: Overlaps | None = None
        self.reasons: dict[str, str] = {}  # For each mover of an anchored group, why it is held.
        for each, (first, second) in zip(fixed, ends, strict=True):
            if (first < 0) != (second < 0):
                push, group = each.finding.push, int(self.of_mover[max(first, second)])
                bodies = each.bodies if first < 0 else (each.bodies[1], each.bodies[0])
                push = push if first < 0 or push is None else -push
                self._anchors.append(_Anchor(group, bodies, push, each.finding.tolerance))
                for mover in np.flatnonzero(self.of_mover == group).tolist():
                    self.reasons[move_group.mover_names[mover]] = (
                        f"is held by an accepted pair with {bodies[0].name}"
                    )

    @property
    def anchored(self) -> Bools:
        return np.isin(np.arange(self.count), [anchor.group for anchor in self._anchors])

    def freedom(self, held: Bools) -> Floats:
        """Anchored groups that are not `held` may move along the surface of what they are in."""
        freedom = self._freedom.copy()
        for anchor in self._anchors:
            allowed = np.zeros((3, 3)) if anchor.push is None else along_the_surface(anchor.push)
            freedom[anchor.group] = in_common(freedom[anchor.group], allowed)
        freedom[held] = 0
        return freedom

    def disturbed(self, shifts: Floats) -> Bools:
        """The groups that these shifts, (groups, 3), would leave deeper or less deep in their anchors."""
        anchors = [anchor for anchor in self._anchors if anchor.push is not None]
        group = np.array([anchor.group for anchor in anchors], dtype=np.intp)
        if not shifts[group].any():
            return np.zeros(self.count, dtype=bool)
        if self._overlaps is None:
            pushes, tolerance = (
                np.array([a.push for a in anchors]).T,
                np.array([a.tolerance for a in anchors]),
            )
            self._overlaps = finish(Overlaps.of([anchor.bodies for anchor in anchors], pushes, tolerance))
        return np.isin(np.arange(self.count), group[~finish(self._overlaps.are_kept(shifts[group].T))])


def _names_a_part(pair: Collection[BodyKey]) -> bool:
    return any("(part " in key.suffix for key in pair)


def _still_accepted(
    reading: SceneBodies, stored_review: StoredReview, request: Request
) -> Job[list[Finding]]:
    """The findings that are accepted and no worse, with their pushes."""
    kinds: dict[tuple[int, int], int] = {}
    kind = np.array(
        [kinds.setdefault((each.owner, each.source), len(kinds)) for each in reading.instances], np.int64
    )
    ends = [[kinds.get(key[:2], -1) for key in pair.keys] for pair in stored_review.accepted]
    codes = [min(pair) * len(kinds) + max(pair) for pair in ends if min(pair) >= 0]

    def wanted(first: Ints, second: Ints) -> Bools:
        """Any instance or part of the two objects may be the accepted one by now."""
        one, other = kind[first], kind[second]
        return np.isin(np.minimum(one, other) * len(kinds) + np.maximum(one, other), codes)

    scanner = Scanner()
    findings = (
        (yield from reading.scan(scanner, request.tolerance, request.clearance, wanted)) if codes else []
    )
    review = stored_review.review_of(findings, SceneCensus(reading))
    latest = {each.key: each for each in findings if review.acceptance(each)}
    for finished in scanner.refine(list(latest.values())) if latest else ():
        latest.update({each.key: each for each in finished})
        yield Progress("Checking accepted pairs", 1.0)
    return [each for each in latest.values() if review.status(each) == "accepted"]


def _pairs_in(reading: SceneBodies, accepted: list[Accepted]) -> Ints:
    """As (2, n) bodies of this reading. A loose part stands for its whole object."""
    bodies = defaultdict(list)
    for index, instance in enumerate(reading.instances if accepted else ()):
        bodies[instance.name].append(index)
    names = ([instance.name for instance in each.instances] for each in accepted)
    pairs = [(a, b) for first, second in names for a in bodies[first] for b in bodies[second]]
    return np.array(pairs, dtype=np.intp).reshape(-1, 2).T
