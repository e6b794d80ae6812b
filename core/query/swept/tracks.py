"""Bodies followed through a span of time."""

from dataclasses import dataclass
from itertools import product
from weakref import WeakKeyDictionary

import numpy as np

from ...base import Bools, Floats, Ints, Steps, paced
from ...bounds import world_bounds
from ...convex import ConvexShape
from ...mesh import Mesh
from ...world import Body, Fit, Samples
from .motion_bounds import DISTRUST, even, limits, quartic, surprises

_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
_boxes: WeakKeyDictionary[Mesh | ConvexShape, Floats] = WeakKeyDictionary()


@dataclass(frozen=True)
class Tracks:
    """A track is one body over one span. Its box, in its own frame, holds it throughout."""

    bodies: list[Body]  # Each as it is at the middle of its span.
    matrices: Floats  # (samples, n, 4, 4)
    boxes: Floats  # (n, 2, 3): low and high.
    points: dict[int, Floats]  # (samples, vertices, 3) for each track whose mesh deforms.
    creep: Floats  # How far it deforms, in the world.
    surprise: Floats  # How far from smooth that is.
    misfit: Floats  # How far a quartic is from that. Infinite if its polygons are cut in different ways.
    unmatched: Bools  # It comes, goes or changes its vertices, so no point of it can be followed.

    @classmethod
    def of(
        cls, samples: Samples, body_id: Ints, frames: Floats, fitted: Bools | bool = False
    ) -> Steps[tuple["Tracks", Ints]]:
        """The distinct tracks of bodies at (samples, n) frames, and each one's place, or -1 if absent."""
        poses, pose = yield from samples.bodies(body_id, frames, fitted)
        there = (pose >= 0).any(axis=0)
        place = np.full(len(body_id), -1)
        pose = pose[:, there]
        if pose.size:
            pose, inverse = np.unique(pose, axis=1, return_inverse=True)
            place[there] = inverse.ravel()
        flickers = (pose < 0).any(axis=0)
        pose = np.where(pose < 0, pose[(pose >= 0).argmax(axis=0), np.arange(pose.shape[1])], pose)
        yield
        numbers: dict[Mesh | ConvexShape, int] = {}
        shape = np.array([numbers.setdefault(body.shape, len(numbers)) for body in poses], np.intp)[pose]
        shapes, middle = list(numbers), len(even(frames)) // 2
        deforms, boxes = (shape != shape[0]).any(axis=0), np.zeros((len(shapes), 2, 3))
        rigid = np.unique(shape[0, ~deforms])
        found = yield from paced(box_of, map(shapes.__getitem__, rigid.tolist()), 256)
        boxes[rigid] = np.reshape(found, (-1, 2, 3))
        yield
        tracks = cls(
            [poses[each] for each in pose[middle].tolist()],
            np.array([body.matrix for body in poses]).reshape(-1, 4, 4)[pose],
            boxes[shape[0]],
            {},
            np.zeros(len(flickers)),
            np.zeros(len(flickers)),
            np.zeros(len(flickers)),
            flickers.copy(),
        )
        for track in np.flatnonzero(deforms).tolist():
            tracks._deform(track, [shapes[each] for each in shape[:, track]])
            yield
        tracks.surprise[flickers] += tracks.diagonal[flickers] / DISTRUST  # Part of its path was not seen.
        return tracks, place

    def _deform(self, track: int, shapes: list[Mesh | ConvexShape]) -> None:
        scale = np.linalg.norm(self.matrices[:, track, :3, :3], axis=1).max()
        meshes = [shape for shape in shapes if isinstance(shape, Mesh)]
        # Not the triangles themselves: a polygon may be cut another way as it bends.
        if len(meshes) < len(shapes) or len({(len(m.vertices), len(m.triangles)) for m in meshes}) > 1:
            self.unmatched[track] = True
            points = np.array([box_of(shape) for shape in shapes])
            self.boxes[track] = limits(points[:, 0])[0], limits(points[:, 1])[1]
            self.creep[track] = scale * np.linalg.norm(np.diff(self.boxes[track], axis=0)) / 10
        else:
            if len({mesh.triangles.tobytes() for mesh in meshes}) > 1:
                self.misfit[track] = np.inf
            # Each coordinate is kept in one run of memory, which makes sums over the vertices quick.
            points = np.array([mesh.vertices.T for mesh in meshes]).swapaxes(1, 2)
            # Bones carry a character along with no change to its matrix. Moving that there keeps boxes tight.
            drift = points.mean(axis=1)
            points -= drift[:, None]
            self.matrices[:, track, :3, 3] += (self.matrices[:, track, :3, :3] @ drift[..., None])[..., 0]
            low, high = limits(points)
            self.boxes[track], self.points[track] = (low.min(axis=0), high.max(axis=0)), points
        self.creep[track] += scale * path_length(points[:, None])[0]
        off_quartic, off_cubic = scale * _longest(surprises(points))
        self.surprise[track] = max(off_quartic, off_cubic)
        self.misfit[track] += off_quartic

    @property
    def diagonal(self) -> Floats:
        edges = self.matrices[0, :, :3, :3] * np.diff(self.boxes, axis=1)
        return np.sqrt((edges * edges).sum(axis=(1, 2)))

    def corners(self, track: Ints | slice, matrices: Floats) -> Floats:
        """Of the tracks' boxes under (samples, n, 4, 4) matrices: (samples, n, 8, 3)."""
        boxes = self.boxes[track]
        local = np.where(_CORNERS < 0, boxes[:, :1], boxes[:, 1:])
        return local @ matrices[..., :3, :3].swapaxes(-1, -2) + matrices[..., None, :3, 3]

    def fits(self) -> list[Fit]:
        """For tracks that each span a whole frame."""
        error = _longest(surprises(self.corners(slice(None), self.matrices))[0])
        error = np.where(self.unmatched, np.inf, error + self.misfit)
        vertices = (
            quartic(self.points[track]) if track in self.points else None for track in range(len(error))
        )
        return list(map(Fit, self.bodies, quartic(self.matrices).swapaxes(0, 1), vertices, error.tolist()))

    def swept_boxes(self, track: Ints | slice = slice(None)) -> tuple[Floats, Floats]:
        """World boxes that hold the tracks throughout, as centres and half sizes, (3, n)."""
        corners = self.corners(track, self.matrices[:, track])
        low, high = limits(corners)
        low, high = low.min(axis=1).T, high.max(axis=1).T
        doubt = DISTRUST * (largest_surprise(corners) + self.surprise[track])
        return (low + high) / 2, (high - low) / 2 + doubt


def path_length(points: Floats) -> Floats:
    """At least the furthest that any point goes, for each of n sets: (samples, n, points, 3)."""
    return _longest(np.diff(even(points), axis=0)).sum(axis=0)


def largest_surprise(points: Floats) -> Floats:
    return _longest(surprises(points)).max(axis=0)


def _longest(vectors: Floats) -> Floats:
    """Of each set, (..., vectors, 3)."""
    x, y, z = np.moveaxis(vectors, -1, 0)
    return np.sqrt((x * x + y * y + z * z).max(axis=-1))


def box_of(shape: Mesh | ConvexShape) -> Floats:
    if shape not in _boxes:
        box = world_bounds(shape, np.eye(4))
        _boxes[shape] = np.array([box.minimum, box.maximum])
    return _boxes[shape]
