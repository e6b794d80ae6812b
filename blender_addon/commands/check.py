"""`elbowroom check`: scan a model, print what was found, and say by the exit status whether it is clear."""

import argparse
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...core.base import Job, finish
from ...core.formats import FORMATS, DrawPictures, check_destination, write_report
from ...core.results import (
    Baseline,
    Finding,
    ScanResult,
    ScanSettings,
    against_baseline,
    needing_depths,
    undecided_text,
)
from ...core.scan import Scanner
from ..findings.gather import gather
from ..findings.pictures import draw_pictures, draw_worst_moments
from ..scene.animation.animated_scene import Source
from ..scene.bodies import read_bodies
from ..scene.census import ReportSites
from ..scene.floating import floating_among
from ..scene.instances import Instance
from ..scene.reading import SceneBodies
from ..scene.rule_sides import RuleSides
from ..ui.units import parse_length
from ..ui.wording import first_skipped, unproven_text
from . import check_output
from .allowing import add_allow_argument, read_rule
from .arguments import add_report_argument, checked_by
from .baseline import add_baseline_argument, read_baseline
from .frames import add_frame_arguments, scan_range
from .model import add_model_arguments, open_model
from .models.usd import name_prims
from .pushes import with_pushes
from .selection import Selection, add_selection_arguments
from .terminal import say, silence, silenced, with_progress_bar

SUMMARY = "List the objects of a model that overlap, touch or come too close."

CLEAR, FOUND = 0, 1

_SELF_OFFER = "; add --self to find where a mesh passes through itself"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    length = checked_by(lambda text: parse_length(text, 1.0))
    add_model_arguments(parser)
    parser.add_argument(
        "--tolerance",
        type=length,
        metavar="L",
        help="overlaps and gaps up to this count as touching (default: by size and thickness)",
    )
    parser.add_argument(
        "--clearance", type=length, default="0", metavar="L", help="also fail pairs that are closer than this"
    )
    parser.add_argument(
        "--shape",
        choices=["mesh", "hull", "physics"],
        default="mesh",
        help="see each object as its mesh (default), its convex hull or its rigid-body collision shape",
    )
    parser.add_argument("--parts", action="store_true", help="check each loose part as an object of its own")
    parser.add_argument(
        "--self",
        action="store_true",
        dest="self_check",
        help="also find where each mesh passes through itself",
    )
    parser.add_argument(
        "--floating",
        action="store_true",
        help="also fail objects with no chain of contacts to the ground or the main body",
    )
    parser.add_argument(
        "--hollow",
        action="append",
        default=[],
        metavar="NAME",
        help="an object with holes that has no inside, such as a room; may be repeated",
    )
    parser.add_argument(
        "--no-push", action="store_true", help="save time by not finding how to part each clash"
    )
    add_selection_arguments(parser)
    add_allow_argument(parser)
    add_frame_arguments(parser)
    add_baseline_argument(parser)
    add_report_argument(parser, "also write a report", FORMATS)
    parser.epilog = (
        "A length L is a number of model units, or has a unit, as in 2mm. @FILE reads options from a "
        "file. Exit status: 0 clear, 1 a clash, a floating object or a pair closer than the clearance, "
        "2 could not check."
    )


