"""A figure and clothes for it as (vertices, triangles), and independent measures of a fit."""

import numpy as np

from elbowroom import core
from elbowroom.core.deform import Garment
from support import meshes
from support.mesh_oracle import distance, winding


def tube(radius, length, segments=24, rows=12):
    return meshes.lathe([(radius, z) for z in np.linspace(-length / 2, length / 2, rows)], segments)


def tube_with_a_roll(radius, length):
    """It stands out by 0.035 round its middle."""
    heights = np.linspace(-length / 2, length / 2, 15)
    return meshes.lathe([(radius + 0.035 * np.exp(-((16 * z) ** 2)), z) for z in heights], 20)


def trunk(radius=0.15, length=0.9, segments=24, rows=10):
    """A closed tube."""
    heights = np.linspace(-length / 2, length / 2, rows)
    return meshes.welded(
        meshes.lathe([(0, heights[0]), *((radius, z) for z in heights), (0, heights[-1])], segments)
    )


def as_displayed(mesh):
    """A garment with no modifiers."""
    follow = np.broadcast_to(np.eye(3), (1, len(mesh[0]), 3, 3))
    return Garment(mesh[0][None], mesh[1], follow, lambda offsets: core.Mesh(mesh[0] + offsets, mesh[1]))


def shifted(mesh, by):
    return mesh[0] + by, mesh[1]


def part(mesh, kept):
    """The faces whose vertices are all kept."""
    used, faces = np.unique(mesh[1][kept[mesh[1]].all(axis=1)], return_inverse=True)
    return mesh[0][used], faces.reshape(-1, 3)


def inflated(mesh, by):
    a, b, c = mesh[0][mesh[1].T]
    normals = np.zeros_like(mesh[0])
    np.add.at(normals, mesh[1], np.cross(b - a, c - a)[:, None])
    return mesh[0] + by * normals / np.linalg.norm(normals, axis=1, keepdims=True), mesh[1]


def thickened(mesh, by):
    """As the Solidify modifier would, outward."""
    count, edges = len(mesh[0]), mesh[1][:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    tail, head = edges[~np.isin(edges @ [count, 1], edges @ [1, count])].T
    hem = np.array([head, tail, tail + count, head, tail + count, head + count]).T.reshape(-1, 3)
    return np.vstack([inflated(mesh, by)[0], mesh[0]]), np.vstack([mesh[1], mesh[1][:, ::-1] + count, hem])


def torso_shirt(body, ease=0.008, sleeves=0.17):
    """Cut from the MakeHuman figure, out to `sleeves` from its middle."""
    body = meshes.welded(body)
    x, _, z = body[0].T
    return part(inflated(body, ease), (z > 0.08) & (z < 0.58) & (abs(x) < sleeves))


def samples(mesh, count=6, seed=0):
    """The vertices, and random points on each face."""
    weights = np.random.default_rng(seed).dirichlet([0.7] * 3, (len(mesh[1]), count))
    return np.vstack([mesh[0], (weights @ mesh[0][mesh[1]]).reshape(-1, 3)])


def share_inside(mesh, solid):
    return np.mean(abs(winding(solid[0][solid[1]], mesh[0])) > 0.5)


def gap_between(first, second):
    """Exact, for small meshes."""
    return distance(first[0][first[1]], second[0][second[1]])


def strain(mesh, moves):
    """The most that two neighbours' moves differ, as a share of the edge between them."""
    tail, head = mesh[1].ravel(), np.roll(mesh[1], 1, axis=1).ravel()
    lengths = np.linalg.norm(mesh[0][tail] - mesh[0][head], axis=1)
    return (np.linalg.norm(moves[tail] - moves[head], axis=1) / np.maximum(lengths, 1e-9)).max()
