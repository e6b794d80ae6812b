"""`elbowroom check --frames`: the scan of an animation, in this process or spread over several."""

import argparse
import re
from collections.abc import Collection
from dataclasses import replace
from functools import partial

import bpy

from ...core.base import Job
from ...core.results import Report, merge_reports
from ..findings.animated_pictures import draw_worst_moments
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
    options: argparse.Namespace, model: Model, settings: Report, selection: Selection
) -> Job[Report]:
    """`settings` with what is found in the frames that the options name."""
    first, last = options.frames
    source, lengths = _source(options, selection), (settings.tolerance, settings.clearance)
    settings = replace(settings, draw_pictures=partial(draw_worst_moments, source.read))
    if len(ranges := split_range(first, last, options.jobs)) > 1:
        whole = merge_reports((yield from scan_in_processes(options.arguments, ranges)))
        return replace(whole, draw_pictures=settings.draw_pictures)
    take = yield from scan_scene(source, first, last, *lengths)
    onward = None
    if options.report or options.part:
        onward = (yield from scan_scene(source, last, last + 1, *lengths)).timeline
        onward = selection.checked_timeline(onward)
    skipped = sorted(take.skipped + selection.among(model.missing))
    take = replace(take, timeline=selection.checked_timeline(take.timeline), skipped=skipped)
    return replace(
        settings, findings=take.timeline.findings, skipped=take.skipped, animation=take.animation(onward)
    )


def _source(options: argparse.Namespace, selection: Selection) -> Source:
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
