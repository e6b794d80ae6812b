"""The HTML report: one page that needs no other file and no network."""

import hashlib
from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from html import escape

from ..base import Job
from ..results import AnimatedFinding, Finding, Report, faults, undecided_text
from .gap_plot import gap_plot
from .html_assets import SCRIPT, STYLE
from .html_table import findings_table, frame_text, text, verdict_text
from .pictures import HEIGHT, WIDTH

MOST_PICTURES = 12
MOST_PLOTS = 48


def illustrated(report: Report) -> Job[Report]:
    """With the pictures that its page is to show."""
    if not report.draw_pictures:
        return report
    clashes = [finding for finding in _ranked(report) if finding.is_clash][:MOST_PICTURES]
    return replace(report, pictures=(yield from report.draw_pictures(clashes)))


def render_html(report: Report) -> str:
    # Should any markup get through all the same, the browser runs and fetches nothing for it.
    policy = f"default-src 'none'; img-src data:; style-src {_digest(STYLE)}; script-src {_digest(SCRIPT)}"
    resolved = report.review.resolved(report.findings, report.clearance)
    lines = [
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>Clashes in {escape(report.model)}</title><style>{STYLE}</style></head><body>",
        f"<h1>Clashes in {text(report.model)}</h1>",
        _outcome(report),
        _settings(report),
        _list("Notes", [text(notice) for notice in _notices(report)]),
        *_figures(report),
        f"<h2>Findings</h2>{findings_table(report)}<script>{SCRIPT}</script>" if report.findings else "",
        _list("Resolved since the baseline", [f"{text(a)} and {text(b)}" for a, b in resolved]),
        _list("Skipped", [f"{text(each.name)} {text(each.reason)}" for each in report.skipped]),
        "</body></html>\n",
    ]
    return "\n".join(filter(None, lines))


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _outcome(report: Report) -> str:
    clashes = sum(finding.is_clash for finding in report.findings)
    counts = Counter(finding.verdict for finding in report.findings)
    headline = f"{clashes:,} {'clash' if clashes == 1 else 'clashes'}" if clashes else "No clashes found"
    details = [
        ", ".join(f"{count:,} {verdict}" for verdict, count in counts.items()),
        report.review.tally(report.findings, report.clearance),
        f"{len(report.skipped):,} skipped" if report.skipped else "",
    ]
    failed = report.review.failures(report.findings, report.clearance)
    kind = "failed" if failed else "partial" if report.skipped or _notices(report) else "clear"
    parts = [f"<strong>{headline}</strong>", *filter(None, details)]
    return f'<p id="outcome" class="{kind}">{" · ".join(parts)}</p>'


def _settings(report: Report) -> str:
    length, tolerance = report.format_length, report.tolerance
    settings = {
        "Tolerance": "automatic" if tolerance is None else length(tolerance),
        "Clearance": length(report.clearance) if report.clearance else "none",
        "Shape": report.shape,
        "One unit": f"{report.metres_per_unit:g} m",
    }
    if report.animation:
        settings["Frames"] = f"{report.animation.first} to {report.animation.last}"
    items = (f"<div><dt>{name}</dt><dd>{escape(value)}</dd></div>" for name, value in settings.items())
    return f"<dl>{''.join(items)}</dl>"


def _notices(report: Report) -> list[str]:
    notices = list(report.notices)
    if any(finding.assumed for finding in report.findings):
        notices.append("“Assumed” means that the outer object has holes, and was taken to be solid.")
    if undecided := report.review.undecided(report.findings):
        notices.append(undecided_text(undecided))
    if report.animation and not report.animation.has_a_pair:
        notices.append("These frames do not have the two objects that a check needs.")
    if report.animation and (unproven := report.animation.unproven):
        pairs = "; ".join(f"{a} and {b}" for a, b in unproven)
        notices.append(
            f"In some frames these could only be sampled, so a brief clash could be missed: {pairs}."
        )
    return list(dict.fromkeys(notices))


def _list(title: str, items: Sequence[str]) -> str:
    return f"<h2>{title}</h2><ul>{''.join(f'<li>{item}</li>' for item in items)}</ul>" if items else ""


def _ranked(report: Report) -> list[Finding]:
    """What fails the check comes before what is accepted or known."""
    failures = set(report.review.failures(report.findings, report.clearance))
    return sorted(faults(report.findings, report.clearance), key=lambda finding: finding not in failures)


def _figures(report: Report) -> list[str]:
    numbers = {finding: number for number, finding in enumerate(report.findings, 1)}
    ranked = _ranked(report)
    animated = [each for each in ranked if isinstance(each, AnimatedFinding) and _varies(each)][:MOST_PLOTS]

    def section(title: str, legend: str, contents: dict[Finding, str]) -> str:
        figures = "\n".join(
            f"<figure>{content}{_caption(report, numbers[finding], finding)}</figure>"
            for finding, content in contents.items()
        )
        return figures and f'<h2>{title}</h2><p class="quiet">{legend}</p><div class="cards">{figures}</div>'

    return [
        section(
            "Worst clashes",
            "Red marks where the two meet, or boxes a body that is hidden in the other.",
            {finding: _image(png) for finding, png in report.pictures.items()},
        ),
        section(
            "Gaps over time",
            "Below zero the pair overlaps. Clashes are shaded, and a dashed line is the clearance.",
            {finding: gap_plot(finding, report.clearance, report.format_length) for finding in animated},
        ),
    ]


def _varies(finding: AnimatedFinding) -> bool:
    return len({gap for _, gap in finding.gap_curve}) > 1


def _image(png: bytes) -> str:
    source = f"data:image/png;base64,{b64encode(png).decode()}"
    return f'<img width="{WIDTH}" height="{HEIGHT}" alt="Where the two meet" src="{source}">'


def _caption(report: Report, number: int, finding: Finding) -> str:
    length = report.format_length(finding.intrusion if finding.is_clash else finding.gap)
    facts = [verdict_text(finding), escape(length) + (" deep" if finding.is_clash else " apart")]
    if isinstance(finding, AnimatedFinding):
        facts.append(f"frame {frame_text(finding.worst_frame)}")
    if (status := report.review.status(finding)) != "open":
        facts.append(f"<strong>{status}</strong>")
    return (
        f'<figcaption><a href="#finding-{number}">#{number}</a> {", ".join(facts)}'
        f'<span class="a">{text(finding.a)}</span><span class="b">{text(finding.b)}</span></figcaption>'
    )
