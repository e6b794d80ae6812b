"""`elbowroom check --frames` and `--clip`: the scan of an animation, in this process or in several."""

import argparse
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from ...core.base import Job
from ...core.formats import read_animated_report
from ...core.results import ScanResult, ScanSettings, merge_results, with_onward
from ..findings.animated_scan import compare_with_rest, scan_clips, scan_scene
from ..scene.animation.animated_scene import Source
from ..scene.animation.clips import Clip, choose_clips
from ..scene.animation.playback import ClipPlayer
from ..ui.wording import listed
from .arguments import at_least
from .model import Model
from .processes import Processes
from .selection import Selection


def add_frame_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--frames",
        type=_frame_range,
        metavar="A-B",
        help="check the animation from frame A to frame B, between frames too",
    )
    parser.add_argument(
        "--clip",
        action="append",
        default=[],
        metavar="PATTERN",
        help="check these clips, each over its own frames; * and ? are wildcards; may be repeated",
    )
    parser.add_argument(
        "--against-rest", action="store_true", help="pass what the rest pose has too, unless it gets worse"
    )
    parser.add_argument(
        "--jobs",
        type=at_least(1),
        default=1,
        metavar="N",
        help="share the pushes, the frames or the clips among this many processes",
    )
    parser.add_argument(
        "--fps",
        type=at_least(1),
        metavar="N",
        help="frames a second, for a glTF or Alembic file (default: 24)",
    )
    parser.add_argument("--part", help=argparse.SUPPRESS)  # Where one of those processes leaves its report.
    parser.add_argument("--share", type=int, help=argparse.SUPPRESS)  # Which of the clips are that one's.


def _frame_range(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(-?\d+)(?:-(-?\d+))?", text.strip())):
        raise argparse.ArgumentTypeError(f"{text!r} is not a range of whole frames, such as 1-250")
    first, last = int(match[1]), int(match[2] or match[1])
    if last < first:
        raise argparse.ArgumentTypeError(f"{text} ends before it starts")
    return first, last


def scan_range(
    options: argparse.Namespace, model: Model, settings: ScanSettings, source: Source, selection: Selection
) -> Job[ScanResult]:
    """What is found in the frames or the clips that the options name."""
    found = yield from (_scan_clips if options.clip else _scan_frames)(
        options, model, settings, source, selection
    )
    if options.against_rest and not options.part:
        return (yield from compare_with_rest(source, ClipPlayer(model.neutral), found))
    return found


def _scan_clips(
    options: argparse.Namespace, model: Model, settings: ScanSettings, source: Source, selection: Selection
) -> Job[ScanResult]:
    player = ClipPlayer(model.neutral)
    clips, ownerless = choose_clips(player.clips, options.clip)
    shares = split_clips(clips, options.jobs)
    if len(shares) > 1 and options.share is None:
        names = (f"the clips {listed([clip.name for clip in share], 3)}" for share in shares)
        work = {name: [f"--share={number}"] for number, name in enumerate(names)}
        return merge_results((yield from scan_in_processes(options.arguments, work)))
    frames, lengths = options.frames or (None, None), (settings.tolerance, settings.clearance)
    found, _ = yield from scan_clips(source, player, shares[options.share or 0], frames, *lengths)
    skipped = sorted([*found.skipped, *ownerless, *selection.among(model.missing)])
    return replace(selection.narrowed(found), skipped=skipped)


def _scan_frames(
    options: argparse.Namespace, model: Model, settings: ScanSettings, source: Source, selection: Selection
) -> Job[ScanResult]:
    first, last = options.frames
    if len(ranges := split_range(first, last, options.jobs)) > 1:
        work = {f"frames {start}-{end}": [f"--frames={start}-{end}", "--jobs=1"] for start, end in ranges}
        return merge_results((yield from scan_in_processes(options.arguments, work)))

    def scan(start: int, end: int) -> Job[ScanResult]:
        found, _ = yield from scan_scene(source, start, end, settings.tolerance, settings.clearance)
        return selection.narrowed(found)

    found = yield from scan(first, last)
    if options.report or options.part:
        found = with_onward(found, (yield from scan(last, last + 1)))
    return replace(found, skipped=sorted([*found.skipped, *selection.among(model.missing)]))


def split_range(first: int, last: int, count: int) -> list[tuple[int, int]]:
    frames = last - first + 1
    count = min(count, frames)
    starts = [first + frames * share // count for share in range(count + 1)]
    return [(start, following - 1) for start, following in pairwise(starts)]


def split_clips(clips: Sequence[Clip], count: int) -> list[list[Clip]]:
    """The longest goes first, and each to the share that has the fewest frames so far."""
    lengths = {clip.name: clip.span[1] - clip.span[0] + 1 for clip in clips}
    shares: list[list[Clip]] = [[] for _ in clips[:count]]
    for clip in sorted(clips, key=lambda clip: -lengths[clip.name]):
        min(shares, key=lambda share: sum(lengths[each.name] for each in share)).append(clip)
    return shares


def scan_in_processes(arguments: Sequence[str], work: Mapping[str, Sequence[str]]) -> Job[list[ScanResult]]:
    """`work` has each one's further options, by what it checks. If one fails, the others are ended."""
    # Of an option that is given twice, the last counts. After "--" there are no options.
    cut = arguments.index("--") if "--" in arguments else len(arguments)
    with Processes() as processes:
        paths = [processes.folder / f"{number}.json" for number in range(len(work))]
        for (name, options), path in zip(work.items(), paths, strict=True):
            processes.start(name, [*arguments[:cut], *options, f"--part={path}", *arguments[cut:]], path)
        yield from processes.wait()
        return list(map(read_animated_report, paths))
