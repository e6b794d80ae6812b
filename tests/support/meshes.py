"""Small meshes as (vertices, triangles), and ways to make them untidy."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from elbowroom import core


def _quads(quads):
    return np.asarray(quads)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def box(size=2.0, centre=(0, 0, 0)):
    """Its faces come in the order -X, +X, -Y, +Y, -Z, +Z, two triangles each."""
    corners = np.array([[x, y, z] for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
    faces = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
    return corners * size + centre, _quads(faces)


def grid(size=10.0, cells=1, height=lambda x, y: 0 * x):
    x, y = (axis.ravel() for axis in np.meshgrid(*[np.linspace(-size / 2, size / 2, cells + 1)] * 2))
    first = (np.arange(cells)[:, None] * (cells + 1) + np.arange(cells)).ravel()
    quads = np.column_stack([first, first + 1, first + cells + 2, first + cells + 1])
    return np.column_stack([x, y, height(x, y)]), _quads(quads)


def fan(slivers):
    """A flat disc of long thin triangles."""
    angle, rim = np.arange(slivers) * 2 * np.pi / slivers, np.arange(slivers)
    vertices = np.vstack([np.column_stack([np.cos(angle), np.sin(angle), 0 * angle]), np.zeros(3)])
    return vertices, np.column_stack([np.full(slivers, slivers), rim, (rim + 1) % slivers])


def lathe(profile, segments=32, loop=False):
    """(radius, z) points turned about Z. A radius of 0 makes a pole of coincident vertices."""
    radius, z = np.asarray(profile, dtype=float).T[..., None]
    angle = np.arange(segments) * 2 * np.pi / segments
    vertices = np.stack(np.broadcast_arrays(radius * np.cos(angle), radius * np.sin(angle), z), axis=-1)
    rings = np.arange(len(radius) * segments).reshape(-1, segments)
    here = np.vstack([rings, rings[:1]]) if loop else rings
    ahead = np.roll(here, -1, axis=1)
    return vertices.reshape(-1, 3), _quads(
        np.stack([here[:-1], ahead[:-1], ahead[1:], here[1:]], -1).reshape(-1, 4)
    )


def ball(radius=1.0, segments=24):
    angle = np.linspace(0, np.pi, segments // 2 + 1)
    return lathe(radius * np.column_stack([np.sin(angle).round(15), -np.cos(angle)]), segments)


def torus(major=1.0, minor=0.25, segments=32):
    angle = np.arange(segments // 2) * 4 * np.pi / segments
    return lathe(np.column_stack([major + minor * np.cos(angle), minor * np.sin(angle)]), segments, loop=True)


def rod(radius, length, segments=32):
    return lathe([(0, -length / 2), (radius, -length / 2), (radius, length / 2), (0, length / 2)], segments)


def sleeve(inner, outer, length, segments=32):
    profile = [(inner, -length / 2), (outer, -length / 2), (outer, length / 2), (inner, length / 2)]
    return lathe(profile, segments, loop=True)


def bowl(radius=1.0, thickness=0.05, segments=32):
    """Open upward, with its rim at z = 0."""
    angle = np.linspace(0, np.pi / 2, 9)
    arc = np.column_stack([np.sin(angle), -np.cos(angle)])
    return lathe(np.vstack([radius * arc, (radius - thickness) * arc[::-1]]), segments)


def joined(*meshes):
    starts = np.cumsum([0] + [len(vertices) for vertices, _ in meshes])
    return np.vstack([m[0] for m in meshes]), np.vstack(
        [m[1] + s for m, s in zip(meshes, starts, strict=False)]
    )


def pinned(*depths):
    """A slab with a row of pins that stand so deep in it."""
    pins = (box(0.4, (x - 1, -1.4, 0.2 - depth)) for x, depth in enumerate(depths))
    return joined(box((6, 6, 2), (0, 0, -1)), *pins)


def inside_out(mesh):
    return mesh[0], mesh[1][:, ::-1]


def without(mesh, faces):
    return mesh[0], np.delete(mesh[1], faces, axis=0)


def moved(mesh, matrix):
    return mesh[0] @ matrix[:3, :3].T + matrix[:3, 3], mesh[1]


def split(mesh):
    return mesh[0][mesh[1].ravel()], np.arange(mesh[1].size).reshape(-1, 3)


def welded(mesh):
    vertices, index = np.unique(mesh[0].round(9) + 0.0, axis=0, return_inverse=True)
    return vertices, index.ravel()[mesh[1]]


def some_flipped(mesh, seed=0):
    flip = np.random.default_rng(seed).random(len(mesh[1])) < 0.35
    return mesh[0], np.where(flip[:, None], mesh[1][:, ::-1], mesh[1])


def subdivided(mesh, times=1):
    for _ in range(times):
        a, b, c = mesh[0][mesh[1].T]
        ab, bc, ca = (a + b) / 2, (b + c) / 2, (c + a) / 2
        corners = np.stack([a, ab, ca, ab, b, bc, ca, bc, c, ab, bc, ca], axis=1).reshape(-1, 3)
        mesh = corners, np.arange(len(corners)).reshape(-1, 3)
    return mesh


def pose(location=(0, 0, 0), degrees=(0, 0, 0), scale=1.0):
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_euler("xyz", degrees, degrees=True).as_matrix() * scale
    matrix[:3, 3] = location
    return matrix


def random_pose(random, spread=1.0):
    return pose(random.uniform(-spread, spread, 3), random.uniform(-180, 180, 3))


def body(name, mesh, matrix=None, **options):
    return core.Body(name, core.Mesh(*mesh), np.eye(4) if matrix is None else matrix, **options)


def pushed(original, shift):
    return replace(original, matrix=pose(shift) @ original.matrix)


def verdict(first, second, tolerance=0.001, clearance=0.0):
    findings = core.scan([first, second], tolerance, clearance)
    return findings[0].verdict if findings else "apart"
