"""A scan as it is held in memory: its result, the bodies that it is of, and how the list shows it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import bpy

from ...core import Body, Finding
from ...core.results import AnimatedFinding, ScanResult, ScanSettings
from ...core.scan import Scanner
from ..scene.animation.clip_tracker import ClipTracker
from ..scene.animation.frames import present_frame
from ..scene.animation.shown_clip import shown_clip
from ..scene.animation.tracker import AnimationTracker
from ..scene.instances import Instance, claim_name
from ..scene.reading import SceneBodies
from ..scene.request import Request
from ..scene.tracker import SceneTracker
from ..ui.drawing import redraw_viewports
from ..ui.wording import listed
from .earlier import EarlierScan
from .names import ShortNames
from .renaming import renamed
from .status import ReviewStatus
from .verdicts import sentence

_MOST_NAMED = 6

Pair = tuple[str, ...]  # A finding's `a` and `b`, and then its clip and its region if it has either.


def pair_of(finding: Finding) -> Pair:
    if finding.clip or finding.region:
        return finding.a, finding.b, finding.clip, str(finding.key.region)
    return finding.a, finding.b


class KeptScan:
    """What still and animated scans share. The list, the overlay and the review need no more than this."""

    def __init__(self, request: Request, tracker: SceneTracker) -> None:
        self.request, self.tracker = request, tracker
        self.scene = tracker.scene  # Its `session_uid`.
        self.is_refining = False
        self.earlier: EarlierScan | None = None  # The scan before, if it was of the same things.
        self.revision = 0  # Rises whenever there is something new to draw.
        self.chosen: Pair | None = None
        self.chosen_group: str | None = None
        self.selected: frozenset[int] = frozenset()  # The objects that the last click on a row selected.
        self.keeps_order = False  # The user began on the list before its figures were final.
        # `listing.refresh` works these out.
        self.rows: list[Pair] = []
        self.ranks: dict[Pair, int] = {}  # The rows' places, with no object chosen.
        self.is_sorted = True
        self.unfiltered_count = 0  # How many rows there would be with no search, limit or chosen object.
        self.length_heading = ""
        self.stacks: dict[Pair, list[Pair]] = {}  # As `copies.stacks` gives them.
        self.groups: list[tuple[str, list[Finding]]] = []  # While the list is by object.
        self.status = ReviewStatus()
        self.counts: Counter[str] = Counter()  # Of the open findings, by verdict.

    def _hold(self, found: ScanResult, reading: SceneBodies) -> None:
        self.stacks = {}
        self._found, self.reading, self.timeline = found, reading, found.timeline
        self.findings = {pair_of(finding): finding for finding in found.findings}
        self.has_a_pair = found.has_a_pair
        self.undecided = [each for each in found.findings if each.undecided]
        self.broken = found.broken()
        self.skipped = sorted(found.skipped, key=lambda skipped: not skipped.is_broken)
        self._index = {body.name: index for index, body in enumerate(reading.bodies)}
        self._short_names: ShortNames | None = None

    @property
    def short_names(self) -> ShortNames:
        if not self._short_names:
            names = {name for each in self.findings.values() for name in (each.a_text, each.b)}
            self._short_names = ShortNames(names)
        return self._short_names

    @property
    def is_filling_in(self) -> bool:
        """Whether figures are still being measured."""
        return self.is_refining and any(finding.provisional for finding in self.findings.values())

    def pairs_of(self, row: Pair) -> list[Pair]:
        """All that a row stands for."""
        return self.stacks.get(row, [row])

    def names_of(self, row: Pair) -> list[str]:
        """The row's own two come last."""
        others = {name for pair in self.pairs_of(row) for name in pair[:2]}.difference(row[:2])
        return [*sorted(others), *row[:2]]

    @property
    def result(self) -> ScanResult:
        """What was found, with the pushes that there are so far."""
        return replace(self._found, findings=list(self.findings.values()))

    @property
    def is_outdated(self) -> bool:
        """Whether a new scan could give another answer."""
        return self.tracker.is_outdated

    def is_stale(self, pair: Pair) -> bool:
        """Whether one of the two has changed, or may have."""
        group = finding.floating if (finding := self.findings.get(pair)) else None
        names = filter(self.has_body, (*group.objects, group.nearest)) if group else pair[:2]
        return any(map(self.tracker.is_stale, names))

    def is_in_view(self, pair: Pair) -> bool:
        """Whether the scene shows the pair as its finding describes it, so that it can be drawn."""
        return not self.is_stale(pair)

    def settle(self) -> None:
        """Take in the edits that are still pending."""
        self.tracker.settle()

    def require_unchanged(self, findings: Iterable[Finding]) -> None:
        """Raises ValueError if one is of a pair that has changed, since its figures no longer hold."""
        for each in findings:
            if self.is_stale(pair_of(each)):
                names = " or ".join(filter(None, dict.fromkeys((each.b, each.a, each.clip))))
                raise ValueError(f"{names} has changed since the scan. Scan again")

    def follow_names(self) -> bool:
        """Put the scene's bodies in place of placeholders and renamed ones. If any, refresh the rows next."""
        old, now, stored = self.reading, self.tracker.snapshot.reading, self.tracker.stored
        if self.is_refining or old.bodies is now.bodies:
            return False
        matches = self.tracker.matches
        taken = {
            name: place for name, place in matches.items() if name in stored or now.bodies[place].name != name
        }
        if not taken:
            return False
        names = {name: now.bodies[place].name for name, place in taken.items()}
        reading, in_use = (
            replace(old, bodies=list(old.bodies), instances=list(old.instances)),
            set(names.values()),
        )
        for name in [name for name in self._index if name in in_use and name not in taken]:
            # It has changed or is gone, and another has its name.
            names[name], index = claim_name(name, in_use | self._index.keys()), self._index[name]
            reading.bodies[index] = replace(old.bodies[index], name=names[name])
        for name, place in taken.items():
            index = self._index[name]
            reading.bodies[index] = now.bodies[place]
            reading.instances[index] = replace(now.instances[place], site=old.instances[index].site)
        self.tracker.expect(reading, {names.get(name, name): stored[name] for name in stored.keys() - taken})
        names = {name: new for name, new in names.items() if new != name}
        self._hold(renamed(self.result, names), reading)
        if self.chosen:
            self.chosen = *(names.get(name, name) for name in self.chosen[:2]), *self.chosen[2:]
        self.chosen_group = self.chosen_group and names.get(self.chosen_group, self.chosen_group)
        return True

    def has_body(self, name: str) -> bool:
        return name in self._index

    def body(self, name: str) -> Body:
        return self.reading.bodies[self._index[name]]

    def instance(self, name: str) -> Instance:
        return self.reading.instances[self._index[name]]

    def owners(self, pair: Pair) -> list[int]:
        """The objects to select. An instance is selected through its instancer."""
        group = finding.floating if (finding := self.findings.get(pair)) else None
        names = filter(self.has_body, group.objects[::-1]) if group else self.names_of(pair)
        return [self.instance(name).owner for name in names]

    def collections_of(self, finding: Finding) -> tuple[str, ...]:
        return () if finding.floating else self.request.scope.collections_of(self.instance, finding)

    def sentence(self, finding: Finding) -> str:
        if len(names := self.names_of(pair_of(finding))) > 2:
            return f"{len(names):,} copies in one place: {listed(sorted(names), _MOST_NAMED)}"
        return sentence(finding, self.body, self.collections_of(finding))

    def redraw(self) -> None:
        self.revision += 1
        redraw_viewports()


