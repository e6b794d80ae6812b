"""USD: its unit on every Blender, and paths that the USD library stumbles over."""

import re
import shutil
import zipfile
from importlib import import_module
from pathlib import Path
from typing import Any

import bpy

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
        model.run(importer, path, apply_unit_conversion_scale=not model.has_unit)
        return
    unit = 1.0 if model.has_unit else _metres_per_unit(path)
    model.is_unit_known = unit is not None
    model.run(importer, path, scale=unit or 1.0)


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
