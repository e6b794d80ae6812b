"""Copies in one place. Four of them are six findings, and one row."""

from collections import defaultdict
from collections.abc import Hashable, Iterable

from ...core import Finding
from .kept import Pair, pair_of
from .status import ReviewStatus


def stacks(findings: Iterable[Finding], status: ReviewStatus) -> dict[Pair, list[Pair]]:
    """For each pair of duplicates that is linked to others: all their pairs, as one shared list.

    Pairs that the review treats differently stay apart, and so do those that coincide only for a while.
    """
    by_copy: defaultdict[Hashable, list[Pair]] = defaultdict(list)
    ends: dict[Pair, list[Hashable]] = {}
    for each in findings:
        if each.verdict == "duplicate" and each.is_constant and each.key not in status.ignored:
            word = status.word(each)
            standing = each.clip, "" if word in ("new", "worse") else word
            ends[pair_of(each)] = [(name, standing) for name in (each.a, each.b)]
            for end in ends[pair_of(each)]:
                by_copy[end].append(pair_of(each))
    found: dict[Pair, list[Pair]] = {}
    for first in ends:
        if first not in found:
            found[first] = stack = [first]
            for pair in stack:  # It grows on the way.
                for other in (other for end in ends[pair] for other in by_copy.pop(end, ())):
                    if other not in found:
                        found[other] = stack
                        stack.append(other)
    return {pair: stack for pair, stack in found.items() if len(stack) > 1}


def one_of_each(findings: Iterable[Finding], stacked: dict[Pair, list[Pair]]) -> list[Finding]:
    """The first of a stack's findings stands for them all."""
    entries: dict[Pair, Finding] = {}
    for each in findings:
        pair = pair_of(each)
        entries.setdefault(stacked[pair][0] if pair in stacked else pair, each)
    return list(entries.values())
