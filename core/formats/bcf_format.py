"""The BCF report: a topic for each finding that fails the check.

The format is buildingSMART's BCF-XML, release 2.1. It is a zip with `bcf.version` and a folder for each
topic, which holds its text, its viewpoint and its picture. The schemas fix the order of the elements.
"""

import io
import json
import math
import uuid
import zipfile
from collections import Counter
from datetime import UTC, datetime
from xml.etree.ElementTree import Element, indent, tostring

import numpy as np

from ..base import Floats, Job
from ..results import AnimatedFinding, Finding, Label, ScanResult, Viewpoint
from .pictures import COLOR_A, COLOR_B, USUAL_DIRECTION, perspective_camera
from .text import NOT_XML, doubts, for_each, frame_text, verdict_text

MOST_SNAPSHOTS = 2000

_AUTHOR = "Elbow Room"
_FIELD_OF_VIEW = 60  # Degrees, from side to side. The format allows 45 to 60.
_NAMESPACE = uuid.UUID("6f0b6c1e-52d7-4c0b-9a53-0d1f8e7c44b2")  # Another would give every topic a new GUID.


def with_snapshots(result: ScanResult) -> list[Finding]:
    """The findings whose topics get a picture."""
    return result.failures()[:MOST_SNAPSHOTS]


def write_bcf(result: ScanResult) -> Job[bytes]:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    content = io.BytesIO()
    seen: Counter[str] = Counter()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:

        def add_topic(guid: uuid.UUID, files: dict[str, bytes]) -> None:
            archive.writestr(f"{guid}/", b"", zipfile.ZIP_STORED)  # Some readers find topics by these.
            for name, data in files.items():
                archive.writestr(f"{guid}/{name}", data)

        def add_finding(row: tuple[int, Finding]) -> None:
            identity = _identity(result, row[1])
            seen[identity] += 1  # Copies of an object can share its IFC GUID.
            guid = uuid.uuid5(_NAMESPACE, f"{identity} {seen[identity]}")
            add_topic(guid, _files(result, *row, guid, now))

        version = _element("Version", _element("DetailedVersion", "2.1"), VersionId="2.1")
        archive.writestr("bcf.version", _document(version))
        yield from for_each(add_finding, enumerate(result.failures(), 1), size=32)
        if remarks := [f"{each.name} {each.reason}." for each in result.broken()] + doubts(result):
            guid = uuid.uuid5(_NAMESPACE, json.dumps(result.settings.model))
            title, lines = "Not everything could be checked", [*remarks, *result.notices]
            topic = _topic(guid, "Remark", title, seen.total() + 1, [], now, lines)
            add_topic(guid, {"markup.bcf": _document(_element("Markup", _header(result), topic))})
    return content.getvalue()


def _identity(result: ScanResult, finding: Finding) -> str:
    """The same in the next report, so that a reader updates the topic and does not add a second one."""
    lasting = {
        name: guid + Label.of(name).suffix
        if (guid := result.ifc.guid_of(name))
        else f"{result.settings.model}/{name}"
        for name in (finding.a, finding.b)
    }
    return json.dumps(sorted(lasting.get(part, part) for part in map(str, filter(None, finding.key))))


def _files(result: ScanResult, index: int, finding: Finding, guid: uuid.UUID, now: str) -> dict[str, bytes]:
    picture, view_guid = result.pictures.get(finding.key), str(uuid.uuid5(guid, "viewpoint"))
    title = f"{finding.verdict.capitalize()}: {finding.a} and {finding.b_text}"
    title = f"Floating: {finding.b_text}" if finding.floating else title
    title += finding.clip and f" in {finding.clip}"
    labels: list[str] = [finding.verdict, *{result.review.status(finding)} - {"open"}]
    kind = "Issue" if finding.floating else "Clash"
    markup = _element(
        "Markup", _header(result), _topic(guid, kind, title, index, labels, now, _facts(result, finding))
    )
    if note := result.review.note(finding):
        fields = _fields(Date=now, Author=_AUTHOR, Comment=note)
        markup.append(_element("Comment", *fields, Guid=str(uuid.uuid5(guid, json.dumps(note)))))
    fields = _fields(Viewpoint="viewpoint.bcfv", **({"Snapshot": "snapshot.png"} if picture else {}))
    markup.append(_element("Viewpoints", *fields, Guid=view_guid))
    camera = _camera(result, picture.viewpoint if picture else _plain_viewpoint(result, finding))
    view = _element("VisualizationInfo", _components(result, finding), camera, Guid=view_guid)
    files = {"markup.bcf": _document(markup), "viewpoint.bcfv": _document(view)}
    return files | ({"snapshot.png": picture.png} if picture else {})


