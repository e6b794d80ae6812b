"""`--require-beds`, with which a test that is skipped for want of its test bed fails the run."""

import gc
import re

import pytest

from support.shared import SHARED

# Other skips, such as for a feature that one Blender version lacks, are left alone.
MISSING_BED = re.compile(
    r"needs ELBOWROOM_|needs Chromium|could not import" + (r"|needs \.\./shared" * SHARED.exists())
)


def pytest_addoption(parser):
    parser.addoption("--require-beds", action="store_true", help="fail tests whose test bed is missing")


def pytest_collection_finish():
    """A test that calls `gc.collect()` would spend a tenth of a second each time on the imported modules."""
    gc.freeze()


def pytest_sessionfinish():
    gc.unfreeze()


def failed_if_bed_is_missing(report, config):
    skipped = report.skipped and not hasattr(report, "wasxfail")
    if skipped and config.getoption("require_beds") and MISSING_BED.search(report.longrepr[2]):
        report.outcome, report.longrepr = "failed", f"A test bed is missing. {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return failed_if_bed_is_missing((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return failed_if_bed_is_missing((yield), collector.config)
