"""A pair as it was recorded earlier, the bodies that there are now, and a match between the two."""

from collections.abc import Hashable, Sequence
from typing import Literal, NamedTuple, Protocol

from .finding import Finding
from .level import Level
from .region import Region
from .site import Label, Site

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
    region: Region | None = None
    clip: str = ""


class Match(NamedTuple):
    names: Names  # In the order of the sighting's labels.
    is_rigid: bool = False

    def carry(self, level: Level, finding: Finding | None) -> Level:
        """The level of a sighting whose labels were `a` and `b`, as one of the present pair."""
        is_swapped = finding is not None and finding.b != self.names[1]
        # Places are anchored in `a`, so they cannot follow a pair whose bodies have changed roles.
        return level._replace(b=self.names[1], places=None if is_swapped and self.is_rigid else level.places)
