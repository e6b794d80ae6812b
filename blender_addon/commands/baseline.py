"""`--baseline`, which `check` and `merge` both have."""

import argparse
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from ...core import Finding
from ...core.formats import read_report
from ...core.results import ScanResult, ScanSettings, against_baseline, check_comparable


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


def with_baseline(
    result: ScanResult,
    earlier: ScanResult | None,
    unrefined: Sequence[Finding] = (),
    was_checked: Callable[[str, str], bool] = lambda _a, _b: True,
) -> ScanResult:
    if not earlier:
        return result
    return against_baseline(result, _spelt_as_in(result, earlier), unrefined, was_checked)


def _spelt_as_in(result: ScanResult, earlier: ScanResult) -> ScanResult:
    """An accent is one character on Windows, and may be two on macOS. The name is the same."""
    names = {name for finding in result.findings for name in (finding.a, finding.b)}
    present = {unicodedata.normalize("NFC", name): name for name in sorted(names)}

    def spelt(name: str) -> str:
        return name if name in names else present.get(unicodedata.normalize("NFC", name), name)

    findings = [replace(each, a=spelt(each.a), b=spelt(each.b)) for each in earlier.findings]
    return replace(earlier, findings=findings)
