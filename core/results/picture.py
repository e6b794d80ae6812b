"""A picture of a finding, with the view that it was drawn from."""

from typing import NamedTuple

from ..base import Floats


class Viewpoint(NamedTuple):
    """A look at a ball in the scene, with Z up."""

    centre: Floats
    radius: float
    direction: Floats  # From the centre towards the camera. Never vertical.


class FindingPicture(NamedTuple):
    png: bytes
    viewpoint: Viewpoint
