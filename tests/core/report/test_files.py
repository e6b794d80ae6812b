"""The JSON format, and writing a report whole or not at all."""

import json
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from elbowroom import core
from elbowroom.core.base import finish
from elbowroom.core.formats import write_report
from elbowroom.core.results import ScanResult, ScanSettings, Skipped


@pytest.fixture
def report():
    lifted = np.eye(4)
    lifted[2, 3] = 1.4
    bodies = [
        core.Body("벽", core.Box((2, 2, 1)), np.eye(4)),
        core.Body('Café "1"', core.Box((0.5,) * 3), lifted),
    ]
    findings = core.scan(bodies, tolerance=0.001, push=True)
    return ScanResult(
        ScanSettings("house.glb", 1.0, 0.001, 0.05), findings, [Skipped("Wire", "has no faces", False)]
    )


def test_the_json_format(report, tmp_path):
    path = tmp_path / "보고서 1.JSON"
    finish(write_report(report, path))
    document = json.loads(path.read_bytes())
    (finding,) = document.pop("findings")
    assert document == {
        "format": 1,
        "model": "house.glb",
        "metres_per_unit": 1.0,
        "tolerance": 0.001,
        "clearance": 0.05,
        "shape": "mesh",
        "self_check": False,
        "against_rest": False,
        "skipped": [{"name": "Wire", "reason": "has no faces"}],
        "notices": [],
        "sites": {},
    }
    assert len(finding.pop("point_a")) == len(finding.pop("point_b")) == 3
    assert finding.pop("places").keys() == {"anchors", "axes", "boxes"}
    assert finding == {
        "a": "벽",
        "b": 'Café "1"',
        "verdict": "penetrating",
        "gap": 0.0,
        "intrusion": pytest.approx(0.1, abs=0.002),
        "push": pytest.approx([0, 0, 0.1], abs=0.002),
        "provisional": False,
        "volume": pytest.approx(0.1),
        "buried": pytest.approx(1.4 / 6),
        "assumed": False,
        "tolerance": 0.001,
        "precision_limited": False,
        "undecided": False,
        "curve_length": None,
        "region": None,
        "status": "open",
        "accepted": None,
    }
    assert os.listdir(tmp_path) == [path.name]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("report.txt", "must end in .json"),
        ("absent/report.json", "does not exist"),
        ("d.json", "is a folder"),
    ],
)
def test_a_bad_destination_is_refused(report, tmp_path, name, cause):
    (tmp_path / "d.json").mkdir()
    with pytest.raises(ValueError, match=cause):
        finish(write_report(report, tmp_path / name))
    assert os.listdir(tmp_path) == ["d.json"]


def test_a_failure_leaves_the_old_report(report, tmp_path, monkeypatch):
    path = tmp_path / "report.json"
    path.write_text("old")
    with pytest.raises(ValueError, match="not JSON compliant"):
        finish(write_report(replace(report, settings=ScanSettings(clearance=float("nan"))), path))

    def fill_the_disk(self, content):
        with self.open("wb") as file:
            file.write(content[:10])
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(ValueError, match="report.json: No space left"):
        finish(write_report(report, path))
    assert path.read_text() == "old" and os.listdir(tmp_path) == [path.name]
