"""Which bodies the sides of a rule stand for: `Rock*`, `collection:Plants` or `material:Grass`."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

import bpy
import numpy as np

from ...core.base import Bools, Ints
from ...core.results import Rule
from .census import SceneCensus
from .objects import known_names, matches, with_metaball_families
from .reading import PairRule, SceneBodies

COLLECTION, MATERIAL = "collection:", "material:"


class RuleSides:
    """It goes by the scene as it is now, so it is made anew for each use."""

    def __init__(self, rules: Sequence[Rule], reading: SceneBodies) -> None:
        self._rules, self._reading, self._census = rules, reading, SceneCensus(reading)
        self._objects = {side: _objects_of(side) for rule in rules for side in (rule.a, rule.b)}
        self._sides_of: Callable[[str], set[str]] = cache(self._find_sides)

    def covering(self, pairs: Iterable[tuple[str, str]]) -> dict[tuple[str, str], tuple[Rule, ...]]:
        """For those pairs of bodies' names that any rule covers, in either order: the rules."""
        found = {}
        for pair in pairs if self._rules else ():
            one, other = map(self._sides_of, pair)
            if rules := tuple(
                rule
                for rule in self._rules
                if (rule.a in one and rule.b in other) or (rule.a in other and rule.b in one)
            ):
                found[pair] = rules
        return found

    def picks(self) -> PairRule:
        """The same, for pairs that are given by their places in the reading."""
        sides = [self._sides_of(body.name) for body in self._reading.bodies] if self._rules else []
        masks = {side: np.array([side in each for each in sides], dtype=bool) for side in self._objects}

        def is_covered(first: Ints, second: Ints) -> Bools:
            covered = np.zeros(len(first), dtype=bool)
            for a, b in ((masks[rule.a], masks[rule.b]) for rule in self._rules):
                covered |= a[first] & b[second] | a[second] & b[first]
            return covered

        return is_covered

    def notices(self) -> list[str]:
        """On the sides that match nothing, which are mostly slips."""
        texts = []
        for side, objects in self._objects.items():
            if not (objects or any(matches(body.name, side) for body in self._reading.bodies)):
                meant = [kind + side for kind in (COLLECTION, MATERIAL) if _objects_of(kind + side)]
                texts.append(f"A rule's {side} matches nothing." + "".join(f" Try {s}." for s in meant[:1]))
        return texts

    def _find_sides(self, name: str) -> set[str]:
        stem: Any = self._census.label(name).stem
        owner, source = stem
        return {
            side
            for side, objects in self._objects.items()
            if source in objects
            or (owner in objects and not side.startswith(MATERIAL))
            or matches(name, side)
        }


def _objects_of(side: str) -> frozenset[int]:
    objects: Any = bpy.data.objects
    if side.startswith(MATERIAL):
        pattern = side.removeprefix(MATERIAL)
        materials = {each for each in bpy.data.materials if matches(each.name, pattern)}
        found = [obj for obj in objects if any(slot.material in materials for slot in obj.material_slots)]
    elif side.startswith(COLLECTION):
        pattern = side.removeprefix(COLLECTION)
        found = [o for each in bpy.data.collections if matches(each.name, pattern) for o in each.all_objects]
        # Most formats have no collections, and group their objects under an empty.
        empties = {obj for obj in objects if obj.type == "EMPTY" and matches(obj.name, pattern)}
        found += [obj for obj in (objects if empties else ()) if _is_under(obj, empties)]
    else:
        found = [obj for obj in objects if any(matches(name, side) for name in known_names(obj))]
    return with_metaball_families(found)


def _is_under(obj: Any, empties: set[Any]) -> bool:
    while obj and obj not in empties:
        obj = obj.parent
    return obj is not None
