"""Fix Clipping over a range of frames. What it says of the result comes from an animation scan.

1. Scan the frames for moments at which the garment clips, lacks its gap or has come to cross itself.
2. Go to each, worst first, and ease the garment out. That adds to its `Correction`, which fades it.
3. Key the correction, and go back to 1 for the frames that changed, as long as that gains something.
4. Where the garment still crosses itself, take the correction back.
5. If every moment can be cleared but clipping remains, the cloth is changing sides between them.
   Start again, and go through the moments in time order.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import NamedTuple

import bpy
import numpy as np

from ...core.base import OF_DIAGONAL, Floats, Job, Progress, checked_length, reporting
from ...core.deform import (
    LOOKS,
    Correction,
    Corrective,
    Fault,
    badness,
    faults_in,
    in_small_steps,
    worst_first,
)
from ...core.results import AnimatedFinding, FindingKey, Interval, ScanResult, Skipped, united
from ..scene.animation.animated_scene import Source
from ..scene.animation.frames import frame_restored, stop_playback
from ..scene.animation.key_times import keyed_span
from ..scene.reading import SceneBodies
from ..ui.units import format_length
from ..ui.wording import counted, first_skipped, intervals_text, listed, unproven_text
from . import clipping, correctives
from .clipping import Account
from .garment import as_garment
from .mesh_data import mesh_of
from .mesh_edit import Edit
from .moving_garment import MovingGarment
from .shape_keys import sharing_note

Scan = Callable[[Source, int, int, float | None, float], Job[tuple[ScanResult, SceneBodies]]]

_PASSES = 12
_PATIENCE = 2  # Passes without a gain before giving up.
_TRIES = 2  # In each frame, at what cannot be cleared.
_UPSET = 0.5  # To need this share of a fix again is to go round in circles.
_KEY_ERROR = 0.02  # Of the gap.
_CLOSE_LOOKS = 16  # In a frame, once the garment has crossed itself there.
_RETREATS = (0.05, 0.1, 0.2, 0.4, 2.0, 2.0)  # Of the garment's size.
_NAMED = 3
_KEYING = Progress("Making shape keys", 1.0)


class ShotOptions(NamedTuple):
    first: int
    last: int
    gap: float
    falloff: float
    fade: int
    stem: str  # Of the keys' names.


class _Draft(NamedTuple):
    correction: Correction
    faults: list[Fault]  # That remain with it.

    @property
    def badness(self) -> tuple[int, int, int]:
        return badness(self.faults)

    @property
    def clipping_frames(self) -> int:
        return sum(each.gap <= 0 and not each.moment % 1 for each in self.faults)


def fix_clipping_over(
    obj: bpy.types.Object, others: list[bpy.types.Object], options: ShotOptions, scan: Scan
) -> Job[Account]:
    """Raises ValueError where it cannot go on. That, or closing the job, leaves the scene as it was."""
    if options.last < options.first:
        raise ValueError(f"The range ends at frame {options.last}, before it starts at frame {options.first}")
    if obj.show_only_shape_key:
        raise ValueError(f"The active shape key of {obj.name} is pinned, which would hide the animation")
    stop_playback()
    fix = _ShotFix(obj, options, scan)
    with frame_restored(), ExitStack() as undo:
        yield from fix.prepare(others)
        silenced = correctives.join_clip(obj, options.stem, undo)
        has_keys = yield from fix.run(undo)
        if has_keys or silenced:
            undo.pop_all()
    for key in silenced:  # Coming back to the frame has raised them again.
        key.value = 0.0
    if silenced:
        fix.account.remarks.append(f"The fix that {obj.name} had for another clip was stashed in the NLA")
    return fix.account


class _ShotFix:
    def __init__(self, obj: bpy.types.Object, options: ShotOptions, scan: Scan) -> None:
        self.account = Account()
        self._obj, self._options, self._scan = obj, options, scan
        self._frames = range(options.first, options.last + 1)
        self._failures = Counter[int]()  # By frame.
        self._lacks_room = False
        self._crossed: set[int] = set()
        self._unproven: set[FindingKey] = set()
        self._skipped: set[Skipped] = set()

    def prepare(self, others: list[bpy.types.Object]) -> Job[None]:
        """Refuse what cannot be done, and settle once which obstacles are worn over the garment."""
        bodies = yield from clipping.read_obstacles(others, self.account)
        with ExitStack() as undo:
            garment = as_garment(self._scratch_key(undo))
            bodies = yield from clipping.with_hollows(self._obj, garment, bodies, self.account)
        self._garment = MovingGarment(self._obj, others, {body.name for body in bodies if body.hollow})
        size = float(np.linalg.norm(np.ptp(garment.images, axis=(0, 1))))
        self._gap = max(checked_length(self._options.gap, "gap"), 4 * OF_DIAGONAL * size)  # Less is touching.
        self._scale = float(np.linalg.norm(np.array(self._obj.matrix_world)[:3, :3], 2))

    def run(self, undo: ExitStack) -> Job[bool]:
        """Whether keys were made. `undo` learns how to remove them."""
        faults = yield from self._faults(self._frames)
        nothing = Correction(len(mesh_of(self._obj).vertices), self._options.fade, *self._limits(faults))
        best = yield from self._improve(
            _Draft(nothing, faults), lambda some: worst_first(some, self._options.fade)
        )
        if not self._lacks_room and any(each.gap <= 0 for each in self._worth_trying(best.faults)):
            again = yield from self._improve(
                _Draft(nothing, faults), lambda some: in_small_steps(some, self._frames)
            )
            best = again if again.badness[:2] < best.badness[:2] else best
        if made := (yield from self._key(best.correction, undo)):
            correctives.list_with_clip(self._obj, undo)
        yield from self._tell(made, best.faults)
        if not any(each.gap <= 0 for each in best.faults):
            obstacles = yield from self._garment.obstacles_at(self._frames[0])
            if obstacles and (enclosing := (yield from clipping.clashes_as_solid(self._obj, obstacles))):
                clipping.see_to_enclosing(self._obj, enclosing, self.account)
        return bool(made)

    def _limits(self, faults: list[Fault]) -> tuple[float, float]:
        """Where the animation ends in clipping, the fix stays on. Exporters shift keys before frame 0."""
        (start, end), first, last = keyed_span(), self._frames[0], self._frames[-1]
        faulty = {fault.moment for fault in faults}
        low = first if first in faulty and first <= start else 0 if first >= 0 else -math.inf
        return low, last if last in faulty and last >= end else math.inf

    def _improve(self, start: _Draft, in_order: Callable[[list[Fault]], list[float]]) -> Job[_Draft]:
        """No worse than `start`."""
        drafts, best, upsets = [start], 0, Counter[int]()
        while len(drafts) <= min(_PASSES, best + 1 + _PATIENCE):
            correction = drafts[-1].correction.copy()
            moments = in_order(self._worth_trying(drafts[-1].faults))
            if not (changed := (yield from self._mend(correction, moments, upsets if best else None))):
                break
            drafts.append((yield from self._rescanned(_Draft(correction, drafts[-1].faults), changed)))
            if not best or drafts[-1].badness < drafts[best].badness:
                best = len(drafts) - 1
        draft = yield from self._uncrossed(drafts[best])
        if self._lacks_room and draft.clipping_frames >= max(start.clipping_frames, 1):
            return start  # Cloth that was dragged about to no end.
        # A pair that still clips in one place may have been cleared in all the others.
        return draft if draft.badness[:2] <= start.badness[:2] else start

    def _uncrossed(self, draft: _Draft) -> Job[_Draft]:
        """Where the garment crosses itself, take the correction back, from ever further round."""
        for reach in _RETREATS:
            if not (moments := [each.moment for each in draft.faults if not each.other]):
                break
            self._lacks_room = True
            correction, shares = draft.correction.copy(), dict[int, Floats]()
            with ExitStack() as undo:
                yield from self._key(correction, undo)
                for moment in moments:
                    crossed = self._garment.crossed_at(moment, correction.at(moment), reach)
                    if (share := (yield from reporting(crossed, _KEYING))) is not None:
                        for frame in math.floor(moment), math.ceil(moment):
                            shares[frame] = np.maximum(shares.get(frame, 0.0), share)
            changed = [correction.take_back(shares)] if shares else []
            draft = yield from self._rescanned(_Draft(correction, draft.faults), changed)
        return draft

    def _rescanned(self, draft: _Draft, changed: Sequence[Interval]) -> Job[_Draft]:
        faults = draft.faults
        with ExitStack() as undo:
            yield from self._key(draft.correction, undo)
            for low, high in changed:
                frames = range(max(int(low), self._frames.start), min(int(high) + 1, self._frames.stop))
                faults = [each for each in faults if not low <= each.moment <= high]
                faults += yield from self._faults(frames)
                faults += yield from self._self_crossings(frames, draft.correction)
        return draft._replace(faults=faults)

    def _worth_trying(self, faults: list[Fault]) -> list[Fault]:
        return [each for each in faults if self._failures[math.floor(each.moment)] < _TRIES]

    def _faults(self, frames: range) -> Job[list[Fault]]:
        result, _ = yield from self._scan(self._garment.source, frames[0], frames[-1], None, self._gap)
        assert result.timeline
        self._unproven.update(result.timeline.unproven)
        self._skipped.update(each for each in result.skipped if each.is_broken)
        faults = []
        for found in result.findings:
            assert isinstance(found, AnimatedFinding)
            faults += faults_in(found.gap_curve, frames, self._gap, found.a)
        return faults

    def _self_crossings(self, frames: range, keyed: Correction) -> Job[list[Fault]]:
        faults = []
        for done, frame in enumerate(frames):
            progress = Progress("Checking the garment against itself", done / len(frames))
            looks = _CLOSE_LOOKS if self._crossed & {frame - 1, frame, frame + 1} else LOOKS
            moments = [frame + look / looks for look in range(looks if frame < frames[-1] else 1)]
            for moment in sorted(moments, key=lambda moment: abs(moment - frame - 0.5)):
                crossed = self._garment.crossed_at(moment, keyed.at(moment), _RETREATS[0])
                if (yield from reporting(crossed, progress)) is not None:
                    faults.append(Fault(moment, 0.0, ""))
                    self._crossed.add(frame)
                    break
        return faults

    def _mend(
        self, correction: Correction, moments: list[float], upsets: Counter[int] | None
    ) -> Job[tuple[Interval, ...]]:
        """Returns the spans that changed. `upsets` counts, by frame, the fixes that did not hold."""
        changed = []
        with ExitStack() as undo:
            edit = self._scratch_key(undo)
            for done, moment in enumerate(moments):
                frame, earlier = math.floor(moment), correction.at(moment)
                if self._failures[frame] >= _TRIES or (upsets and upsets[frame] >= _TRIES):
                    continue
                progress = Progress(f"Easing out at frame {frame}", done / len(moments))
                has_failed = any(self._failures[near] for near in (frame - 1, frame, frame + 1))
                easing = self._garment.ease_at(
                    moment, edit, earlier, self._gap, self._options.falloff, has_failed
                )
                offsets, clips = yield from reporting(easing, progress)
                self._failures[frame] += clips
                if upsets is not None and np.abs(offsets).max() > _UPSET * np.abs(earlier).max():
                    upsets[frame] += 1
                if offsets.any():
                    changed.append(correction.add(moment, offsets))
        return united(changed)

    def _scratch_key(self, undo: ExitStack) -> Edit:
        edit = Edit(self._obj, correctives.unused_name(self._obj, self._options.stem, 0))
        undo.callback(edit.cancel)
        return edit

    def _key(self, correction: Correction, undo: ExitStack) -> Job[list[Corrective]]:
        found = yield from reporting(correction.correctives(_KEY_ERROR * self._gap / self._scale), _KEYING)
        yield from reporting(correctives.add_correctives(self._obj, found, self._options.stem, undo), _KEYING)
        return found

    def _tell(self, made: list[Corrective], faults: list[Fault]) -> Job[None]:
        name, account, scene = self._obj.name, self.account, bpy.context.scene
        assert scene
        if made:
            longest = 0.0
            for each in made:
                measuring = self._garment.longest_move_at(each.frame, each.offsets)
                longest = max(longest, (yield from reporting(measuring, _KEYING)))
            spans = united(span for each in made for span in each.spans())
            account.summary = (
                f"Moved {name} by up to {format_length(longest, scene)} in frames "
                f"{intervals_text(spans, _NAMED)}, with {counted(len(made), 'shape key', 'shape keys')}"
            )
            account.warnings += filter(None, [sharing_note(self._obj)])
        elif faults:
            account.summary = f"{name} was left as it is"
        else:
            account.summary = f"{name} is clear already in frames {self._frames[0]} to {self._frames[-1]}"
        if self._skipped:
            account.warnings.append(f"Not fully read: {first_skipped(sorted(self._skipped))}")
        if self._unproven:
            account.warnings.append(unproven_text(sorted(self._unproven)))
        for verb, clips in ("is closer than the gap to", False), ("still clips", True):
            if some := [each for each in faults if (each.gap <= 0) == clips]:
                account.warnings.append(f"{name} {verb} {_what_and_when(some)}")


def _what_and_when(faults: list[Fault]) -> str:
    runs = united((math.floor(each.moment), math.ceil(each.moment) + 1) for each in faults)
    frames = intervals_text([(start, stop - 1) for start, stop in runs], _NAMED)
    return f"{listed(sorted({each.other for each in faults}), _NAMED)} in frames {frames}"
