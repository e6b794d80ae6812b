"""A BCF file's topics, read with the standard library."""

import zipfile
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring

import numpy as np


class BcfTopic(NamedTuple):
    markup: Element
    view: Element | None
    png: bytes | None

    @property
    def guid(self):
        return self.markup.find("Topic").get("Guid")

    @property
    def title(self):
        return self.markup.findtext("Topic/Title")

    @property
    def lines(self):
        return self.markup.findtext("Topic/Description").split("\n")

    @property
    def selection(self):
        components = self.view.findall("Components/Selection/Component")
        return {each.findtext("AuthoringToolId"): each.get("IfcGuid") for each in components}

    def on_screen(self, point, as_far_as=None):
        """Where the camera sees a point in metres: (0, 0) is the middle, and (1, 0) the right edge.

        With `as_far_as` there is no perspective, and all is seen at that point's distance.
        """
        *vectors, angle = self.view.find("PerspectiveCamera")
        position, forward, up = (np.array([float(axis.text) for axis in each]) for each in vectors)
        x, y, depth = np.array([np.cross(forward, up), up, forward]) @ (point - position)
        depth = depth if as_far_as is None else forward @ (as_far_as - position)
        assert depth > 0
        return np.array([x, y]) / depth / np.tan(np.radians(float(angle.text)) / 2)


def read_topics(path):
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    return [
        BcfTopic(
            fromstring(files[f"{folder}markup.bcf"]),
            fromstring(view) if (view := files.get(f"{folder}viewpoint.bcfv")) else None,
            files.get(f"{folder}snapshot.png"),
        )
        for folder in files
        if folder.endswith("/")
    ]
