"""Crowded contacts: the verdict stays right, or the scan refuses."""

import pytest

from elbowroom import core
from support import meshes
from support.internals import lower_limit
from support.meshes import body, fan, pose


@pytest.mark.parametrize(("lift", "expected"), [(0, "touching"), (4e-4, "touching"), (-3e-3, "penetrating")])
def test_stacked_rods_with_fans_for_ends(lift, expected):
    rod = meshes.rod(1, 1, 900)
    (found,) = core.scan([body("a", rod), body("b", rod, pose((0.3, 0, 1 + lift), (0, 0, 5)))], 1e-3)
    assert (found.verdict, found.gap) == (expected, pytest.approx(max(lift, 0), abs=1e-5))


@pytest.mark.parametrize(("spike", "expected"), [(0, "touching"), (0.01, "penetrating")])
def test_thinning_flush_contacts_hides_no_clash(spike, expected):
    # The post makes the boxes overlap, so that the contacts are listed.
    lower = meshes.joined(meshes.rod(1, 1, 900), meshes.box((0.1, 0.1, 3), (-0.95, -0.95, 0)))
    upper = meshes.joined(meshes.rod(1, 1, 900), meshes.box(0.02, (0.1, 0.2, -0.49 - spike)))
    assert meshes.verdict(body("a", lower), body("b", upper, pose((0.3, 0.1, 1), (0, 0, 5)))) == expected


def test_fans_that_cross_penetrate():
    assert (
        meshes.verdict(body("a", fan(1500)), body("b", fan(1500), pose((0.3, 0, 0), (40, 0, 5))))
        == "penetrating"
    )


@pytest.mark.parametrize("limit", ["face_pairs.MOST_CONTACTS", "traversal.MOST_FACE_PAIRS"])
def test_meshes_with_too_many_close_faces_are_refused(monkeypatch, limit):
    lower_limit(monkeypatch, f"query.{limit}", 1000)
    with pytest.raises(ValueError, match="of 300 and 300 triangles, have over 1,000 pairs"):
        core.scan([body("a", fan(300)), body("b", fan(300), pose((0.3, 0, 0), (40, 0, 5)))])
