"""The bodies of a reading, as `core.results.match_findings` asks about them."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import bpy
import numpy as np

from ... import core
from ...core.base import Floats
from ...core.results import (
    Finding,
    Label,
    Sighting,
    Site,
    have_twins,
    leeways,
    outline_of,
    travel_of,
    without_repeats,
)
from .instances import Instance
from .objects import unique_name
from .reading import SceneBodies, Shape

_outlines: WeakKeyDictionary[object, Floats] = WeakKeyDictionary()  # Instances share their shape.


class BodyKey(NamedTuple):
    """A body, whatever its objects are called. They are given by `session_uid`."""

    owner: int
    source: int
    suffix: str  # Tells it from others of the same objects, until they are renumbered: " #12", " (part 2)".

    @classmethod
    def of(cls, name: str, instance: Instance) -> "BodyKey":
        return cls(instance.owner, instance.source, instance.suffix + name.removeprefix(instance.name))

    @property
    def label(self) -> Label:
        return Label((self.owner, self.source), self.suffix)


class SceneCensus:
    """Within a .blend an object is itself whatever it is called, so only instances and parts have kin."""

    def __init__(self, reading: SceneBodies) -> None:
        self._reading = reading
        self._sites: dict[str, Site] = {}

    def key(self, name: str) -> BodyKey:
        return BodyKey.of(name, self._reading.instances[self._rows[name]])

    def label(self, name: str) -> Label:
        if self.has(name):
            return self.key(name).label
        stem, suffix = Label.of(name)  # In an animation, it comes into view at another frame.
        owner, _, source = str(stem).partition(" > ")
        if name in self._uids:
            owner, source, suffix = name, name, ""
        return Label((self._uids.get(owner), self._uids.get(source or owner)), suffix)

    def has(self, name: str) -> bool:
        return name in self._rows

    def site(self, name: str) -> Site | None:
        return self.site_of(name) if self.has(name) else None

    def bodies_of(self, stem: Hashable) -> Sequence[str]:
        return self._by_stem.get(stem, ())

    def sighting(self, finding: Finding) -> Sighting:
        a, b = finding.a, finding.b
        labels, sites = (self.label(a), self.label(b)), (self.site_of(a), self.site_of(b))
        return Sighting(labels, sites, None, travel_of(finding), finding.region, finding.clip)

    def lone_sightings(self, chosen: Sequence[Finding], every: Iterable[Finding]) -> list[Sighting]:
        """For findings that are recorded without the rest of their scan, and must not be taken for those."""
        names: defaultdict[Hashable, set[str]] = defaultdict(set)
        for name in (name for each in chosen for name in (each.a, each.b) if self.site_of(name).kin > 1):
            names[self.label(name).stem].add(name)
        sites = {}
        for stem, wanted in names.items():
            kin = self.bodies_of(stem)
            rows = [row for row, name in enumerate(kin) if name in wanted]
            for row, leeway in zip(rows, leeways(list(map(self.site_of, kin)), rows), strict=True):
                sites[kin[row]] = replace(self.site_of(kin[row]), leeway=leeway)
        groups = defaultdict(list)
        for pair in dict.fromkeys(each.key.names for each in every):
            if (stems := frozenset(self.label(name).stem for name in pair)) <= names.keys():
                groups[stems].append(pair)
        twins = {
            key
            for keys in groups.values()
            for key, is_twin in zip(
                keys, have_twins([(self.site_of(a), self.site_of(b)) for a, b in keys]), strict=True
            )
            if is_twin
        }
        return [
            Sighting(
                (self.label(each.a), self.label(each.b)),
                (sites.get(each.a, self.site_of(each.a)), sites.get(each.b, self.site_of(each.b))),
                travels="never" if each.key.names in twins else "by name",
            )
            for each in chosen
        ]

    def site_of(self, name: str) -> Site:
        if name not in self._sites:
            row = self._rows[name]
            body, instance = self._reading.bodies[row], self._reading.instances[row]
            is_part = name != instance.name
            holder = instance.matrix if is_part and instance.holder is None else instance.holder
            kin = len(self._by_stem[instance.owner, instance.source])
            self._sites[name] = instance.site or Site(
                body.matrix, _outline(body.shape), holder, kin, instance.frame
            )
        return self._sites[name]

    @cached_property
    def _uids(self) -> dict[str, int]:
        return {unique_name(obj): obj.session_uid for obj in bpy.data.objects}

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {body.name: row for row, body in enumerate(self._reading.bodies)}

    @cached_property
    def _by_stem(self) -> dict[Hashable, list[str]]:
        names: defaultdict[Hashable, list[str]] = defaultdict(list)
        for body, instance in zip(self._reading.bodies, self._reading.instances, strict=True):
            names[instance.owner, instance.source].append(body.name)
        return dict(names)


class ReportSites(Mapping[str, Site]):
    """Each body's site, worked out on demand. A report has only names, so `Bolt.001` is kin to `Bolt`."""

    def __init__(self, reading: SceneBodies) -> None:
        self._census, self._names = SceneCensus(reading), [body.name for body in reading.bodies]

    def __getitem__(self, name: str) -> Site:
        if not (site := self._census.site(name)):
            raise KeyError(name)
        return replace(site, kin=self._counts[without_repeats(Label.of(name).stem)])

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(without_repeats(Label.of(name).stem) for name in self._names)


def _outline(shape: Shape) -> Floats:
    if shape not in _outlines:
        if isinstance(shape, core.Mesh | core.Hull):
            points = shape.vertices if isinstance(shape, core.Mesh) else shape.points
        else:
            points = shape.support(np.hstack([np.eye(3), -np.eye(3)])).T
        _outlines[shape] = outline_of(points)
    return _outlines[shape]
