"""BCF files against buildingSMART's schemas, and in IfcOpenShell's reader. `bcf-client` brings both."""

import re
import uuid
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from elbowroom import core
from elbowroom.core.base import finish
from elbowroom.core.formats import raster, write_report
from elbowroom.core.results import (
    Acceptance,
    FindingPicture,
    IfcLink,
    Level,
    Region,
    Review,
    ScanResult,
    ScanSettings,
    Skipped,
    Viewpoint,
    ifc_guid,
)
from support.reports import FORMULAS, MARKUP, PLAIN

bcfxml = pytest.importorskip("bcf.bcfxml")
ifcopenshell = pytest.importorskip("ifcopenshell")
xmlschema = pytest.importorskip("xmlschema")

NAMES = ["벽 <1> & 배관", "]]>", *FORMULAS, *MARKUP, *PLAIN]
WALL, PIPE = "2O2Fr$t4X7Zf8NOew3FLOH", "0BTBFw6f90Nfh9rP1dlXr2"
PNG = raster.encode_png(np.zeros((1, 1, 3)))


def clash(a, b, depth=0.25):
    return core.Finding(a, b, "penetrating", 0.0, depth, None, np.zeros(3), np.array([0, 0, depth]))


@pytest.fixture
def path(tmp_path):
    """Every sort of topic: with and without a note, a picture and GUIDs; one body alone; and a remark."""
    noted = [clash(name, "Wall") for name in NAMES]
    region = Region(1, np.arange(2), np.ones((1, 2, 3)), np.ones((2, 3)), 9, np.arange(2))
    folded = replace(clash("Cape", "Cape"), region=region)
    findings = [*noted, clash("Wall", "Pipe"), folded, clash("bell\a", "half\ud800")]
    result = ScanResult(
        ScanSettings(NAMES[0]),
        findings,
        [Skipped(NAMES[0], "has zero scale", True)],
        review=Review({each.key: Acceptance(Level.of(clash("", "", 0.01)), each.a) for each in noted}),
        pictures={each.key: FindingPicture(PNG, Viewpoint(np.zeros(3), 1.0, np.ones(3))) for each in noted},
        ifc=IfcLink({"Wall": WALL, "Pipe": PIPE}),
    )
    finish(write_report(result, tmp_path / "r.bcf"))
    return tmp_path / "r.bcf"


def test_every_file_is_valid(path):
    folder = Path(bcfxml.__file__).parent / "v2" / "xsd"
    stems = {".version": "version", ".bcf": "markup", ".bcfv": "visinfo"}
    schemas = {suffix: xmlschema.XMLSchema(folder / f"{stem}.xsd") for suffix, stem in stems.items()}
    with zipfile.ZipFile(path) as archive:
        texts = {
            name: archive.read(name).decode() for name in archive.namelist() if Path(name).suffix in stems
        }
    assert len(texts) == 1 + 2 * (len(NAMES) + 3) + 1
    for name, text in texts.items():
        schemas[Path(name).suffix].validate(text)
    # The package has loosened two of the official rules.
    everything = "".join(texts.values())
    assert {45 <= float(each) <= 60 for each in re.findall("<FieldOfView>(.*?)<", everything)} == {True}
    assert {bool(re.fullmatch("[0-9A-F]{6}", c)) for c in re.findall('Color="(.*?)"', everything)} == {True}


def test_it_opens_in_bcf_client(path):
    with bcfxml.load(path) as document:
        assert document.version.version_id == "2.1"
        *noted, both, alone, unprintable, remark = sorted(
            document.topics.values(), key=lambda each: each.topic.index
        )
        for name, each in zip(NAMES, noted, strict=True):
            assert each.topic.title == f"Penetrating: {name} and Wall"
            assert [comment.comment for comment in each.comments] == [name]
            assert each.topic.labels == ["penetrating", "worse"]
            assert each.header.file[0].filename == NAMES[0]
            assert each.viewpoints["viewpoint.bcfv"].snapshot == PNG
        view = both.viewpoints["viewpoint.bcfv"].visualization_info
        assert [each.ifc_guid for each in view.components.selection.component] == [WALL, PIPE]
        assert alone.topic.title == "Penetrating: Cape and itself (region 1)"
        assert unprintable.topic.title == r"Penetrating: bell\x07 and half\ud800"
        assert remark.topic.description == f"{NAMES[0]} has zero scale." and not remark.viewpoints


def test_guids_are_shortened_as_ifcopenshell_does_it():
    random = np.random.default_rng(0)
    for number in (uuid.UUID(bytes=random.bytes(16)) for _ in range(2000)):
        short = ifcopenshell.guid.compress(number.hex)
        assert ifc_guid(str(number)) == IfcLink().guid_of(f"product-{number}-body") == short
        assert IfcLink().guid_of(short) == short