def _header(result: ScanResult) -> Element:
    return _element("Header", _element("File", *_fields(Filename=result.settings.model)))


def _topic(
    guid: uuid.UUID, kind: str, title: str, index: int, labels: list[str], now: str, lines: list[str]
) -> Element:
    return _element(
        "Topic",
        *_fields(Title=title, Index=str(index)),
        *(_element("Labels", label) for label in labels),
        *_fields(CreationDate=now, CreationAuthor=_AUTHOR, Description="\n".join(lines)),
        Guid=str(guid),
        TopicType=kind,
        TopicStatus="Open",
    )


def _facts(result: ScanResult, finding: Finding) -> list[str]:
    facts = {"A": finding.a, "B": finding.b_text}
    if finding.floating:
        facts = {"Objects": ", ".join(finding.floating.objects), "Nearest": finding.floating.nearest}
    facts |= zip(("A is in", "B is in"), result.collections.get(finding.key, ()), strict=False)
    facts["Verdict"] = verdict_text(finding)
    facts |= {heading: shown for heading, (_, shown) in result.figures(finding).items()}
    if not (finding.is_clash or finding.floating):
        facts["Clearance"] = result.format_length(result.settings.clearance)
    if isinstance(finding, AnimatedFinding):
        facts["Worst at frame"] = frame_text(finding.worst_frame)
    return [f"{heading}: {value}" for heading, value in facts.items()] + list(result.notices)


def _components(result: ScanResult, finding: Finding) -> Element:
    """The two are coloured as in the picture. They are shown alone only if a reader can find them both."""
    colors = {finding.a_text: COLOR_A} | dict.fromkeys(
        finding.floating.objects if finding.floating else [finding.b], COLOR_B
    )
    guids = {name: guid for name in colors if (guid := result.ifc.guid_of(name))}

    def component(name: str) -> Element:
        fields = _fields(OriginatingSystem="Blender", AuthoringToolId=name)
        return _element("Component", *fields, **({"IfcGuid": guids[name]} if name in guids else {}))

    visibility = _element("Visibility", DefaultVisibility="true")
    if len(guids) == len(colors):
        exceptions = _element("Exceptions", *map(component, colors))
        visibility = _element("Visibility", exceptions, DefaultVisibility="false")
    coloring = (
        _element("Color", component(name), Color="".join(f"{round(255 * each):02X}" for each in color))
        for name, color in colors.items()
    )
    selection = _element("Selection", *map(component, colors))
    return _element("Components", selection, visibility, _element("Coloring", *coloring))


def _plain_viewpoint(result: ScanResult, finding: Finding) -> Viewpoint:
    """For a finding with no picture: its two points, and enough of the smaller body to recognise it."""
    sizes = [
        float(np.linalg.norm(site.matrix[:3, :3] @ (site.outline[:, 5] - site.outline[:, 4])))
        for name in (finding.a, finding.b)
        if (site := result.sites.get(name))
    ]
    radius = max(math.dist(finding.point_a, finding.point_b), 0.25 * min(sizes, default=0.0))
    centre = (finding.point_a + finding.point_b) / 2
    return Viewpoint(centre, radius or 1 / result.settings.metres_per_unit, USUAL_DIRECTION)


def _camera(result: ScanResult, viewpoint: Viewpoint) -> Element:
    """In perspective, since some readers have no other camera, and they differ on an orthogonal's scale."""
    position, forward, up = perspective_camera(viewpoint, math.radians(_FIELD_OF_VIEW))
    turn, shift = result.ifc.to_model[:3, :3], result.ifc.to_model[:3, 3]
    return _element(
        "PerspectiveCamera",
        _vector("CameraViewPoint", turn @ position * result.settings.metres_per_unit + shift),
        _vector("CameraDirection", turn @ forward),
        _vector("CameraUpVector", turn @ up),
        _element("FieldOfView", str(_FIELD_OF_VIEW)),
    )


def _vector(tag: str, vector: Floats) -> Element:
    return _element(tag, *map(_element, "XYZ", map(repr, vector.tolist())))


def _fields(**texts: str) -> list[Element]:
    return [_element(tag, text) for tag, text in texts.items()]


def _element(tag: str, *contents: Element | str, **attributes: str) -> Element:
    """What XML cannot hold, such as a control character in a name, is spelled out with a backslash."""
    element = Element(tag, attributes)
    for content in contents:
        if isinstance(content, str):
            element.text = NOT_XML.sub(lambda found: ascii(found[0])[1:-1], content)
        else:
            element.append(content)
    return element


def _document(root: Element) -> bytes:
    indent(root)
    document: bytes = tostring(root, encoding="UTF-8", xml_declaration=True)
    return document.replace(b"\r", b"&#13;")  # A parser would make a bare one a line feed.
