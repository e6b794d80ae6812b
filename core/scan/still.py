"""The blocking calls that scripts use."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..base import Floats, checked_length, finish
from ..results import Finding, worst_first
from ..solve import allowed_directions, find_pushes
from ..world import Body, World, index_by_name
from .refinement import witnesses_of
from .scanner import Scanner


def scan(
    bodies: Sequence[Body], tolerance: float | None = None, clearance: float = 0.0, push: bool = False
) -> list[Finding]:
    """Every pair that clashes, touches or is nearer than `clearance`, worst first.

    With `push`, each clash gets the translation of `b` that ends it, and a refined intrusion.
    """
    scanner = Scanner()
    findings = finish(scanner.scan(bodies, tolerance, clearance))
    if not push:
        return findings
    clashes = [found for finished in scanner.refine(findings) for found in finished]
    return sorted(clashes + [found for found in findings if not found.is_clash], key=worst_first)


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

    It is held to the line along `axis`, or to the plane whose normal is `plane`. It is zero if
    the bodies are clear already.
    """
    freedom, gap = allowed_directions(axis, plane), checked_length(gap, "gap")
    index_by_name([body_a]), index_by_name([body_b])
    bodies = [body_a, body_b if body_b.name != body_a.name else replace(body_b, name=f"{body_b.name} (b)")]
    findings = finish(Scanner().scan(bodies, tolerance, gap, movable=np.array([False, True])))
    if not any(found.is_clash or found.gap < gap - found.tolerance / 4 for found in findings):
        return np.zeros(3)
    world, pair_tolerance = finish(World.of(bodies)), np.array([findings[0].tolerance])
    return finish(
        find_pushes(
            world, np.array([[0], [1]]), pair_tolerance, witnesses_of(findings), freedom, gap, refine=False
        )
    )[:, 0]
