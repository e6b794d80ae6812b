"""Scanning a `SceneBodies`: core's scanner, with the reading's collision rules and margins applied."""

from collections.abc import Iterator

from ...core import Body, Finding, Mesh, Sphere
from ...core.base import Bools, Ints, Job
from ...core.results import worst_first
from ...core.scan import Scanner
from .margins import push_past_margin, with_margins
from .reading import PairFilter, SceneBodies


class Checker:
    """Has the methods of `Scanner`, and like it rechecks only what changed since its last scan."""

    def __init__(self) -> None:
        self._scanner = Scanner()
        self._bodies: dict[str, Body] = {}
        self._margins: dict[str, float] = {}
        self._bare: dict[tuple[str, str], Finding] = {}  # The findings before margins were applied.

    def scan(
        self,
        reading: SceneBodies,
        tolerance: float | None = None,
        clearance: float = 0.0,
        *,
        wanted: PairFilter | None = None,
        movable: Bools | None = None,
    ) -> Job[list[Finding]]:
        def checked(first: Ints, second: Ints) -> Bools:
            assert wanted and reading.can_collide
            return wanted(first, second) & reading.can_collide(first, second)

        pairs = checked if wanted and reading.can_collide else wanted or reading.can_collide
        widest = max(reading.margins, default=0.0)
        # Shapes that touch at their margins are a tolerance further apart still.
        reach = clearance + 2 * widest + (tolerance or widest) if widest else clearance
        findings = yield from self._scanner.scan(
            reading.bodies, tolerance, reach, wanted=pairs, movable=movable
        )
        self._margins = {}
        if not widest:
            return findings
        self._bodies = {body.name: body for body in reading.bodies}
        self._margins = dict(zip(self._bodies, reading.margins, strict=True))
        self._bare = {(finding.a, finding.b): finding for finding in findings}
        grown = [
            found for found in map(self._grown, findings) if found.verdict != "near" or found.gap < clearance
        ]
        return sorted(grown, key=worst_first)

    def refine(self, findings: list[Finding]) -> Iterator[list[Finding]]:
        """Fill in the pushes of the latest scan. Each step gives the findings that it finished."""
        if not self._margins:
            yield from self._scanner.refine(findings)
            return
        clashes = [
            self._bare[finding.a, finding.b]
            for finding in findings
            if finding.is_clash and finding.push is None
        ]
        for finished in self._scanner.refine([bare for bare in clashes if bare.is_clash]):
            yield []
            for bare in finished:
                yield from self._pushed(bare)
        for bare in clashes:
            if not bare.is_clash or bare.push is not None:  # The scanner has nothing to add to these.
                yield from self._pushed(bare)

    def _grown(self, bare: Finding) -> Finding:
        return with_margins(bare, self._margin(bare.a, bare.b), self._margin(bare.b, bare.a))

    def _margin(self, name: str, against: str) -> float:
        """The solver has a routine of its own for a sphere on triangles, which ignores their margin."""
        shape, other = self._bodies[name].shape, self._bodies[against].shape
        return 0.0 if isinstance(shape, Mesh) and isinstance(other, Sphere) else self._margins[name]

    def _pushed(self, bare: Finding) -> Iterator[list[Finding]]:
        margin = self._margin(bare.a, bare.b) + self._margin(bare.b, bare.a)
        if margin:
            bare = yield from push_past_margin(self._grown(bare), bare, self._bodies, margin)
        yield [bare]
