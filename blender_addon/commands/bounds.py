"""`elbowroom bounds`: print each object's bounds, and write them as JSON."""

import argparse

import numpy as np

from ...core.base import Floats, finish
from ...core.bounds import FEWEST_VERTICES
from ...core.formats import check_destination, dump_json, write_whole
from ..scene.bounds.kinds import BOXES, LABELS, UNITY_VERTICES, Bound, Kind, excess_of, without_noise
from ..scene.bounds.subjects import bounds_job, read_measurable, subjects_job
from ..scene.omissions import COLLIDER, read_omissions
from ..ui.units import format_volume
from ..ui.wording import first_skipped
from .arguments import add_report_argument, at_least
from .check_output import notices_on
from .model import Model, add_model_arguments, open_model
from .terminal import say, silence, table, with_progress_bar

SUMMARY = "Print the tight box, smallest box, sphere, capsule and hull of each object of a model."

FORMAT = 1

_KINDS = {kind.lower().replace("_", "-"): kind for kind in LABELS}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser)
    parser.add_argument(
        "--kind", choices=_KINDS, type=str.lower, action="append", help="only this kind; may be repeated"
    )
    grouping = parser.add_mutually_exclusive_group()
    grouping.add_argument("--parts", action="store_true", help="bound each loose part and each instance")
    grouping.add_argument("--whole", action="store_true", help="bound the whole model as one")
    parser.add_argument(
        "--max-vertices",
        type=at_least(FEWEST_VERTICES),
        metavar="N",
        help=f"simplify hulls to this many vertices; {UNITY_VERTICES} keeps within Unity's 255 triangles",
    )
    add_report_argument(parser, "also write the bounds", [".json"])
    parser.epilog = "Exit status: 0 measured, 2 could not measure the model, or some of it."


def run(options: argparse.Namespace) -> int:
    for path in options.report:
        check_destination(path, [".json"])
    model = open_model(options)
    with silence():
        found, skipped = finish(read_measurable(None))
        skipped += read_omissions() + model.missing
    notices = model.notices + notices_on(skipped)
    if not found:
        cause = f" ({first_skipped(skipped)})" if skipped else ""
        raise ValueError(f"{options.model} has no visible object that can be measured{cause}")
    kinds = [kind for name, kind in _KINDS.items() if name in (options.kind or _KINDS)]
    subjects = with_progress_bar(
        subjects_job(found, "PART" if options.parts else "WHOLE" if options.whole else "OBJECT", model.name)
    )
    fitted = with_progress_bar(bounds_job(subjects, kinds, options.max_vertices))
    results = [(subject.name, bounds) for subject, bounds in zip(subjects, fitted, strict=True)]

    rows = [[name, *_row(model, bounds, kind)] for name, bounds in results for kind in kinds]
    say(
        f"Model  {model.name} ({model.unit_text})",
        "",
        *table([["Object", "Bound", "Center", "Size", "Volume", "Note"], *rows], align_right=[4]),
        *(f"Skipped: {each.name} {each.reason}" for each in skipped if each.reason != COLLIDER),
        *(f"Note: {notice}" for notice in notices),
    )
    for path in options.report:
        document = {
            "format": FORMAT,
            "model": model.name,
            "metres_per_unit": model.metres_per_unit,
            "objects": [
                {"name": name} | {kind.lower(): _record(bound) for kind, bound in bounds.items()}
                for name, bounds in results
            ],
            "skipped": [{"name": each.name, "reason": each.reason} for each in skipped],
            "notices": notices,
        }
        write_whole(path, dump_json(document))
    if broken := [each for each in skipped if each.is_broken]:
        raise ValueError(f"the rest was measured, but {first_skipped(broken)}")
    return 0


def _row(model: Model, bounds: dict[Kind, Bound], kind: Kind) -> list[str]:
    bound = bounds[kind]

    def lengths(values: Floats) -> list[str]:
        return [model.format_length(value) for value in without_noise(values, bound).tolist()]

    note = ""
    if bound.hull:
        note = f"{len(bound.hull.vertices)} vertices"
    elif kind not in BOXES:
        note = f"radius {model.format_length(bound.radius)}"
    elif kind == "EIGHT_CORNER" and "AABB" in bounds:
        note = "{:.0%} more {}".format(*excess_of(bound, bounds["AABB"]))
    volume = format_volume(0.0 if bound.is_flat else bound.volume, model.scene)
    return [
        LABELS[kind],
        ", ".join(lengths(bound.center)),
        " x ".join(lengths(2 * bound.extents)),
        volume,
        note,
    ]


def _record(bound: Bound) -> dict[str, object]:
    record: dict[str, object] = {"center": bound.center.tolist(), "extents": bound.extents.tolist()}
    if bound.kind in ("LOCAL", "OBB"):
        record["axes"] = bound.matrix[:3, :3].tolist()
    elif bound.kind == "SPHERE":
        record["radius"] = bound.radius
    elif bound.kind == "CAPSULE":
        record |= {
            "axis": bound.matrix[:3, 2].tolist(),
            "radius": bound.radius,
            "half_height": bound.half_height,
        }
    elif bound.hull:
        outward = -1 if np.linalg.det(bound.matrix) < 0 else 1
        record["vertices"] = bound.to_world(bound.hull.vertices).tolist()
        record["triangles"] = bound.hull.triangles[:, ::outward].tolist()
    return record | {"volume": bound.volume}
