"""Which of today's findings is one that was seen earlier: by its clip, its bodies, and its region.

What was seen in a clip holds for that clip alone. What was seen outside any holds for them all.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial

from .finding import Finding, FindingKey
from .identity import Census, Match, Sighting, match_pairs
from .region import match_regions

Present = Mapping[FindingKey, Finding | None]
MatchPairs = Callable[[Sequence[Sighting], Present], list[Match | None]]


def match_findings(
    earlier: Sequence[Sighting],
    present: Present,
    census: Census,
    kin_of: Callable[[Hashable], Hashable] = lambda stem: stem,
    renamed: bool = False,
) -> dict[FindingKey, tuple[int, Match]]:
    """For each present key that was seen: the place of its sighting. Arguments are as for `match_pairs`."""
    match = partial(match_pairs, census=census, kin_of=kin_of, renamed=renamed)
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
