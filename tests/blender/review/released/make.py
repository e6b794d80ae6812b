"""Writes the other files of this folder. Run it here with release 0.1.0 and the bpy module of Blender 4.2."""

import os
import subprocess
import sys

import bpy

import elbowroom


def cube(name, location, scale=(1, 1, 1)):
    bpy.ops.mesh.primitive_cube_add(size=1, location=location, scale=scale)
    bpy.context.object.name = name
    return bpy.context.object


def rocks(places):
    field = bpy.data.objects.new("Field", bpy.data.meshes.new("Field"))
    field.data.from_pydata(places, [], [])
    bpy.context.scene.collection.objects.link(field)
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for side in "INPUT", "OUTPUT":
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    on_points = tree.nodes.new("GeometryNodeInstanceOnPoints")
    tree.links.new(tree.nodes.new("NodeGroupInput").outputs[0], on_points.inputs["Points"])
    tree.links.new(tree.nodes.new("GeometryNodeMeshCube").outputs["Mesh"], on_points.inputs["Instance"])
    tree.links.new(on_points.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
    field.modifiers.new("Scatter", "NODES").node_group = tree


bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
elbowroom.register()
cube("Wall", (12, 0, 0), (30, 1, 3)), cube("Post", (20, 0.8, 0)), cube("Cap", (24, 0.8, 0))
rocks([(4, 0.8, 0), (12, 0.8, 0)])
crates = bpy.data.collections.new("Crates")
bpy.context.scene.collection.children.link(crates)
for x in 0, 0.5:
    crates.objects.link(cube("Crate", (x, 9, 0)))
ops = bpy.ops.elbowroom
ops.scan()
ops.accept_finding(a="Wall", b="Field #1", note="first rock")
ops.accept_finding(a="Wall", b="Post", note="용접")
ops.ignore_objects(object="Cap")
ops.ignore_collections(collection_a="Crates", collection_b="Crates")
bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath("reviewed.blend"), compress=True, copy=True)
elbowroom.unregister()
command = [sys.executable, "-c", "from elbowroom.blender_addon.cli import main; main()", "check"]
for model in "reviewed.blend", "set.usda":
    subprocess.run([*command, model, "--report", model.split(".")[0] + ".json"], check=False)
