"""Which of today's pairs is the one that was seen earlier, when the names may have changed.

Numbers in names say little, so a body is known by its `Site`. It has *stayed* if it is where it was, in the
world or in the object that holds it. A pair is *rigid* if each body is where it was as seen from the other.

1. Two bodies that each have no kin, then and now, are known by their names alone.
2. Every other earlier pair ranks the present pairs of the same kin (`_Candidates._ranks`). The best claim is
   served first, and no present pair is given twice.
3. If asked for, what is left is tried against pairs of any name, to find renamed objects.

A record without sites is matched by its two points, or else by its names.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import product
from typing import Literal, NamedTuple, Protocol

import numpy as np

from ..base import Bools, Floats, Ints
from .finding import AnimatedFinding, Finding, FindingKey
from .level import Level
from .region import Region
from .site import Label, Site

# Shares of a body's size: what counts as not moved, and how far it may go and grow under another number.
_EXACT, _NEAR, _ALIKE = 1e-3, 0.5, 0.05
_ROUNDING = 1e-6  # Of a coordinate, which Blender holds in single precision.
_DIRECTIONS = np.array([way for way in product((1, 0, -1), repeat=3) if way > (0, 0, 0)], dtype=float)
_DIRECTIONS /= np.linalg.norm(_DIRECTIONS, axis=1, keepdims=True)
_SKEW = np.array([0.74, 0.56, 0.37, 0.0])  # Just under unit length, and across no usual row of objects.
_WORLD, _HOLDER, _PARTNER = range(3)  # What a body can be seen from.
_IDENTITY = np.eye(4)

Names = tuple[str, str]
# When a pair is the same though neither body is where it was. Any copy of an assembly looks like that, so
# "freely" is only for the record of a whole scan, in which each copy has a sighting to claim it.
Travel = Literal["freely", "by name", "never"]


def travel_of(finding: Finding) -> Travel:
    """In the record of a whole scan. A floating group has no partner, so all its kin look like it."""
    return "by name" if finding.floating else "freely"


class Census(Protocol):
    """The bodies that there are now."""

    def label(self, name: str) -> Label: ...

    def site(self, name: str) -> Site | None: ...

    def bodies_of(self, stem: Hashable) -> Sequence[str]:
        """All with this stem, also those that are in no pair."""


class Sighting(NamedTuple):
    """A pair as it was seen earlier."""

    labels: tuple[Label, Label]
    sites: tuple[Site, Site] | None = None
    finding: Finding | None = None  # Its points serve where there are no sites.
    travels: Travel = "freely"
    region: Region | None = None  # These two are for `match_findings`.
    clip: str = ""


class Match(NamedTuple):
    names: Names  # In the order of the sighting's labels.
    is_rigid: bool = False

    def carry(self, level: Level, finding: Finding | None) -> Level:
        """The level of a sighting whose labels were `a` and `b`, as one of the present pair."""
        is_swapped = finding is not None and finding.b != self.names[1]
        # Places are anchored in `a`, so they cannot follow a pair whose bodies have changed roles.
        return level._replace(b=self.names[1], places=None if is_swapped and self.is_rigid else level.places)


def match_pairs(
    earlier: Sequence[Sighting],
    present: Mapping[FindingKey, Finding | None],
    census: Census,
    kin_of: Callable[[Hashable], Hashable] = lambda stem: stem,
    renamed: bool = False,
) -> list[Match | None]:
    """For each sighting, the present pair that it is, if any.

    Args:
        earlier: What was recorded.
        present: The pairs to choose from, each with its finding if it has one.
        census: Their bodies.
        kin_of: Gives the same for stems whose bodies can take each other's names.
        renamed: Whether a body that is exactly in another's place can be that one, whatever its name.
    """
    matches: list[Match | None] = [None] * len(earlier)
    both_ways = (names for key in present for names in (key.names, key.names[::-1]))
    ordered = list(dict.fromkeys(both_ways)) if earlier else []
    labels = {name: census.label(name) for name in {name for name, _ in ordered}}
    kin = {name: kin_of(label.stem) for name, label in labels.items()}
    groups: defaultdict[Hashable, list[Names]] = defaultdict(list)
    for a, b in ordered:
        groups[kin[a], kin[b]].append((a, b))
    claims: defaultdict[Hashable, list[int]] = defaultdict(list)
    for row, sighting in enumerate(earlier):
        claims[tuple(kin_of(label.stem) for label in sighting.labels)].append(row)
    taken: set[FindingKey] = set()
    tables: dict[int, _Candidates] = {}
    for group, rows in claims.items():
        if pairs := groups.get(group):
            table = _Candidates(pairs, present, census, taken)
            if len(rows) == 1 and table.is_only(earlier[rows[0]], present[FindingKey.of(*pairs[0])]):
                matches[rows[0]] = table.take(0)
            else:
                tables |= dict.fromkeys(rows, table)
    _serve(earlier, tables, matches)
    rows = [row for row, match in enumerate(matches) if renamed and not match and earlier[row].sites]
    if rows and (left := [names for names in ordered if FindingKey.of(*names) not in taken]):
        _serve(
            earlier, dict.fromkeys(rows, _Candidates(left, present, census, taken, any_name=True)), matches
        )
    return matches


def leeways(sites: Sequence[Site], chosen: Iterable[int]) -> list[float]:
    """For the chosen among the sites of one body's kin: half the distance to the nearest of the others."""
    placed = _Placed(sites)
    shapes, sizes, along = placed.shapes, placed.sizes, placed.shapes[:, :, 3] @ _SKEW
    found = []
    for row in chosen:
        near = np.flatnonzero(np.abs(along - along[row]) <= 2 * sizes[row])
        near = near[np.linalg.norm(shapes[near, :, 3] - shapes[row, :, 3], axis=1) <= 2 * sizes[row]]
        distances = np.maximum(*_differences(shapes[row], shapes[near[near != row]]))
        found.append(float(distances.min(initial=np.inf)) / 2)
    return found


