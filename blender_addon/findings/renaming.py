"""A result under the names that its bodies have now."""

from collections.abc import Mapping
from dataclasses import replace

from ...core.results import FindingKey, ScanResult


def renamed(result: ScanResult, names: Mapping[str, str]) -> ScanResult:
    """`names` has the new name of each body that has one."""

    def name(old: str) -> str:
        return names.get(old, old)

    def key(old: FindingKey) -> FindingKey:
        return FindingKey.of(name(old.a), name(old.b), old.region, old.clip)

    if timeline := result.timeline:
        timeline = replace(
            timeline,
            distant={key(pair): curve for pair, curve in timeline.distant.items()},
            unproven=list(map(key, timeline.unproven)),
            onward=timeline.onward and renamed(timeline.onward, names),
        )
    findings = [
        replace(each, a=name(each.a), b=name(each.b)) if each.a in names or each.b in names else each
        for each in result.findings
    ]
    return replace(result, findings=findings, timeline=timeline)
