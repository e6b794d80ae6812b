"""`elbowroom colliders`: fit convex hulls to each object of a model, and write both for an engine."""

import argparse
import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ... import core
from ...core.base import Floats, Job, Progress, finish
from ...core.bounds import FEWEST_VERTICES
from ...core.decompose import convex_parts_job
from ...core.formats import GLTF_SUFFIXES, check_destination, write_whole
from ..edit.export.godot import godot_file
from ..edit.export.mujoco import mujoco_file
from ..edit.export.named import named_file, settle_names
from ..edit.export.props import Prop, body_of, placed, props_of, solid, thickness_for
from ..scene.bodies import read_bodies
from ..scene.bounds.engines import ENGINES, Engine
from ..scene.colliders import is_collider
from ..scene.geometry import Geometry
from ..scene.objects import BOUNDS_MARK, matches
from ..scene.omissions import COLLIDER
from ..ui.wording import first_skipped, listed
from .arguments import at_least
from .check_output import notices_on
from .model import Model, add_model_arguments, open_model
from .selection import Selection, add_selection_arguments
from .terminal import say, silence, table, with_progress_bar

SUMMARY = "Fit convex colliders to each object of a model, and write both for an engine."

# Each engine, and the files that it takes. The first that takes a suffix is the default for it.
_TARGETS: dict[str, tuple[Engine, tuple[str, ...]]] = {
    "godot": (ENGINES["GODOT"], GLTF_SUFFIXES),
    "unreal": (ENGINES["UNREAL"], (".fbx", *GLTF_SUFFIXES)),
    "unity": (ENGINES["UNITY"], (".fbx", *GLTF_SUFFIXES)),
    "mujoco": (Engine("MuJoCo"), (".xml", ".mjcf")),
}

_MOST_DISTORTION = 2.0  # Copies of a mesh share their hulls until one is this much more stretched.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser)
    parser.add_argument(
        "--output", type=Path, required=True, metavar="PATH", help="a .glb, .gltf, .fbx, or .xml for MuJoCo"
    )
    parser.add_argument(
        "--for",
        dest="engine",
        choices=_TARGETS,
        type=str.lower,
        help="the engine (default: godot for glTF, unreal for FBX, mujoco for XML)",
    )
    parser.add_argument("--max-hulls", type=at_least(1), metavar="N", help="for each object (default: 16)")
    parser.add_argument(
        "--max-vertices", type=at_least(FEWEST_VERTICES), metavar="N", help="for each hull (default: 32)"
    )
    parser.add_argument(
        "--max-error",
        type=_share,
        default=0.005,
        metavar="SHARE",
        help="the error that is good enough, as a share of the object's diagonal (default: 0.5%%)",
    )
    parser.add_argument(
        "--moving",
        action="append",
        default=[],
        metavar="NAME",
        help="in Godot or MuJoCo, this object and its children move as one body; * and ? are wildcards; "
        "may be repeated",
    )
    add_selection_arguments(parser)
    parser.epilog = "Exit status: 0 written, 2 could not write the model, or some of it."


def run(options: argparse.Namespace) -> int:
    target = _checked_target(options)
    engine = _TARGETS[target][0]
    model = open_model(options)
    selection = Selection(model.scene, options.collection, options.exclude)
    with silence():
        reading = finish(read_bodies(admits=selection.admits))
    skipped = reading.skipped + selection.among(model.missing)
    skipped = [each for each in skipped if each.reason != COLLIDER]
    if not reading.instances:
        cause = f" ({first_skipped(skipped)})" if skipped else ""
        raise ValueError(f"{options.model} has no visible object with faces{cause}")
    notices = model.notices + selection.notices() + notices_on(skipped) + _notices_on_losses(model)
    props = props_of(reading.instances)
    _set_moving(props, options.moving)

    budget = options.max_hulls or engine.max_hulls, options.max_vertices or engine.max_vertices
    errors = with_progress_bar(_fit(props, *budget, options.max_error))
    has_bodies, unit = target in ("godot", "mujoco"), model.unit_text
    rows = [_row(model, prop, error, has_bodies) for prop, error in errors.items()]
    with silence():
        if target == "godot":
            content = godot_file(props, options.output.suffix)
        elif target == "mujoco":
            content = mujoco_file(props, options.output.stem)
        else:
            notices += [f"{old} is written as {new}." for old, new in settle_names(props).items()]
            content = named_file(props, "UNREAL" if target == "unreal" else "UNITY", options.output.suffix)
    write_whole(options.output, content)
    say(
        f"Model   {model.name} ({unit})",
        f"Budget  {budget[0]} hulls of {budget[1]} vertices, for {engine.label}",
        "",
        *table([["Object", "Hulls", "Vertices", "Error", "Note"], *rows], align_right=[1, 2, 3]),
        "",
        *(f"Skipped: {each.name} {each.reason}" for each in skipped),
        *(f"Note: {notice}" for notice in notices),
        f"Wrote {options.output}",
    )
    if broken := [each for each in skipped if each.is_broken]:
        raise ValueError(f"the rest was written, but {first_skipped(broken)}")
    return 0