def have_twins(pairs: Sequence[tuple[Site, Site]]) -> Bools:
    """Which of these pairs, all of the same kin, have their bodies as far apart as some other has."""
    placed = _Placed([site for pair in pairs for site in pair])
    centres = placed.shapes[:, :3, 3]
    spans = np.linalg.norm(centres[::2] - centres[1::2], axis=1)
    slack, ordered = 2 * placed.exact.reshape(-1, 2).max(axis=1), np.sort(spans)
    twins: Bools = (
        np.searchsorted(ordered, spans + slack, "right") - np.searchsorted(ordered, spans - slack) > 1
    )
    return twins


def _serve(
    earlier: Sequence[Sighting], tables: Mapping[int, "_Candidates"], matches: list[Match | None]
) -> None:
    queue = [(*best, row) for row, table in tables.items() if (best := table.best(earlier[row]))]
    heapq.heapify(queue)
    while queue:
        rank, column, is_rigid, row = heapq.heappop(queue)
        table = tables[row]
        if not table.is_free(column):
            if not (best := table.best(earlier[row])):
                continue
            if best[0] > rank:
                heapq.heappush(queue, (*best, row))
                continue
            _, column, is_rigid = best
        matches[row] = table.take(column, is_rigid)


class _Placed:
    """Sites as arrays. A shape is a (4, 4) matrix whose columns are the spread's axes and the centre."""

    def __init__(self, sites: Sequence[Site]) -> None:
        self.matrices = np.array([site.matrix for site in sites])
        self.outlines = np.array([site.outline for site in sites])
        self.holders = np.array([_IDENTITY if site.holder is None else site.holder for site in sites])
        self.shapes = self.matrices.copy()
        self.shapes[:, :3, :3] = 0
        self.shapes[:, :3] += self.matrices[:, :3, :3] @ self.outlines[:, :, :4]
        edges = self.matrices[:, :3, :3] * (self.outlines[:, None, :, 5] - self.outlines[:, None, :, 4])
        self.sizes = np.linalg.norm(edges, axis=(1, 2)) / 2
        self.exact = _EXACT * self.sizes + _ROUNDING * np.abs(self.shapes[:, :3, 3]).max(axis=1)

    def viewpoints(self) -> Floats:
        """For sites that are listed two by two: (3, n, 4, 4), the world, the holder and the partner."""
        own = self.matrices.copy()
        own[:, :, 3] = self.shapes[:, :, 3]  # The parts of one object have one matrix.
        partners = own.reshape(-1, 2, 4, 4)[:, ::-1].reshape(-1, 4, 4)
        return np.array([np.broadcast_to(_IDENTITY, own.shape), self.holders, partners])


