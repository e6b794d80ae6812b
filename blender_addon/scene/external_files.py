"""Files outside the .blend that hold shapes or motion. Without one, Blender carries on in silence."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy


def missing_files() -> Iterator[tuple[Any, str]]:
    """Each data block that lacks its file, with words that complete a sentence about it."""
    for cache in bpy.data.cache_files:
        paths = [_at_this_frame(cache) if cache.is_sequence else cache.filepath]
        paths += [layer.filepath for layer in cache.layers if not layer.hide_layer]
        yield from _absent(cache, *paths)
    for block in (*bpy.data.fonts, *bpy.data.volumes, *_shaping_images()):
        if not block.packed_file and block.filepath not in ("", "<builtin>"):
            yield from _absent(block, block.filepath)
    scene: Any = bpy.context.scene
    has_caches = bool(bpy.data.cache_files)
    for obj in bpy.data.objects:
        for modifier in obj.modifiers:
            if modifier.show_viewport:
                yield from _of_modifier(obj, modifier)
        if has_caches:
            yield from _not_in_cache(obj)
    world = scene.rigidbody_world
    if world and world.enabled and world.collection and _has_lost_frames(scene, world.point_cache):
        yield from ((obj, _LOST_BAKE) for obj in world.collection.all_objects)


_LOST_BAKE = "has a simulation that was baked to disk, and its files were not found"


def _absolute(block: Any, path: str) -> str:
    return bpy.path.abspath(path, library=block.library)


def _absent(block: Any, *paths: str) -> Iterator[tuple[Any, str]]:
    for path in paths:
        if not os.path.exists(_absolute(block, path)):
            yield block, f"needs {path or 'a file'}, and that was not found"


def _at_this_frame(cache: Any) -> str:
    """In a sequence, the last number of the file's name is the frame."""
    assert bpy.context.scene
    frame = int(cache.frame) if cache.override_frame else bpy.context.scene.frame_current
    return re.sub(r"\d+(?=\.\w+$)", lambda digits: f"{frame:0{len(digits[0])}}", cache.filepath)


def _shaping_images() -> list[Any]:
    """The images that a modifier may read. Those that only materials use change no shape."""
    if not (bpy.data.textures or any(tree.type == "GEOMETRY" for tree in bpy.data.node_groups)):
        return []
    images = [image for image in bpy.data.images if image.source in {"FILE", "SEQUENCE", "MOVIE"}]
    users = bpy.data.user_map(subset=images, value_types={"TEXTURE", "NODETREE", "OBJECT"})
    return [image for image in images if users[image]]


def _of_modifier(obj: Any, modifier: Any) -> Iterator[tuple[Any, str]]:
    match modifier.type:
        case "MESH_CACHE" if modifier.filepath:
            yield from _absent(obj, modifier.filepath)
        case "MULTIRES" if modifier.is_external:
            yield from _absent(obj, modifier.filepath)
        case "OCEAN" if modifier.is_cached:
            yield from _absent(obj, modifier.filepath)
        case "FLUID" if modifier.fluid_type == "DOMAIN":
            domain = modifier.domain_settings
            if domain.domain_type == "LIQUID" and (
                domain.has_cache_baked_data or domain.has_cache_baked_mesh
            ):
                yield from _absent(obj, domain.cache_directory)
        case "CLOTH" | "SOFT_BODY" | "PARTICLE_SYSTEM":
            if _has_lost_frames(obj, getattr(modifier, "particle_system", modifier).point_cache):
                yield obj, _LOST_BAKE
        case "NODES":
            # From Blender 4.3. This is how an Import node tells of a file that it could not read.
            for warning in getattr(modifier, "node_warnings", ()):
                if warning.type == "ERROR":
                    yield obj, f"has an error in its Geometry Nodes: {warning.message}"


def _has_lost_frames(owner: Any, cache: Any) -> bool:
    if cache.use_external:
        folder = Path(_absolute(owner, cache.filepath))
    elif cache.use_disk_cache and cache.is_baked and bpy.data.filepath:
        is_linked = owner.library and cache.use_library_path
        blend = Path(bpy.path.abspath(owner.library.filepath) if is_linked else bpy.data.filepath)
        folder = blend.with_name(f"blendcache_{blend.stem}")
    else:
        return False
    stem = cache.name or ("" if cache.use_external else owner.name.encode().hex())
    # Blender spells the owner's name in hexadecimal, and pads bytes over 127 on some systems.
    pattern = re.escape(stem) if cache.name or owner.name.isascii() else ""
    return not any(re.match(pattern, file.name, re.IGNORECASE) for file in folder.glob("*.bphys"))


def _not_in_cache(obj: Any) -> Iterator[tuple[Any, str]]:
    """An Alembic or USD file that is there may be damaged, or may have been written again without this."""
    readers = [each for each in obj.modifiers if each.type == "MESH_SEQUENCE_CACHE" and each.show_viewport]
    readers += [each for each in obj.constraints if each.type == "TRANSFORM_CACHE" and each.enabled]
    for reader in readers:
        cache = reader.cache_file
        if not (cache and reader.object_path and os.path.exists(_absolute(cache, cache.filepath))):
            continue
        if cache.object_paths and not (cache.filepath.lower().endswith(".abc") or obj.visible_get()):
            continue  # USD's prototypes, which only instances show, are not listed.
        # Blender lists only a file's shapes and leaves, and a transform may be read from above them.
        wanted = reader.object_path.rstrip("/") + "/"
        if not any(f"{each.path}/".startswith(wanted) for each in cache.object_paths):
            yield obj, f"needs {reader.object_path} from {cache.filepath}, and that could not be read"
