"""Which importer reads which file."""

import locale
import os
from collections.abc import Callable

import bpy

from .fbx import import_fbx
from .gltf import import_gltf
from .importing import Import
from .obj import import_obj
from .plain_bounds import mark_plain_bounds
from .ply import import_ply
from .stl import import_stl
from .usd import import_usd

TIMED_IN_SECONDS = (".glb", ".gltf", ".abc")


def _open_blend(model: Import) -> None:
    # The active view layer is saved with the UI.
    model.run(bpy.ops.wm.open_mainfile, load_ui=True, use_scripts=False)


def _import_alembic(model: Import) -> None:
    if not bpy.app.build_options.alembic:  # type: ignore[attr-defined]
        raise ValueError("this Blender was built without Alembic")
    model.run(bpy.ops.wm.alembic_import, as_background_job=False)


IMPORTERS: dict[str, Callable[[Import], None]] = {
    ".blend": _open_blend,
    ".glb": import_gltf,
    ".gltf": import_gltf,
    ".obj": import_obj,
    ".stl": import_stl,
    ".ply": import_ply,
    ".fbx": import_fbx,
    ".abc": _import_alembic,
    **dict.fromkeys((".usd", ".usda", ".usdc", ".usdz"), import_usd),
}


def load(model: Import, fps: int) -> None:
    """Replace the open file with the model. `fps` serves a file that has no frame rate of its own.

    Raises ValueError, whose message is only the cause.
    """
    suffix = model.path.suffix.lower()
    if os.name == "nt":  # USD hands paths in UTF-8 to the C library, which takes them in this encoding.
        locale.setlocale(locale.LC_CTYPE, ".UTF8")
    try:
        with model.path.open("rb") as file:
            if suffix not in IMPORTERS:
                raise ValueError(f"a model's name must end in one of {' '.join(IMPORTERS)}")
            if not file.read(1):
                raise ValueError("the file is empty")
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        assert bpy.context.scene and bpy.context.scene.render
        bpy.context.scene.render.fps = fps
        IMPORTERS[suffix](model)
    except OSError as error:
        raise ValueError(error.strerror) from error
    except RuntimeError as error:
        raise ValueError(_cause(error)) from error
    if suffix != ".blend":
        mark_plain_bounds(model)


def _cause(error: Exception) -> str:
    """Blender puts each of an importer's reports in the message, or a whole traceback."""
    lines = [line for line in str(error).splitlines() if line and not line.startswith((" ", "Location:"))]
    return lines[-1 if "Traceback" in lines[0] else 0].removeprefix("Error: ")
