"""What a user has accepted or ignored, as docs/review.md says that it is stored in the .blend.

It is a plain custom property of the scene, so it is read with the add-on off, and undone with the scene.
It points at objects and collections, so their names do not matter.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.base import Bools, Ints
from ...core.formats import acceptance_fields, read_acceptance
from ...core.results import Acceptance, FindingKey
from .instances import Instance
from .objects import find_objects, unique_name, with_metaball_families

PROPERTY = "elbowroom_review"
FORMAT = 1

_MOST_NAMED = 8


class BodyKey(NamedTuple):
    """A body, whatever its objects are called. They are given by `session_uid`."""

    owner: int
    source: int
    suffix: str  # Tells it from others of the same objects: " #12", " (part 2)".

    @classmethod
    def of(cls, name: str, instance: Instance) -> "BodyKey":
        return cls(instance.owner, instance.source, instance.suffix + name.removeprefix(instance.name))


PairKey = tuple[BodyKey, BodyKey]  # Sorted.


def pair_key(one: BodyKey, other: BodyKey) -> PairKey:
    return (one, other) if one < other else (other, one)


@dataclass(frozen=True)
class StoredReview:
    accepted: Mapping[PairKey, Acceptance] = field(default_factory=dict)
    objects: frozenset[int] = frozenset()  # The ignored ones.
    collections: tuple[tuple[int, int], ...] = ()  # The ignored pairs.
    members: tuple[tuple[frozenset[int], frozenset[int]], ...] = ()  # Their objects, when this was read.
    problem: str = ""  # Why what is stored cannot be read. Nothing is then accepted or ignored.

    def ignores(self, one: BodyKey, other: BodyKey) -> bool:
        mine, theirs = one[:2], other[:2]
        return not self.objects.isdisjoint(mine + theirs) or any(
            not (first.isdisjoint(mine) or second.isdisjoint(theirs)) for first, second in self._both_ways
        )

    def not_ignored(self, instances: Sequence[Instance]) -> Callable[[Ints, Ints], Bools] | None:
        """As `ignores`, but it picks the other pairs, by their places in the list. None if that is all."""
        if not (self.objects or self.members):
            return None
        uids = np.array([(each.owner, each.source) for each in instances], dtype=np.int64).reshape(-1, 2)

        def among(objects: frozenset[int]) -> Bools:
            found: Bools = np.isin(uids, list(objects)).any(axis=1)
            return found

        ignored, sides = among(self.objects), [(among(a), among(b)) for a, b in self._both_ways]

        def picks(first: Ints, second: Ints) -> Bools:
            left_out: Bools = ignored[first] | ignored[second]
            for one, other in sides:
                left_out |= one[first] & other[second]
            return ~left_out

        return picks

    @cached_property
    def _both_ways(self) -> list[tuple[frozenset[int], frozenset[int]]]:
        return [sides for first, second in self.members for sides in ((first, second), (second, first))]

    def accepted_by_name(self) -> dict[FindingKey, Acceptance]:
        """Under the names that a scan would give the bodies now."""
        uids = {uid for pair in self.accepted for key in pair for uid in key[:2]}
        names = {uid: unique_name(obj) for uid, obj in find_objects(uids).items()}

        def name(key: BodyKey) -> str:
            return names[key.owner] + (f" > {names[key.source]}" * (key.source != key.owner)) + key.suffix

        return {FindingKey.of(*map(name, pair)): acceptance for pair, acceptance in self.accepted.items()}

    def object_names(self) -> list[str]:
        return sorted(map(unique_name, find_objects(self.objects).values()))

    def collection_names(self) -> list[tuple[str, str]]:
        names = {each.session_uid: each.name_full for each in bpy.data.collections}
        return [(names[a], names[b]) for a, b in self.collections if a in names and b in names]

    def notices(self) -> list[str]:
        """For a report, which must say what it leaves out."""
        texts = [self.problem] if self.problem else []
        if names := self.object_names():
            more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
            texts.append(f"Ignored objects: {', '.join(names[:_MOST_NAMED])}{more}.")
        if pairs := self.collection_names():
            texts.append(f"Ignored collections: {'; '.join(f'{a} against {b}' for a, b in pairs)}.")
        return texts


def read_review(scene: bpy.types.Scene) -> StoredReview:
    stored: Any = scene.get(PROPERTY)
    if stored is None:
        return StoredReview()
    try:
        if stored["format"] <= FORMAT:
            return _parsed(stored)
        cause = f"has format {stored['format']}, from a newer Elbow Room"
    except (AttributeError, KeyError, TypeError, ValueError):
        cause = f"is damaged (the scene's custom property {PROPERTY})"
    return StoredReview(
        problem=f"This file's review {cause}. It is left as it is, and nothing counts as reviewed."
    )


def _parsed(stored: Any) -> StoredReview:
    """Blender empties a pointer to what has been removed, and such entries are passed over."""
    accepted = {}
    for entry in stored["accepted"]:
        sides = entry["a"], entry["b"]
        if all(side["object"] and side["source"] for side in sides):
            keys = (
                BodyKey(s["object"].session_uid, s["source"].session_uid, str(s["suffix"])) for s in sides
            )
            accepted[pair_key(*keys)] = read_acceptance(entry, "", "")
    objects = [entry["object"] for entry in stored["ignored_objects"] if entry["object"]]
    pairs = [(entry["a"], entry["b"]) for entry in stored["ignored_collections"] if entry["a"] and entry["b"]]
    return StoredReview(
        accepted,
        with_metaball_families(objects),
        tuple((a.session_uid, b.session_uid) for a, b in pairs),
        tuple(
            (with_metaball_families(a.all_objects), with_metaball_families(b.all_objects)) for a, b in pairs
        ),
    )


def write_review(scene: bpy.types.Scene, stored_review: StoredReview) -> None:
    """Replace what is stored, in one step. Objects that have left the scene are let go."""
    if problem := read_review(scene).problem:
        raise ValueError(problem)
    if scene.library:
        raise ValueError(
            f"{scene.name} is linked, so a review cannot be saved. Make it in the scene's own file"
        )
    objects = {obj.session_uid: obj for obj in bpy.data.objects}
    present = {obj.session_uid for obj in scene.objects}
    collections = {each.session_uid: each for each in bpy.data.collections}

    def side(key: BodyKey) -> dict[str, object]:
        return {"object": objects[key.owner], "source": objects[key.source], "suffix": key.suffix}

    entries = {
        "accepted": [
            {"a": side(a), "b": side(b), **acceptance_fields(acceptance, acceptance.level.b)}
            for (a, b), acceptance in stored_review.accepted.items()
            if {a.owner, b.owner} <= present and {a.source, b.source} <= objects.keys()
        ],
        "ignored_objects": [{"object": objects[uid]} for uid in sorted(stored_review.objects & present)],
        "ignored_collections": [
            {"a": collections[a], "b": collections[b]} for a, b in stored_review.collections
        ],
    }
    if any(entries.values()):
        scene[PROPERTY] = {"format": FORMAT, **entries}
    elif scene.get(PROPERTY) is not None:
        del scene[PROPERTY]
