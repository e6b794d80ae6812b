"""Pushes for clashes that keep changing.

A search can take longer than the mouse stays still. But while two bodies are only translated, the last
push still leads to a place where they just touch. That one is shown until a search finds a shorter one.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from ....core import Body, Finding
from ....core.base import Floats, read_only
from ....core.scan import Scanner
from ...findings.kept import Pair, StillScan

_SEARCHED_TOGETHER = 16  # Few enough that a pair which has just moved does not wait long.

Bodies = tuple[Body, Body]


class _Clash(NamedTuple):
    finding: Finding
    bodies: Bodies
    scanner: Scanner  # Whose latest scan it is from.


class Pushes:
    """The clashes of a `StillScan` that await their shortest push."""

    def __init__(self, current: StillScan) -> None:
        self._current = current
        self._waiting: dict[Pair, _Clash] = {}  # The most recent first.
        self._batch: dict[Pair, _Clash] = {}
        self._search: Iterator[list[Finding]] = iter(())
        self.wait_for(list(current.findings.values()), current.scanner)

    def __len__(self) -> int:
        return len(self._waiting)

    def continued(self, finding: Finding, bodies: Bodies) -> Finding:
        """A new finding, with the push of the one that it is about to replace if that can be carried over."""
        pair = finding.a, finding.b
        last = self._current.findings.get(pair)
        if last is None or last.push is None or not finding.provisional:
            return finding
        return replace(finding, push=_carried(last.push, self._bodies(pair), bodies))

    def wait_for(self, findings: list[Finding], scanner: Scanner) -> None:
        """Take on the findings of `scanner`'s latest scan, which the results now hold."""
        if any(clash.scanner is scanner for clash in self._batch.values()) or not any(
            self._still_helps(pair, clash) for pair, clash in self._batch.items()
        ):
            self._batch = {}
        new = {
            (found.a, found.b): _Clash(found, self._bodies((found.a, found.b)), scanner)
            for found in findings
            if found.provisional
        }
        self._waiting = new | {
            pair: clash
            for pair, clash in self._waiting.items()
            if clash.scanner is not scanner and self._is_clash(pair) and self._bodies(pair) == clash.bodies
        }

    def advance(self) -> None:
        """One short step of the search."""
        if not self._batch:
            scanner = next(iter(self._waiting.values())).scanner
            alike = (entry for entry in self._waiting.items() if entry[1].scanner is scanner)
            self._batch = dict(islice(alike, _SEARCHED_TOGETHER))
            self._search = scanner.refine([clash.finding for clash in self._batch.values()])
        for found in next(self._search):
            self._take(found, self._batch.pop((found.a, found.b)).bodies)

    def _take(self, found: Finding, searched: Bodies) -> None:
        pair, findings = (found.a, found.b), self._current.findings
        if not self._is_clash(pair):
            return
        assert found.push is not None
        if self._bodies(pair) == searched:
            findings[pair] = found
            self._waiting.pop(pair, None)
        elif (
            pair in self._waiting and (push := _carried(found.push, searched, self._bodies(pair))) is not None
        ):
            findings[pair] = replace(findings[pair], push=push)
        self._current.redraw()

    def _still_helps(self, pair: Pair, clash: _Clash) -> bool:
        return self._is_clash(pair) and _carried(np.zeros(3), clash.bodies, self._bodies(pair)) is not None

    def _is_clash(self, pair: Pair) -> bool:
        return pair in self._current.findings and self._current.findings[pair].is_clash

    def _bodies(self, pair: Pair) -> Bodies:
        return self._current.body(pair[0]), self._current.body(pair[1])


def _carried(push: Floats, before: Bodies, after: Bodies) -> Floats | None:
    """The push to the same relative place, or None if either body was more than translated."""
    travels: list[Floats] = []
    for old, new in zip(before, after, strict=True):
        change = new.matrix - old.matrix
        is_alike = old.shape is new.shape and (old.hollow, old.margin) == (new.hollow, new.margin)
        if not is_alike or change[:, :3].any():
            return None
        travels.append(change[:3, 3])
    return read_only(push + travels[0] - travels[1])
