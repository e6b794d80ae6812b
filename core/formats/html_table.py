"""The HTML report's table of findings. It is whole without the script, which only sorts and filters."""

from collections.abc import Iterable
from html import escape

from ..base import Job
from ..results import AnimatedFinding, Finding, ScanResult
from .text import for_each, frame_text, verdict_text

_NUMBERS = ("#", "Intrusion", "Volume", "B buried", "Gap", "Push B by", "Worst at")
_COLUMNS = ("#", "Verdict", "Status", "A", "A is in", "B", "B is in", "Clip", *_NUMBERS[1:], "Frames", "Note")


def isolated(words: str) -> str:
    """A user's text, escaped, and set apart so that a right-to-left name cannot reorder what is round it."""
    return f"<bdi>{escape(words)}</bdi>"


def findings_table(result: ScanResult) -> Job[str]:
    statuses = [result.review.status(finding) for finding in result.findings]
    failures = set(result.failures())
    rows = yield from for_each(lambda row: _cells(result, *row), enumerate(result.findings, 1))
    columns = [column for column in _COLUMNS if any(column in cells for cells in rows)]
    headings = "".join(
        f'<th scope="col" class="{"number" * (column in _NUMBERS)}"><button>{column}</button></th>'
        for column in columns
    )
    body = "\n".join(
        f'<tr id="finding-{number}" class="{"failed" * (finding in failures)}" '
        f'data-verdict="{finding.verdict}" data-status="{status}">'
        f"{''.join(cells.get(column, '<td></td>') for column in columns)}</tr>"
        for number, (finding, status, cells) in enumerate(
            zip(result.findings, statuses, rows, strict=True), 1
        )
    )
    return (
        '<div id="filters" hidden>'
        '<input id="search" type="search" placeholder="Name or note" aria-label="Name or note">'
        f"{_choice('verdict', (finding.verdict for finding in result.findings))}{_choice('status', statuses)}"
        '<output id="shown" class="quiet"></output></div>\n'
        f"<table><thead><tr>{headings}</tr></thead><tbody>\n{body}\n</tbody></table>"
    )


def _choice(name: str, values: Iterable[str]) -> str:
    options = "".join(f"<option>{value}</option>" for value in dict.fromkeys(values))
    return f'<select id="{name}" aria-label="{name}"><option value="">Any {name}</option>{options}</select>'


def _cells(result: ScanResult, number: int, finding: Finding) -> dict[str, str]:
    b = ", ".join(finding.floating.objects) if finding.floating else finding.b_text
    words = {"A": finding.a_text, "B": b, "Clip": finding.clip, "Note": result.review.note(finding)}
    words |= zip(("A is in", "B is in"), result.collections.get(finding.key, ()), strict=False)
    cells = {column: f'<td class="text">{isolated(each)}</td>' for column, each in words.items() if each}
    cells |= {"#": _number(number, str(number)), "Verdict": f"<td>{verdict_text(finding)}</td>"}
    if result.review.accepted or result.review.rules or result.review.is_a_comparison:
        cells["Status"] = f"<td>{result.review.status(finding)}</td>"
    cells |= {column: _number(*figure) for column, figure in result.figures(finding).items()}
    if isinstance(finding, AnimatedFinding):
        cells["Worst at"] = _number(finding.worst_frame, frame_text(finding.worst_frame))
        intervals = (" to ".join(dict.fromkeys(map(frame_text, interval))) for interval in finding.frames)
        cells["Frames"] = f"<td>{', '.join(intervals)}</td>"
    return cells


def _number(value: float, shown: str) -> str:
    return f'<td class="number" data-value="{value:.9g}">{escape(shown)}</td>'
