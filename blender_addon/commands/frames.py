"""`elbowroom check --frames`: the scan of an animation, in this process or spread over several."""

import argparse
import re
from collections.abc import Collection
from dataclasses import replace

import bpy

from ...core.base import Job
from ...core.results import ScanResult, ScanSettings, merge_results
from ..findings.animated_scan import scan_scene
from ..scene.animation.animated_scene import Source
from ..scene.bodies import read_bodies
from ..scene.objects import unique_name
from ..scene.reading import SceneBodies
from .model import Model
from .processes import scan_in_processes, split_range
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
    objects = {obj.session_uid for obj in bpy.data.objects if unique_name(obj) in names}

    def read(owners: Collection[int] | None) -> Job[SceneBodies]:
        reading = yield from read_bodies(
            options.shape.upper(), parts=options.parts, owners=owners, admits=selection.admits
        )
        for row, instance in enumerate(reading.instances):
            if instance.name in names or objects & {instance.owner, instance.source}:
                reading.bodies[row] = replace(reading.bodies[row], hollow=True)
        return reading

    return Source(read)