def _differences(shape: Floats, others: Floats) -> tuple[Floats, Floats]:
    """How far the centres are apart, and by how much the spreads differ at most."""
    one, other = (np.linalg.norm(_DIRECTIONS @ each[..., :3, :3], axis=-1) for each in (shape, others))
    return np.linalg.norm(others[..., 3] - shape[..., 3], axis=-1), np.abs(one - other).max(axis=-1)


class _Candidates:
    """The present pairs that some sightings choose from. Arrays are by viewpoint, pair and body."""

    def __init__(
        self,
        pairs: Sequence[Names],
        findings: Mapping[FindingKey, Finding | None],
        census: Census,
        taken: set[FindingKey],
        any_name: bool = False,
    ) -> None:
        self._findings, self._census, self._taken, self._any_name = findings, census, taken, any_name
        self._by_labels = {(census.label(a), census.label(b)): (a, b) for a, b in pairs}
        sites = {names: [census.site(name) for name in names] for names in pairs}
        self._pairs = sorted(pairs, key=lambda names: not all(sites[names]))  # Those with sites come first.
        self._sites = [site for names in pairs if all(sites[names]) for site in sites[names] if site]
        self._columns = {names: column for column, names in enumerate(self._pairs)}
        self._free = np.ones(len(pairs), dtype=bool)
        self._held: dict[Hashable, tuple[Floats, Floats]] = {}

    def is_only(self, old: Sighting, finding: Finding | None) -> bool:
        """Whether there is no choice, and no need to know if the pair is rigidly the same."""
        sites = [*(old.sites or ()), *self._sites]
        is_plain = (not finding or finding.b == self._pairs[0][1]) and not (
            old.finding and old.finding.provisional
        )
        return len(self._pairs) == 1 and len(sites) == 4 and all(site.kin == 1 for site in sites) and is_plain

    def is_free(self, column: int) -> bool:
        self._free[column] = FindingKey.of(*self._pairs[column]) not in self._taken
        return bool(self._free[column])

    def take(self, column: int, is_rigid: bool = False) -> Match:
        self._taken.add(FindingKey.of(*self._pairs[column]))
        self._free[column] = False
        return Match(self._pairs[column], is_rigid)

    def best(self, old: Sighting) -> tuple[tuple[float, ...], int, bool] | None:
        """The rank and the column of the likeliest free pair, and whether it is rigidly the same."""
        named = self._columns.get(self._by_labels.get(old.labels, ("", "")))
        if self._sites and (old.sites or old.finding):
            ranks = self._ranks if old.sites else self._ranks_by_points
            columns, keys, is_rigid = ranks(old, named)
            for place in np.lexsort(keys[::-1]).tolist():
                if self.is_free(columns[place]):
                    return tuple(keys[:, place].tolist()), int(columns[place]), bool(is_rigid[place])
            if named is not None and named < len(self._sites) // 2:
                return None
        is_there = named is not None and not self._any_name and self.is_free(named)
        return ((np.inf,), named or 0, False) if is_there else None

    @cached_property
    def _placed(self) -> _Placed:
        return _Placed(self._sites)

    @cached_property
    def _seen(self) -> Floats:
        """(3, pairs, 2, 4, 4): each body's shape from each viewpoint."""
        seen: Floats = np.linalg.pinv(self._placed.viewpoints(), 1e-30) @ self._placed.shapes
        return seen.reshape(3, -1, 2, 4, 4)

    @cached_property
    def _centres(self) -> Floats:
        """(2, 3, pairs, 4)"""
        return np.ascontiguousarray(self._seen[..., 3].transpose(2, 0, 1, 3))

    @cached_property
    def _kin_and_frames(self) -> Floats:
        return np.array([(site.kin, site.frame) for site in self._sites]).T.reshape(2, -1, 2)

    def _with_labels(self, old: Sighting, columns: Ints) -> tuple[Bools, Bools]:
        """(n, 2) each: whether a body has the earlier one's stem, and whether it has its whole label."""
        numbers, table = self._label_numbers
        wanted = np.array([[numbers.get(label.stem, -1), numbers.get(label, -1)] for label in old.labels])
        same = table[columns] == wanted
        return same[..., 0], same[..., 1]

    @cached_property
    def _label_numbers(self) -> tuple[dict[Hashable, int], Ints]:
        numbers: dict[Hashable, int] = {}
        labels = (self._census.label(name) for names in self._pairs for name in names)
        table = [numbers.setdefault(each, len(numbers)) for label in labels for each in (label.stem, label)]
        return numbers, np.array(table).reshape(-1, 2, 2)

    def _ranks(self, old: Sighting, named: int | None) -> tuple[Ints, Floats, Bools]:
        """The columns that it may be, their sort keys (k, n), and which are rigidly the same."""
        assert old.sites
        was = _Placed(old.sites)
        viewpoints = was.viewpoints()
        was_alone = np.array([site.kin == 1 for site in old.sites])
        side = int(np.lexsort([was.sizes, was_alone])[0])
        along = (self._centres[side] @ (_SKEW @ viewpoints[:, side])[..., None])[..., 0]
        is_close = np.abs(along - _SKEW @ was.shapes[side, :, 3]).min(axis=0) <= was.sizes[side]
        is_close |= was_alone.all() and not self._any_name
        if named is not None and named < len(is_close):
            is_close[named] = True
        columns = np.flatnonzero(is_close & self._free[: len(is_close)])

        carried = viewpoints[:, None] @ self._seen[:, columns]
        shift, growth = _differences(was.shapes, carried)
        distance = np.maximum(shift, growth)
        has_stem, has_label = self._with_labels(old, columns)
        distance[_HOLDER][~has_stem] = np.inf  # Each copy of a room has a chair in the same corner.
        kin, frames = self._kin_and_frames[:, columns]
        is_alone = was_alone & (kin == 1) & (has_stem | (not self._any_name))
        is_exact = distance <= was.exact
        sizes = np.maximum(was.sizes, self._placed.sizes.reshape(-1, 2)[columns])
        is_near = np.where(
            has_label, distance <= sizes, (distance <= _NEAR * sizes) & (growth <= _ALIKE * sizes)
        )
        is_near = is_exact | is_near & (distance < [site.leeway for site in old.sites])
        has_stayed, has_names = is_exact[:_PARTNER].any(axis=0), has_label.all(axis=1)
        is_rigid = is_exact[_PARTNER].all(axis=1)

        # One of the two must be known without the other, or all copies of an assembly would be one.
        is_anchored = (is_alone | is_near[:_PARTNER].any(axis=0)).any(axis=1)
        may_travel = has_names & (old.travels != "never") | is_rigid & (old.travels == "freely")
        fits = (is_alone | is_near.any(axis=0)).all(axis=1) & (is_anchored | may_travel)
        if self._any_name:
            fits &= (has_label | is_exact[_WORLD]).all(axis=1)
        # What is animated is elsewhere at another frame. Its number is then all that is left to go by.
        is_later = (frames != [site.frame for site in old.sites]) & (kin == [site.kin for site in old.sites])
        is_by_name = ~fits & has_names & (is_later | is_alone | has_stayed).all(axis=1)
        fits |= is_by_name
        for body, site in enumerate(old.sites):
            # If it is still in its holder as it was, what has come to its place in the world is another.
            rivals = fits & ~is_exact[_HOLDER, :, body] & ~(is_exact[_WORLD, :, body] & has_label[:, body])
            rivals &= ~(is_rigid & has_names & may_travel & ~has_stayed.any(axis=1))
            if site.holder is not None and rivals.any():
                stem = old.labels[body].stem
                fits &= ~(rivals & self._is_held(stem, site.holder, was.shapes[body], was.exact[body]))

        doubt = np.select([is_rigid & has_stayed.all(axis=1), is_rigid, ~is_by_name], [0, 1, 2], 3)
        moved = np.where(is_exact.any(axis=0), 0, distance.min(axis=0) / was.sizes).sum(axis=1)
        turn = self._placed.matrices.reshape(-1, 2, 4, 4)[columns, :, :3, :3] - was.matrices[:, :3, :3]
        is_turned = np.abs(turn).max(axis=(2, 3)) > _EXACT * np.abs(was.matrices[:, :3, :3]).max(axis=(1, 2))
        keys = np.array(
            [doubt, moved, (~has_stayed).sum(axis=1), is_turned.sum(axis=1), (~has_label).sum(axis=1)]
        )
        return columns[fits], keys[:, fits], is_rigid[fits]

    def _is_held(self, stem: Hashable, holder: Floats, shape: Floats, exact: float) -> bool:
        """Whether a body of the stem, in a pair or not, lies in its holder as the shape did in that one."""
        if stem not in self._held:
            sites = [site for name in self._census.bodies_of(stem) if (site := self._census.site(name))]
            shapes = np.empty((0, 4, 4))
            if sites:
                placed = _Placed(sites)
                shapes = np.linalg.pinv(placed.holders, 1e-30) @ placed.shapes
            self._held[stem] = shapes, shapes[:, :, 3].copy()
        shapes, centres = self._held[stem]
        near = np.abs(centres @ (_SKEW @ holder) - _SKEW @ shape[:, 3]) <= exact
        return bool((np.maximum(*_differences(shape, holder @ shapes[near])) <= exact).any())

    @cached_property
    def _inverses(self) -> Floats:
        return np.linalg.inv(self._placed.matrices).reshape(-1, 2, 4, 4)

    def _ranks_by_points(self, old: Sighting, named: int | None) -> tuple[Ints, Floats, Bools]:
        """As `_ranks`. Each point was on its body, so it is still in the box of a body that has stayed."""
        assert old.finding
        points, placed = np.array([old.finding.point_a, old.finding.point_b]), self._placed
        local = (self._inverses @ np.append(points, np.ones((2, 1)), axis=1)[..., None]).reshape(-1, 4)[:, :3]
        beyond = local - np.clip(local, placed.outlines[:, :, 4], placed.outlines[:, :, 5])
        outside = np.linalg.norm(placed.matrices[:, :3, :3] @ beyond[..., None], axis=(1, 2))
        holds = (outside <= placed.exact + 2 * old.finding.tolerance).reshape(-1, 2)
        is_near = (outside <= _NEAR * placed.sizes).reshape(-1, 2) | holds
        is_still = not isinstance(old.finding, AnimatedFinding)
        is_named = np.arange(len(holds)) == named
        columns = np.flatnonzero(is_named | holds.all(axis=1) & self._free[: len(holds)])
        holds, is_near, is_named = holds[columns].all(axis=1), is_near[columns], is_named[columns]
        apart = np.array([self._apart(points, column) for column in columns.tolist()])
        # If one of the two has left, it is another, unless it has no kin. If both have, they went together.
        is_alone = (self._kin_and_frames[0, columns] == 1) & [not label.suffix for label in old.labels]
        fits = holds | (is_near | is_alone).all(axis=1) | ~is_near.any(axis=1) | (not is_still)
        is_sure = holds | (apart <= old.finding.tolerance)
        doubt = np.select([is_named & is_sure, holds & is_still, is_named], [0, 1, 2], 3)
        fits |= is_sure
        return columns[fits], np.array([doubt, apart])[:, fits], np.zeros(fits.sum(), dtype=bool)

    def _apart(self, points: Floats, column: int) -> float:
        a, b = self._pairs[column]
        if not (now := self._findings[FindingKey.of(a, b)]):
            return np.inf
        ends = np.array([now.point_a, now.point_b])
        return float(np.abs((ends if now.a == a else ends[::-1]) - points).max())
