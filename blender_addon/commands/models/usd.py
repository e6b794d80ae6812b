"""USD: its unit on every Blender, the prim of each object, and files that the USD library stumbles over."""

import re
import shutil
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import bpy

from ....core.results import Label, without_repeats
from ...scene.objects import PRIM_MARK
from .importing import Import

_DEFAULT_UNIT = 0.01  # Metres, for a file that states none.


def import_usd(model: Import) -> None:
    if not bpy.app.build_options.usd:  # type: ignore[attr-defined]
        raise ValueError("this Blender was built without USD")
    path = model.path
    if path.suffix.lower() == ".usdz" and path.suffix != ".usdz":  # USD would not look inside it.
        path = shutil.copyfile(path, model.spare_path())
    importer: Any = bpy.ops.wm.usd_import
    if "apply_unit_conversion_scale" in importer.get_rna_type().properties:
        with _noting_paths(model.prim_paths):
            model.run(importer, path, apply_unit_conversion_scale=not model.has_unit)
    else:
        unit = 1.0 if model.has_unit else _metres_per_unit(path)
        model.is_unit_known = unit is not None
        model.run(importer, path, scale=unit or 1.0)
    model.prim_paths = model.prim_paths or _paths_by_parents()


def name_prims(paths: Mapping[str, str]) -> Callable[[str], str]:
    """Have objects go by their prims' paths where their names are not enough to find the prims.

    Returns what gives, for the name of a body, the one that it has by Blender's names for the objects.
    """
    shown = [obj for obj in bpy.data.objects if obj.name in paths and (obj.data or obj.instance_collection)]
    counts, names = Counter(without_repeats(obj.name) for obj in shown), {}
    for obj in shown:
        if counts[obj.name] != 1:
            obj[PRIM_MARK], names[paths[obj.name]] = paths[obj.name], obj.name

    def imported_as(name: str) -> str:
        stem, suffix = Label.of(name)
        return " > ".join(names.get(each, each) for each in str(stem).split(" > ")) + suffix

    return imported_as


@contextmanager
def _noting_paths(paths: dict[str, str]) -> Iterator[None]:
    """The importer tells a hook which prim each object is. Without USD for Python, a hook would crash it."""
    try:
        bpy.utils.expose_bundled_modules()
        import_module("pxr.Usd")
    except (AttributeError, ImportError):
        yield
        return

    class PrimPathHook(bpy.types.USDHook):
        bl_idname, bl_label = "elbowroom_prim_paths", "Elbow Room"

        @staticmethod
        def on_import(context: Any) -> bool:
            for path, blocks in context.get_prim_map().items():
                # What is instanced is named after its instancer, and a prototype's number would say nothing.
                text = re.sub(r"^/__Prototype_\d+/", "", str(path))
                paths.update((each.name, text) for each in blocks if isinstance(each, bpy.types.Object))
            return True

    bpy.utils.register_class(PrimPathHook)  # type: ignore[arg-type]
    try:
        yield
    finally:
        bpy.utils.unregister_class(PrimPathHook)  # type: ignore[arg-type]


def _paths_by_parents() -> dict[str, str]:
    """The importer leaves out an Xform that has a single shape in it, so such a path may keep its number."""

    def path(obj: Any) -> str:
        return (f"{path(obj.parent)}/" if obj.parent else "") + without_repeats(obj.name)

    paths = {obj.name: path(obj) for obj in bpy.data.objects}
    counts = Counter(paths.values())
    return {
        name: text if counts[text] == 1 else text + name.removeprefix(without_repeats(name))
        for name, text in paths.items()
    }


def _metres_per_unit(path: Path) -> float | None:
    """None for a binary file where Blender has no USD for Python, as its 4.2 module has not."""
    try:
        layers = import_module("pxr.Sdf")
    except ImportError:
        return _unit_in_text(path)
    try:
        root = layers.Layer.OpenAsAnonymous(str(path), True).pseudoRoot
    except Exception:  # The importer will give the cause.
        return None
    return float(root.GetInfo("metersPerUnit")) if root.HasInfo("metersPerUnit") else _DEFAULT_UNIT


def _unit_in_text(path: Path) -> float | None:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            text = archive.read(archive.namelist()[0])
    else:
        text = path.read_bytes()
    if not text.startswith(b"#usda"):
        return None
    stated = re.search(rb"(?m)^[^#\"\n]*\bmetersPerUnit\s*=\s*([-+.\deE]+)", text)
    return float(stated[1]) if stated else _DEFAULT_UNIT
