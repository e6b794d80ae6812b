"""The CSV report: a row for each finding, for a spreadsheet. Columns may be added at the end only."""

import csv
import io
import unicodedata

from ..results import COLLECTION_FIELDS, AnimatedFinding, Finding, Report

COLUMNS = (
    *("number", "a", "b", "verdict", "status", "gap", "intrusion"),
    *(f"{vector}_{axis}" for vector in ("push", "point_a", "point_b") for axis in "xyz"),
    *("assumed", "tolerance", "metres_per_unit", "worst_frame", "frames", "note", "undecided"),
    *COLLECTION_FIELDS,
)

_FORMULA_STARTS = ("=", "+", "-", "@")


def render_csv(report: Report) -> str:
    rows = [_row(report, finding) for finding in report.findings]
    # Or else a model that could not be checked would look like one that is clear.
    rows += [
        {"a": omission.name, "verdict": "skipped", "note": omission.reason}
        for omission in report.skipped
        if omission.reason != "has no faces"
    ]
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS)
    writer.writeheader()
    for number, row in enumerate(rows, 1):
        cells = {column: _inert(cell) if isinstance(cell, str) else cell for column, cell in row.items()}
        writer.writerow({"number": number, **cells})
    return "\N{BYTE ORDER MARK}" + text.getvalue()  # Without it, Excel does not read UTF-8.


def _row(report: Report, finding: Finding) -> dict[str, object]:
    row: dict[str, object] = {
        "a": finding.a,
        "b": finding.b,
        "verdict": finding.verdict,
        "status": report.review.status(finding),
        "gap": float(finding.gap),
        "intrusion": float(finding.intrusion),
        "assumed": "true" if finding.assumed else "false",
        "tolerance": float(finding.tolerance),
        "metres_per_unit": report.metres_per_unit,
        "note": report.review.note(finding),
        "undecided": "true" if finding.undecided else "false",
        **dict(zip(COLLECTION_FIELDS, report.collections_of(finding), strict=False)),
    }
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
