"""What a Blender user scripts today, and the outside models that it is timed on."""

import sys
from pathlib import Path

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

from elbowroom.blender_addon.commands.models.importers import load
from elbowroom.blender_addon.commands.models.importing import Import
from elbowroom.blender_addon.scene.bodies import read_bodies
from elbowroom.core import Body
from elbowroom.core.base import Floats, Ints, finish

Arrays = tuple[Floats, Ints]


def shared(name: str) -> Path:
    path = Path(__file__).resolve().parents[2] / "shared" / name
    if not path.exists():
        print(f"Skipped: this benchmark needs ../shared/{name}")
        sys.exit()
    return path


def placed(vertices: Floats, triangles: Ints, matrix: Floats) -> Arrays:
    return vertices @ matrix[:3, :3].T + matrix[:3, 3], triangles


def model_bodies(model: str) -> list[Body]:
    load(Import(shared(f"models/{model}")), 24)
    bodies = finish(read_bodies()).bodies
    bpy.ops.wm.read_homefile(use_empty=True)
    return bodies


def world_arrays(model: str) -> list[Arrays]:
    return [placed(body.shape.vertices, body.shape.triangles, body.matrix) for body in model_bodies(model)]


def bvh_script(objects: list[Arrays]) -> int:
    """A tree for each object, a filter by boxes, and an overlap of each pair that is left."""
    trees = [BVHTree.FromPolygons(v.tolist(), t.tolist(), all_triangles=True) for v, t in objects]
    low, high = np.array([v.min(axis=0) for v, _ in objects]), np.array([v.max(axis=0) for v, _ in objects])
    pairs = np.argwhere(np.triu(((low[:, None] <= high) & (high[:, None] >= low)).all(axis=2), 1))
    return sum(bool(trees[first].overlap(trees[second])) for first, second in pairs.tolist())
