"""A scan as it is held in memory: its result, the bodies that it is of, and how the list shows it."""

from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import replace

import bpy

from ...core import Body, Finding
from ...core.results import AnimatedFinding, ScanResult, ScanSettings
from ...core.scan import Scanner
from ..scene.instances import Instance
from ..scene.reading import SceneBodies
from ..scene.request import Request
from ..scene.tracker import SceneTracker
from ..ui.drawing import redraw_viewports
from .status import Earlier, ReviewStatus
from .verdicts import sentence

Pair = tuple[str, str]  # A finding's `a` and `b`.


class KeptScan:
    """What still and animated scans share. The list, the overlay and the review need no more than this."""

    def __init__(self, request: Request, scene: int) -> None:
        self.request = request
        self.scene = scene  # Its `session_uid`.
        self.earlier: Earlier | None = None  # What the scan before found, if it was of the same things.
        self.revision = 0  # Rises whenever there is something new to draw.
        self.chosen: Pair | None = None
        self.chosen_group: str | None = None
        # `listing.refresh` works these out.
        self.rows: list[Pair] = []
        self.groups: list[tuple[str, list[Finding]]] = []  # While the list is by object.
        self.status = ReviewStatus()
        self.counts: Counter[str] = Counter()  # Of the open findings, by verdict.

    def _hold(self, found: ScanResult, reading: SceneBodies) -> None:
        self._found, self.reading, self.timeline = found, reading, found.timeline
        self.findings = {(finding.a, finding.b): finding for finding in found.findings}
        self.has_a_pair = found.has_a_pair
        self.undecided = [each for each in found.findings if each.undecided]
        self.broken = found.broken()
        self.skipped = sorted(found.skipped, key=lambda skipped: not skipped.is_broken)
        self._index = {body.name: index for index, body in enumerate(reading.bodies)}

    @property
    def result(self) -> ScanResult:
        """What was found, with the pushes that there are so far."""
        return replace(self._found, findings=list(self.findings.values()))

    @property
    def is_outdated(self) -> bool:
        """Whether a new scan could give another answer."""
        raise NotImplementedError

    def is_stale(self, pair: Pair) -> bool:
        """Whether one of the two is known to have changed."""
        return False

    def is_in_view(self, pair: Pair) -> bool:
        """Whether the scene shows the pair as its finding describes it, so that it can be drawn."""
        raise NotImplementedError

    def settle(self) -> None:
        """Take in the edits that are still pending."""
        bpy.context.evaluated_depsgraph_get()

    def has_body(self, name: str) -> bool:
        return name in self._index

    def body(self, name: str) -> Body:
        return self.reading.bodies[self._index[name]]

    def instance(self, name: str) -> Instance:
        return self.reading.instances[self._index[name]]

    def owners(self, pair: Pair) -> list[int]:
        """The objects to select. An instance is selected through its instancer."""
        return [self.instance(name).owner for name in pair]

    def collections_of(self, finding: Finding) -> tuple[str, ...]:
        return self.request.scope.collections_of(self.instance, finding)

    def sentence(self, finding: Finding) -> str:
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
        super().__init__(request, tracker.scene)
        self.scanner, self.tracker = scanner, tracker
        self.is_refining = False
        self.provisional: Container[Pair] = ()  # Pairs whose push Live has carried over from before a move.
        self.take(reading, findings)

    def take(self, reading: SceneBodies, findings: list[Finding]) -> None:
        """Hold these in place of the present ones. The rows must be refreshed next."""
        self.nothing_to_check = self.request.why_nothing_to_check(reading)
        settings = ScanSettings(tolerance=self.request.tolerance, clearance=self.request.clearance)
        self._hold(
            ScanResult(settings, findings, reading.skipped, has_a_pair=not self.nothing_to_check), reading
        )
        self.coarsest_tolerance = max(
            (each.tolerance for each in findings if each.precision_limited), default=0.0
        )
        self.pushes_left = sum(finding.is_clash and finding.push is None for finding in findings)

    @property
    def is_outdated(self) -> bool:
        return self.tracker.is_outdated

    def is_stale(self, pair: Pair) -> bool:
        return any(map(self.tracker.is_stale, pair))

    def is_in_view(self, pair: Pair) -> bool:
        return not self.is_stale(pair)

    def settle(self) -> None:
        self.tracker.settle()

    def has_final_push(self, pair: Pair) -> bool:
        """If not, the pair's push is missing or may not be the shortest, and its depth is rough."""
        return self.findings[pair].push is not None and pair not in self.provisional

    def update(self, refined: Iterable[Finding]) -> None:
        for finding in refined:
            self.findings[finding.a, finding.b] = finding
            self.pushes_left -= 1
        self.redraw()


class AnimatedScan(KeptScan):
    """Each finding is of another moment, so only the one that was last gone to can be drawn."""

    def __init__(self, request: Request, scene: int, found: ScanResult, reading: SceneBodies) -> None:
        super().__init__(request, scene)
        self.was_edited = False
        self._posed: dict[str, Body] = {}
        self._hold(found, reading)

    @property
    def is_outdated(self) -> bool:
        return self.was_edited

    def worst_frame(self, pair: Pair) -> float:
        finding = self.findings[pair]
        assert isinstance(finding, AnimatedFinding)
        return finding.worst_frame

    def pose(self, pair: Pair, bodies: Iterable[Body]) -> None:
        """Take the pair's bodies as they are at its worst moment. They may have been renamed or deleted."""
        self._posed = {body.name: body for body in bodies if body.name in pair}

    def is_posed(self, pair: Pair) -> bool:
        return self._posed.keys() == set(pair)

    def body(self, name: str) -> Body:
        """As it was last posed, or else as it was first seen."""
        return self._posed.get(name) or super().body(name)

    def is_in_view(self, pair: Pair) -> bool:
        scene = bpy.context.scene
        if self.was_edited or not (scene and self.is_posed(pair)):
            return False
        return abs(scene.frame_current + scene.frame_subframe - self.worst_frame(pair)) < 1e-6
