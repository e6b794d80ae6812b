"""Keeping up with an animated scene, in which a change of frame is no change."""

from collections.abc import Collection, Container, Iterator, Mapping

import bpy

from ....core.base import Job, Progress
from ..changes import Changes
from ..reading import SceneBodies
from ..tracker import SceneTracker
from .clips import Channels
from .motion_fingerprints import animated_objects, motion_fingerprints


class AnimationTracker(SceneTracker):
    """A body that stands still is judged as in a still scan, and one that moves by its owner's motion."""

    motions: Mapping[int, str] = {}  # The fingerprints of the owners that moved when they were scanned.
    _changed_motions: frozenset[int] = frozenset()
    _edited = frozenset[int]()  # Since the frame last changed, so perhaps not where they are keyed.

    def expect(self, reading: SceneBodies, stored: Mapping[str, str] | None = None) -> None:
        super().expect(reading, stored)
        self._owners = {
            body.name: each.owner for body, each in zip(reading.bodies, reading.instances, strict=True)
        }

    def record_motions(self, seen_to_move: Collection[int]) -> None:
        """Take the animation as it is now for that of the answer."""
        self.motions = dict(self._motions_now(self.snapshot.with_instancers(seen_to_move)))
        self._changed_motions, self._matches = frozenset(), None

    @property
    def moving(self) -> Container[int]:
        return self.motions

    @property
    def is_outdated(self) -> bool:
        if self.failure or self.is_checking or self._changed_motions or self._has_more_in_scope:
            return True
        still = [
            sum(each.owner not in self.motions for each in reading.instances)
            for reading in (self._answered, self.snapshot.reading)
        ]
        matched = sum(self._owners[name] not in self.motions for name in self.matches)
        return still != [matched, matched] or any(map(self._is_doubted, self._doubted))

    def is_stale(self, name: str) -> bool:
        owner = self._owners[name]
        if owner in self.motions:
            return (
                bool(self.failure)
                or self.is_checking
                or owner in self._changed_motions
                or self._is_doubted(owner)
            )
        return owner in self._changed_motions or super().is_stale(name)

    def shows(self, name: str) -> bool:
        """Whether the snapshot has this body as the animation puts it at the present frame."""
        owner = self._owners[name]
        return (
            name in self.matches
            and owner not in self._doubted
            and not (owner in self.motions and owner in self._edited)
        )

    def note(self, changes: Changes) -> None:
        owners = self.snapshot.with_instancers(changes.moved | changes.reshaped)
        self._edited = self._edited | owners if changes.is_edit else self._edited - owners
        super().note(changes)

    def catch_up(self) -> None:
        self.note(Changes(relisted=True))  # A script can change keys without Blender's noticing.
        super().catch_up()

    def settle(self) -> None:
        self.note(Changes(relisted=True))
        super().settle()

    def _is_doubted(self, owner: int) -> bool:
        return owner in self._doubted and (owner in self._edited or owner not in self.motions)

    def update(self) -> Job[None]:
        snapshot = yield from self._next_snapshot()
        motions: dict[int, str] = {}
        for owner, fingerprint in self._motions_now(self.motions):
            motions[owner] = fingerprint
            noted = self._pending
            yield Progress("Reading the animation", 1.0)
            if self._is_edited_since(noted):  # The next update starts again.
                return
        self._changed_motions = frozenset(owner for owner, _ in motions.items() ^ self.motions.items())
        self._redraw()
        self._commit(snapshot)
        self.on_update()

    def _motions_now(self, known_to_move: Collection[int]) -> Iterator[tuple[int, str]]:
        in_clips = self._clip_channels()
        owners, within = animated_objects(in_clips).union(known_to_move), self.request.scope.within
        return motion_fingerprints(owners if within is None else owners & within, in_clips)

    def _clip_channels(self) -> Channels:
        return {}

    def _is_edited_since(self, noted: Changes) -> bool:
        bpy.context.evaluated_depsgraph_get()
        return self._pending is not noted
