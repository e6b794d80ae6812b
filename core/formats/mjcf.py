"""MJCF, the XML that MuJoCo reads. Meshes are written into it, so one file is the whole model."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

from ..base import Floats
from ..bounds import BoundingHull
from ..mesh import Mesh
from .text import NOT_XML, numbers_text

_LEAST_AREA = 1e-12  # In square metres. MuJoCo refuses a mesh that has next to none.


class MjcfBody(NamedTuple):
    """Lengths are in metres, with Z up. `hulls` and `visuals` are in the body's own coordinates."""

    name: str
    pose: Floats  # (4, 4), with no scale.
    hulls: Sequence[BoundingHull]  # None may be flat.
    visuals: list[Mesh]  # Drawn, but with no mass and no contacts.
    is_free: bool
    mass: float | None  # None takes MuJoCo's density, which is water's.


def write_mjcf(name: str, bodies: Sequence[MjcfBody]) -> bytes:
    """The file, in UTF-8. A name that MuJoCo reserves, or that comes twice, gets a number."""
    root = ElementTree.Element("mujoco", model=NOT_XML.sub("_", name))
    assets, world = ElementTree.SubElement(root, "asset"), ElementTree.SubElement(root, "worldbody")
    taken = {"world"}
    meshes: dict[tuple[str, ...], str] = {}

    def claim(wanted: str) -> str:
        spellings = (NOT_XML.sub("_", wanted) + (f"_{number}" if number else "") for number in count())
        taken.add(free := next(each for each in spellings if each not in taken))
        return free

    def add_geom(body: ElementTree.Element, wanted: str, shape: BoundingHull | Mesh, **more: str) -> None:
        own = claim(wanted)
        inertia = "convex" if isinstance(shape, BoundingHull) else "shell"  # A shell needs no volume.
        vertex, face = numbers_text(shape.vertices), numbers_text(shape.triangles)
        if (mesh := meshes.setdefault((vertex, face, inertia), own)) == own:
            ElementTree.SubElement(assets, "mesh", name=own, inertia=inertia, vertex=vertex, face=face)
        ElementTree.SubElement(body, "geom", {"name": own, "type": "mesh", "mesh": mesh} | more)

    for body, own in [(body, claim(body.name)) for body in bodies]:
        place = {"pos": numbers_text(body.pose[:3, 3]), "xyaxes": numbers_text(body.pose[:3, :2].T)}
        element = ElementTree.SubElement(world, "body", {"name": own} | place)
        if body.is_free:
            ElementTree.SubElement(element, "freejoint")
        volume = sum(hull.volume for hull in body.hulls)
        density = {"density": f"{body.mass / volume:.9g}"} if body.mass else {}
        for number, hull in enumerate(body.hulls):
            add_geom(element, f"{own}_hull_{number:02}", hull, group="3", **density)
        for visual in filter(_can_be_drawn, body.visuals):
            add_geom(element, f"{own}_visual", visual, group="2", contype="0", conaffinity="0", mass="0")
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="utf-8") + b"\n"


def _can_be_drawn(mesh: Mesh) -> bool:
    a, b, c = mesh.vertices[mesh.triangles.T]
    return len(mesh.vertices) >= 4 and bool(np.abs(np.cross(b - a, c - a)).max() > _LEAST_AREA)
