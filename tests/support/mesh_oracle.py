"""Brute-force answers for small meshes, by methods that the product does not use."""

import numpy as np
from scipy.optimize import nnls


def world_triangles(body):
    return (body.shape.vertices @ body.matrix[:3, :3].T + body.matrix[:3, 3])[body.shape.triangles]


def winding(triangles, points):
    """The solid angle of the triangles round each point, in whole turns (Van Oosterom and Strackee)."""
    a, b, c = np.moveaxis(triangles[None] - points[:, None, None], 2, 0)
    la, lb, lc = (np.linalg.norm(v, axis=-1) for v in (a, b, c))
    below = la * lb * lc + (a * b).sum(-1) * lc + (b * c).sum(-1) * la + (c * a).sum(-1) * lb
    return np.arctan2((a * np.cross(b, c)).sum(-1), below).sum(axis=1) / (2 * np.pi)


def hull_distance(first, second):
    """Between the convex hulls of two point sets, as non-negative least squares over their differences."""
    differences = (first[:, None] - second).reshape(-1, 3)
    weights, _ = nnls(np.vstack([differences.T, np.ones(len(differences))]), np.array([0.0, 0, 0, 1]))
    return np.linalg.norm(weights @ differences) / weights.sum()


def distance(first, second):
    """Between two sets of triangles, or of points given as (n, 1, 3)."""
    apart = np.maximum(first.min(1)[:, None] - second.max(1), second.min(1) - first.max(1)[:, None]).clip(0)
    at_least, best = np.linalg.norm(apart, axis=-1), np.inf
    for i, j in zip(*np.unravel_index(np.argsort(at_least, axis=None), at_least.shape), strict=True):
        if at_least[i, j] >= best or best < 1e-12:
            break
        best = min(best, hull_distance(first[i], second[j]))
    return best


def point_distance(triangles, point):
    return distance(triangles, point[None, None])
