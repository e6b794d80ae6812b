"""Whether an object still moves as it did, found without changing the frame.

Its fingerprint covers what its motion is worked out from: its settings, keys, strips and drivers, and those
of every data-block that these point to. An animated value is left out, since it follows the frame. So are
names, and settings at their defaults, which lets another version of Blender add some.
"""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any

import bmesh
import bpy
import numpy as np

from ..fields import positions, read
from ..objects import HOLLOW_MARK
from .clips import Channels
from .curves import animations, curves_of, playing_strips, split_path

_TRANSFORM = (
    "location",
    "rotation_mode",
    "rotation_euler",
    "rotation_quaternion",
    "rotation_axis_angle",
    "scale",
)
# Of these types only the named properties count. Of any other, all do but `_IGNORED`.
_COUNTED = {
    "Object": (
        *_TRANSFORM,
        *("delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale"),
        *("parent", "parent_type", "parent_bone", "parent_vertices", "matrix_parent_inverse"),
        *(
            "data",
            "modifiers",
            "constraints",
            "pose",
            "hide_viewport",
            "instance_type",
            "instance_collection",
        ),
        *("rigid_body", "rigid_body_constraint"),
    ),
    "Pose": ("bones",),
    "PoseBone": (*_TRANSFORM, "constraints"),
    "Armature": ("bones", "pose_position"),
    "Bone": ("matrix_local", "length", "use_deform", "use_inherit_rotation", "inherit_scale"),
    "Mesh": ("shape_keys",),
    "ShapeKey": ("value", "mute", "vertex_group", "slider_min", "slider_max"),
    "Collection": ("all_objects", "instance_offset"),
    "NodeLink": ("is_muted",),
    "PointCache": ("frame_start", "frame_end"),
    "CacheFile": ("frame_offset", "override_frame", "frame", "scale"),
    "AnimData": ("use_nla", "action_influence", "action_blend_type", "action_extrapolation", "nla_tracks"),
    "NlaTrack": ("mute", "is_solo", "strips"),
    "NlaStrip": (
        *("frame_start", "frame_end", "action_frame_start", "action_frame_end", "scale", "repeat", "mute"),
        *("blend_type", "blend_in", "blend_out", "extrapolation", "use_reverse", "modifiers", "strips"),
        *("use_animated_influence", "use_animated_time", "use_animated_time_cyclic"),
    ),
    "FCurve": ("data_path", "array_index", "mute", "extrapolation", "modifiers", "driver"),
    "Driver": ("type", "expression", "variables"),
    "Scene": ("gravity", "use_gravity"),
    "Curves": (),
    "PointCloud": (),
    "Camera": (),
    "Light": (),
}
_IGNORED = (
    *(
        "rna_type",
        "name",
        "animation_data",
        "select",
        "active",
        "is_active",
        "show_expanded",
        "open_",
        "panel",
    ),
    *("hide", "texspace", "use_pin", "bl_", "interface", "internal_links", "particles", "child_particles"),
)
_NODE_LOOKS = ("location", "width", "height", "label", "color", "use_custom_color", "parent", "show_")
_SHAPING = (
    *(bpy.types.Object, bpy.types.Collection, bpy.types.Mesh, bpy.types.Curve, bpy.types.Key),
    *(bpy.types.Armature, bpy.types.Lattice, bpy.types.MetaBall, bpy.types.GeometryNodeTree),
    *(bpy.types.Texture, bpy.types.ParticleSettings, bpy.types.CacheFile),
)
_SIMULATIONS = {"CLOTH", "SOFT_BODY"}
_MOST_WEIGHED = 5000  # Vertices. Blender gives weights only one by one, so a larger mesh is sampled.


def animated_objects(in_clips: Iterable[Any] = ()) -> set[int]:
    """Those that depend on a key, a driver or a simulation, or on one of these data-blocks."""
    front = [
        block
        for block, _, animation in animations()
        if isinstance(block, _SHAPING) and next(_curves(animation), None)
    ]
    front += [obj for obj in bpy.data.objects if _is_simulated(obj)] + list(in_clips)
    users: Any = bpy.data.user_map() if front else {}
    found = set(front)
    for block in front:
        new = {user for user in users.get(block, ()) if isinstance(user, _SHAPING)} - found
        found |= new
        front += new
    return {block.session_uid for block in found if isinstance(block, bpy.types.Object)}