def run(options: argparse.Namespace) -> int:
    for path in options.report:
        check_destination(path)
    is_animated = bool(options.frames or options.clip)
    if options.against_rest and not is_animated:
        raise ValueError("--against-rest is for an animation, so it needs --frames or --clip")
    if options.floating and is_animated:
        raise ValueError("--floating is for a still model, so it cannot go with --frames or --clip")
    if options.self_check and options.shape != "mesh":
        raise ValueError("--self needs --shape mesh, since no hull passes through itself")
    model = open_model(options, is_animated, options.fps, bool(options.clip))
    imported_as = name_prims(model.prim_paths)
    tolerance = None if options.tolerance is None else model.parse_length(options.tolerance)
    clearance = model.parse_length(options.clearance)
    rules = [read_rule(words, model.parse_length) for words in options.allow]
    selection = Selection(model.scene, options.collection, options.exclude, rules)
    with silence():
        reading = finish(_read(options, selection.admits))
    if unknown := selection.unseen(options.hollow):
        raise ValueError(f"no visible object is named {min(unknown)!r}, so it cannot be treated as hollow")
    reading.skipped += selection.among(model.missing)
    notices = model.notices + selection.notices() + check_output.notices_on(reading.skipped)
    notices += RuleSides(selection.rules, reading).notices()
    if len(reading.bodies) < 2 - options.self_check and not is_animated:  # In one, more may come into view.
        raise ValueError(_why_no_pair(reading, options, selection))

    if reading.bodies:
        say(*check_output.opening(model, reading.bodies, options.shape, tolerance, clearance))
    settings = ScanSettings(
        model.name,
        model.metres_per_unit,
        tolerance,
        clearance,
        options.shape,
        options.self_check,
        floating=options.floating,
    )
    earlier, sites, scanner = read_baseline(options, settings), ReportSites(reading), Scanner()
    rough: list[Finding] = []
    if is_animated:
        source = Source(partial(_read, options, selection.admits), self_check=options.self_check)
        found = with_progress_bar(scan_range(options, model, settings, source, selection))
        draw = partial(draw_worst_moments, source.read, neutral=model.neutral)
    else:
        scan = reading.scan(scanner, tolerance, clearance, self_check=options.self_check)
        every = with_progress_bar(scan)
        rough = selection.checked(every)
        if options.floating:
            rough += with_progress_bar(silenced(_floating(options, selection, reading, every, tolerance)))
        found, draw = ScanResult(settings, rough, reading.skipped), partial(draw_pictures, reading)
    review = selection.review_of(found, reading)
    baseline = Baseline.of(earlier, found.findings, sites, imported_as) if earlier else None
    if rough:
        wanted = needing_depths(rough, review, baseline) if options.no_push else rough
        work = with_pushes(scanner, reading.bodies, rough, wanted, options.jobs)
        found = replace(found, findings=with_progress_bar(work))
    result = gather(replace(found, sites=sites), model.scene, model.name, options.shape, review, notices)
    if options.part:
        finish(write_report(result, Path(options.part)))
        return CLEAR
    return conclude(
        options, against_baseline(result, baseline, rough, selection.checks) if baseline else result, draw
    )


def conclude(options: argparse.Namespace, result: ScanResult, draw: DrawPictures | None = None) -> int:
    """Print a result, write its reports, and give its exit status."""
    if result.has_a_pair:
        say(*check_output.results(result))
    errors = []
    for path in options.report:  # One that was opened elsewhere during the scan does not stop the others.
        try:
            # Pictures of an animation change the frame, and Blender may comment.
            with_progress_bar(silenced(write_report(result, path, draw)))
        except ValueError as error:
            errors.append(error)
    if errors:
        raise errors[0]

    if not result.has_a_pair:
        model = result.settings.model
        offer = _SELF_OFFER * (result.settings.shape == "mesh" and not result.settings.self_check)
        raise ValueError(f"in these frames {model} does not have the two objects that a check needs{offer}")
    if result.failures():
        return FOUND
    if broken := result.broken():
        raise ValueError(f"the rest is clear, but {first_skipped(broken)}")
    if undecided := result.undecided():
        raise ValueError(undecided_text(undecided))
    if unsure := result.unsure():
        raise ValueError(
            f"the baseline was made with --no-push, so there is no telling whether {unsure[0].a} and "
            f"{unsure[0].b} are worse; make it again without that option"
        )
    if pairs := result.in_doubt():
        raise ValueError(f"{unproven_text(pairs)} Raise the tolerance, or accept or ignore the pair")
    return CLEAR


def _read(
    options: argparse.Namespace, admits: Callable[[Instance], bool], owners: Collection[int] | None = None
) -> Job[SceneBodies]:
    return read_bodies(
        options.shape.upper(), parts=options.parts, hollow=options.hollow, owners=owners, admits=admits
    )


def _floating(
    options: argparse.Namespace,
    selection: Selection,
    reading: SceneBodies,
    found: list[Finding],
    tolerance: float | None,
) -> Job[list[Finding]]:
    settings = tolerance, {body.name for body in reading.bodies}, ()
    if not (options.collection or selection.stored_review.objects):
        return (yield from floating_among(reading, found, *settings))
    everything = yield from _read(options, selection.is_there)
    return (yield from floating_among(everything, None, *settings))


def _why_no_pair(reading: SceneBodies, options: argparse.Namespace, selection: Selection) -> str:
    noun = "rigid body" if options.shape == "physics" else "part" if options.parts else "object with faces"
    cause = f"{options.model} has {'only one' if reading.bodies else 'no'} visible {noun}"
    if skipped := sorted(reading.skipped, key=lambda each: not each.is_broken):
        cause += f" that can be checked ({first_skipped(skipped)})"
    offer = _SELF_OFFER * (bool(reading.bodies) and options.shape == "mesh")
    need = "" if options.self_check else f", and a check needs two{offer}"
    if selection.is_narrowed:
        return f"{cause} besides what is left out or ignored{need}"
    if not reading.bodies and options.model.suffix.lower() != ".blend" and options.shape != "physics":
        return f"{cause}; is the file damaged?"
    if reading.bodies and not options.parts and options.shape != "physics":
        offer = offer.replace("; add", ", or")
        return f"{cause}; add --parts to check its loose parts against each other{offer}"
    return cause + need
