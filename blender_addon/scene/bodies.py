"""The displayed scene as core bodies, seen as meshes, hulls or collision shapes."""

from collections.abc import Callable, Collection, Sequence
from typing import Literal

import bpy

from ...core.base import Job, Progress
from .objects import HOLLOW_MARK, find_objects, helper_objects, marked, unique_name
from .omissions import read_omissions
from .physics import read_rigid_bodies
from .placements import Placement, claim_name, read_placements
from .reading import Reading, Shape

View = Literal["MESH", "HULL", "PHYSICS"]

_STAGE = "Preparing shapes"


def read_bodies(
    view: View = "MESH",
    *,
    parts: bool = False,
    hollow: Collection[str] = (),
    owners: Collection[int] | None = None,
    chosen: Collection[int] = (),
    admits: Callable[[Placement], bool] | None = None,
) -> Job[Reading]:
    """Read what is displayed, or only what `owners` own, and of that only what `admits` passes.

    `parts` makes each shell a body. `hollow` names objects or instances to treat as hollow, besides
    those marked so; an unknown name is a ValueError. Helper objects are left out unless `chosen`.
    The physics view has shapes of its own, so `parts` and `hollow` do not change it.
    What Blender could not evaluate is read as it is displayed, and is listed as skipped too.
    """
    placements = yield from read_placements(owners)
    hollow_names = set(hollow)
    hollow_objects = marked(HOLLOW_MARK) | _objects_named(hollow_names, placements)
    taken = {placement.name for placement in placements}
    omissions = read_omissions(owners, chosen, admits, is_physics=view == "PHYSICS")
    if admits:
        admitted = list(filter(admits, placements))
        refused = {each.owner for each in placements} - {each.owner for each in admitted}
        everyone = {obj.session_uid for obj in bpy.data.objects} if owners is None else set(owners)
        placements, owners = admitted, everyone - refused
    if view == "PHYSICS":
        reading = yield from read_rigid_bodies(placements, owners)
        reading.add_skipped(omissions)
        return reading
    left_out = helper_objects().difference(chosen)
    reading = Reading()
    for index, placement in enumerate(placements):
        if placement.owner in left_out or placement.source in left_out or not reading.admits(placement):
            continue
        is_hollow = (
            placement.name in hollow_names
            or placement.owner in hollow_objects
            or placement.source in hollow_objects
        )
        geometry = placement.geometry
        shapes: Sequence[Shape]
        if parts:
            shapes = yield from geometry.part_hulls_job() if view == "HULL" else geometry.parts_job()
        else:
            shapes = [geometry.hull if view == "HULL" else geometry.mesh]
        for number, shape in enumerate(shapes, 1):
            name = placement.name
            if len(shapes) > 1:
                name = claim_name(f"{name} (part {number})", taken)
            if not reading.add(placement, name, shape, placement.matrix, hollow=is_hollow):
                break
        yield Progress(_STAGE, index / len(placements))
    reading.add_skipped(omissions)
    return reading


def _objects_named(names: set[str], placements: list[Placement]) -> set[int]:
    if not names:
        return set()
    uids = {uid for placement in placements for uid in (placement.owner, placement.source)}
    objects = {unique_name(obj): uid for uid, obj in find_objects(uids).items()}
    if unknown := names - objects.keys() - {placement.name for placement in placements}:
        raise ValueError(f"no visible object is named {min(unknown)!r}, so it cannot be treated as hollow")
    return {objects[name] for name in names if name in objects}
