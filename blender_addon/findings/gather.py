"""The result that a report is written from. The command line and Export Report both come here."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

import bpy

from ...core.base import Job
from ...core.formats import DrawPictures, write_report
from ...core.results import Review, ScanResult, worst_first
from ..scene.census import ReportSites
from ..scene.ifc import read_ifc_link
from ..scene.reading import SceneBodies
from ..ui.units import display_units, metres_per_unit
from . import listing, notices
from .kept import KeptScan, StillScan
from .pictures import draw_pictures, draw_worst_moments


def gather(
    found: ScanResult, scene: bpy.types.Scene, model: str, shape: str, review: Review, texts: Iterable[str]
) -> ScanResult:
    """What a scan found, with what a reader needs besides: the file's name and units, review and notices."""
    groups = filter(None, (each.floating for each in found.findings))
    names = {name for group in groups for name in (*group.objects, group.nearest)}
    return replace(
        found,
        settings=found.settings._replace(model=model, metres_per_unit=metres_per_unit(scene), shape=shape),
        findings=sorted(found.findings, key=worst_first),
        notices=list(dict.fromkeys(texts)),
        review=replace(review, against_rest=found.settings.against_rest),
        units=display_units(scene),
        ifc=read_ifc_link(scene, names | {name for each in found.findings for name in (each.a, each.b)}),
    )


def export(current: KeptScan, scene: bpy.types.Scene, path: Path) -> Job[None]:
    """Write a kept scan's report. It has all but the ignored findings, whatever the list's filters."""
    current.settle()
    listing.refresh(current)  # A script may have changed what is reviewed.
    status = current.status
    texts = notices.warnings(current, scene) + [notices.OUTDATED] * current.is_outdated
    draw: DrawPictures | None = None
    if isinstance(current, StillScan):
        texts += [notices.missing_pushes(current)] if current.pushes_left else []
        real = [body for body in current.reading.bodies if body.name not in current.tracker.stored]
        draw = partial(draw_pictures, SceneBodies(real))
    elif not current.is_outdated:  # These are drawn from the scene, which must be as it was scanned.
        draw = partial(draw_worst_moments, current.request.read)
    findings = status.listed(
        current.findings.values(), with_accepted=True, with_known=True, with_allowed=True
    )
    collections = {each.key: current.collections_of(each) for each in findings}
    result = gather(
        replace(
            current.result, findings=findings, collections=collections, sites=ReportSites(current.reading)
        ),
        scene,
        Path(bpy.data.filepath).name or "untitled",
        current.request.shape.lower(),
        status.review,
        [*texts, *status.stored_review.notices(), *status.rule_notices],
    )
    yield from write_report(result, path, draw)
