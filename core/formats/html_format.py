"""The HTML report: one page that needs no other file and no network."""

import hashlib
from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from html import escape

from ..base import Job
from ..results import AnimatedFinding, Finding, FindingKey, ScanResult, faults
from .gap_plot import gap_plot
from .html_assets import SCRIPT, STYLE
from .html_table import findings_table, isolated
from .pictures import HEIGHT, WIDTH
from .text import doubts, encoded, frame_text, verdict_text

MOST_PICTURES = 12
MOST_PLOTS = 48


def worst_clashes(result: ScanResult) -> list[Finding]:
    """Those that the page has room to show pictures of."""
    return [finding for finding in _ranked(result) if finding.is_clash][:MOST_PICTURES]


def write_html(result: ScanResult) -> Job[bytes]:
    table = yield from findings_table(result)
    # Should any markup get through all the same, the browser runs and fetches nothing for it.
    policy = f"default-src 'none'; img-src data:; style-src {_digest(STYLE)}; script-src {_digest(SCRIPT)}"
    lines = [
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>Clashes in {escape(result.settings.model)}</title><style>{STYLE}</style></head><body>",
        f"<h1>Clashes in {isolated(result.settings.model)}</h1>",
        _outcome(result),
        _settings(result),
        _list("Notes", list(map(isolated, _notices(result)))),
        _list("Rules", list(map(isolated, result.rule_texts()))),
        *_figures(result),
        f"<h2>Findings</h2>{table}<script>{SCRIPT}</script>" if result.findings else "",
        _list("Resolved since the baseline", list(map(_subject, result.resolved()))),
        _list("Skipped", [f"{isolated(each.name)} {isolated(each.reason)}" for each in result.skipped]),
        "</body></html>\n",
    ]
    return encoded("\n".join(filter(None, lines)))


def _subject(key: FindingKey) -> str:
    return FindingKey(isolated(key.a), isolated(key.b), key.region, key.clip and isolated(key.clip)).text


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _outcome(result: ScanResult) -> str:
    clashes = sum(finding.is_clash for finding in result.findings)
    counts = Counter(finding.verdict for finding in result.findings)
    headline = f"{clashes:,} {'clash' if clashes == 1 else 'clashes'}" if clashes else "No clashes found"
    if counts["floating"]:
        headline += f", {counts.pop('floating'):,} floating"
    details = [
        ", ".join(f"{count:,} {verdict}" for verdict, count in counts.items()),
        result.tally(),
        f"{len(result.skipped):,} skipped" if result.skipped else "",
    ]
    kind = "failed" if result.failures() else "partial" if result.skipped or _notices(result) else "clear"
    parts = [f"<strong>{headline}</strong>", *filter(None, details)]
    return f'<p id="outcome" class="{kind}">{" · ".join(parts)}</p>'


def _settings(result: ScanResult) -> str:
    length, tolerance = result.format_length, result.settings.tolerance
    settings = {
        "Tolerance": "automatic" if tolerance is None else length(tolerance),
        "Clearance": length(result.settings.clearance) if result.settings.clearance else "none",
        "Shape": result.settings.shape,
        "One unit": f"{result.settings.metres_per_unit:g} m",
    }
    if result.settings.self_check:
        settings["Self-check"] = "on"
    if result.settings.floating:
        settings["Floating objects"] = "checked"
    if result.settings.against_rest:
        settings["Compared with"] = "the rest pose"
    if result.timeline and result.timeline.clips:
        settings["Clips"] = ", ".join(result.timeline.clips)
    elif result.timeline:
        settings["Frames"] = f"{result.timeline.first} to {result.timeline.last}"
    items = (f"<div><dt>{name}</dt><dd>{escape(value)}</dd></div>" for name, value in settings.items())
    return f"<dl>{''.join(items)}</dl>"


def _notices(result: ScanResult) -> list[str]:
    notices = list(result.notices)
    if any(finding.assumed for finding in result.findings):
        notices.append("“Assumed” means that the outer object has holes, and was taken to be solid.")
    return list(dict.fromkeys(notices + doubts(result)))


def _list(title: str, items: Sequence[str]) -> str:
    return f"<h2>{title}</h2><ul>{''.join(f'<li>{item}</li>' for item in items)}</ul>" if items else ""


def _ranked(result: ScanResult) -> list[Finding]:
    """What fails the check comes before what is accepted or known."""
    failures = set(result.failures())
    return sorted(
        faults(result.findings, result.settings.clearance), key=lambda finding: finding not in failures
    )


def _figures(result: ScanResult) -> list[str]:
    numbers = {finding: number for number, finding in enumerate(result.findings, 1)}
    ranked = _ranked(result)
    animated = [each for each in ranked if isinstance(each, AnimatedFinding) and _varies(each)][:MOST_PLOTS]

    def section(title: str, legend: str, contents: dict[Finding, str]) -> str:
        figures = "\n".join(
            f"<figure>{content}{_caption(result, numbers[finding], finding)}</figure>"
            for finding, content in contents.items()
        )
        return figures and f'<h2>{title}</h2><p class="quiet">{legend}</p><div class="cards">{figures}</div>'

    return [
        section(
            "Worst clashes",
            "Red marks where the two meet, or boxes a body that is hidden in the other.",
            {each: _image(result.pictures[each.key].png) for each in ranked if each.key in result.pictures},
        ),
        section(
            "Gaps over time",
            "Below zero the pair overlaps. Clashes are shaded, and a dashed line is the clearance.",
            {
                finding: gap_plot(finding, result.settings.clearance, result.format_length)
                for finding in animated
            },
        ),
    ]


def _varies(finding: AnimatedFinding) -> bool:
    return len({gap for _, gap in finding.gap_curve}) > 1


def _image(png: bytes) -> str:
    source = f"data:image/png;base64,{b64encode(png).decode()}"
    return f'<img width="{WIDTH}" height="{HEIGHT}" alt="Where the two meet" src="{source}">'


def _caption(result: ScanResult, number: int, finding: Finding) -> str:
    measure = "Intrusion" if finding.is_clash else "Gap"
    _, length = result.figures(finding)[measure]
    facts = [verdict_text(finding), f"{measure.lower()} {escape(length)}"]
    if isinstance(finding, AnimatedFinding):
        facts.append(
            f"frame {frame_text(finding.worst_frame)}" + (finding.clip and f" of {isolated(finding.clip)}")
        )
    if (status := result.review.status(finding)) != "open":
        facts.append(f"<strong>{status}</strong>")
    return (
        f'<figcaption><a href="#finding-{number}">#{number}</a> {", ".join(facts)}'
        f'<span class="a">{isolated(finding.a_text)}</span>'
        f'<span class="b">{isolated(finding.b_text)}</span></figcaption>'
    )