def motion_fingerprints(uids: Collection[int], in_clips: Channels) -> Iterator[tuple[int, str]]:
    """For those that are in the view layer and can show geometry. Go on only while nothing is edited.

    For the data-blocks `in_clips`, those channels are the animated ones, and no key or strip counts.
    """
    context: Any = bpy.context
    blocks = cache(lambda block: _Block(block, in_clips.get(block)))

    @cache
    def with_all_used(start: Any) -> bytes:
        front, found = [start], {start}
        for block in front:
            front += blocks(block).used - found
            found |= blocks(block).used
        return _digest(sorted(blocks(block).digest for block in found))

    speed = context.scene.render.frame_map_old / context.scene.render.frame_map_new
    for obj in list(context.view_layer.objects):
        if obj and obj.session_uid in uids and _may_show_geometry(obj):
            own = blocks(obj)
            is_shown = not obj.hide_get() if own.is_animated(obj, "hide_viewport") else obj.visible_get()
            values = own.digest, is_shown, bool(obj.get(HOLLOW_MARK)), speed
            yield obj.session_uid, _digest([*values, *sorted(map(with_all_used, own.used))]).hex()


class _Block:
    """A data-block's own digest, and the data-blocks that it uses."""

    def __init__(self, block: Any, in_clips: Iterable[tuple[str, int]] | None) -> None:
        self.used: set[Any] = set()
        self._visited: set[tuple[int, str]] = set()
        self._animated: dict[tuple[int, str], set[int]] = {}  # By address and property: the array's indices.
        animation = getattr(block, "animation_data", None)
        curves = list(_curves(animation) if in_clips is None else animation.drivers) if animation else []
        for path, array_index in (
            *((each.data_path, each.array_index) for each in curves),
            *(in_clips or ()),
        ):
            if steps := split_path(path):
                start, attribute, custom, index = steps
                with suppress(ValueError, AttributeError):  # A curve outlives what it was for.
                    owner = block.path_resolve(start) if start else block
                    key = owner.as_pointer(), attribute or custom or index
                    self._animated.setdefault(key, set()).add(array_index)
        values = [*self._values(block), *(self._values(animation) if curves and in_clips is None else ())]
        self.digest = _digest(values + sorted(_digest(self._values(curve)) for curve in curves))

    def is_animated(self, struct: Any, name: str) -> bool:
        return (struct.as_pointer(), name) in self._animated

    def _values(self, struct: Any) -> Iterator[object]:
        if (key := (struct.as_pointer(), struct.bl_rna.identifier)) in self._visited:
            return
        self._visited.add(key)
        yield key[1]
        for name, kind, default in _properties(struct.__class__):
            value = getattr(struct, name)
            if kind == "COLLECTION":
                for item in value:
                    yield from self._pointed_to(item)
            elif kind == "POINTER":
                yield from self._pointed_to(value)
            else:
                yield from self._setting(struct, name, value, default)
        yield from self._custom_values(struct)
        yield from self._bulk_values(struct)

    def _pointed_to(self, value: Any) -> Iterator[object]:
        if isinstance(value, bpy.types.ID):
            if isinstance(value, (*_SHAPING, bpy.types.Scene)):
                self.used.add(value)
        elif value is not None:
            yield from self._values(value)

    def _setting(self, struct: Any, name: str, value: Any, default: object = None) -> Iterator[object]:
        value = _plain(value)
        if indices := self._animated.get((struct.as_pointer(), name)):
            if isinstance(value, tuple):
                yield name, [each for index, each in enumerate(value) if index not in indices]
        elif value != default:
            yield name, value

    def _custom_values(self, struct: Any) -> Iterator[object]:
        """Drivers read custom properties, and a nodes modifier keeps its inputs in them."""
        if not isinstance(struct, bpy.types.ID | bpy.types.PoseBone | bpy.types.NodesModifier):
            return
        items: list[Any] = []
        with suppress(TypeError):  # Where a modifier's inputs are ordinary properties, it has no others.
            items = sorted(struct.items())
        for name, value in items:
            if isinstance(value, bpy.types.ID):
                yield from self._pointed_to(value)
            elif isinstance(value, int | float) or hasattr(value, "to_list"):
                yield from self._setting(struct, name, value)

    def _bulk_values(self, struct: Any) -> Iterator[object]:
        """What is too large to go through property by property, or is not a property at all."""
        block: Any = struct
        if isinstance(struct, bpy.types.FCurve):
            for name in "co", "handle_left", "handle_right":
                yield read(block.keyframe_points, name, np.float32, 2)
            for name in "back", "amplitude", "period":
                yield read(block.keyframe_points, name, np.float32)
            for name in "interpolation", "easing":
                yield read(block.keyframe_points, name, np.int32)
            yield read(block.sampled_points, "co", np.float32, 2)
        elif isinstance(struct, bpy.types.Mesh):
            yield from _mesh_values(block)
        elif isinstance(struct, bpy.types.ShapeKey):
            yield read(block.data, "co", np.float32, 3)
        elif isinstance(struct, bpy.types.NodeLink):
            yield block.from_socket.path_from_id(), block.to_socket.path_from_id()
        elif isinstance(struct, bpy.types.Object) and _is_simulated(block):
            self.used.update(_obstacles(block))


