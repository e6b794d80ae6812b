"""The blocking calls that scripts use."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..base import PUSH_SKIN, Floats, checked_length, finish
from ..query import measure_clashes
from ..results import Finding, worst_first
from ..solve import allowed_directions, find_pushes
from ..world import Body, Pairs, World, index_by_name
from .refinement import deepest_of
from .scanner import Scanner


def scan(
    bodies: Sequence[Body],
    tolerance: float | None = None,
    clearance: float = 0.0,
    push: bool = False,
    self_check: bool = False,
) -> list[Finding]:
    """Every pair that clashes, touches or is nearer than `clearance`, worst first.

    Args:
        bodies: Each needs a name of its own.
        tolerance: The largest overlap or gap that counts as touching. None gives each pair its own, from
            the size and thickness of its bodies.
        clearance: Pairs that are apart by less than this are listed too.
        push: Whether each clash gets the translation of `b` that ends it, and its full measures:
            intrusion, volume, buried share and places. Without it, clashes are `provisional`.
        self_check: Whether each mesh is also checked against itself. Each place where it passes through
            itself is a finding with `a == b`, a `region`, its full depth and no push.

    Raises:
        ValueError: A name is repeated, a length is negative, or the scene exceeds a limit of docs/limits.md.
    """
    scanner = Scanner()
    findings = finish(scanner.scan(bodies, tolerance, clearance, self_check=bool(self_check)))
    if not push:
        return findings
    clashes = [found for finished in scanner.refine(findings) for found in finished]
    return sorted(clashes + [found for found in findings if not found.provisional], key=worst_first)


def push_out(
    body_a: Body,
    body_b: Body,
    tolerance: float | None = None,
    *,
    axis: ArrayLike | None = None,
    plane: ArrayLike | None = None,
    gap: float = 0.0,
) -> Floats:
    """A short translation of `body_b` after which the two only touch, or keep `gap` between them.

    Args:
        tolerance: As for `scan`.
        axis: Shape (3,). The push is held to this line, either way along it.
        plane: Shape (3,). The push is held to the plane with this normal.

    Returns:
        Shape (3,), in the world. It is zero if the bodies are clear already.

    Raises:
        ValueError: Both `axis` and `plane` are given, one of them is zero, or a length is negative.
    """
    freedom, gap = allowed_directions(axis, plane), checked_length(gap, "gap")
    index_by_name([body_a]), index_by_name([body_b])
    bodies = [body_a, body_b if body_b.name != body_a.name else replace(body_b, name=f"{body_b.name} (b)")]
    findings = finish(Scanner().scan(bodies, tolerance, gap, movable=np.array([False, True])))
    if not any(found.is_clash or found.gap < gap - PUSH_SKIN * found.tolerance for found in findings):
        return np.zeros(3)
    pair = Pairs.of(finish(World.of(bodies)), np.array([[0], [1]]), tolerance)
    measured = finish(measure_clashes(pair))
    deepest = deepest_of(pair, findings, measured)
    deepest = replace(deepest, length=deepest.length + gap * (measured.depth > pair.tolerance))
    return finish(find_pushes(pair, deepest, measured.front, freedom, gap))[:, 0]
