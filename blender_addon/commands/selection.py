"""What takes part in a check: `--collection`, `--exclude`, and what the .blend says to ignore."""

import argparse
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import bpy

from ...core import Finding
from ...core.results import Review, Rule, ScanResult
from ..scene.census import BodyKey, SceneCensus
from ..scene.instances import Instance
from ..scene.objects import find_objects, known_names, matches, with_metaball_families
from ..scene.reading import SceneBodies, Skipped
from ..scene.rule_sides import RuleSides
from ..scene.stored_review import read_review

_PART = re.compile(r" \(part \d+\)'*$")


def add_selection_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--collection",
        action="append",
        default=[],
        metavar="NAME",
        help="check only the objects of this collection; may be repeated",
    )
    parser.add_argument(
        "--exclude",
        action="append",
        default=[],
        metavar="NAME",
        help="leave out an object or a collection; * and ? are wildcards; may be repeated",
    )


class Selection:
    """Pass `admits` to whatever reads the scene. It remembers what it was asked about."""

    def __init__(
        self,
        scene: bpy.types.Scene,
        collections: Sequence[str],
        excluded: Sequence[str],
        rules: Sequence[Rule] = (),
    ) -> None:
        self.stored_review = read_review(scene)
        self.rules = tuple(dict.fromkeys((*self.stored_review.rules, *rules)))
        self._collections, self._patterns = collections, excluded
        self._only = _members(_named_collections(scene, collections)) if collections else None
        self._matched: set[str] = set()
        self._seen: dict[str, Instance] = {}
        self._refused: set[str] = set()
        self._left_out = set(_members(each for each in bpy.data.collections if self._is_excluded(each.name)))
        for obj in [obj for obj in bpy.data.objects if self._is_excluded(*known_names(obj))]:
            # Most formats have no collections, and group their objects under an empty.
            group = obj.children_recursive if obj.type == "EMPTY" else []
            self._left_out |= with_metaball_families([obj, *group])

    @property
    def is_narrowed(self) -> bool:
        return bool(self._refused)

    def admits(self, instance: Instance) -> bool:
        objects = instance.owner, instance.source
        self._seen[instance.name] = instance
        is_out = not (self.is_there(instance) and self.stored_review.objects.isdisjoint(objects))
        if is_out or (self._only is not None and self._only.isdisjoint(objects)):
            self._refused.add(instance.name)
            return False
        return True

    def is_there(self, instance: Instance) -> bool:
        """What is not excluded can hold an object up, though it may take no other part."""
        objects = instance.owner, instance.source
        return not self._is_excluded(instance.name) and self._left_out.isdisjoint(objects)

    def unseen(self, names: Iterable[str]) -> set[str]:
        """Those that name no displayed object or instance. Call it once the scene has been read."""
        objects = find_objects({uid for each in self._seen.values() for uid in (each.owner, each.source)})
        return set(names).difference(self._seen, *map(known_names, objects.values()))

    def among(self, missing: Iterable[Skipped]) -> list[Skipped]:
        return [each for each in missing if not self._is_excluded(each.name)]

    def checks(self, a: str, b: str) -> bool:
        """Whether a pair of bodies takes part. One that is not in the model is not left out."""
        names = [name if name in self._seen else _PART.sub("", name) for name in (a, b)]
        if not self._refused.isdisjoint(names):
            return False
        keys = [BodyKey.of(name, self._seen[name]) for name in names if name in self._seen]
        return len(keys) < 2 or not self.stored_review.ignores(*keys)

    def checked(self, findings: Sequence[Finding]) -> list[Finding]:
        if not self.stored_review.collections:
            return list(findings)
        return [finding for finding in findings if self.checks(finding.a, finding.b)]

    def narrowed(self, found: ScanResult) -> ScanResult:
        """An animation's result without the pairs that do not take part."""
        assert found.timeline
        timeline = replace(
            found.timeline,
            distant={key: curve for key, curve in found.timeline.distant.items() if self.checks(*key.names)},
            unproven=[key for key in found.timeline.unproven if self.checks(*key.names)],
        )
        return replace(found, findings=self.checked(found.findings), timeline=timeline)

    def review_of(self, found: ScanResult, reading: SceneBodies) -> Review:
        """What the .blend accepts and rules cover, also in the next frame, which a merge may take in."""
        parts = [found, found.timeline.onward] if found.timeline and found.timeline.onward else [found]
        findings = [each for part in reversed(parts) for each in part.findings]
        unproven = [key for part in parts if part.timeline for key in part.timeline.unproven]
        review = self.stored_review.review_of(findings, SceneCensus(reading), unproven)
        judged = [each for each in findings if each.is_clash or each.undecided or found.settings.clearance]
        keys = *(each.key for each in judged if not each.floating), *unproven
        covering = RuleSides(self.rules, reading).covering(key.names for key in keys)
        return replace(review, rules=self.rules, covering=covering)

    def notices(self) -> list[str]:
        """Call it once the scene has been read. A plain name that matches nothing is a ValueError."""
        unmatched = [pattern for pattern in self._patterns if pattern not in self._matched]
        if plain := [name for name in unmatched if not re.search(r"[*?]", name)]:
            raise ValueError(f"no object or collection is named {plain[0]!r}, so it cannot be excluded")
        texts = [f"Only these collections: {', '.join(self._collections)}."] if self._collections else []
        if matched := [pattern for pattern in self._patterns if pattern in self._matched]:
            texts.append(f"Excluded: {', '.join(matched)}.")
        texts += [f"--exclude {pattern} matches nothing." for pattern in unmatched]
        return texts + self.stored_review.notices()

    def _is_excluded(self, *names: str) -> bool:
        found = {pattern for pattern in self._patterns for name in names if matches(name, pattern)}
        self._matched |= found
        return bool(found)


def _named_collections(scene: Any, names: Sequence[str]) -> list[Any]:
    known = [scene.collection, *bpy.data.collections]
    if unknown := [name for name in names if all(each.name != name for each in known)]:
        others = ", ".join(sorted(each.name for each in bpy.data.collections)[:10]) or "none"
        raise ValueError(f"no collection is named {unknown[0]!r} (the model has: {others})")
    return [each for each in known if each.name in names]


def _members(collections: Iterable[Any]) -> frozenset[int]:
    """Their objects, and the collections within them, which stand for their objects if they are missing."""
    within = [each for collection in collections for each in (collection, *collection.children_recursive)]
    objects = with_metaball_families(obj for collection in within for obj in collection.objects)
    return objects | {each.session_uid for each in within}
