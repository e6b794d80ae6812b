"""Which of today's findings is one that was seen earlier, when the names may have changed.

What was seen in a clip holds for that clip alone. What was seen outside any holds for them all. A region is
matched among those of its body (`region.py`), and bodies are matched in pairs:

1. Two bodies that each have no kin, then and now, are known by their names alone.
2. Every other earlier pair ranks the present pairs of the same kin (`candidates.py`). The best claim is
   served first, and no present pair is given twice.
3. If asked for, what is left is tried against pairs of any name, to find renamed objects.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial

from .candidates import Candidates, Present
from .finding import Finding, FindingKey
from .region import match_regions
from .sighting import Census, Match, Names, Sighting

MatchPairs = Callable[[Sequence[Sighting], Present], list[Match | None]]


def match_findings(
    earlier: Sequence[Sighting],
    present: Present,
    census: Census,
    kin_of: Callable[[Hashable], Hashable] = lambda stem: stem,
    renamed: bool = False,
) -> dict[FindingKey, tuple[int, Match]]:
    """For each present key that was seen: the place of its sighting in `earlier`, and how they match.

    Args:
        earlier: What was recorded.
        present: The pairs to choose from.
        census: Their bodies.
        kin_of: Gives the same for stems whose bodies can take each other's names.
        renamed: Whether a body that is exactly in another's place can be that one, whatever its name.
    """
    match = partial(_match_pairs, census=census, kin_of=kin_of, renamed=renamed)
    rows: defaultdict[tuple[str, bool], list[int]] = defaultdict(list)
    for row, sighting in enumerate(earlier):
        rows[sighting.clip, bool(sighting.region)].append(row)
    groups: defaultdict[tuple[str, bool], dict[FindingKey, Finding | None]] = defaultdict(dict)
    for key, finding in present.items() if earlier else ():
        groups[key.clip, bool(key.region)][key] = finding
    found = {}
    for (clip, are_regions), findings in groups.items():
        for chosen in (rows[each, are_regions] for each in dict.fromkeys(("", clip))):
            sightings = [earlier[row] for row in chosen]
            for key, place, each in (_regions if are_regions else _pairs)(sightings, findings, match):
                found[key] = chosen[place], each
    return found


def _pairs(
    earlier: Sequence[Sighting], present: Present, match: MatchPairs
) -> Iterator[tuple[FindingKey, int, Match]]:
    clip = next(iter(present)).clip
    pairs = {FindingKey(*key.names): finding for key, finding in present.items()} if clip else present
    for row, each in enumerate(match(earlier, pairs)):
        if each:
            yield FindingKey.of(*each.names, clip=clip), row, each


def _regions(
    earlier: Sequence[Sighting], present: Present, match: MatchPairs
) -> Iterator[tuple[FindingKey, int, Match]]:
    rows: defaultdict[Hashable, list[int]] = defaultdict(list)
    for row, sighting in enumerate(earlier):
        rows[sighting.labels].append(row)
    by_body: defaultdict[FindingKey, list[Finding]] = defaultdict(list)
    for finding in filter(None, present.values()):
        by_body[FindingKey(finding.a, finding.b)].append(finding)
    bodies = match([earlier[own[-1]] for own in rows.values()], {key: own[0] for key, own in by_body.items()})
    for own, body in zip(rows.values(), bodies, strict=True):
        if body:
            findings = by_body[FindingKey(*body.names)]
            before = [region for row in own if (region := earlier[row].region)]
            now = [each.region for each in findings if each.region]
            for new, old in match_regions(before, now).items():
                yield findings[new].key, own[old], body


def _match_pairs(
    earlier: Sequence[Sighting],
    present: Present,
    census: Census,
    kin_of: Callable[[Hashable], Hashable],
    renamed: bool,
) -> list[Match | None]:
    """For each sighting, the present pair that it is, if any."""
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
    tables: dict[int, Candidates] = {}
    for group, rows in claims.items():
        if pairs := groups.get(group):
            table = Candidates(pairs, present, census, taken)
            if len(rows) == 1 and table.is_only(earlier[rows[0]], present[FindingKey.of(*pairs[0])]):
                matches[rows[0]] = table.take(0)
            else:
                tables |= dict.fromkeys(rows, table)
    _serve(earlier, tables, matches)
    rows = [row for row, match in enumerate(matches) if renamed and not match and earlier[row].sites]
    if rows and (left := [names for names in ordered if FindingKey.of(*names) not in taken]):
        table = Candidates(left, present, census, taken, any_name=True)
        _serve(earlier, dict.fromkeys(rows, table), matches)
    return matches


def _serve(
    earlier: Sequence[Sighting], tables: Mapping[int, Candidates], matches: list[Match | None]
) -> None:
    """Fill in `matches`, best claim first. A sighting whose choice has been taken claims its next best."""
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
