"""What a user has accepted, allowed or ignored, as docs/review.md says that it is stored in the .blend.

It is a plain custom property of the scene, so it is read with the add-on off, and undone with the scene.
It knows objects and collections through `references`, so their names do not matter.
"""

import json
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.base import Bools, Ints
from ...core.formats import (
    acceptance_fields,
    read_acceptance,
    read_region,
    read_rule,
    read_site,
    region_fields,
    site_fields,
)
from ...core.results import (
    Acceptance,
    Finding,
    FindingKey,
    Match,
    Region,
    Review,
    Rule,
    Sighting,
    Site,
    Travel,
    match_findings,
)
from ..ui.wording import listed
from .census import BodyKey, SceneCensus
from .instances import Instance
from .objects import find_objects, unique_name, with_metaball_families
from .references import Reference, follow_references, store_references

PROPERTY = "elbowroom_review"
FORMAT = 2

_MOST_NAMED = 8


class AcceptedPair(NamedTuple):
    """A finding as it was when it was accepted."""

    keys: tuple[BodyKey, BodyKey]  # Its `a` and its `b`.
    acceptance: Acceptance
    sites: tuple[Site, Site] | None = None  # Format 1 has none.
    travels: Travel = "by name"  # As in `Sighting`, as are the next two.
    region: Region | None = None
    clip: str = ""

    @property
    def sighting(self) -> Sighting:
        labels = self.keys[0].label, self.keys[1].label
        return Sighting(labels, self.sites, None, self.travels, self.region, self.clip)


@dataclass(frozen=True)
class StoredReview:
    """Objects and collections are given by `session_uid`, or by a key of `away`."""

    accepted: tuple[AcceptedPair, ...] = ()
    objects: frozenset[int] = frozenset()  # The ignored ones.
    collections: tuple[tuple[int, int], ...] = ()  # The ignored pairs.
    members: tuple[tuple[frozenset[int], frozenset[int]], ...] = ()  # Their objects, when this was read.
    away: Mapping[int, Reference] = field(default_factory=dict)  # Linked, and for now not in the file.
    problem: str = ""  # Why what is stored cannot be read. Nothing is then accepted or ignored.
    rules: tuple[Rule, ...] = ()

    def matches(
        self, pairs: Mapping[FindingKey, Finding | None], census: SceneCensus
    ) -> dict[FindingKey, tuple[int, Match]]:
        """For each pair that was accepted, even if it is worse now: its place in `accepted`."""
        return match_findings([each.sighting for each in self.accepted], pairs, census)

    def review_of(
        self, findings: Iterable[Finding], census: SceneCensus, others: Iterable[FindingKey] = ()
    ) -> Review:
        """The acceptances of these findings, and of `others` that are no findings, by their names now."""
        if not self.accepted:
            return Review()
        pairs: dict[FindingKey, Finding | None] = dict.fromkeys(others)
        pairs |= {each.key: each for each in findings}
        accepted = {}
        for key, (row, match) in self.matches(pairs, census).items():
            level, note = self.accepted[row].acceptance
            accepted[key] = Acceptance(match.carry(level, pairs[key]), note)
        return Review(accepted)

    def ignores(self, one: BodyKey, other: BodyKey | None) -> bool:
        """`other` is None for a floating group, which is no pair of any two collections."""
        mine, theirs = one[:2], other[:2] if other else ()
        return not self.objects.isdisjoint(mine + theirs) or any(
            not (first.isdisjoint(mine) or second.isdisjoint(theirs)) for first, second in self._both_ways
        )

    def ignores_finding(self, finding: Finding, census: SceneCensus) -> bool:
        if not (self.objects or self.members):  # The usual case, and Live asks at each move.
            return False
        return self.ignores(census.key(finding.a), None if finding.floating else census.key(finding.b))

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

    def object_names(self) -> list[str]:
        return sorted(map(unique_name, find_objects(self.objects).values()))

    def collection_names(self) -> list[tuple[str, str]]:
        names = {each.session_uid: each.name_full for each in bpy.data.collections}
        return [(names[a], names[b]) for a, b in self.collections if a in names and b in names]

    def notices(self) -> list[str]:
        """For a report, which must say what it leaves out."""
        texts = [self.problem] if self.problem else []
        if names := self.object_names():
            texts.append(f"Ignored objects: {listed(names, _MOST_NAMED)}.")
        if pairs := self.collection_names():
            texts.append(f"Ignored collections: {'; '.join(f'{a} against {b}' for a, b in pairs)}.")
        return texts


def read_review(scene: bpy.types.Scene) -> StoredReview:
    stored: Any = scene.get(PROPERTY)
    if stored is None:
        return StoredReview()
    try:
        if stored["format"] <= FORMAT:
            return _parsed(scene, stored)
        cause = f"has format {stored['format']}, from a newer Elbow Room"
    except (AttributeError, IndexError, KeyError, TypeError, ValueError):
        cause = f"is damaged (the scene's custom property {PROPERTY})"
    return StoredReview(
        problem=f"This file's review {cause}. It is left as it is, and nothing counts as reviewed."
    )


