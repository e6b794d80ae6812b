"""The mesh that is reshaped, its images under modifiers, and its surface as displayed."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...base import Floats, Ints
from ...mesh import Mesh


@dataclass(frozen=True)
class Garment:
    """All in world space, a row to a vertex. A mirror or an array shows the vertices as several images."""

    images: Floats  # (images, n, 3)
    triangles: Ints  # (m, 3), of one image.
    follow: Floats  # (images, n, 3, 3): from a vertex's move in the first image to its move in each.
    show: Callable[[Floats], Mesh]  # The surface as displayed with the first image offset by (n, 3).
    quads: Ints | None = None  # (k, 4): those that a pose may split along either diagonal.

    @property
    def faces(self) -> Ints:
        """Every triangle that may be shown, in all the images, (corner, m)."""
        triangles = self.triangles
        if self.quads is not None:
            splits = self.quads[:, [0, 1, 2, 0, 2, 3, 0, 1, 3, 1, 2, 3]].reshape(-1, 3)
            triangles = np.unique(np.sort(np.vstack([triangles, splits]), axis=1), axis=0)
        return in_every_image(self.images, triangles)

    def offset_by(self, offsets: Floats) -> "Garment":
        """The same garment, with these (n, 3) offsets as its new starting point."""
        images = self.images + np.einsum("knij,nj->kni", self.follow, offsets)
        return replace(self, images=images, show=lambda more: self.show(offsets + more))


def in_every_image(images: Floats, triangles: Ints) -> Ints:
    """The (m, 3) triangles of one image, as (corner, images * m) indices into all the images end to end."""
    starts = np.arange(len(images))[:, None, None] * images.shape[1]
    return (triangles + starts).reshape(-1, 3).T.copy()
