"""A picture of one clash. One body shows through the other, since the place that matters is inside them."""

from typing import NamedTuple

import numpy as np

from ..base import TINY, Bools, Floats, Steps
from ..convex import tessellate
from ..mesh import Mesh
from ..results import FindingPicture, Viewpoint
from ..world import Body
from .raster import encode_png, rasterize

WIDTH, HEIGHT = 560, 420
COLOR_A, COLOR_B, COLOR_OUTLINE = (0.42, 0.6, 0.82), (0.98, 0.7, 0.25), (0.85, 0.05, 0.1)

_BACKGROUND = 0.98
_OPACITY = 0.8
_HIDDEN = 0.68  # How much of that is left to the smaller body where it is behind the other.
_BREATHING_ROOM = 1.4
_LIGHT = np.array([-0.35, -0.6, -0.72])  # From the upper left, in the camera's axes.
_CREASE = 0.87  # The cosine of the angle between faces from which their edge is drawn.
_MOST_SEGMENTS = 20_000
# Towards the camera: from above, and along no axis or diagonal, so that a box shows three sides.
_DIRECTIONS = np.array(
    [
        (x * across, y * along, up)
        for across, along, up in ((0.5, 1.0, 0.55), (1.0, 0.5, 0.55), (0.4, 0.6, 1.0))
        for x, y in ((1, -1), (-1, -1), (1, 1), (-1, 1))
    ]
)
USUAL_DIRECTION = _DIRECTIONS[0]


class _Camera(NamedTuple):
    """Orthographic, with Z up."""

    centre: Floats
    axes: Floats  # Rows: right, down and away, in pixels for each unit of length.

    @classmethod
    def along(cls, direction: Floats, centre: Floats, radius: float) -> "_Camera":
        right = np.cross((0.0, 0.0, 1.0), direction)
        axes = np.array([right, np.cross(right, direction), -direction])
        scale = HEIGHT / (2 * _BREATHING_ROOM * radius)
        return cls(centre, scale * axes / np.linalg.norm(axes, axis=1, keepdims=True))

    def project(self, points: Floats) -> Floats:
        return (points - self.centre) @ self.axes.T + (WIDTH / 2, HEIGHT / 2, 0)


class _Layer(NamedTuple):
    depths: Floats
    colors: Floats
    opacity: Floats


def draw_clash(a: Body, b: Body, outline: Floats, centre: Floats, radius: float) -> Steps[FindingPicture]:
    """A picture of the ball about `centre`. `outline` is segments (n, 2, 3), which nothing hides."""
    cameras = [_Camera.along(direction, centre, radius) for direction in _DIRECTIONS]
    camera = max(cameras, key=lambda each: _openness(each.project(outline)))
    one = _layer(a, camera, COLOR_A)
    yield
    other = _layer(b, camera, COLOR_B)
    yield
    small, large = sorted((other, one), key=lambda layer: np.count_nonzero(layer.opacity))
    is_hidden = large.depths < small.depths - 0.01  # Faces in one plane must not flicker between the two.
    small = small._replace(opacity=small.opacity * np.where(is_hidden, _HIDDEN, 1.0)[..., None])
    image = _over(small, _over(large, _BACKGROUND))
    image[_stroke(camera.project(outline))] = COLOR_OUTLINE
    return FindingPicture(encode_png(image), Viewpoint(centre, radius, -camera.axes[2]))


def perspective_camera(viewpoint: Viewpoint, field_of_view: float) -> tuple[Floats, Floats, Floats]:
    """The position, forward and up of a camera that frames what a picture does. The angle is its width."""
    axes = _Camera.along(viewpoint.direction, viewpoint.centre, viewpoint.radius).axes
    scale = np.linalg.norm(axes[0])
    _, down, forward = axes / scale
    distance = WIDTH / 2 / scale / np.tan(field_of_view / 2)
    return viewpoint.centre - distance * forward, forward, -down


def _openness(segments: Floats) -> float:
    """How far an outline is from being seen edge on. Rounded, so that the first of equal views wins."""
    if not len(segments):
        return 0.0
    spread = np.linalg.det(np.cov(segments.reshape(-1, 3)[:, :2].T))
    return float(np.round(np.log(max(spread, 1.0)), 1))


def _layer(body: Body, camera: _Camera, color: tuple[float, float, float]) -> _Layer:
    if isinstance(body.shape, Mesh):
        vertices, triangles = body.shape.vertices, body.shape.triangles
    else:
        pixel = 1 / float(np.linalg.norm(camera.axes[0]) * np.linalg.norm(body.matrix[:3, :3], 2))
        vertices, triangles = tessellate(body.shape, pixel / 2)
    corners = camera.project(vertices @ body.matrix[:3, :3].T + body.matrix[:3, 3])[triangles]
    corners = corners[(corners[..., 0].max(axis=1) > 0) & (corners[..., 0].min(axis=1) < WIDTH)]
    depths, owners = rasterize(corners, WIDTH, HEIGHT)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), TINY)
    normals[normals[:, 2] > 0] *= -1  # Winding is not to be trusted.
    facing = np.vstack([normals, np.zeros(3)])[owners]
    is_edge = _edges(facing, np.where(owners < 0, 0.0, depths)) & (owners >= 0)
    shade = np.where(is_edge, 0.45, 0.62 + 0.42 * (facing @ _LIGHT).clip(0, 1))
    opacity = np.where(is_edge, 0.9, _OPACITY * (owners >= 0))
    return _Layer(depths, shade[..., None] * color, opacity[..., None])


def _edges(facing: Floats, depths: Floats) -> Bools:
    """The pixels on both sides of a crease, a silhouette or a step."""
    is_edge = np.zeros(depths.shape, bool)
    for marks, normals, depth in (is_edge, facing, depths), (is_edge.T, facing.swapaxes(0, 1), depths.T):
        creases = np.einsum("ijk,ijk->ij", normals[1:], normals[:-1]) < _CREASE
        marks[1:] |= creases
        marks[:-1] |= creases
        marks[1:-1] |= np.abs(np.diff(depth, 2, axis=0)) > 4
    return is_edge


def _over(layer: _Layer, behind: Floats | float) -> Floats:
    return layer.opacity * layer.colors + (1 - layer.opacity) * behind


def _stroke(segments: Floats) -> Bools:
    """Each segment is a thin rectangle with square ends."""
    segments = segments[:: 1 + len(segments) // _MOST_SEGMENTS] * (1, 1, 0)
    along = segments[:, 1] - segments[:, 0] + (1e-6, 0, 0)
    along *= 1.5 / np.maximum(np.linalg.norm(along, axis=1, keepdims=True), TINY)
    across = along[:, [1, 0, 2]] * (1, -1, 0)
    tail, tip = segments[:, 0] - along, segments[:, 1] + along
    quads = np.stack([tail - across, tip - across, tip + across, tail + across], axis=1)
    _, owners = rasterize(quads[:, [(0, 1, 2), (0, 2, 3)]].reshape(-1, 3, 3), WIDTH, HEIGHT)
    return owners >= 0