def _checked_target(options: argparse.Namespace) -> str:
    """The engine, once all that can be refused without reading the model has been."""
    path: Path = options.output
    takers = [name for name, (_, suffixes) in _TARGETS.items() if path.suffix.lower() in suffixes]
    if not (target := options.engine or next(iter(takers), None)):
        raise ValueError(f"cannot write {path}: its name must end in .glb, .gltf, .fbx or .xml")
    engine, suffixes = _TARGETS[target]
    if os.path.exists(path) and os.path.exists(options.model) and path.samefile(options.model):
        raise ValueError(f"cannot write {path}: it is the model itself")
    check_destination(path, suffixes, f"for {engine.label}, its")
    if engine.vertex_limit and (options.max_vertices or 0) > engine.vertex_limit:
        raise ValueError(f"for {engine.label}, --max-vertices can be {engine.vertex_limit} at most")
    if options.moving and target in ("unreal", "unity"):
        raise ValueError(
            f"a file cannot tell {engine.label} what moves: leave out --moving, and set it there"
        )
    return str(target)


def _fit(
    props: Sequence[Prop], max_hulls: int, max_vertices: int, max_error: float
) -> Job[dict[Prop, float]]:
    """Give each prop its hulls. Returns the errors, in metres."""
    fits: dict[Geometry, list[tuple[Floats, core.ConvexParts]]] = defaultdict(list)
    errors = {}
    for done, prop in enumerate(props):
        if not prop.instance:
            continue
        geometry = prop.instance.geometry
        for undo, parts in fits[geometry]:  # noqa: B007
            if np.linalg.cond(prop.stretch @ undo) <= _MOST_DISTORTION:
                break
        else:
            outward = -1 if np.linalg.det(prop.stretch) < 0 else 1
            mesh = core.Mesh(geometry.points @ prop.stretch.T, geometry.triangles[:, ::outward])
            yield Progress("Fitting hulls", done / len(props))
            job = convex_parts_job(mesh, max_hulls, max_vertices, max_error)
            parts = (yield from job) if len(props) == 1 else finish(job)
            fits[geometry].append((undo := np.linalg.inv(prop.stretch), parts))
        change = prop.stretch @ undo
        hulls = [placed(hull, change) for hull in parts.hulls]
        prop.hulls = [solid(hull, max_vertices) for hull in hulls]
        bulge = parts.error * parts.diagonal * float(np.linalg.norm(change, 2))
        errors[prop] = bulge + max(map(thickness_for, hulls)) / 2
    return errors


def _set_moving(props: Sequence[Prop], patterns: Sequence[str]) -> None:
    for pattern in patterns:
        # A wildcard passes over groups, since one of them may hold the whole level.
        named = [
            prop for prop in props if prop.name == pattern or (prop.instance and matches(prop.name, pattern))
        ]
        if not named:
            raise ValueError(f"no visible object is named {pattern!r}, so it cannot be moving")
        for prop in named:
            prop.moves = True


def _row(model: Model, prop: Prop, error: float, has_bodies: bool) -> list[str]:
    body = body_of(prop)
    note = "" if not (has_bodies and body.moves) else "moves" if body is prop else f"moves with {body.name}"
    vertices = sum(len(hull.vertices) for hull in prop.hulls)
    length = model.format_length(round(error, 9) / model.metres_per_unit)
    return [prop.name, str(len(prop.hulls)), str(vertices), length, note]


def _notices_on_losses(model: Model) -> list[str]:
    notices, objects = [], list(model.scene.objects)
    if old := [obj.name for obj in objects if obj.get(BOUNDS_MARK) or is_collider(obj.name)]:
        notices.append(f"The colliders that the model already has are not written: {listed(old, 5)}.")
    if any(obj.animation_data or obj.type == "ARMATURE" for obj in objects):
        notices.append("Objects are written as they stand in this frame, with no rig or animation.")
    return notices


def _share(text: str) -> float:
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = -1.0
    if not 0 <= share < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a share under 1, such as 0.01 or 1%")
    return share
