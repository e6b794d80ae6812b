"""The shares at which a shell stops being a solid, or becomes a cavity, as docs/verdicts.md gives them."""

import pytest

from support.meshes import body, box, joined, verdict

PEA = body("pea", box(0.1))


@pytest.mark.parametrize(("share", "expected"), [(0.098, "contained"), (0.102, "apart")])
def test_holes_under_a_tenth_of_the_area_leave_a_solid(share, expected):
    """A tube with no lid, whose area is its floor and four walls."""
    vertices, triangles = box((1, 1, (1 / share - 1) / 4))
    assert verdict(body("tube", (vertices, triangles[:-2])), PEA) == expected


@pytest.mark.parametrize(("share", "expected"), [(0.148, "contained"), (0.152, "apart")])
def test_an_inner_shell_with_over_15_percent_wound_the_odd_way_is_a_cavity(share, expected):
    vertices, triangles = box((1, 1, (1 / share - 2) / 4))
    triangles[-2:] = triangles[-2:, ::-1]
    assert verdict(body("block", joined(box(4), (vertices, triangles))), PEA) == expected
