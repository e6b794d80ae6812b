"""`elbowroom merge`: join the reports of ranges of frames into that of the whole shot."""

import argparse
import glob
import re
from dataclasses import replace
from pathlib import Path

import bpy

from ...core.formats import FORMATS, check_destination, read_animated_report
from ...core.results import Baseline, against_baseline, merge_results
from ..ui import units
from .arguments import add_report_argument
from .baseline import add_baseline_argument, read_baseline
from .check import conclude
from .terminal import say, silence

SUMMARY = "Join the JSON reports that check --frames wrote for parts of one animation."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "parts",
        type=Path,
        nargs="+",
        metavar="PART.json",
        help="the reports, in any order; * and ? are wildcards",
    )
    add_report_argument(parser, "write the joined report", FORMATS)
    add_baseline_argument(parser)
    parser.epilog = (
        "The ranges may be 1-100 and 101-200, or may share frames. The exit status is as for check."
    )


def run(options: argparse.Namespace) -> int:
    for path in options.report:
        check_destination(path)
    result = merge_results(list(map(read_animated_report, _expanded(options))))
    if len(rates := set(re.findall(r"Frames are counted at \D*(\d+) fps", " ".join(result.notices)))) > 1:
        raise ValueError(f"the reports differ in --fps: {' and '.join(sorted(rates))}")
    if earlier := read_baseline(options, result.settings):
        result = against_baseline(result, Baseline.of(earlier, result.findings, result.sites))
    with silence():  # A scene is needed only to show lengths in units.
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    assert bpy.context.scene
    units.set_unit(bpy.context.scene, result.settings.metres_per_unit)
    say(f"Model      {result.settings.model}", "")
    return conclude(options, replace(result, units=units.display_units(bpy.context.scene)))


def _expanded(options: argparse.Namespace) -> list[Path]:
    """Windows leaves wildcards to the program. They never take in the baseline or the joined report."""
    others = {path.resolve() for path in (*options.report, options.baseline) if path}
    paths = []
    for part in options.parts:
        if part.exists() or not re.search(r"[*?]", str(part)):
            paths.append(part)
            continue
        # Brackets are common in names, so they are not wildcards.
        matches = map(Path, sorted(glob.glob(str(part).replace("[", "[[]"))))
        if not (found := [path for path in matches if path.resolve() not in others]):
            raise ValueError(f"no report matches {part}")
        paths += found
    return paths
