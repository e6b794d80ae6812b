"""Keeping up with a scan of clips, in which it is no change that another clip is playing."""

from collections.abc import Collection, Mapping

from ....core.base import Job, Progress
from ..changes import Changes
from .clips import Channels, channels_of, list_clips
from .tracker import AnimationTracker


class ClipTracker(AnimationTracker):
    """Keys count for their own clip alone. All else that moves an object counts for every clip."""

    clips: Mapping[str, str] = {}  # The fingerprints of those that were scanned.
    changed_clips = frozenset[str]()
    _unassigned = frozenset[str]()  # When they were last compared. No editor can have changed these since.

    def record_clips(self, names: Collection[str]) -> Job[None]:
        """Take these clips as they are now for those of the answer."""
        clips = {}
        for clip in (clip for clip in list_clips() if clip.name in names):
            clips[clip.name] = clip.fingerprint()
            yield Progress("Reading the clips", len(clips) / len(names))
        self.clips = clips

    @property
    def is_outdated(self) -> bool:
        return bool(self.changed_clips) or super().is_outdated

    def doubt_clips(self) -> None:
        """Have the next update compare them all. A script or an undo can change one that is not assigned."""
        self._unassigned = frozenset()

    def note(self, changes: Changes) -> None:
        if changes.everything:
            self.doubt_clips()
        super().note(changes)

    def update(self) -> Job[None]:
        clips, noted = {clip.name: clip for clip in list_clips()}, self._pending
        self.changed_clips |= self.clips.keys() - clips.keys()
        self._unassigned &= clips.keys()
        for name, fingerprint in self.clips.items():
            if (clip := clips.get(name)) and (clip.is_assigned or name not in self._unassigned):
                self.changed_clips = _with(self.changed_clips, name, clip.fingerprint() != fingerprint)
                self._unassigned = _with(self._unassigned, name, not clip.is_assigned)
                yield Progress("Reading the clips", 1.0)
                if self._is_edited_since(noted):  # The next update goes on from here.
                    return
        yield from super().update()

    def _clip_channels(self) -> Channels:
        return channels_of(list_clips())


def _with(names: frozenset[str], name: str, is_member: bool) -> frozenset[str]:
    return names | {name} if is_member else names - {name}
