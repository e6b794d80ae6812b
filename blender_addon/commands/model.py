"""The model that a subcommand works on, and the options that describe it."""

import argparse
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import bpy

from .. import units
from ..scene.reading import Skipped
from .importers import IMPORTERS, load
from .terminal import silence


@dataclass(frozen=True)
class Model:
    name: str
    scene: bpy.types.Scene
    missing: list[Skipped]  # Linked data that could not be found.
    notices: list[str]

    @property
    def metres_per_unit(self) -> float:
        return units.metres_per_unit(self.scene)

    def format_length(self, length: float) -> str:
        return units.format_length(length, self.scene)

    def parse_length(self, text: str) -> float:
        return units.parse_length(text, self.metres_per_unit)


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help=" ".join(IMPORTERS))
    parser.add_argument(
        "--unit",
        type=checked_by(units.metres_in),
        help="what one unit of the model is, such as mm or in (default: a .blend's own scale, else m)",
    )


def add_report_argument(parser: argparse.ArgumentParser, purpose: str, suffixes: Iterable[str]) -> None:
    parser.add_argument(
        "--report",
        type=Path,
        action="append",
        default=[],
        metavar="PATH",
        help=f"{purpose} ({', '.join(suffixes)}); may be repeated",
    )


def checked_by(check: Callable[[str], object]) -> Callable[[str], str]:
    """An argparse type that refuses bad text at once, in the words of `check`'s ValueError."""

    def checked(text: str) -> str:
        try:
            check(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from error
        return text

    return checked


def open_model(options: argparse.Namespace) -> Model:
    """Load and evaluate the model. Its file is only read, and its scripts are not run."""
    path: Path = options.model
    with silence() as chatter:
        load(path)
        scene = bpy.context.scene
        assert scene and scene.unit_settings
        if options.unit:
            units.set_unit(scene, units.metres_in(options.unit))
        elif path.suffix.lower() != ".blend":
            scene.unit_settings.length_unit = "ADAPTIVE"  # type: ignore[assignment]
        bpy.context.evaluated_depsgraph_get()
    blocks = list(bpy.data.user_map())
    missing = _missing_links(blocks) + _missing_usd_layers(chatter)
    return Model(path.name, scene, missing, _driver_notices(blocks))


def _missing_usd_layers(chatter: list[str]) -> list[Skipped]:
    """USD leaves out what it cannot find, and says so only on the console."""
    names = re.findall(r"Could not (?:open asset|load sublayer) @(.+?)@", "\n".join(chatter))
    return [
        Skipped(name, "is referred to, and could not be read", is_broken=True) for name in sorted(set(names))
    ]


def _missing_links(blocks: list[bpy.types.ID]) -> list[Skipped]:
    shaping = (
        bpy.types.Collection,
        bpy.types.Object,
        bpy.types.Mesh,
        bpy.types.Curve,
        bpy.types.GeometryNodeTree,
    )
    return [
        Skipped(block.name, f"is linked from {block.library.filepath}, and was not found", is_broken=True)
        for block in blocks
        if block.is_missing and block.library and isinstance(block, shaping)
    ]


def _driver_notices(blocks: list[bpy.types.ID]) -> list[str]:
    names = sorted(block.name for block in blocks if _has_python_driver(block))
    if not (names and bpy.app.autoexec_fail):
        return []
    listed = ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
    return [
        f"The model's scripts are never run, so drivers that need Python were not evaluated (on {listed}). "
        "What they drive may be out of place."
    ]


def _has_python_driver(block: bpy.types.ID) -> bool:
    animation = getattr(block, "animation_data", None)
    return animation is not None and any(
        curve.driver.type == "SCRIPTED" and not curve.driver.is_simple_expression and not curve.mute
        for curve in animation.drivers
    )
