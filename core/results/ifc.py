"""What ties bodies to the IFC building model that they came from.

An IFC GUID is a UUID written as 22 digits of base 64, most significant first (IFC's `IfcGloballyUniqueId`).
"""

import re
import string
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ..base import Floats
from .site import Label, without_repeats

_DIGITS = string.digits + string.ascii_uppercase + string.ascii_lowercase + "_$"
_GUID = re.compile(r"[0-3][0-9A-Za-z_$]{21}")
_UUID = re.compile(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
_PRODUCT = re.compile(rf"product-({_UUID.pattern})(?:-.*)?")  # As IfcOpenShell names what it exports.
_WORDS = re.compile(r"\d+[a-z]*(?:_(?:[A-Z]?[a-z]+|\d+))+")  # 2nd_floor_wall_section has 22 characters too.


@dataclass(frozen=True, eq=False)
class IfcLink:
    guids: Mapping[str, str] = field(default_factory=dict)  # By body, of those whose objects store one.
    # (4, 4), rigid, in metres: from the scene to the building model, whose origin may be far away.
    to_model: Floats = field(default_factory=lambda: np.eye(4))

    def guid_of(self, name: str) -> str | None:
        """The GUID that a body's object stores, or else the one that it is named by."""
        if name in self.guids:
            return self.guids[name]
        for each in object_names(name):
            plain = without_repeats(each)
            if product := _PRODUCT.fullmatch(plain):
                return ifc_guid(product[1])
            if _GUID.fullmatch(plain) and not _WORDS.fullmatch(plain):
                return plain
        return None


def ifc_guid(text: str) -> str | None:
    """The 22 characters, from those or from a UUID with its hyphens. None for any other text."""
    if _UUID.fullmatch(text):
        number = uuid.UUID(text).int
        return "".join(_DIGITS[number >> shift & 63] for shift in range(126, -1, -6))
    return text if _GUID.fullmatch(text) else None


def object_names(body: str) -> list[str]:
    """The names that a body's objects may have: its own, then that of its instancer, then of its source."""
    stem = str(Label.of(body).stem)
    return [body, stem, *stem.split(" > ")]
