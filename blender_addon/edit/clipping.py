"""One run of Fix Clipping. What it says of the result comes from a scan, not from the solver.

Offsets go into a shape key, and Blender's own modifiers show the result."""

import re
from dataclasses import dataclass, field, replace

import bpy
import numpy as np

from ...core import Body, Finding
from ...core.base import Job
from ...core.deform import Garment, ease_out, outer_layers
from ...core.scan import Scanner
from ..scene.bodies import read_bodies
from ..scene.objects import HOLLOW_MARK, with_metaball_families
from ..ui.units import format_length
from . import shape_keys as keys
from .garment import as_garment
from .mesh_edit import Edit

KEY_NAME = "Fix Clipping"
_NAMED = 3


def default_key(obj: bpy.types.Object) -> str:
    """An earlier fix is added to while it is fully on. One that is not may be meant for another pose."""
    earlier = [key for key in keys.sliders(obj) if re.fullmatch(rf"{KEY_NAME}(\.\d+)?", key.name)]
    for key in reversed(earlier):
        if key.value == 1 and not (key.mute or key.lock_shape or key.vertex_group):
            return key.name
    taken = {key.name for key in earlier}
    names = [KEY_NAME, *(f"{KEY_NAME}.{number:03}" for number in range(1, len(taken) + 1))]
    return next(name for name in names if name not in taken)


@dataclass
class Account:
    summary: str = ""
    remarks: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def fix_clipping(
    obj: bpy.types.Object, others: list[bpy.types.Object], gap: float, falloff: float, shape_key: str
) -> Job[Account]:
    """Raises ValueError where it cannot start. That, or closing the job, leaves the object as it was."""
    scene, account = bpy.context.scene, Account()
    assert scene
    bodies = yield from read_obstacles(others, account)
    with Edit(obj, shape_key or default_key(obj)) as edit:
        garment = as_garment(edit)
        obstacles = yield from with_hollows(obj, garment, bodies, account)
        offsets = yield from ease_out(garment, obstacles, gap, falloff)
        short = yield from _scan(obj, obstacles, gap, hollow=True)
        short = [found for found in short if found.is_clash or found.gap < gap - found.tolerance / 4]
        enclosing = yield from clashes_as_solid(obj, obstacles)
        moves = np.linalg.norm(offsets, axis=1)
        if moves.any() or (edit.changed_display and not short):
            account.summary = (
                f"Moved {np.count_nonzero(moves):,} vertices of {obj.name} by up to "
                f"{format_length(moves.max(), scene)}, in the shape key {edit.key_name}"
            )
            account.remarks += edit.remarks
            account.warnings += edit.warnings
        else:
            edit.cancel()
            account.summary = f"{obj.name} was left as it is" if short else f"{obj.name} is clear already"

    if short:
        account.warnings.append(f"{obj.name} {_listed([_shortfall(found, scene) for found in short])}")
    if enclosing and not any(found.is_clash for found in short):
        see_to_enclosing(obj, enclosing, account)
    return account


def read_obstacles(others: list[bpy.types.Object], account: Account) -> Job[list[Body]]:
    owners = with_metaball_families(others)
    reading = yield from read_bodies(owners=owners, chosen=owners)
    skipped = [f"{each.name} {each.reason}" for each in reading.skipped]
    if not reading.bodies:
        raise ValueError(
            f"There is nothing to clear: {_listed(skipped) or 'no other selected object has faces'}"
        )
    if skipped:
        account.warnings.append(f"Not fully read: {_listed(skipped)}")
    return reading.bodies


def with_hollows(
    obj: bpy.types.Object, garment: Garment, bodies: list[Body], account: Account
) -> Job[list[Body]]:
    """The bodies, with those made hollow that the garment belongs inside."""
    obstacles = yield from _with_outer_layers_hollow(obj, garment, bodies, account)
    return (yield from _with_rooms_hollow(obj, obstacles, account))


def clashes_as_solid(obj: bpy.types.Object, obstacles: list[Body]) -> Job[list[Finding]]:
    """What a scan finds that is free to take the garment for a solid."""
    return [found for found in (yield from _scan(obj, obstacles, 0.0)) if found.is_clash]


def _scan(
    obj: bpy.types.Object, obstacles: list[Body], gap: float, hollow: bool = False
) -> Job[list[Finding]]:
    """The object against each obstacle, which is `a`."""
    own = frozenset([obj.session_uid])
    reading = yield from read_bodies(owners=own, chosen=own)
    if not reading.bodies:
        raise ValueError(
            next((f"{each.name} {each.reason}" for each in reading.skipped), f"{obj.name} is hidden")
        )
    bodies = obstacles + [replace(body, hollow=body.hollow or hollow) for body in reading.bodies]
    is_own = np.arange(len(bodies)) >= len(obstacles)
    return (
        yield from Scanner().scan(
            bodies,
            clearance=gap,
            wanted=lambda first, second: is_own[first] != is_own[second],
            movable=is_own,
        )
    )


def _with_outer_layers_hollow(
    obj: bpy.types.Object, garment: Garment, obstacles: list[Body], account: Account
) -> Job[list[Body]]:
    over = yield from outer_layers(garment, obstacles)
    if over:
        account.remarks.append(
            f"{obj.name} lies mostly under {_listed([obstacles[number].name for number in over])}, and stays "
            "under. Scans take such a layer for a solid until you use Treat as Hollow on it"
        )
    return [replace(body, hollow=True) if number in over else body for number, body in enumerate(obstacles)]


def _with_rooms_hollow(obj: bpy.types.Object, obstacles: list[Body], account: Account) -> Job[list[Body]]:
    """A shell with holes that holds the whole garment may be a room, so nothing is dragged out of it."""
    findings = yield from _scan(obj, obstacles, 0.0, hollow=True)
    rooms = {found.a for found in findings if found.verdict == "contained" and found.assumed}
    if rooms:
        account.warnings.append(
            f"{obj.name} lies wholly within {_listed(sorted(rooms))}, which has holes, and was left in there"
        )
    return [replace(body, hollow=True) if body.name in rooms else body for body in obstacles]


def see_to_enclosing(obj: bpy.types.Object, findings: list[Finding], account: Account) -> None:
    """The surfaces are apart, but a scan takes the garment for a solid with the body in it."""
    if all(found.assumed for found in findings):
        obj[HOLLOW_MARK] = True
        obj.update_tag(refresh={"OBJECT"})
        account.remarks.append(
            f"{obj.name} is now treated as hollow: its openings are small, so it seemed solid"
        )
    else:
        names = _listed([found.a for found in findings])
        account.warnings.append(f"{obj.name} is closed, so scans find {names} inside it. Use Treat as Hollow")


def _shortfall(found: Finding, scene: bpy.types.Scene) -> str:
    place = ", ".join(f"{coordinate:.3g}" for coordinate in found.point_b)
    if found.is_clash:
        return f"still clips {found.a} at ({place})"
    return f"is only {format_length(found.gap, scene)} from {found.a} at ({place})"


def _listed(items: list[str]) -> str:
    return "; ".join(items[:_NAMED]) + (f"; and {len(items) - _NAMED} more" if len(items) > _NAMED else "")
