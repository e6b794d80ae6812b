"""The CSV, the page and its pictures."""

import csv
import io
import re

import numpy as np
import pytest
from PIL import Image

from elbowroom import core
from elbowroom.core.base import finish
from elbowroom.core.formats import gap_plot, pictures, raster, write_report
from elbowroom.core.results import (
    Acceptance,
    AnimatedFinding,
    FindingKey,
    FindingPicture,
    Level,
    Review,
    ScanResult,
    ScanSettings,
    Skipped,
)
from support.browser import drive
from support.reports import FORMULAS, MARKUP, PLAIN, tints

NAMES = FORMULAS + MARKUP + PLAIN


@pytest.fixture
def hostile():
    """Each name is in every place where a user's text can be."""
    push, point = np.array([0, 0, -0.5]), np.array([-1.0, 2, 3])
    findings = [
        core.Finding(name, name + "2", "penetrating", 0.0, 0.25, push, point, point) for name in NAMES
    ]
    accepted = {each.key: Acceptance(Level.of(each), each.a) for each in findings}
    gone = {FindingKey(name, "gone", clip=name): Level.of(findings[0]) for name in NAMES}
    skipped = [Skipped(name, name, True) for name in NAMES]
    image = FindingPicture(raster.encode_png(np.zeros((1, 1, 3))), None)
    return ScanResult(
        ScanSettings("</title>" + MARKUP[0]),
        findings,
        skipped,
        NAMES,
        review=Review(accepted, gone),
        pictures={each.key: image for each in findings},
    )


def test_names_stay_text_in_a_spreadsheet(hostile, tmp_path):
    finish(write_report(hostile, tmp_path / "r.CSV"))
    assert (tmp_path / "r.CSV").read_bytes().startswith(b"\xef\xbb\xbfnumber,a,b,verdict,")
    with open(tmp_path / "r.CSV", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    expected = [f"'{name}" for name in FORMULAS] + MARKUP + PLAIN
    assert [row["a"] for row in rows] == [row["note"] for row in rows] == expected * 2
    assert [row["b"] for row in rows[: len(NAMES)]] == [name + "2" for name in expected]
    assert [row["verdict"] for row in rows] == ["penetrating"] * len(NAMES) + ["skipped"] * len(NAMES)
    numbers = [rows[0][column] for column in ("intrusion", "push_z", "point_a_x", "status")]
    assert numbers == ["0.25", "-0.5", "-1.0", "accepted"]


def test_names_stay_text_in_a_browser(hostile, tmp_path):
    finish(write_report(hostile, tmp_path / "r.html"))
    seen = drive(
        tmp_path / "r.html",
        """Object.assign(seen, {a: column("A"), notes: column("Note"), title: document.title,
             counts: ["script", "img", "table", "li"].map(tag => all(tag).length)});
           type("search", "배관"); seen.korean = column("A");
           type("search", "CAFE\\u0301"); seen.accent = column("A");""",
    )
    assert seen["a"] == seen["notes"] == [name.replace("\r", "\n") for name in NAMES]
    assert seen["title"] == f"Clashes in {hostile.settings.model}"
    assert seen["counts"] == [2, len(NAMES), 1, 3 * len(NAMES)]
    assert (seen["korean"], seen["accent"]) == (["벽 배관"], ["Café"])


@pytest.mark.parametrize("batch", [50, 1 << 18])
def test_rasterizing_agrees_with_barycentric_coordinates(monkeypatch, batch):
    monkeypatch.setattr(raster, "_BATCH", batch)
    random = np.random.default_rng(3)
    corners = random.uniform(-10, 50, (60, 1, 3)) + random.uniform(-12, 12, (60, 3, 3))
    depths, owners = raster.rasterize(corners, 40, 30)
    y, x = np.mgrid[:30, :40] + 0.5
    frames = np.concatenate([corners[..., :2], np.ones((60, 3, 1))], axis=2).transpose(0, 2, 1)
    weights = np.einsum("tij,jyx->tiyx", np.linalg.inv(frames), [x, y, np.ones_like(x)])
    each = np.where((weights > 0).all(axis=1), np.einsum("tiyx,ti->tyx", weights, corners[..., 2]), np.inf)
    assert 0.3 < (owners >= 0).mean() < 1
    np.testing.assert_allclose(depths, each.min(axis=0), atol=1e-8)
    assert (owners == np.where(np.isinf(depths), -1, each.argmin(axis=0))).all()


@pytest.mark.parametrize("scale", [1e-4, 1, 1e4])
def test_a_picture_has_z_up_and_shows_a_hidden_body(scale):
    def body(name, shape, z):
        matrix = np.diag([scale, scale, scale, 1.0])
        matrix[2, 3] = z * scale
        return core.Body(name, shape, matrix)

    floor, ball = body("Floor", core.Box((900, 900, 5)), -5), body("Ball", core.Sphere(0.3), -0.8)
    outline = scale * np.array([[(0, 0, 0.4), (0, 0, 0.9)]])
    png = finish(pictures.draw_clash(floor, ball, outline, np.zeros(3), scale)).png
    blue, orange, red = tints(np.asarray(Image.open(io.BytesIO(png))).astype(int))
    assert np.nonzero(red)[0].max() < pictures.HEIGHT / 2 < np.nonzero(~blue & ~red)[0].min()
    assert (~blue & ~red).sum() == pytest.approx(np.pi * (0.3 * pictures.HEIGHT / 2.8) ** 2, rel=0.1)
    assert orange.any()


def test_a_gap_plot_puts_the_curve_against_its_levels():
    curve = ((1, 0.2), (3, 0.1), (5, 0.0), (6, -0.4), (7, 0.0), (11, 0.2))
    finding = AnimatedFinding(
        *("A", "B", "penetrating", 0.0, 0.4, None, np.zeros(3), np.zeros(3)),
        frames=((5, 7),),
        worst_frame=6,
        gap_curve=curve,
    )
    svg = gap_plot(finding, 0.1, "{:g} m".format)
    points = np.array([each.split(",") for each in re.search('points="(.*?)"', svg)[1].split()], float)
    levels = {kind: float(y) for kind, y in re.findall(r'class="(\w+)" d="M\d+ ([\d.]+)', svg)}
    assert points[1, 1] == levels["clearance"] < levels["zero"] == points[2, 1] < points[3, 1]
    start, width = map(float, re.search(r'<rect x="(.*?)" y=".*?" width="(.*?)"', svg).groups())
    assert (start, start + width) == pytest.approx(points[[2, 4], 0], abs=0.6)
