"""The faces and edges of a solid convex hull, and the stretch that whitens it."""

import numpy as np

from ..base import Floats, Ints, Job, Progress, chunks, cross, dot, finish, norm, unit
from ..mesh import edge_keys

_SLIVER = 1e-8  # The height of a triangle, on the whitened hull, below which its normal is noise.


def volume_job(vertices: Floats, triangles: Ints) -> Job[float]:
    """Of a hull. One that is flat has one side, and so too few triangles to be closed."""
    volume, offsets = 0.0, vertices - vertices[0]
    if len(triangles) == 2 * len(vertices) - 4:
        for part in chunks(len(triangles), 2**16):
            volume += float(_cone_volumes(offsets, triangles[part]).sum())
            yield Progress("Convex hull", 1.0)
    return max(volume, 0.0)


def _cone_volumes(vertices: Floats, triangles: Ints) -> Floats:
    a, b, c = vertices[triangles].transpose(1, 2, 0)
    return dot(a, cross(b, c)) / 6


class HullSurface:
    """Edge `i` runs from `tails[i]` to `heads[i]`, with face `left[i]` on its left as seen from outside.

    `whitened` is `(vertices - center) @ stretch`, which has the inertia of a ball. `normals` and `areas` are
    those of the whitened hull, where a wafer or a needle is as well conditioned as a cube.
    """

    def __init__(self, vertices: Floats, triangles: Ints) -> None:
        self.vertices, self.triangles = vertices, triangles
        self.volume = finish(volume_job(vertices, triangles))
        self.center, self.stretch = _whitening(vertices, triangles)
        self.whitened = (vertices - self.center) @ self.stretch

        tails, heads = triangles.ravel(), triangles[:, [1, 2, 0]].ravel()
        keys = edge_keys(tails, heads)
        first, second = np.argsort(keys).reshape(-1, 2).T
        self.tails, self.heads, self.left, self.right = tails[first], heads[first], first // 3, second // 3
        across = np.empty(len(keys), np.intp)
        across[first], across[second] = self.right, self.left

        sides = (self.whitened[heads] - self.whitened[tails]).reshape(-1, 3, 3).T
        doubled, lengths = cross(sides[:, 0], sides[:, 1]), norm(sides)
        self.areas = norm(doubled) / 2
        # A sliver borrows the normal from across its longest side, which may be borrowed in turn.
        faces = np.arange(len(triangles))
        is_sliver = 2 * self.areas < _SLIVER * lengths.max(axis=0)
        lender = np.where(is_sliver, across[3 * faces + lengths.argmax(axis=0)], faces)
        for _ in range(4):
            lender = lender[lender]
        self.normals: Floats = unit(doubled).T[lender]

    def real_normals(self, normals: Floats) -> Floats:
        """Normals of the whitened hull, (n, 3), as unit normals of the real one."""
        return unit(self.stretch @ normals.T).T

    def distinct_planes(self) -> tuple[Ints, Ints]:
        """One face of each plane, and the plane of every face."""
        steps = np.rint(self.normals * 2**19).astype(np.int64) @ (1, 2**21, 2**42)
        _, faces, planes = np.unique(steps, return_index=True, return_inverse=True)
        return faces, planes


def _whitening(vertices: Floats, triangles: Ints) -> tuple[Floats, Floats]:
    """The center and the stretch, from moments that spare vertices in a flat face cannot change."""
    middle = vertices.mean(axis=0)
    weights = np.abs(_cone_volumes(vertices - middle, triangles))
    center = middle + weights @ (vertices - middle)[triangles].sum(axis=1) / (4 * weights.sum())
    corners = (vertices - center)[triangles]
    weights = np.abs(_cone_volumes(vertices - center, triangles))
    samples = np.concatenate([corners, corners.sum(axis=1, keepdims=True)], axis=1)
    samples *= np.sqrt(weights / (4 * weights.sum()))[:, None, None]
    _, radii, axes = np.linalg.svd(samples.reshape(-1, 3), full_matrices=False)
    return center, axes.T / radii * np.sign(np.linalg.det(axes))
