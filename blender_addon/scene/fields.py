"""One field of every item of a Blender collection, as an array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# Blender copies these in bulk only into an unsigned array. Into a signed one it is 70 times slower.
_UNSIGNED = {"loop_start", "loops", "vertices"}


def read(items: Any, field: str, dtype: type, width: int = 1) -> NDArray[Any]:
    """Shape (n,), or (n, width)."""
    values: NDArray[Any] = np.empty(len(items) * width, dtype)
    items.foreach_get(field, values.view(np.uint32) if field in _UNSIGNED else values)
    return values.reshape(-1, width) if width > 1 else values


def positions(data: Any) -> NDArray[Any]:
    """Of a mesh, hair or a point cloud: (n, 3), in single precision."""
    attribute = data.attributes.get("position")
    if attribute is None:
        return np.empty((0, 3), np.float32)
    return read(attribute.data, "vector", np.float32, 3)
