"""Ranking the present pairs that an earlier one may be.

Numbers in names say little, so a body is known by its `Site`. It has *stayed* if it is where it was, in the
world or in the object that holds it. A pair is *rigid* if each body is where it was as seen from the other.

A record from release 0.1.0 has no sites. It is matched by its two points, or else by its names.
"""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property

import numpy as np

from ..base import Bools, Floats, Ints, inverted_matrices
from .finding import AnimatedFinding, Finding, FindingKey
from .sighting import Census, Match, Names, Sighting
from .site_arrays import EXACT, SKEW, SiteArrays, differences

# The pairs to choose from, each with its finding if it has one.
Present = Mapping[FindingKey, Finding | None]

_NEAR, _ALIKE = 0.5, 0.05  # Of a body's size: how far it may go, and grow, under another number.
_WORLD, _HOLDER, _PARTNER = range(3)  # The order of `SiteArrays.viewpoints`.


class Candidates:
    """The present pairs that some sightings choose from.

    A *column* is a pair's place in their list. Arrays are by viewpoint, column and body. `taken` is shared
    with the other groups of candidates. With `any_name`, the pairs need not be kin to the sightings.
    """

    def __init__(
        self,
        pairs: Sequence[Names],
        findings: Present,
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
                return None  # The pair of that name has sites, and they showed it to be another.
        if named is not None and not self._any_name and self.is_free(named):
            return (np.inf,), named, False
        return None

    @cached_property
    def _placed(self) -> SiteArrays:
        return SiteArrays(self._sites)

    @cached_property
    def _seen(self) -> Floats:
        """(3, pairs, 2, 4, 4): each body's shape from each viewpoint."""
        seen: Floats = np.linalg.pinv(self._placed.viewpoints(), 1e-30) @ self._placed.shapes
        return seen.reshape(3, -1, 2, 4, 4)

    @cached_property
    def _centres(self) -> Floats:
        """(2, 3, pairs, 4): the centres in `_seen`, with each body's contiguous."""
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

    def _shortlist(self, was: SiteArrays, viewpoints: Floats, was_alone: Bools, named: int | None) -> Ints:
        """The free columns in which one body may be near its old place from some viewpoint, and `named`."""
        side = int(np.lexsort([was.sizes, was_alone])[0])  # One that has kin, and then the smaller.
        along = (self._centres[side] @ (SKEW @ viewpoints[:, side])[..., None])[..., 0]
        is_close = np.abs(along - SKEW @ was.shapes[side, :, 3]).min(axis=0) <= was.sizes[side]
        is_close |= was_alone.all() and not self._any_name
        if named is not None and named < len(is_close):
            is_close[named] = True
        return np.flatnonzero(is_close & self._free[: len(is_close)])

    def _ranks(self, old: Sighting, named: int | None) -> tuple[Ints, Floats, Bools]:
        """The columns that it may be, their sort keys (k, n), and which are rigidly the same."""
        assert old.sites
        was, was_alone = SiteArrays(old.sites), np.array([site.kin == 1 for site in old.sites])
        viewpoints = was.viewpoints()
        columns = self._shortlist(was, viewpoints, was_alone, named)
        carried = viewpoints[:, None] @ self._seen[:, columns]
        shift, growth = differences(was.shapes, carried)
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
        shares = distance.min(axis=0) / np.maximum(was.sizes, 1e-30)  # A mesh can be collapsed to a point.
        moved = np.where(is_exact.any(axis=0), 0, shares).sum(axis=1)
        turn = self._placed.matrices.reshape(-1, 2, 4, 4)[columns, :, :3, :3] - was.matrices[:, :3, :3]
        is_turned = np.abs(turn).max(axis=(2, 3)) > EXACT * np.abs(was.matrices[:, :3, :3]).max(axis=(1, 2))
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
                placed = SiteArrays(sites)
                shapes = np.linalg.pinv(placed.holders, 1e-30) @ placed.shapes
            self._held[stem] = shapes, shapes[:, :, 3].copy()
        shapes, centres = self._held[stem]
        near = np.abs(centres @ (SKEW @ holder) - SKEW @ shape[:, 3]) <= exact
        return bool((np.maximum(*differences(shape, holder @ shapes[near])) <= exact).any())

    @cached_property
    def _inverses(self) -> Floats:
        return inverted_matrices(self._placed.matrices).reshape(-1, 2, 4, 4)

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
