"""A scan as the plain data that a .blend stores, and back.

A record has two parts, each of them lines of JSON, compressed with zlib. Objects are given by their places
in the list `objects`.

| part | lines |
|---|---|
| `result` | The JSON report less its findings, then batches: `["findings", [...]]`, `["bodies", [...]]` |
| `state` | One: the objects, the scan's scope and settings, and how the list shows it |

A body is `[name, instance's name, suffix, owner, source, is an instance, size, fingerprint]`.
"""

import json
import zlib
from collections.abc import Iterable
from dataclasses import asdict, replace
from functools import cache
from itertools import zip_longest
from typing import Any, get_args

import numpy as np

from ...core import Body, Sphere
from ...core.base import Job, Progress, checked_length, chunks, paced, reporting
from ...core.formats import report_fields, result_of
from ...core.results import ScanResult, Skipped
from ...core.scan import Scanner
from ..scene.animation.clip_tracker import ClipTracker
from ..scene.animation.tracker import AnimationTracker
from ..scene.bodies import View
from ..scene.census import SceneCensus
from ..scene.fingerprints import fingerprint as fingerprint_of
from ..scene.geometry import no_geometry
from ..scene.instances import Instance
from ..scene.object_table import Entry, entry_of, find_again
from ..scene.objects import find_objects
from ..scene.reading import SceneBodies
from ..scene.request import Request, Scope
from ..scene.tracker import SceneTracker
from .contact import diagonal
from .filters import ORDERS, Filters
from .kept import AnimatedScan, KeptScan, StillScan

_BATCH = 100  # Findings or bodies on a line, and between two pauses.
_SAVING = Progress("Saving findings", 0.0)


class Recorder:
    """Makes one scan's record again and again. The costly part is made only when the findings are others."""

    def __init__(self, entries: dict[int, Entry] | None = None) -> None:
        self._entries = entries or {}  # An object that is away for now keeps its entry.
        self._made_of: object = None
        self._result = b""
        self._places: dict[int, int] = {}  # Of the objects.

    def record(self, scan: KeptScan, filters: Filters) -> Job[dict[str, bytes]]:
        if self._made_of != (made_of := (scan.reading.bodies, list(scan.findings.values()))):
            places: dict[int, int] = {}
            self._result = yield from _result_part(scan, places)
            self._made_of, self._places = made_of, places
        return {"result": self._result, "state": zlib.compress(_line(self._state(scan, filters)))}

    def _state(self, scan: KeptScan, filters: Filters) -> dict[str, object]:
        places, scope = dict(self._places), scan.request.scope

        def listed(uids: Iterable[int]) -> list[int]:
            return [places.setdefault(uid, len(places)) for uid in sorted(uids)]

        motions = scan.tracker.motions if isinstance(scan, AnimatedScan) else {}
        state = {
            "scope": {
                "kind": scope.kind,
                "first": listed(scope.first),
                "second": listed(scope.second),
                "within": None if scope.within is None else listed(scope.within),
                "collections": scope.collections,
            },
            "parts": scan.request.parts,
            "clips": isinstance(scan.tracker, ClipTracker)
            and {
                "pattern": scan.request.clips,
                "frames": scan.request.clip_frames,
                "fingerprints": scan.tracker.clips,
            },
            "motions": [[*listed([uid]), fingerprint] for uid, fingerprint in motions.items()],
            "filters": asdict(filters),
            "chosen": scan.chosen,
            "chosen_group": scan.chosen_group,
        }
        present = {uid: entry_of(obj) for uid, obj in find_objects(places).items()}
        names = {name for name, _ in present.values()}
        self._entries = {
            uid: entry for uid, entry in self._entries.items() if entry[0] not in names
        } | present
        return state | {"objects": [self._entries.get(uid, ("", "")) for uid in places]}


def _result_part(scan: KeptScan, places: dict[int, int]) -> Job[bytes]:
    reading, stored = scan.reading, scan.tracker.stored
    in_findings, census = sorted({name for pair in scan.findings for name in pair[:2]}), SceneCensus(reading)
    found = yield from reporting(paced(census.site_of, in_findings, _BATCH), _SAVING)
    sites = dict(zip(in_findings, found, strict=True))
    settings = scan.result.settings._replace(shape=scan.request.shape.lower())
    result = replace(scan.result, settings=settings, sites=sites)
    report: Any = yield from report_fields(result)
    findings = report.pop("findings")
    # What a report does not say.
    report["skipped"], report["has_a_pair"] = result.skipped, result.has_a_pair
    for fields, finding in zip(
        findings, (each for each in result.findings if not each.floating), strict=True
    ):
        fields["lesser_depths"] = finding.lesser_depths

    def body_fields(body: Body, instance: Instance) -> list[object]:
        objects = [places.setdefault(uid, len(places)) for uid in (instance.owner, instance.source)]
        size = diagonal(body) if body.name in sites else 0
        fingerprint = stored.get(body.name) or fingerprint_of(body)
        return [body.name, instance.name, instance.suffix, *objects, instance.is_instance, size, fingerprint]

    packer = zlib.compressobj(1)
    packed = [packer.compress(_line(report))]
    for part in chunks(len(findings), _BATCH):
        packed.append(packer.compress(_line(["findings", findings[part]])))
        yield _SAVING
    for part in chunks(len(reading.bodies), _BATCH):
        bodies = list(map(body_fields, reading.bodies[part], reading.instances[part]))
        packed.append(packer.compress(_line(["bodies", bodies])))
        yield _SAVING
    return b"".join(packed) + packer.flush()


