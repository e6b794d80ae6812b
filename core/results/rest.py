"""An animation's findings, set against those of the rest pose."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from .finding import AnimatedFinding, AtRest, Finding, FindingKey
from .region import match_regions
from .scan_result import ScanResult


def against_rest(result: ScanResult, rest: Sequence[Finding]) -> ScanResult:
    """The result, in which each finding that the rest pose has too carries its measures there.

    Args:
        result: With a timeline.
        rest: A still scan of the same bodies under the same names. None of it may be provisional.
    """
    assert result.timeline
    at_rest = {each.key: each for each in rest if not each.region}
    twins = {each.key: at_rest.get(FindingKey.of(each.a, each.b)) for each in result.findings}
    resting, moving = _regions_by_body(rest), _regions_by_body(result.findings)
    for (name, _), findings in moving.items():
        earlier = resting[name, ""]
        before, now = ([each.region for each in listed if each.region] for listed in (earlier, findings))
        for new, old in match_regions(before, now, by_place=False).items():
            twins[findings[new].key] = earlier[old]

    def compared(finding: Finding) -> Finding:
        if not (isinstance(finding, AnimatedFinding) and (twin := twins[finding.key])):
            return finding
        buried = twin.buried if twin.b == finding.b else None
        length = twin.region.length if twin.region else None
        return replace(
            finding, at_rest=AtRest(twin.verdict, twin.gap, twin.intrusion, twin.volume, buried, length)
        )

    onward = result.timeline.onward
    return replace(
        result,
        settings=result.settings._replace(against_rest=True),
        findings=list(map(compared, result.findings)),
        timeline=replace(result.timeline, onward=onward and against_rest(onward, rest)),
    )


def _regions_by_body(findings: Sequence[Finding]) -> defaultdict[tuple[str, str], list[Finding]]:
    groups = defaultdict(list)
    for each in findings:
        if each.region:
            groups[each.a, each.clip].append(each)
    return groups
