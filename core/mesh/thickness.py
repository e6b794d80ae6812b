"""How thin each mesh is, so that the tolerance can be kept well below that.

The measure is the mean chord along each axis of the mesh's frame, which scaling along that axis simply
multiplies. For a solid it is the volume over the shadow (Cauchy's formula): a plate's thickness, or 0.8 of a
pipe's diameter, however the pipe is bent. For a surface it is the same one dimension down: a ribbon's width.
"""

import numpy as np

from ..base import Floats, Ints

_NEGLIGIBLE = 1e-4  # Of the area of the mesh's largest shell. Stray slivers are smaller.


def thinnest_chords(mesh: Ints, area: Floats, content: Floats, shadows: Floats) -> Floats:
    """Per mesh, (meshes, 3): the least of its shells' mean chords. Infinite where there is none.

    A shell's `content` is its volume or its area. `shadows`, (3, shells), are those of its boundary.
    """
    starts = np.searchsorted(mesh, np.arange(mesh[-1] + 1))
    counts = (area > _NEGLIGIBLE * np.maximum.reduceat(area, starts)[mesh]) & (content > 0) & (shadows > 0)
    chords = np.divide(2 * content, shadows, out=np.full(shadows.shape, np.inf), where=counts)
    return np.minimum.reduceat(chords, starts, axis=1).T.copy()
