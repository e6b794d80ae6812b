"""Building and measuring Blender meshes in tests of sculpting, without the add-on's own readers."""

import bpy
import numpy as np
from scipy.spatial import cKDTree

from support.clash_scenes import link, object_of
from support.shared import shared_file

UP = np.array([0, 0, 1.0])


def activate(obj, *also):
    for each in bpy.context.view_layer.objects:
        each.select_set(each in (obj, *also))
    bpy.context.view_layer.objects.active = obj
    return obj


def mesh_object(vertices, faces, name="Mesh"):
    return activate(object_of(name, vertices, faces))


def import_model(name):
    bpy.ops.import_scene.gltf(filepath=str(shared_file(f"models/{name}")))
    return activate(
        max((o for o in bpy.data.objects if o.type == "MESH"), key=lambda o: len(o.data.vertices))
    )


def values(items, field="co", width=3):
    flat = np.empty(len(items) * width, np.float32)
    items.foreach_get(field, flat)
    return flat.reshape(-1, width).astype(float)


def shown(obj):
    """The evaluated vertices, in world space."""
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    matrix = np.array(evaluated.matrix_world)
    return values(evaluated.data.vertices) @ matrix[:3, :3].T + matrix[:3, 3]


def key_of(obj, name):
    return obj.data.shape_keys.key_blocks[name]


def offsets(obj, name):
    key = key_of(obj, name)
    return values(key.data) - values(key.relative_key.data)


def add_key(obj, name, shift, value=0.0):
    if not obj.data.shape_keys:
        obj.shape_key_add(name="Basis")
    key = obj.shape_key_add(name=name, from_mix=False)
    key.data.foreach_set("co", (values(key.data) + shift).ravel())
    key.value = value
    return key


def nearest(points, point):
    return int(np.linalg.norm(points - point, axis=1).argmin())


def pull(obj, near, by=UP, radius=0.5, **options):
    """Grab the displayed vertex nearest a point. Returns it, and every displayed vertex's move."""
    before = shown(obj)
    vertex = nearest(before, near)
    result = bpy.ops.elbowroom.grab_vertex(
        location=near, target=before[vertex] + by, radius=radius, **options
    )
    assert result == {"FINISHED"}
    return vertex, shown(obj) - before


def copies(points, distance=1e-6):
    """Pairs of vertices that coincide, as two arrays."""
    return cKDTree(points).query_pairs(distance * np.ptp(points, axis=0).max(), output_type="ndarray").T


def rig(obj):
    """Skin a mesh to two bones, blending along X, and pose them."""
    armature = link(bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig")))
    activate(armature)
    bpy.ops.object.mode_set(mode="EDIT")
    for name in "AB":
        armature.data.edit_bones.new(name).tail = (0, 1, 0)
    bpy.ops.object.mode_set(mode="OBJECT")
    first, second = (obj.vertex_groups.new(name=name) for name in "AB")
    for vertex in obj.data.vertices:
        share = min(max((vertex.co.x + 1) / 2, 0), 1)
        first.add([vertex.index], 1 - share, "REPLACE")
        second.add([vertex.index], share, "REPLACE")
    armature.pose.bones["A"].rotation_quaternion = (0.9, 0.3, 0.1, 0.3)
    armature.pose.bones["B"].rotation_quaternion = (0.7, 0.5, -0.4, 0.2)
    armature.pose.bones["B"].scale = (1.5, 1, 0.8)
    obj.modifiers.new("Armature", "ARMATURE").object = armature
    activate(obj)
    return armature


def state(obj):
    """Everything that a cancelled or refused edit must leave alone, in a form that `==` compares."""
    mesh = obj.data
    blocks = mesh.shape_keys.key_blocks if mesh.shape_keys else []
    return (
        values(mesh.vertices).tobytes(),
        [(k.name, k.value, k.mute, k.slider_min, k.slider_max, values(k.data).tobytes()) for k in blocks],
        obj.active_shape_key_index,
        [(modifier.name, modifier.show_viewport) for modifier in obj.modifiers],
        [len(data) for data in (bpy.data.objects, bpy.data.meshes, bpy.data.shape_keys)],
    )
