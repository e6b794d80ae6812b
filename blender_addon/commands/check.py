"""`elbowroom check`: scan a model, print what was found, and say by the exit status whether it is clear."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...core.base import Job, Progress, finish
from ...core.formats import RENDERERS, check_destination, write_report, write_reports
from ...core.results import Finding, Report, Review, needing_depths, undecided_text, worst_first
from ...core.scan import Scanner
from ..findings.pictures import draw_pictures
from ..scene.bodies import read_bodies
from ..scene.reading import SceneBodies
from ..ui.units import parse_length
from ..ui.wording import unproven_text
from . import check_output
from .baseline import add_baseline_argument, read_baseline, with_baseline
from .frames import add_frame_arguments, scan_range
from .model import Model, add_model_arguments, add_report_argument, checked_by, open_model
from .selection import Selection, add_selection_arguments
from .terminal import say, silence, with_progress_bar

SUMMARY = "List the objects of a model that overlap, touch or come too close."

CLEAR, FOUND = 0, 1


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
    add_frame_arguments(parser)
    add_baseline_argument(parser)
    add_report_argument(parser, "also write a report", RENDERERS)
    parser.epilog = (
        "A length L is a number of model units, or has a unit, as in 2mm. Exit status: 0 clear, "
        "1 a clash or a pair closer than the clearance, 2 could not check."
    )


def run(options: argparse.Namespace) -> int:
    for path in options.report:
        check_destination(path)
    if options.jobs > 1 and not options.frames:
        raise ValueError("--jobs splits the frames of an animation, so it needs --frames")
    model = open_model(options, bool(options.frames), options.fps)
    tolerance = None if options.tolerance is None else model.parse_length(options.tolerance)
    clearance = model.parse_length(options.clearance)
    selection = Selection(model.scene, options.collection, options.exclude)
    with silence():
        reading = finish(
            read_bodies(
                options.shape.upper(), parts=options.parts, hollow=options.hollow, admits=selection.admits
            )
        )
    reading.skipped += selection.among(model.missing)
    notices = model.notices + selection.notices() + check_output.notices_on(reading.skipped)
    if len(reading.bodies) < 2 and not options.frames:  # In an animation, more may come into view.
        raise ValueError(_why_no_pair(reading, options, selection))

    if reading.bodies:
        say(*check_output.opening(model, reading.bodies, options.shape, tolerance, clearance))
    report = Report(
        model=model.name,
        metres_per_unit=model.metres_per_unit,
        tolerance=tolerance,
        clearance=clearance,
        findings=[],
        skipped=reading.skipped,
        shape=options.shape,
        notices=notices,
        review=Review(selection.stored_review.accepted_by_name()),
        draw_pictures=partial(draw_pictures, {body.name: body for body in reading.bodies}.get),
    )
    baseline = read_baseline(options, report)
    if not options.frames:
        scanner = Scanner()
        rough = selection.checked(with_progress_bar(reading.scan(scanner, tolerance, clearance)))
        wanted = needing_depths(rough, report.review, baseline) if options.no_push else rough
        findings = with_progress_bar(_with_pushes(scanner, rough, wanted))
        report = with_baseline(replace(report, findings=findings), baseline, rough, selection.checks)
        broken = [skipped.name for skipped in reading.skipped if skipped.is_broken]
        return conclude(options, model, report, broken)
    report = with_progress_bar(scan_range(options, model, report, selection))
    if options.part:
        write_report(report, Path(options.part))
        return CLEAR
    return conclude(options, model, with_baseline(report, baseline, was_checked=selection.checks))


def conclude(options: argparse.Namespace, model: Model, report: Report, broken: Sequence[str] = ()) -> int:
    """Print and write a report, and give its exit status. One of an animation knows what is broken."""
    if has_a_pair := not report.animation or report.animation.has_a_pair:
        say(*check_output.results(model, report))
    with silence():  # Pictures of an animation change the frame, and Blender may comment.
        write_reports(replace(report, format_length=model.format_length), options.report)

    if not has_a_pair:
        raise ValueError(f"in these frames {model.name} does not have the two objects that a check needs")
    if report.review.failures(report.findings, report.clearance):
        return FOUND
    names = set(report.animation.broken if report.animation else broken)
    if unchecked := [skipped for skipped in report.skipped if skipped.name in names]:
        raise ValueError(f"the rest is clear, but {check_output.first_of(unchecked)}")
    if undecided := report.review.undecided(report.findings):
        raise ValueError(undecided_text(undecided))
    if report.animation and (pairs := report.animation.in_doubt(report.findings, report.review.accepted)):
        raise ValueError(f"{unproven_text(pairs)} Raise the tolerance, or accept or ignore the pair")
    return CLEAR


def _with_pushes(scanner: Scanner, findings: list[Finding], wanted: list[Finding]) -> Job[list[Finding]]:
    clashes = sum(finding.is_clash for finding in wanted)
    if not clashes:
        return findings
    refined: dict[tuple[str, str], Finding] = {}
    for finished in scanner.refine(wanted):
        refined.update(((finding.a, finding.b), finding) for finding in finished)
        yield Progress("Finding pushes", len(refined) / clashes)
    return sorted((refined.get((finding.a, finding.b), finding) for finding in findings), key=worst_first)


def _why_no_pair(reading: SceneBodies, options: argparse.Namespace, selection: Selection) -> str:
    noun = "rigid body" if options.shape == "physics" else "part" if options.parts else "object with faces"
    cause = f"{options.model} has {'only one' if reading.bodies else 'no'} visible {noun}"
    if skipped := sorted(reading.skipped, key=lambda each: not each.is_broken):
        cause += f" that can be checked ({check_output.first_of(skipped)})"
    if selection.is_narrowed:
        return f"{cause} besides what is left out or ignored, and a check needs two"
    if not reading.bodies and options.model.suffix.lower() != ".blend" and options.shape != "physics":
        return f"{cause}; is the file damaged?"
    if reading.bodies and not options.parts and options.shape != "physics":
        return f"{cause}; add --parts to check its loose parts against each other"
    return f"{cause}, and a check needs two"
