"""Reading a JSON report back, to merge it or to use it as a baseline."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..base import checked_length, checked_vector
from ..results import (
    CLASHES,
    AnimatedFinding,
    AtRest,
    Curve,
    Finding,
    FindingKey,
    Floating,
    Review,
    Rule,
    ScanResult,
    ScanSettings,
    Skipped,
    Timeline,
)
from .json_format import COLLECTION_FIELDS, FORMAT
from .level_fields import (
    read_acceptance,
    read_level,
    read_number,
    read_number_pairs,
    read_region,
    read_rule,
    read_site,
)


def read_report(path: Path) -> ScanResult:
    """Every failure is a ValueError that names the file and the cause."""
    try:
        document = json.loads(path.read_bytes())
        if document["format"] != FORMAT:
            raise ValueError(f"it has format {document['format']!r}, and this version reads format {FORMAT}")
        return result_of(document)
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeError as error:
        raise ValueError(f"cannot read {path}: it is not a JSON report in UTF-8 ({error})") from error
    except KeyError as error:
        raise ValueError(
            f"cannot read {path}: it is not a JSON report (the field {error} is missing)"
        ) from error
    except (
        AttributeError,
        TypeError,
        IndexError,
        OverflowError,
        RecursionError,
        json.JSONDecodeError,
    ) as error:
        raise ValueError(f"cannot read {path}: it is not a JSON report ({error})") from error
    except ValueError as error:
        raise ValueError(f"cannot read {path}: {error}") from error


def read_animated_report(path: Path) -> ScanResult:
    result = read_report(path)
    if not result.timeline:
        raise ValueError(
            f"cannot read {path}: it is not of a range of frames; make it with --frames or --clip"
        )
    return result


def result_of(document: Any) -> ScanResult:
    """The inverse of `report_fields`."""
    tolerance, animation = document["tolerance"], document.get("animation")
    listed = [*document["findings"], *map(_as_finding, document.get("floating", ()))]
    settings = ScanSettings(
        str(document["model"]),
        checked_length(document["metres_per_unit"], "metres_per_unit"),
        None if tolerance is None else checked_length(tolerance, "tolerance"),
        checked_length(document["clearance"], "clearance"),
        str(document.get("shape", "mesh")),
        bool(document.get("self_check")),
        bool(document.get("against_rest")),
        "floating" in document,
    )
    if not settings.metres_per_unit:
        raise ValueError("metres_per_unit must not be zero")
    broken: set[str] = set()
    if animation:
        onward, broken = animation["onward"], set(animation["broken"])
        following = _animated(settings, onward, onward["findings"]) if onward else None
        result = _animated(settings, animation, listed, following)
        result = replace(result, has_a_pair=bool(animation["has_a_pair"]))
        listed += onward["findings"] if onward else []
    else:
        result = ScanResult(settings, [Finding(**_still_fields(each)) for each in listed])
    skipped = [(str(each["name"]), str(each["reason"])) for each in document["skipped"]]
    rules = {read_rule(each): each["covers"] for each in document.get("rules", ())}
    covering: dict[tuple[str, str], tuple[Rule, ...]] = {}
    for rule, pairs in rules.items():
        for a, b in (map(str, names) for names in pairs):
            covering[a, b] = (*covering.get((a, b), ()), rule)
    return replace(
        result,
        skipped=[Skipped(name, reason, name in broken) for name, reason in skipped],
        notices=list(map(str, document.get("notices", ()))),
        collections={
            _key(each): tuple(str(each[name]) for name in COLLECTION_FIELDS)
            for each in listed
            if COLLECTION_FIELDS[0] in each
        },
        sites={name: read_site(fields) for name, fields in document.get("sites", {}).items()},
        review=Review(
            {
                _key(each): read_acceptance(each["accepted"], each["a"], each["b"])
                for each in listed
                if each.get("accepted")
            },
            against_rest=settings.against_rest,
            rules=tuple(rules),
            covering=covering,
        ),
    )


def _as_finding(group: Any) -> Any:
    name = group["objects"][0]
    return {"a": name, "b": name, "verdict": "floating", "intrusion": 0.0, "push": None, **group}


def _animated(
    settings: ScanSettings, fields: Any, findings: Any, onward: ScanResult | None = None
) -> ScanResult:
    distant = {_key(each): _curve(each) for each in fields["distant"]}
    unproven = [FindingKey.of(str(a), str(b), clip="".join(clip)) for a, b, *clip in fields["unproven"]]
    clips = {str(each["name"]): _frame_range(each) for each in fields.get("clips", ())}
    timeline = Timeline(*_frame_range(fields), distant, unproven, onward, clips)
    return ScanResult(settings, list(map(_animated_finding, findings)), timeline=timeline)


def _key(fields: Any) -> FindingKey:
    number = int(fields["region"]["number"]) if fields.get("region") else 0
    return FindingKey.of(str(fields["a"]), str(fields["b"]), number, str(fields.get("clip") or ""))


def _still_fields(fields: Any) -> dict[str, Any]:
    level = read_level(fields)
    if fields.get("region") and fields["a"] != fields["b"]:
        raise ValueError("a finding with a region must have the same a and b")
    # Release 0.1.0 did not say so, but measured a still clash only when it found its push.
    is_unmeasured = (
        level.verdict in CLASHES and fields["push"] is None and not {"frames", "provisional"} & set(fields)
    )
    return {
        "a": str(fields["a"]),
        "b": str(fields["b"]),
        **{
            name: getattr(level, name)
            for name in ("verdict", "gap", "intrusion", "volume", "buried", "places")
        },
        "provisional": level.provisional or is_unmeasured,
        "push": None if fields["push"] is None else checked_vector(fields["push"], "push"),
        "point_a": checked_vector(fields["point_a"], "point_a"),
        "point_b": checked_vector(fields["point_b"], "point_b"),
        "assumed": bool(fields.get("assumed")),
        "tolerance": checked_length(fields.get("tolerance", 0.0), "tolerance"),
        "precision_limited": bool(fields.get("precision_limited")),
        "undecided": bool(fields.get("undecided")),
        "region": read_region(fields.get("region")),
        "floating": Floating(tuple(map(str, fields["objects"])), str(fields["nearest"]))
        if level.verdict == "floating"
        else None,
    }


def _animated_finding(fields: Any) -> AnimatedFinding:
    rest = read_level(fields["at_rest"]) if fields.get("at_rest") else None
    return AnimatedFinding(
        **_still_fields(fields),
        frames=read_number_pairs(fields["frames"], "frames"),
        worst_frame=read_number(fields["worst_frame"], "worst_frame"),
        gap_curve=_curve(fields),
        most_buried=read_level(fields).most_buried,
        clip=str(fields.get("clip") or ""),
        at_rest=rest and AtRest(*(getattr(rest, name) for name in AtRest._fields)),
    )


def _frame_range(fields: Any) -> tuple[int, int]:
    ((first, last),) = read_number_pairs([fields["frames"]], "frames")
    return int(first), int(last)


def _curve(fields: Any) -> Curve:
    if not (curve := read_number_pairs(fields["gap_curve"], "gap_curve")):
        raise ValueError("gap_curve must not be empty")
    return curve
