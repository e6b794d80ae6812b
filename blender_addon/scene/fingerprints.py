"""Whether a body is as it was: exactly within a session, and by a fingerprint that a file can store."""

from dataclasses import fields
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ... import core
from .geometry import digest_of

_shape_digests: WeakKeyDictionary[object, bytes] = WeakKeyDictionary()  # Instances share their shape.


def is_same_body(one: core.Body, other: core.Body) -> bool:
    """The geometry cache gives an unchanged shape back as the same object."""
    return one is other or (
        one.shape is other.shape
        and (one.hollow, one.margin) == (other.hollow, other.margin)
        and np.array_equal(one.matrix, other.matrix)
    )


def fingerprint(body: core.Body) -> str:
    """The same in every session for as long as the shape, matrix, margin and hollowness are."""
    shape: Any = body.shape
    if shape not in _shape_digests:
        names = ["vertices", "triangles"] if isinstance(shape, core.Mesh) else [f.name for f in fields(shape)]
        sizes = _digest(*(getattr(shape, name) for name in names))
        _shape_digests[shape] = type(shape).__name__.encode() + sizes
    return _digest(list(_shape_digests[shape]), body.matrix, body.margin, body.hollow)[:16].hex()


def _digest(*values: Any) -> bytes:
    return digest_of(*(np.asarray(value, np.float64) + 0.0 for value in values))  # Adding turns -0 into 0.
