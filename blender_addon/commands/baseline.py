"""`--baseline`, which `check` and `merge` both have."""

import argparse
from pathlib import Path

from ...core.formats import read_report
from ...core.results import ScanResult, ScanSettings, check_comparable


def add_baseline_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--baseline",
        type=Path,
        metavar="OLD.json",
        help="an earlier JSON report; only findings that are new or worse than in it fail",
    )


def read_baseline(options: argparse.Namespace, settings: ScanSettings) -> ScanResult | None:
    if not options.baseline:
        return None
    earlier = read_report(options.baseline)
    check_comparable(earlier.settings, settings)
    return earlier
