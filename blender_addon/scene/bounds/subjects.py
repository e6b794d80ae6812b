"""The things that get a bound each: an object with its instances, a loose part, or the whole selection."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Literal

import numpy as np

from ....core.base import TINY, Floats, Job, Progress, reporting
from ....core.bounds import point_bounds_job
from ..instances import Instance, read_instances
from ..objects import find_objects, helper_objects, unique_name
from ..reading import Skipped
from .arrangement import Arrangement, Piece, arrangement_of, box_around, by_piece, piece_of, split_motion
from .kinds import FIXED_AXES, Bound, Kind, box_bound

Grouping = Literal["OBJECT", "PART", "WHOLE"]

_PREPARING = Progress("Preparing shapes", 0.0)


class Subject:
    """Pieces at one moment. It takes over what still holds from the `earlier` state of the same thing."""

    def __init__(
        self,
        name: str,
        owner: int,
        pieces: Sequence[Piece],
        matrices: Floats,
        earlier: "Subject | None" = None,
        frame: Floats | None = None,
    ) -> None:
        self.name, self.owner, self.matrices = name, owner, matrices
        self._frame = matrices[0] if frame is None else frame  # The local box lies along its axes.
        self._pieces = tuple(pieces)
        self.motion, rest = split_motion(matrices)
        distance = float(np.abs(matrices[:, :3, 3]).max() / np.abs(self.motion[:3, :3]).max())
        self._bounds: dict[tuple[Kind, int | None], Bound] = {}
        self._arrangement: Arrangement
        if earlier and earlier._arrangement.is_like(self._pieces, rest, distance):
            self._arrangement = earlier._arrangement
            self._slide_boxes_of(earlier)
        else:
            self._arrangement = arrangement_of(self._pieces, rest)
        # One piece's hull follows any stretch, so it is fitted as the piece is stored.
        is_single = len(pieces) == 1
        self._for_hull = arrangement_of(self._pieces, np.eye(4)[None]) if is_single else self._arrangement

    def known(self, kind: Kind, max_vertices: int | None = None) -> Bound | None:
        """The bound, if it needs no fitting."""
        key = kind, max_vertices if kind == "HULL" else None
        if key not in self._bounds and (fit := self.arrangement(kind).fits.get(key)):
            follows_matrix = kind == "HULL" and len(self._pieces) == 1
            self._bounds[key] = fit.moved(self.matrices[0] if follows_matrix else self.motion)
        return self._bounds.get(key)

    def arrangement(self, kind: Kind) -> Arrangement:
        return self._for_hull if kind == "HULL" else self._arrangement

    def bound_job(self, kind: Kind, max_vertices: int | None = None) -> Job[Bound]:
        if kind not in FIXED_AXES:
            yield from self.arrangement(kind).fit_job(kind, max_vertices if kind == "HULL" else None)
        elif not self.known(kind):
            boxes, axes = [], _unit_axes(self._frame) if kind == "LOCAL" else None
            for piece, matrices in by_piece(self._pieces, self.matrices):
                if axes is not None:
                    matrices = matrices.copy()
                    matrices[:, :3] = np.linalg.inv(axes) @ matrices[:, :3]
                # Along its own axes a piece's box stays tight, so its points need not be read again.
                if kind == "AABB" or (kind == "LOCAL" and not np.array_equal(self.matrices, [self._frame])):
                    boxes.append((yield from point_bounds_job(piece.fewest_points, matrices)))
                else:
                    boxes.append(piece.box.transformed(matrices))
            self._bounds[kind, None] = box_bound(kind, box_around(boxes), axes)
        bound = self.known(kind, max_vertices)
        assert bound
        return bound

    def _slide_boxes_of(self, earlier: "Subject") -> None:
        shifts = self.matrices - earlier.matrices
        is_turned = shifts[:, :, :3].any() or (self._frame != earlier._frame)[:3, :3].any()
        if not is_turned and (shifts == shifts[0]).all():
            for kind in FIXED_AXES:
                if box := earlier.known(kind):
                    self._bounds[kind, None] = Bound(kind, box.matrix + shifts[0], box.half_sizes)


def _unit_axes(matrix: Floats) -> Floats:
    """As columns. One that a zero scale has taken away is put back, at right angles to the others."""
    axes = matrix[:3, :3] / np.maximum(np.linalg.norm(matrix[:3, :3], axis=0), TINY)
    left, stretches, right = np.linalg.svd(axes)
    return (left * np.where(stretches > 1e-6, stretches, 1.0)) @ right


def why_unmeasurable(instance: Instance) -> Skipped | None:
    if not len(instance.geometry.points):
        return Skipped(instance.name, "has no vertices", is_broken=False)
    if not instance.geometry.is_finite:
        return Skipped(instance.name, "has a vertex that is NaN or infinite", is_broken=True)
    if not np.isfinite(instance.matrix).all():
        return Skipped(instance.name, "has a transform that is NaN or infinite", is_broken=True)
    return None


def read_measurable(owners: Collection[int] | None) -> Job[tuple[dict[int, list[Instance]], list[Skipped]]]:
    """What these objects display, by owner, or what all do that are not helpers; and what was left out."""
    instances = yield from read_instances(owners)
    helpers = helper_objects().difference(owners or ())
    found, skipped = defaultdict(list), []
    for count, instance in enumerate(instances):
        if instance.owner in helpers or instance.source in helpers:
            continue
        if reason := why_unmeasurable(instance):
            skipped.append(reason)
        else:
            found[instance.owner].append(instance)
        if count % 1000 == 0:
            yield Progress("Reading the scene", 1.0)
    return dict(found), skipped


def subject_of(name: str, instances: Sequence[Instance], earlier: Subject | None = None) -> Subject:
    pieces = [piece_of(instance.geometry) for instance in instances]
    matrices = np.array([instance.matrix for instance in instances])
    first = instances[0]
    frame = first.matrix if first.holder is None else first.holder
    if any(instance.owner != first.owner for instance in instances):  # A set has no axes of its own.
        frame = np.eye(4)
    return Subject(name, first.owner, pieces, matrices, earlier, frame)


def parts_job(instances: Iterable[Instance], earlier: Iterable[Subject] = ()) -> Job[list[Subject]]:
    """Geometry with no faces is one part."""
    before, subjects = iter(earlier), []
    for instance in instances:
        geometry = instance.geometry
        parts = (yield from geometry.parts_job()) if len(geometry.triangles) else []
        if len(parts) < 2:
            subjects.append(subject_of(instance.name, [instance], next(before, None)))
            yield _PREPARING
            continue
        for number, part in enumerate(parts, 1):
            name, matrices = f"{instance.name} (part {number})", instance.matrix[None]
            subjects.append(Subject(name, instance.owner, [piece_of(part)], matrices, next(before, None)))
            yield _PREPARING
    return subjects


def subjects_job(found: dict[int, list[Instance]], grouping: Grouping, whole_name: str) -> Job[list[Subject]]:
    everything = [instance for instances in found.values() for instance in instances]
    if grouping == "WHOLE":
        return [subject_of(whole_name, everything)] if everything else []
    if grouping == "PART":
        return (yield from parts_job(everything))
    names = {uid: unique_name(obj) for uid, obj in find_objects(found).items()}
    subjects = []
    for uid, instances in found.items():
        subjects.append(subject_of(names[uid], instances))
        yield _PREPARING
    return subjects


def bounds_job(
    subjects: Sequence[Subject], kinds: Sequence[Kind], max_vertices: int | None
) -> Job[list[dict[Kind, Bound]]]:
    """Each kind for each subject."""
    results: list[dict[Kind, Bound]] = []
    for subject in subjects:
        results.append({})
        for kind in kinds:
            overall = Progress("Fitting", (len(results) - 1) / len(subjects))
            job = subject.bound_job(kind, max_vertices)
            results[-1][kind] = yield from (job if len(subjects) == 1 else reporting(job, overall))
            yield overall
    return results
