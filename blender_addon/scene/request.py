"""What to scan. The scope is resolved to objects once, so a rescan survives a change of selection."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

import bpy
import numpy as np

from ...core import Finding
from ...core.base import Bools, Job
from ...core.scan import Scanner
from .bodies import View, read_bodies
from .bounds.records import source_of
from .floating import floating_among
from .instances import Instance
from .objects import BOUNDS_MARK, with_metaball_families
from .reading import SceneBodies, has_something_to_check
from .stored_review import read_review


@dataclass(frozen=True)
class Scope:
    """Objects by `session_uid`. Each of `first` is checked against each of `second`."""

    kind: str
    first: frozenset[int] = frozenset()
    second: frozenset[int] = frozenset()
    within: frozenset[int] | None = None  # All that takes part. None is whatever is visible.
    collections: tuple[str, ...] = field(default=(), compare=False)  # The names of the two sides.

    @property
    def chosen(self) -> frozenset[int]:
        """Selected objects take part even if they are helpers, such as Boolean cutters."""
        return frozenset() if self.kind == "COLLECTIONS" else self.first

    @property
    def first_side_moves(self) -> bool:
        """Whether a finding's `b` is always of the first side. Otherwise it is the smaller of the two."""
        return self.kind == "SELECTED_VS_REST"

    def collections_of(self, instance: Callable[[str], Instance], finding: Finding) -> tuple[str, ...]:
        """The collection that each of the pair was checked for. Empty in any other scope."""
        if not self.collections:
            return ()
        in_order = instance(finding.a).owner in self.first and instance(finding.b).owner in self.second
        return self.collections if in_order else self.collections[::-1]

    def refreshed(self) -> "Scope":
        """With the objects that have joined its two collections. It is the same object if none has."""
        found: list[Any] = [bpy.data.collections.get(name) for name in self.collections]
        if not (found and all(found)):
            return self
        first, second = (with_metaball_families(each.all_objects) for each in found)
        if not (joined := first - self.first | second - self.second):
            return self
        return replace(
            self, first=first, second=second, within=(joined | (self.within or joined)) & (first | second)
        )

    def sides(self, reading: SceneBodies) -> tuple[Bools, Bools]:
        """Which bodies are on each side."""
        if self.kind in ("VISIBLE", "SELECTED"):
            return np.ones(len(reading.instances), bool), np.ones(len(reading.instances), bool)
        owners = np.array([instance.owner for instance in reading.instances], int)
        first = np.isin(owners, list(self.first))
        return first, np.isin(owners, list(self.second)) if self.kind == "COLLECTIONS" else ~first


def resolve_scope(context: bpy.types.Context, kind: str, collections: Iterable[Any] = ()) -> Scope:
    assert context.view_layer
    objects = context.view_layer.objects
    space = context.space_data
    within = None
    if isinstance(space, bpy.types.SpaceView3D) and (space.local_view or space.use_local_collections):
        within = with_metaball_families(obj for obj in objects if obj.visible_get(viewport=space))
    if kind == "VISIBLE":
        return Scope(kind, within=within)
    if kind == "COLLECTIONS":
        one, other = collections
        first, second = with_metaball_families(one.all_objects), with_metaball_families(other.all_objects)
        within = first | second if within is None else (first | second) & within
        return Scope(kind, first, second, within, (one.name, other.name))
    picked = (obj for obj in objects if obj.select_get() and obj.visible_get())
    # Add Bounds leaves its objects selected, and they stand for what they enclose.
    selected = with_metaball_families((obj.get(BOUNDS_MARK) and source_of(obj)) or obj for obj in picked)
    if not selected:
        raise ValueError("Nothing is selected: select the objects to check, or scan All Visible")
    return Scope(kind, selected, within=selected if kind == "SELECTED" else within)


@dataclass(frozen=True)
class Request:
    scope: Scope
    shape: View = "MESH"
    tolerance: float | None = None
    clearance: float = 0.0
    parts: bool = False
    self_check: bool = False
    # The rest are for a scan of an animation.
    against_rest: bool = False
    clips: str = ""  # A pattern. With none, the scene's own animation is scanned.
    clip_frames: tuple[int | None, int | None] = (None, None)  # In place of each clip's own first and last.
    floating: bool = False  # Only for a still scan.

    def __post_init__(self) -> None:
        if self.self_check and self.shape != "MESH":
            raise ValueError("Self-Check needs the shape Mesh, since no hull passes through itself")

    def read(self, owners: Collection[int] | None = None) -> Job[SceneBodies]:
        """The bodies in scope, or only those that `owners` own."""
        if self.scope.within is not None:
            owners = self.scope.within if owners is None else self.scope.within.intersection(owners)
        return read_bodies(self.shape, parts=self.parts, owners=owners, chosen=self.scope.chosen)

    def scan(self, reading: SceneBodies, scanner: Scanner) -> Job[list[Finding]]:
        sides, first_side_moves = self.scope.sides(reading), self.scope.first_side_moves
        return reading.scan_across(
            scanner, self.tolerance, self.clearance, sides, first_side_moves, self.self_check
        )

    def find_floating(self, reading: SceneBodies, found: Sequence[Finding]) -> Job[list[Finding]]:
        """If that is asked for. `found` is this request's scan of the reading."""
        if not self.floating:
            return []
        assert bpy.context.scene
        checked = {body.name for body in compress(reading.bodies, self.scope.sides(reading)[0])}
        settings = self.tolerance, checked, read_review(bpy.context.scene).objects
        if self.scope == Scope("VISIBLE"):
            return (yield from floating_among(reading, found, *settings))
        everything = yield from read_bodies(self.shape, parts=self.parts, chosen=self.scope.chosen)
        return (yield from floating_among(everything, None, *settings))

    def why_nothing_to_check(self, reading: SceneBodies) -> str:
        """Empty if there is a pair. Otherwise the result must not be taken for "no clashes"."""
        is_lone_check = self.self_check or (self.floating and self.scope.kind == "SELECTED")
        if has_something_to_check(*self.scope.sides(reading), is_lone_check):
            return ""
        things = "visible rigid bodies" if self.shape == "PHYSICS" else "visible objects with faces"
        if len(reading.bodies) > 1:
            return f"Nothing to compare: one side has no {things}."
        advice = " Self-Check finds where one passes through itself." * self.could_self_check(reading)
        if len(reading.bodies) == 1 and not self.parts and self.shape != "PHYSICS":
            advice += " Turn on Loose Parts to check the pieces of one object."
        return f"Nothing to compare: a scan needs two {things}.{advice}"

    def could_self_check(self, reading: SceneBodies) -> bool:
        """Whether there is a lone mesh in scope, which was not checked against itself."""
        is_alone = len(reading.bodies) == 1 and bool(self.scope.sides(reading)[0].all())
        return is_alone and self.shape == "MESH" and not self.self_check
