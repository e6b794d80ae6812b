"""The latest scan. It is kept in memory until it is cleared, replaced, or another file is opened."""

from collections import Counter
from collections.abc import Container, Iterable

import bpy

from ...core import Body, Finding
from ...core.scan import Scanner
from ..scene.instances import Instance
from ..scene.reading import SceneBodies
from ..scene.request import Request
from ..scene.tracker import SceneTracker
from ..ui.drawing import redraw_viewports
from .standing import Earlier, ReviewStatus
from .verdicts import sentence

Pair = tuple[str, str]


class Results:
    def __init__(
        self,
        request: Request,
        reading: SceneBodies,
        scanner: Scanner,
        findings: list[Finding],
        freshness: SceneTracker,
    ) -> None:
        self.request, self.scanner = request, scanner
        self.is_refining = False
        self.freshness = freshness
        self.provisional: Container[Pair] = ()  # Pairs whose push Live has carried over from before a move.
        self.rows: list[Pair] = []  # As the list shows them.
        self.chosen: Pair | None = None
        self.groups: list[tuple[str, list[Finding]]] = []  # While the list is by object.
        self.chosen_group: str | None = None
        self.earlier: Earlier | None = None  # What the scan before found, if it was of the same request.
        self.standing = ReviewStatus()  # Kept up to date with the rows, and so are `counts`.
        self.revision = 0  # Rises whenever there is something new to draw.
        self.take(reading, findings)

    def take(self, reading: SceneBodies, findings: list[Finding]) -> None:
        """Hold these in place of the present ones. The rows must be refreshed next."""
        self.reading = reading
        self.findings = {(finding.a, finding.b): finding for finding in findings}
        self.counts: Counter[str] = Counter(finding.verdict for finding in findings)
        self.nothing_to_check = self.request.why_nothing_to_check(reading)
        self.coarsest_tolerance = max(
            (each.tolerance for each in findings if each.precision_limited), default=0.0
        )
        self.undecided = [each for each in findings if each.undecided]
        self.skipped = sorted(reading.skipped, key=lambda skipped: not skipped.is_broken)
        self.broken = sum(skipped.is_broken for skipped in reading.skipped)
        self.pushes_left = sum(finding.is_clash and finding.push is None for finding in findings)
        self._index = {body.name: index for index, body in enumerate(reading.bodies)}

    def has_body(self, name: str) -> bool:
        return name in self._index

    def body(self, name: str) -> Body:
        return self.reading.bodies[self._index[name]]

    def instance(self, name: str) -> Instance:
        return self.reading.instances[self._index[name]]

    def collections_of(self, finding: Finding) -> tuple[str, ...]:
        return self.request.scope.collections_of(self.instance, finding)

    def sentence(self, finding: Finding) -> str:
        return sentence(finding, self.body, self.collections_of(finding))

    def is_stale(self, pair: Pair) -> bool:
        return any(map(self.freshness.is_stale, pair))

    def has_final_push(self, pair: Pair) -> bool:
        """If not, the pair's push is missing or may not be the shortest, and its depth is rough."""
        return self.findings[pair].push is not None and pair not in self.provisional

    def update(self, refined: Iterable[Finding]) -> None:
        for finding in refined:
            self.findings[finding.a, finding.b] = finding
            self.pushes_left -= 1
        self.redraw()

    def redraw(self) -> None:
        self.revision += 1
        redraw_viewports()


_latest: Results | None = None


def latest() -> Results | None:
    return _latest


def shown_in(context: bpy.types.Context) -> Results | None:
    """The latest results, if they are of this scene."""
    if _latest and context.scene and context.scene.session_uid == _latest.freshness.scene:
        return _latest
    return None


def keep(results: Results | None) -> None:
    global _latest
    if _latest:
        _latest.freshness.stop()
    _latest = results
    redraw_viewports()
