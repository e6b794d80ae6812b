"""Measures of a fix over frames that use none of the add-on's code."""

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree
from scipy.spatial import cKDTree

from support.animations import go_to
from support.sculpting import shown, values


def played(obj, moments):
    """The displayed vertices at each moment."""
    return np.array([go_to(moment) or shown(obj) for moment in moments])


def _triangles(obj):
    mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    return values(mesh.loop_triangles, "vertices").astype(int)


def tree(obj):
    return BVHTree.FromPolygons(shown(obj).tolist(), _triangles(obj).tolist())


def clipping_moments(obj, others, moments):
    return [at for at in moments if go_to(at) or any(tree(obj).overlap(tree(each)) for each in others)]


def self_crossings(obj):
    """How many pairs of faces cross that have no corner in common, with seams sewn up."""
    points, triangles = shown(obj), _triangles(obj)
    first = np.array([min(near) for near in cKDTree(points).query_ball_point(points, 1e-6)])
    corners = [set(face) for face in first[triangles].tolist()]
    return sum(not corners[a] & corners[b] for a, b in tree(obj).overlap(tree(obj)) if a < b)
