"""Pixels from each version's shaders, and where labels go. The viewport itself is tested in tests/gui."""

import itertools
import subprocess
import sys

import numpy as np
import pytest

from elbowroom.blender_addon.ui.drawing import Labels, Overlay, colors
from elbowroom.blender_addon.ui.drawing.labels import MOST_LABELS, place_labels
from elbowroom.blender_addon.ui.drawing.view import Projection
from elbowroom.blender_addon.ui.sidebar import wrap


@pytest.fixture(scope="module")
def pictures(tmp_path_factory, request):
    """On white, at UI scales of 1 and 2."""
    path = tmp_path_factory.mktemp("drawing") / "pictures.npy"
    script = request.config.rootpath / "tests" / "support" / "offscreen.py"
    subprocess.run([sys.executable, "-P", script, path], check=True, timeout=200)
    return np.load(path)


def having(picture, color, within=6):
    return (np.abs(picture - np.array(color[:3]) * 255) <= within).all(axis=-1)


def test_a_line_has_its_width_and_a_dark_edge(pictures):
    for scale, picture in enumerate(pictures, 1):
        assert having(picture[:, 100], colors.RED).sum() == pytest.approx(4 * scale, abs=1)
        assert picture[180 + 2 * scale, 100].max() < 110


def test_dashes_are_placed_by_the_matrix(pictures):
    inked = having(pictures[0][160], colors.GREEN).astype(int)
    assert (np.diff(inked) == -1).sum() == 7 and not inked[101:].any()


def test_a_point_has_its_size_and_is_clipped_in_depth(pictures):
    for scale, picture in enumerate(pictures, 1):
        rows, columns = np.nonzero(having(picture, colors.PINK))
        assert len(rows) == pytest.approx(np.pi * (6 * scale) ** 2, rel=0.1)
        assert (columns.mean(), rows.mean()) == pytest.approx((49.5, 119.5), abs=0.5)


def test_an_arrow_has_a_head_at_its_tip_even_end_on(pictures):
    thickness = having(pictures[0], colors.ORANGE).sum(axis=0)
    assert thickness[112] > 2 * thickness[60] > 0 and not thickness[128:170].any()
    assert thickness[180] > 8


def test_a_label_is_bright_text_on_a_dark_plate(pictures):
    plate = pictures[0][19:37, 19:70]
    assert np.median(plate.max(axis=-1)) < 60 and having(plate, colors.BLUE, within=60).sum() > 30


def test_a_crowd_of_labels_does_not_pile_up():
    view = Projection(np.eye(4), 1600, 900, 1.0)
    positions = np.random.default_rng(0).uniform(-1.5, 1.5, (20_000, 3))
    positions[0] = 0
    plates = place_labels([Labels(positions, [f"{index} mm" for index in range(20_000)])], view)
    assert plates[0].text == "0 mm" and 60 < len(plates) <= MOST_LABELS
    cover = np.zeros((1600, 900), int)
    for plate in plates:
        assert np.abs(positions[int(plate.text.split()[0])]).max() < 1
        assert 0 <= plate.left < plate.right <= 1600 and 0 <= plate.bottom < plate.top <= 900
        cover[int(plate.left) : int(plate.right), int(plate.bottom) : int(plate.top)] += 1
    assert cover.max() == 1


def test_two_features_can_label_one_point():
    groups = [Labels([], []), Labels([(0, 0, 0)], ["first"]), Labels([(0, 0, 0)], ["second"])]
    assert [plate.text for plate in place_labels(groups, Projection(np.eye(4), 400, 400, 1.0))] == [
        "first",
        "second",
    ]


def test_overlays_can_be_shown_and_hidden_in_any_order():
    first, second = Overlay(lambda context: []), Overlay(lambda context: [])
    for steps in itertools.permutations([first.show, first.hide, second.show, second.hide]):
        for step in (*steps, first.show, first.show, second.hide):
            step()
        assert first.is_on and not second.is_on
        first.hide()
        assert not first.is_on


def test_text_breaks_between_words_and_inside_long_ones():
    assert wrap("to be or abcdefghijkl  it", lambda line: len(line) <= 5) == [
        "to be",
        "or",
        "abcde",
        "fghij",
        "kl it",
    ]
    assert wrap("abc", lambda line: False) == ["a", "b", "c"]
