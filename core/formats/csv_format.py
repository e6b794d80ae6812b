"""The CSV report: a row for each finding, for a spreadsheet. Columns may be added at the end only."""

import csv
import io
import unicodedata
from functools import partial

from ..base import Job
from ..results import AnimatedFinding, Finding, ScanResult
from .json_format import COLLECTION_FIELDS
from .text import encoded, for_each

COLUMNS = (
    *("number", "a", "b", "verdict", "status", "gap", "intrusion"),
    *(f"{vector}_{axis}" for vector in ("push", "point_a", "point_b") for axis in "xyz"),
    *("assumed", "tolerance", "metres_per_unit", "worst_frame", "frames", "note", "undecided"),
    *(*COLLECTION_FIELDS, "provisional", "volume", "buried"),
    *("clip", "region", "curve_length", "objects"),
)

_FORMULA_STARTS = ("=", "+", "-", "@")


def write_csv(result: ScanResult) -> Job[bytes]:
    rows = yield from for_each(partial(_row, result), result.findings)
    # Or else a model that could not be checked would look like one that is clear.
    rows += [
        {"a": each.name, "verdict": "skipped", "note": each.reason}
        for each in result.skipped
        if each.reason != "has no faces"
    ]
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS)
    writer.writeheader()
    for number, row in enumerate(rows, 1):
        cells = {column: _inert(cell) if isinstance(cell, str) else cell for column, cell in row.items()}
        writer.writerow({"number": number, **cells})
    return encoded("\N{BYTE ORDER MARK}" + text.getvalue())  # Without it, Excel does not read UTF-8.


def _row(result: ScanResult, finding: Finding) -> dict[str, object]:
    row: dict[str, object] = {
        "a": finding.a_text,
        "b": finding.b,
        "verdict": finding.verdict,
        "status": result.review.status(finding),
        "gap": float(finding.gap),
        "intrusion": float(finding.intrusion),
        "assumed": "true" if finding.assumed else "false",
        "tolerance": float(finding.tolerance),
        "metres_per_unit": result.settings.metres_per_unit,
        "note": result.review.note(finding),
        "undecided": "true" if finding.undecided else "false",
        "provisional": "true" if finding.provisional else "false",
        "volume": finding.volume,
        "buried": finding.buried,
        "clip": finding.clip,
    }
    row |= zip(COLLECTION_FIELDS, result.collections.get(finding.key, ()), strict=False)
    if finding.floating:
        row["objects"] = "; ".join(finding.floating.objects)
    if finding.region:
        row |= {"region": finding.region.number, "curve_length": finding.region.length}
    for name, vector in ("push", finding.push), ("point_a", finding.point_a), ("point_b", finding.point_b):
        if vector is not None:
            row |= {f"{name}_{axis}": value for axis, value in zip("xyz", vector.tolist(), strict=True)}
    if isinstance(finding, AnimatedFinding):
        row["worst_frame"] = float(finding.worst_frame)
        row["frames"] = " and ".join(f"{first:.10g} to {last:.10g}" for first, last in finding.frames)
    return row


def _inert(text: str) -> str:
    """An apostrophe goes before whatever a spreadsheet could take for a formula, in wide letters too."""
    is_risky = unicodedata.normalize("NFKC", text).lstrip().startswith(_FORMULA_STARTS)
    return f"'{text}" if is_risky or text.startswith(("\t", "\r", "\n")) else text
