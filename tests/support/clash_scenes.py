"""Small Blender scenes, and scans of them as a script sees them."""

import json
import tempfile
from pathlib import Path

import bpy
import numpy as np


def add(operator, name, location=(0, 0, 0), **arguments):
    operator(location=location, **arguments)
    bpy.context.object.name = name
    return bpy.context.object


def cube(name, location=(0, 0, 0), size=2.0):
    return add(bpy.ops.mesh.primitive_cube_add, name, location, size=size)


def link(obj, collection=None):
    (collection or bpy.context.scene.collection).objects.link(obj)
    return obj


def object_of(name, vertices, faces=(), edges=(), location=(0, 0, 0)):
    """A new mesh object in the scene. Its faces may be of any sizes."""
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(np.asarray(vertices).tolist(), edges, [list(map(int, face)) for face in faces])
    obj = link(bpy.data.objects.new(name, mesh))
    obj.location = location
    return obj


def prism(name, outline, location=(0, 0, 0)):
    """It is 1 high, on an anticlockwise outline of (x, y)."""
    count = len(outline)
    sides = [(n, (n + 1) % count, (n + 1) % count + count, n + count) for n in range(count)]
    faces = [*sides, range(count - 1, -1, -1), range(count, 2 * count)]
    return object_of(name, [(x, y, z) for z in (0, 1) for x, y in outline], faces, location=location)


def linked_copy(obj, name, location):
    copy = link(obj.copy())
    copy.name, copy.location = name, location
    return copy


def collection_of(name, *objects, in_scene=True):
    collection = bpy.data.collections.new(name)
    for obj in objects:
        for old in obj.users_collection:
            old.objects.unlink(obj)
        link(obj, collection)
    if in_scene:
        bpy.context.scene.collection.children.link(collection)
    return collection


def instance(collection, name, location=(0, 0, 0)):
    empty = link(bpy.data.objects.new(name, None))
    empty.instance_type, empty.instance_collection, empty.location = "COLLECTION", collection, location
    return empty


def scatter(obj, source=None):
    """Geometry Nodes that put an object, or a 1 m cube, on each of `obj`'s vertices."""
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for side in "INPUT", "OUTPUT":
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    if source:
        info = tree.nodes.new("GeometryNodeObjectInfo")
        info.inputs["Object"].default_value, info.inputs["As Instance"].default_value = source, True
        shape = info.outputs["Geometry"]
    else:
        shape = tree.nodes.new("GeometryNodeMeshCube").outputs["Mesh"]
    on_points = tree.nodes.new("GeometryNodeInstanceOnPoints")
    tree.links.new(tree.nodes.new("NodeGroupInput").outputs[0], on_points.inputs["Points"])
    tree.links.new(shape, on_points.inputs["Instance"])
    tree.links.new(on_points.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
    obj.modifiers.new("Scatter", "NODES").node_group = tree
    return obj


def room_with_doorway(name):
    """A 6 m box of single faces, with one of its 96 missing."""
    room = cube(name, size=6)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.subdivide(number_cuts=3)
    bpy.ops.mesh.select_all(action="DESELECT")
    bpy.ops.object.mode_set(mode="OBJECT")
    room.data.polygons[0].select = True
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.delete(type="ONLY_FACE")
    bpy.ops.object.mode_set(mode="OBJECT")
    return room


def select(*objects):
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[-1] if objects else None


def report():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.json")
        assert bpy.ops.elbowroom.export_report(filepath=str(path)) == {"FINISHED"}
        return json.loads(path.read_text(encoding="utf-8"))


def scan(**arguments):
    assert bpy.ops.elbowroom.scan(**{"tolerance": 0.001} | arguments) == {"FINISHED"}
    return report()


def verdicts(document):
    """By the two names, in alphabetical order."""
    return {tuple(sorted((found["a"], found["b"]))): found["verdict"] for found in document["findings"]}


def our_handlers():
    """But for the two that bring findings back from a file and put them in it, which are always on."""
    lists = (getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers))
    handlers = (handler for each in lists if isinstance(each, list) for handler in each)
    ours = [handler for handler in handlers if "elbowroom" in handler.__module__]
    return [handler for handler in ours if handler.__name__ not in ("after_load", "before_save")]
