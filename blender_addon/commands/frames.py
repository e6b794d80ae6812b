"""`elbowroom check --frames`: the scan of an animation, in this process or spread over several."""

import argparse
import contextlib
import re
import subprocess
import tempfile
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import bpy

from ...core.base import Job, Progress
from ...core.formats import read_animated_report
from ...core.results import ScanResult, ScanSettings, merge_results
from ..findings.animated_scan import scan_scene
from ..scene.animation.animated_scene import Source
from ..scene.bodies import read_bodies
from ..scene.objects import known_names
from ..scene.reading import SceneBodies
from . import worker
from .model import Model
from .selection import Selection


def add_frame_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--frames",
        type=_frame_range,
        metavar="A-B",
        help="check the animation from frame A to frame B, between frames too",
    )
    parser.add_argument(
        "--jobs", type=_count, default=1, metavar="N", help="split --frames over this many processes"
    )
    parser.add_argument(
        "--fps", type=_count, metavar="N", help="frames a second, for a glTF or Alembic file (default: 24)"
    )
    parser.add_argument("--part", help=argparse.SUPPRESS)  # Where one of those processes leaves its report.


def _frame_range(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(-?\d+)(?:-(-?\d+))?", text.strip())):
        raise argparse.ArgumentTypeError(f"{text!r} is not a range of whole frames, such as 1-250")
    first, last = int(match[1]), int(match[2] or match[1])
    if last < first:
        raise argparse.ArgumentTypeError(f"{text} ends before it starts")
    return first, last


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number, 1 or more")
    return int(text)


def scan_range(
    options: argparse.Namespace, model: Model, settings: ScanSettings, source: Source, selection: Selection
) -> Job[ScanResult]:
    """What is found in the frames that the options name."""
    first, last = options.frames
    if len(ranges := split_range(first, last, options.jobs)) > 1:
        return merge_results((yield from scan_in_processes(options.arguments, ranges)))

    def scan(start: int, end: int) -> Job[ScanResult]:
        found, _ = yield from scan_scene(source, start, end, settings.tolerance, settings.clearance)
        return selection.narrowed(found)

    found = yield from scan(first, last)
    onward = (yield from scan(last, last + 1)) if options.report or options.part else None
    assert found.timeline
    skipped = sorted([*found.skipped, *selection.among(model.missing)])
    return replace(found, skipped=skipped, timeline=replace(found.timeline, onward=onward))


def source_of(options: argparse.Namespace, selection: Selection) -> Source:
    # `read_bodies` refuses a hollow name that it does not meet, and here it reads a few objects at a time.
    names = set(options.hollow) if options.shape != "physics" else set()
    objects = {obj.session_uid for obj in bpy.data.objects if known_names(obj) & names}

    def read(owners: Collection[int] | None) -> Job[SceneBodies]:
        reading = yield from read_bodies(
            options.shape.upper(), parts=options.parts, owners=owners, admits=selection.admits
        )
        for row, instance in enumerate(reading.instances):
            if instance.name in names or objects & {instance.owner, instance.source}:
                reading.bodies[row] = replace(reading.bodies[row], hollow=True)
        return reading

    return Source(read)


_POLL_SECONDS = 0.1


def split_range(first: int, last: int, count: int) -> list[tuple[int, int]]:
    frames = last - first + 1
    count = min(count, frames)
    starts = [first + frames * share // count for share in range(count + 1)]
    return [(start, following - 1) for start, following in pairwise(starts)]


def scan_in_processes(arguments: Sequence[str], ranges: Sequence[tuple[int, int]]) -> Job[list[ScanResult]]:
    """If one fails, or this is interrupted, the others are ended."""
    with contextlib.ExitStack() as cleanup:
        folder = Path(
            cleanup.enter_context(
                tempfile.TemporaryDirectory(prefix="elbowroom-", ignore_cleanup_errors=True)
            )
        )
        paths = [folder / f"{number}.json" for number in range(len(ranges))]
        running = {}
        for (first, last), path in zip(ranges, paths, strict=True):
            # Of an option that is given twice, the last counts. After "--" there are no options.
            cut = arguments.index("--") if "--" in arguments else len(arguments)
            share = [f"--frames={first}-{last}", "--jobs=1", f"--part={path}"]
            with path.with_suffix(".log").open("wb") as log:
                process = subprocess.Popen(
                    [*worker.program(), *arguments[:cut], *share, *arguments[cut:]],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=log,
                    env=worker.environment(str(folder)),
                )
            cleanup.enter_context(process)
            cleanup.callback(process.kill)
            running[process] = first, last, path
        while running:
            yield Progress(f"{len(running)} processes running", 1 - len(running) / len(ranges))
            with contextlib.suppress(subprocess.TimeoutExpired):
                next(iter(running)).wait(_POLL_SECONDS)
            for process in [each for each in running if each.poll() is not None]:
                first, last, path = running.pop(process)
                if not path.exists():
                    said = path.with_suffix(".log").read_text(errors="replace").strip().splitlines()
                    cause = worker.crash_text(process.returncode)
                    if said and worker.status_of(process.returncode) is not None:
                        cause = said[-1].removeprefix("elbowroom: error: ")
                    raise ValueError(f"frames {first}-{last} could not be checked: {cause}")
        return list(map(read_animated_report, paths))