class StillScan(KeptScan):
    """Its pushes are filled in later, and Live may replace its findings."""

    def __init__(
        self,
        request: Request,
        reading: SceneBodies,
        scanner: Scanner,
        findings: list[Finding],
        tracker: SceneTracker,
    ) -> None:
        super().__init__(request, tracker)
        self.scanner = scanner
        self.take(reading, findings)

    def take(self, reading: SceneBodies, findings: list[Finding]) -> None:
        """Hold these in place of the present ones. The rows must be refreshed next."""
        self.nothing_to_check = self.request.why_nothing_to_check(reading)
        settings = ScanSettings(
            tolerance=self.request.tolerance,
            clearance=self.request.clearance,
            self_check=self.request.self_check,
            floating=self.request.floating,
        )
        self._hold(
            ScanResult(settings, findings, reading.skipped, has_a_pair=not self.nothing_to_check), reading
        )
        self.coarsest_tolerance = max(
            (each.tolerance for each in findings if each.precision_limited), default=0.0
        )
        self.pushes_left = sum(finding.provisional for finding in findings)

    def update(self, refined: Iterable[Finding]) -> None:
        for finding in refined:
            self.findings[finding.a, finding.b] = finding
            self.pushes_left -= 1
        self.redraw()


class AnimatedScan(KeptScan):
    """Each finding is of its own moment, and can be drawn only while the scene stands there."""

    tracker: AnimationTracker

    def __init__(
        self, request: Request, found: ScanResult, reading: SceneBodies, tracker: AnimationTracker
    ) -> None:
        super().__init__(request, tracker)
        self._hold(found, reading)

    def worst_frame(self, pair: Pair) -> float:
        finding = self.findings[pair]
        assert isinstance(finding, AnimatedFinding)
        return finding.worst_frame

    def body(self, name: str) -> Body:
        """As it was last read from the scene, or else as it was first seen."""
        place = self.tracker.matches.get(name)
        return super().body(name) if place is None else self.tracker.snapshot.reading.bodies[place]

    def is_stale(self, pair: Pair) -> bool:
        is_of_changed_clip = isinstance(self.tracker, ClipTracker) and pair[2] in self.tracker.changed_clips
        return is_of_changed_clip or super().is_stale(pair)

    def settle(self) -> None:
        if isinstance(self.tracker, ClipTracker):
            self.tracker.doubt_clips()
        super().settle()

    def is_in_view(self, pair: Pair) -> bool:
        scene = bpy.context.scene
        if (clip := self.findings[pair].clip) and clip != shown_clip(scene):
            return False
        if not scene or abs(present_frame(scene) - self.worst_frame(pair)) >= 1e-6:
            return False
        return not self.is_stale(pair) and all(map(self.tracker.shows, pair[:2]))
