"""Shortening names so that they can still be told apart.

Imported names are mostly what they all share: `Plane047_Material #35_0`, `arch:IfcSlab:21610`. A name is
split into words. Those that set it apart from the scan's other names are kept first, and then the rarest.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable

Fits = Callable[[str], bool]

# `Plane047`, each part of `WallStandardCase`, and `001`.
_WORD = re.compile(r"(?=[^\W_])[A-Z]*[^\W\dA-Z_]*\d*")


class ShortNames:
    def __init__(self, names: Iterable[str]) -> None:
        self._words = {name: _WORD.findall(name) for name in names}
        self._holders: defaultdict[str, set[str]] = defaultdict(set)
        for name, words in self._words.items():
            for word in words:
                self._holders[word].add(name)
        self._ranked: dict[str, tuple[list[int], list[int]]] = {}

    def fit(self, name: str, fits: Fits) -> str:
        """As much of one of the names as `fits` allows, with an ellipsis for each part that is left out."""
        if fits(name):
            return name
        if name not in self._ranked:
            self._ranked[name] = self._rank(name)
        kept, others = self._ranked[name]
        if not kept or not fits(_only(name, kept)):
            return cut_middle(_only(name, kept).strip("…") or name, fits)
        for place in others:
            is_common = 2 * len(self._holders[self._words[name][place]]) > len(self._words)
            is_worth_it = not is_common or place - 1 in kept or place + 1 in kept
            if is_worth_it and fits(_only(name, [*kept, place])):
                kept = [*kept, place]
        return _only(name, kept)

    def _rank(self, name: str) -> tuple[list[int], list[int]]:
        """The places of the words that tell it apart, and of the others in the order of their worth."""
        words = self._words[name]
        holders = [self._holders[word] for word in words]
        by_rarity = sorted(range(len(words)), key=lambda place: len(holders[place]))
        telling, rivals = by_rarity[:1], holders[by_rarity[0]] - {name} if words else set()
        for place in by_rarity[1:]:
            if not rivals <= holders[place]:
                telling.append(place)
                rivals &= holders[place]
        for rival in sorted(rivals):  # It has the same words, but in other places or with more.
            if self._words[rival] == words:
                return [], []
            pairs = enumerate(zip(words, self._words[rival], strict=False))
            place = next((place for place, (own, other) in pairs if own != other), len(words) - 1)
            telling += {place, max(place - 1, 0)}.difference(telling)
        others = sorted(set(by_rarity).difference(telling))
        return telling, sorted(others, key=lambda place: len(holders[place]).bit_length())


def _only(name: str, places: Collection[int]) -> str:
    spans = [match.span() for match in _WORD.finditer(name)]
    text, last = "", -1
    for place in sorted(places):
        start, end = spans[place]
        text += name[spans[last][1] if place else 0 : end] if place == last + 1 else f"…{name[start:end]}"
        last = place
    return text + (name[spans[last][1] :] if places and last == len(spans) - 1 else "…")


def cut_middle(text: str, fits: Fits) -> str:
    """Blender would cut off the end, and names often differ only there."""
    short = text
    for kept in range(len(text) - 1, 1, -1):
        if fits(short):
            break
        short = f"{text[: kept // 2]}…{text[-((kept + 1) // 2) :]}"
    return short
