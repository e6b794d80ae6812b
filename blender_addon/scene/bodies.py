"""The displayed scene as core bodies, seen as meshes, hulls or collision shapes."""

from collections.abc import Callable, Collection, Sequence
from typing import Literal

import bpy

from ...core.base import Job, Progress
from .instances import Instance, claim_name, read_instances
from .objects import HOLLOW_MARK, find_objects, helper_objects, known_names
from .omissions import read_omissions
from .physics import read_rigid_bodies
from .reading import SceneBodies, Shape

View = Literal["MESH", "HULL", "PHYSICS"]

_STAGE = "Preparing shapes"


def read_bodies(
    view: View = "MESH",
    *,
    parts: bool = False,
    hollow: Collection[str] = (),
    owners: Collection[int] | None = None,
    chosen: Collection[int] = (),
    admits: Callable[[Instance], bool] | None = None,
) -> Job[SceneBodies]:
    """Read what is displayed, or only what `owners` own, and of that only what `admits` passes.

    `parts` makes each shell a body. `hollow` names objects or instances to treat as hollow, besides
    those marked so. Helper objects are left out unless `chosen`.
    The physics view has shapes of its own, so `parts` and `hollow` do not change it.
    What Blender could not evaluate is read as it is displayed, and is listed as skipped too.
    """
    instances = yield from read_instances(owners)
    objects = find_objects({uid for instance in instances for uid in (instance.owner, instance.source)})
    hollow_objects = {
        uid
        for uid, obj in objects.items()
        if obj.get(HOLLOW_MARK) or (hollow and known_names(obj) & {*hollow})
    }
    taken = {instance.name for instance in instances}
    omissions = read_omissions(owners, chosen, admits, is_physics=view == "PHYSICS")
    if admits:
        admitted = list(filter(admits, instances))
        refused = {each.owner for each in instances} - {each.owner for each in admitted}
        everyone = {obj.session_uid for obj in bpy.data.objects} if owners is None else set(owners)
        instances, owners = admitted, everyone - refused
    if view == "PHYSICS":
        reading = yield from read_rigid_bodies(instances, owners)
        reading.add_skipped(omissions)
        return reading
    left_out = helper_objects(objects.values()).difference(chosen)
    reading = SceneBodies()
    for index, instance in enumerate(instances):
        if instance.owner in left_out or instance.source in left_out or not reading.admits(instance):
            continue
        is_hollow = instance.name in hollow or not hollow_objects.isdisjoint(
            (instance.owner, instance.source)
        )
        geometry = instance.geometry
        shapes: Sequence[Shape]
        if parts:
            shapes = yield from geometry.part_hulls_job() if view == "HULL" else geometry.parts_job()
        else:
            shapes = [geometry.hull if view == "HULL" else geometry.mesh]
        for number, shape in enumerate(shapes, 1):
            name = instance.name
            if len(shapes) > 1:
                name = claim_name(f"{name} (part {number})", taken)
            if not reading.add(instance, name, shape, instance.matrix, hollow=is_hollow):
                break
        yield Progress(_STAGE, index / len(instances))
    reading.add_skipped(omissions)
    return reading
