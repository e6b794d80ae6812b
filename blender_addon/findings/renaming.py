"""A result under the names that its bodies have now."""

from collections.abc import Mapping
from dataclasses import replace

from ...core.results import Finding, FindingKey, Floating, ScanResult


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

    def finding(old: Finding) -> Finding:
        group = old.floating and Floating(tuple(map(name, old.floating.objects)), name(old.floating.nearest))
        is_same = old.a not in names and old.b not in names and group == old.floating
        return old if is_same else replace(old, a=name(old.a), b=name(old.b), floating=group)

    findings = list(map(finding, result.findings))
    return replace(result, findings=findings, timeline=timeline)