@cache
def _properties(struct_type: Any) -> list[tuple[str, str, object]]:
    """The name, kind and default of each property that counts."""
    rna = struct_type.bl_rna
    counted = next(
        (_COUNTED[each.__name__] for each in struct_type.__mro__ if each.__name__ in _COUNTED), None
    )
    if counted is not None:
        return [(name, rna.properties[name].type, None) for name in counted]  # Versions differ in defaults.
    ignored = _IGNORED + _NODE_LOOKS * issubclass(struct_type, bpy.types.Node)
    common = bpy.types.ID.bl_rna.properties if issubclass(struct_type, bpy.types.ID) else ()
    return [
        (each.identifier, each.type, _default(each))
        for each in sorted(rna.properties, key=lambda each: each.identifier)
        if not (each.identifier.startswith(ignored) or each.identifier in common)
        and (not each.is_readonly or each.type in ("POINTER", "COLLECTION"))
    ]


def _default(rna: Any) -> object:
    if rna.type in ("POINTER", "COLLECTION") or (rna.type == "ENUM" and rna.is_enum_flag):
        return None
    return _plain(rna.default_array if getattr(rna, "is_array", False) else rna.default)


def _plain(value: Any) -> object:
    if isinstance(value, set):
        return sorted(value)
    is_array = hasattr(value, "__len__") and not isinstance(value, str | bytes)
    return tuple(np.ravel(value).tolist()) if is_array else value


def _mesh_values(mesh: Any) -> Iterator[object]:
    if mesh.is_editmode:  # The mesh itself is not written until Edit Mode is left.
        edited = bmesh.from_edit_mesh(mesh)
        yield np.array([vertex.co for vertex in edited.verts], np.float32)
        yield len(edited.faces)
    else:
        yield positions(mesh)
        yield len(mesh.polygons)
    vertices = mesh.vertices
    sampled = range(0, len(vertices), len(vertices) // _MOST_WEIGHED + 1)
    if any(vertices[index].groups for index in sampled[:: len(sampled) // 50 + 1]):
        yield [(each.group, each.weight) for index in sampled for each in vertices[index].groups]


def _curves(animation: Any) -> Iterator[Any]:
    """Those that play."""
    yield from curves_of(animation)
    yield from animation.drivers
    for strip in playing_strips(animation):
        yield from curves_of(strip)
        yield from strip.fcurves


def _is_simulated(obj: Any) -> bool:
    is_dynamic = obj.rigid_body and obj.rigid_body.type == "ACTIVE"
    return bool(is_dynamic) or any(modifier.type in _SIMULATIONS for modifier in obj.modifiers)


def _obstacles(obj: Any) -> list[Any]:
    """What a simulated object can run into, and the scene for its gravity."""
    scene: Any = bpy.context.scene
    if obj.rigid_body and (world := scene.rigidbody_world):
        return list(filter(None, [scene, world.collection, world.constraints]))
    return [scene, *(each for each in scene.objects if any(m.type == "COLLISION" for m in each.modifiers))]


def _may_show_geometry(obj: Any) -> bool:
    is_bare = obj.type in ("ARMATURE", "CAMERA", "EMPTY", "LATTICE", "LIGHT", "LIGHT_PROBE", "SPEAKER")
    return not is_bare or obj.instance_type != "NONE" or any(each.type == "NODES" for each in obj.modifiers)


def _digest(values: Iterable[object]) -> bytes:
    digest = hashlib.sha256()
    for value in values:
        digest.update(value.tobytes() if isinstance(value, np.ndarray) else ascii(value).encode())
    return digest.digest()[:16]
