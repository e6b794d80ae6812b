"""The model that a subcommand works on, and the options that describe it."""

import argparse
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bpy

from ..scene.animation.unkeyed import Values
from ..scene.reading import Skipped
from ..ui import units
from .arguments import checked_by
from .models.importers import IMPORTERS, TIMED_IN_SECONDS, load
from .models.importing import Import
from .terminal import silence

_USUAL_FPS = 24


@dataclass(frozen=True)
class Model:
    name: str
    scene: bpy.types.Scene
    missing: list[Skipped]  # What the importer could not find, or may have misread.
    notices: list[str]
    is_unit_known: bool = True
    prim_paths: Mapping[str, str] = field(default_factory=dict)
    neutral: Values | None = None  # For a `ClipPlayer`.

    @property
    def unit_text(self) -> str:
        if self.is_unit_known:
            return f"1 unit = {self.metres_per_unit:g} m"
        return "in the file's own unit, which this Blender cannot read; --unit names it"

    @property
    def metres_per_unit(self) -> float:
        return units.metres_per_unit(self.scene)

    def format_length(self, length: float) -> str:
        return units.format_length(length, self.scene)

    def parse_length(self, text: str) -> float:
        length = units.parse_length(text, self.metres_per_unit)
        if length and not self.is_unit_known:
            raise ValueError(f"this Blender cannot read the unit of {self.name}, so {text} needs --unit")
        return length


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help=" ".join(IMPORTERS))
    parser.add_argument(
        "--unit",
        type=checked_by(units.metres_in),
        help="what one unit of the model is, such as mm or in (default: what the file states, else m)",
    )


def open_model(
    options: argparse.Namespace, is_animated: bool = False, fps: int | None = None, by_clip: bool = False
) -> Model:
    """Load and evaluate the model. Its file is only read, and its scripts are not run."""
    path: Path = options.model
    is_in_seconds = path.suffix.lower() in TIMED_IN_SECONDS
    if fps and not is_in_seconds:
        raise ValueError(f"--fps is for files that have no frame rate: {' '.join(TIMED_IN_SECONDS)}")
    imported = Import(path.absolute(), bool(options.unit), is_animated, by_clip)
    with silence() as chatter:
        try:
            load(imported, fps or _USUAL_FPS)
        except ValueError as error:
            raise ValueError(f"cannot read {path}: {error}") from error
        scene = bpy.context.scene
        assert scene and scene.unit_settings
        if options.unit:
            units.set_unit(scene, units.metres_in(options.unit))
        elif not imported.is_unit_known:
            scene.unit_settings.system = "NONE"
        elif path.suffix.lower() != ".blend":
            scene.unit_settings.length_unit = "ADAPTIVE"  # type: ignore[assignment]
        bpy.context.evaluated_depsgraph_get()
        if not is_animated:
            _catch_up_simulation_nodes(scene)
    if lost := re.search(r"Invalid vertex index \S+ \(valid range.*?\)", "\n".join(chatter)):
        raise ValueError(f"cannot read {path}: the file is damaged: {lost[0]}")
    if is_animated and is_in_seconds:
        rate = f"{fps} fps" if fps else f"an assumed {_USUAL_FPS} fps; --fps sets another frame rate"
        imported.notices.append(f"The file is timed in seconds. Frames are counted at {rate}.")
    doubts = [Skipped(name, why, is_broken=True) for name, why in imported.doubts + _lost_usd_layers(chatter)]
    return Model(
        path.name,
        scene,
        doubts,
        imported.notices,
        imported.is_unit_known,
        imported.prim_paths,
        imported.neutral,
    )


def _catch_up_simulation_nodes(scene: Any) -> None:
    """A .blend does not keep what they have simulated, unless it is baked, so they must be played again."""
    if any(each.type == "NODES" and len(each.bakes) for obj in scene.objects for each in obj.modifiers):
        last, subframe = scene.frame_current, scene.frame_subframe
        for frame in range(scene.frame_start, last + 1):
            scene.frame_set(frame, subframe=subframe if frame == last else 0.0)


def _lost_usd_layers(chatter: list[str]) -> list[tuple[str, str]]:
    """USD leaves out what it cannot find, and says so only on the console."""
    complaints = r"Could not (?:open asset|load sublayer)|Unresolved \w+ prim path|Unable to open clip layer"
    names = set(re.findall(rf"(?:{complaints}) @(.+?)@", "\n".join(chatter)))
    return [(name, "is referred to, and could not be read") for name in sorted(names)]