def _parsed(scene: bpy.types.Scene, stored: Any) -> StoredReview:
    """Entries of what has been deleted are passed over."""
    is_first_format = stored["format"] < 2  # It has pointers where there are now places in `references`.
    references = [] if is_first_format else [each.to_dict() for each in stored["references"]]
    blocks = follow_references(scene, references)
    away = {-1 - row: each for row, each in enumerate(references) if each["library"] and not blocks[row]}

    def block(value: Any) -> Any:
        return value if is_first_format else blocks[value]

    def uid(value: Any) -> int:
        """0 for what has been deleted."""
        if found := block(value):
            return int(found.session_uid)
        return -1 - value if away and -1 - value in away else 0

    accepted = []
    for entry in stored["accepted"]:
        a, b = (
            BodyKey(uid(entry[s]["object"]), uid(entry[s]["source"]), str(entry[s]["suffix"])) for s in "ab"
        )
        if all((*a[:2], *b[:2])):
            figures = [read_acceptance(entry, "", "")] if is_first_format else _read_figures(entry["figures"])
            accepted.append(AcceptedPair((a, b), *figures))
    objects = [entry["object"] for entry in stored["ignored_objects"] if uid(entry["object"])]
    pairs = [
        (each["a"], each["b"]) for each in stored["ignored_collections"] if uid(each["a"]) and uid(each["b"])
    ]
    present = [(block(a), block(b)) for a, b in pairs if block(a) and block(b)]
    return StoredReview(
        tuple(accepted),
        with_metaball_families(filter(None, map(block, objects))).union(map(uid, objects)),
        tuple((uid(a), uid(b)) for a, b in pairs),
        tuple(
            (with_metaball_families(a.all_objects), with_metaball_families(b.all_objects)) for a, b in present
        ),
        away,
        rules=tuple(map(read_rule, stored.get("rules", ()))),
    )


@lru_cache(maxsize=2**16)  # Panels read the review at each redraw, and tell a change by comparing.
def _read_figures(text: str) -> tuple[Any, ...]:
    fields = json.loads(text)
    sites = fields["sites"] and (read_site(fields["sites"][0]), read_site(fields["sites"][1]))
    return (
        read_acceptance(fields, "", ""),
        sites,
        fields["travels"],
        read_region(fields.get("region")),
        fields.get("clip", ""),
    )


def _figures(pair: AcceptedPair) -> str:
    """As JSON, since a custom property can hold neither None nor a list of lists."""
    sites = pair.sites and list(map(site_fields, pair.sites))
    fields = acceptance_fields(pair.acceptance, pair.acceptance.level.b)
    fields |= {"sites": sites, "travels": pair.travels}
    fields |= (
        {"region": region_fields(replace(pair.region, curve=pair.region.curve[:0]))} if pair.region else {}
    )
    return json.dumps(fields | ({"clip": pair.clip} if pair.clip else {}), ensure_ascii=False)


def write_review(scene: bpy.types.Scene, stored_review: StoredReview) -> None:
    """Replace what is stored. Only entries of what has been deleted are let go."""
    if problem := read_review(scene).problem:
        raise ValueError(problem)
    if scene.library:
        raise ValueError(
            f"{scene.name} is linked, so a review cannot be saved. Make it in the scene's own file"
        )
    targets: dict[int, object] = {
        each.session_uid: each for each in (*bpy.data.objects, *bpy.data.collections)
    }
    targets |= stored_review.away
    numbers: dict[int, int] = {}

    def number(uid: int) -> int:
        return numbers.setdefault(uid, len(numbers))

    def side(key: BodyKey) -> dict[str, object]:
        return {"object": number(key.owner), "source": number(key.source), "suffix": key.suffix}

    entries = {
        "accepted": [
            {"a": side(pair.keys[0]), "b": side(pair.keys[1]), "figures": _figures(pair)}
            for pair in stored_review.accepted
            if all(uid in targets for key in pair.keys for uid in key[:2])
        ],
        "ignored_objects": [
            {"object": number(uid)} for uid in sorted(stored_review.objects & targets.keys())
        ],
        "ignored_collections": [{"a": number(a), "b": number(b)} for a, b in stored_review.collections],
    }
    rules = [{k: v for k, v in asdict(rule).items() if v is not None} for rule in stored_review.rules]
    if (references := store_references(scene, [targets[uid] for uid in numbers])) or rules:
        scene[PROPERTY] = {"format": FORMAT, "references": references, **entries, "rules": rules}
    elif scene.get(PROPERTY) is not None:
        del scene[PROPERTY]
    # Blender 5 gives an older file a hidden copy of each custom property, and format 1's has pointers.
    if bpy.app.version >= (5, 0) and (hidden := scene.bl_system_properties_get()):
        hidden.pop(PROPERTY, None)


def upgrade_review(scene: bpy.types.Scene, findings: Collection[Finding], census: SceneCensus) -> None:
    """Make good what format 1 lacks: its pointers keep deleted objects alive, and it has no sites.

    An accepted pair that a scan has found under its old names, and no worse, is given the sites of that scan.
    """
    stored_review = read_review(scene)
    if scene.library or stored_review.problem or stored_review == StoredReview():
        return
    accepted, by_key = list(stored_review.accepted), {each.key: each for each in findings}
    matches = {} if all(pair.sites for pair in accepted) else stored_review.matches(by_key, census)
    rows = {key: row for key, (row, _) in matches.items() if not accepted[row].sites}
    found = [
        by_key[key]
        for key, row in rows.items()
        if not accepted[row].acceptance.level.is_exceeded_by(by_key[key])
    ]
    for each, sighting in zip(found, census.lone_sightings(found, findings), strict=True):
        keys, row = (census.key(each.a), census.key(each.b)), rows[each.key]
        accepted[row] = AcceptedPair(keys, accepted[row].acceptance, sighting.sites, sighting.travels)
    if found or scene[PROPERTY]["format"] < FORMAT:
        write_review(scene, replace(stored_review, accepted=tuple(accepted)))