def _line(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode() + b"\n"


def restore(record: Any, scene: int) -> tuple[KeptScan, Filters, Recorder]:
    """The scan, with placeholders for its bodies until its tracker, not yet started, has found them.

    Raises ValueError if the record is damaged.
    """
    try:
        state = json.loads(zlib.decompress(record["state"]))
        entries = [(str(name), str(mark)) for name, mark in state["objects"]]
        uids = find_again(entries)
        scan = _scan(record["result"], state, uids, scene)
        filters = Filters(
            **{
                name: type(value)(state["filters"].get(name, value))
                for name, value in vars(Filters()).items()
            }
        )
        if filters.order not in ORDERS:
            filters.order = Filters.order
        scan.chosen = tuple(map(str, state["chosen"])) if state["chosen"] else None
        scan.chosen_group = state["chosen_group"] and str(state["chosen_group"])
        scan.selected = frozenset(scan.owners(scan.chosen) if scan.chosen else ())
    except (AttributeError, LookupError, TypeError, zlib.error) as error:
        raise ValueError(repr(error)) from error
    return scan, filters, Recorder(dict(zip(uids, entries, strict=True)))


def _scan(packed: bytes, state: Any, uids: list[int], scene: int) -> KeptScan:
    report, *batches = map(json.loads, zlib.decompress(packed).splitlines())
    findings, bodies = (
        [each for kind, batch in batches if kind == wanted for each in batch]
        for wanted in ("findings", "bodies")
    )
    result = _result(report, findings)
    reading, stored = SceneBodies(skipped=list(result.skipped)), {}
    geometry, sphere = no_geometry(), cache(Sphere)
    for name, instance_name, suffix, owner, source, is_instance, size, fingerprint in bodies:
        body = Body(name, sphere(checked_length(size, "size") / 12**0.5 or 1.0))  # With the same diagonal.
        reading.bodies.append(body)
        instance = Instance(
            instance_name, uids[owner], uids[source], geometry, np.eye(4), is_instance, suffix
        )
        reading.instances.append(replace(instance, site=result.sites.get(name)))
        stored[name] = str(fingerprint)
    if not all(each.a in stored and each.b in stored for each in result.findings):
        raise ValueError("a finding has no body")
    request = _request(result, state, uids)
    if bool(request.clips) != bool(result.timeline and result.timeline.clips):
        raise ValueError("the clips are missing")
    kind = ClipTracker if request.clips else AnimationTracker if result.timeline else SceneTracker
    tracker = kind(request, scene=scene)
    if isinstance(tracker, ClipTracker):
        tracker.clips = dict(state["clips"]["fingerprints"])
    tracker.expect(reading, stored)
    if isinstance(tracker, AnimationTracker):
        tracker.motions = {uids[place]: str(fingerprint) for place, fingerprint in state["motions"]}
        return AnimatedScan(request, result, reading, tracker)
    return StillScan(request, reading, Scanner(), list(result.findings), tracker)


def _result(report: Any, findings: list[Any]) -> ScanResult:
    result = result_of(report | {"findings": findings, "skipped": []})
    return replace(
        result,
        findings=[
            replace(finding, lesser_depths=tuple(map(float, fields["lesser_depths"]))) if fields else finding
            for finding, fields in zip_longest(result.findings, findings)  # Floating groups come last.
        ],
        skipped=[
            Skipped(str(name), str(reason), bool(is_broken)) for name, reason, is_broken in report["skipped"]
        ],
        has_a_pair=bool(report["has_a_pair"]),
    )


def _request(result: ScanResult, state: Any, uids: list[int]) -> Request:
    def objects(places: Iterable[int]) -> frozenset[int]:
        return frozenset(uids[place] for place in places)

    fields, settings = state["scope"], result.settings
    within = None if fields["within"] is None else objects(fields["within"])
    collections = tuple(map(str, fields["collections"]))
    scope = Scope(
        str(fields["kind"]), objects(fields["first"]), objects(fields["second"]), within, collections
    )
    shapes: dict[str, View] = {shape.lower(): shape for shape in get_args(View)}
    checks = bool(state["parts"]), settings.self_check, settings.against_rest
    request = Request(
        scope,
        shapes[settings.shape],
        settings.tolerance,
        settings.clearance,
        *checks,
        floating=settings.floating,
    )
    if clips := state.get("clips"):
        first, last = (None if frame is None else int(frame) for frame in clips["frames"])
        return replace(request, clips=str(clips["pattern"]), clip_frames=(first, last))
    return request
