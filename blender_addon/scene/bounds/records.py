"""What a collider remembers of its making, so that it can be replaced unless the user has worked on it."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np

from ....core.base import Floats
from ..colliders import is_collider
from ..fields import positions
from ..geometry import digest_of
from ..objects import BOUNDS_MARK
from .hull_sets import Bulge

RECORD = "elbowroom_collider"  # A custom property.
FACES = "FACES"  # How the role of a collider made in Edit Mode begins.

_FORMAT = 1
_OWN_KEYS = {BOUNDS_MARK, RECORD, "cycles"}


def source_of(obj: Any) -> Any:
    """The object that a collider follows, or None. Any other object is its own source."""
    if not obj.get(BOUNDS_MARK):
        return obj.parent if obj.parent and obj.type == "MESH" and is_collider(obj.name) else obj
    source = obj.parent or next((each.target for each in obj.constraints if each.type == "CHILD_OF"), None)
    return source_of(source) if source else None


def colliders_by_source() -> dict[Any, list[Any]]:
    assert bpy.context.scene
    found = defaultdict(list)
    for obj in bpy.context.scene.objects:
        if (source := source_of(obj)) not in (obj, None):
            found[source].append(obj)
    return found


def role_of(obj: Any) -> str:
    """A new collider replaces those with the same role: the same kind, or the same selected faces."""
    return str(obj[RECORD]["role"] if RECORD in obj else obj.get(BOUNDS_MARK, ""))


def members_of(obj: Any) -> list[str]:
    """The names of the objects that a collider round a whole set was made for."""
    return list(obj.get(RECORD, {}).get("members", ()))


def bulge_of(obj: Any) -> Bulge | None:
    if not (stored := obj.get(RECORD, {}).get("bulge")):
        return None
    matrix = np.array(obj.matrix_world)
    return Bulge(matrix[:3, :3] @ stored[:3] + matrix[:3, 3], stored[3] * _scale(matrix), stored[4])


def remember(obj: Any, role: str, members: list[str], bulge: Bulge | None) -> None:
    """Call this on a new collider."""
    obj[RECORD] = {"format": _FORMAT, "role": role, **({"members": members} if members else {})}
    if bulge:
        matrix = np.array(source_of(obj).matrix_world @ obj.matrix_basis)
        point = np.linalg.solve(matrix, [*bulge.point, 1.0])[:3]
        obj[RECORD]["bulge"] = [*point.tolist(), bulge.length / _scale(matrix), bulge.share]
    mark_untouched(obj)


def mark_untouched(obj: Any) -> None:
    obj[RECORD].update(
        {"mesh": _digest(obj), "place": placement(obj).ravel().tolist(), "anchors": _anchors(obj).tolist()}
    )


def untouched(objects: Iterable[Any]) -> list[Any]:
    """Those that hold none of the user's work, and that nothing else depends on."""
    plain = [obj for obj in objects if _is_as_made(obj)]
    users = bpy.data.user_map(subset=plain) if plain else {}
    holders = bpy.types.Collection | bpy.types.Scene
    return [obj for obj in plain if all(isinstance(user, holders) for user in users[obj])]


def placement(obj: Any) -> Floats:
    """In its source's space. Unlike `matrix_local`, this needs no update of the scene."""
    return np.array(obj.matrix_parent_inverse @ obj.matrix_basis, dtype=np.float64)


def _is_as_made(obj: Any) -> bool:
    if RECORD not in obj or obj.type != "MESH" or obj.library or obj.override_library or obj.mode != "OBJECT":
        return False
    record, body = obj[RECORD], source_of(obj).rigid_body
    additions = (
        obj.modifiers,
        obj.animation_data,
        obj.data.shape_keys,
        len(obj.constraints) > (obj.parent is None),
        set(obj.keys()) - _OWN_KEYS,
        any(slot.material and not slot.material.get(BOUNDS_MARK) for slot in obj.material_slots),
        obj.rigid_body and not (body and body.collision_shape == "COMPOUND"),
    )
    # Applying the source's transform changes the placement, but leaves the collider where it was on the mesh.
    is_in_place = _is_close(placement(obj), record["place"]) or _is_close(_anchors(obj), record["anchors"])
    return is_in_place and record["mesh"] == _digest(obj) and not any(additions)


def _anchors(obj: Any) -> Floats:
    """A few of the source's vertices, in the collider's space."""
    source = source_of(obj)
    vertices = source.data.vertices if source.type == "MESH" else ()
    points = [(*vertices[index].co, 1.0) for index in range(0, len(vertices), len(vertices) // 8 + 1)]
    anchors: Floats = np.reshape(points, (-1, 4)) @ np.linalg.pinv(placement(obj))[:3].T
    return anchors.ravel()


def _is_close(values: Floats, stored: Any) -> bool:
    if not 0 < values.size == len(stored):
        return False
    return bool(np.abs(values.ravel() - list(stored)).max() <= 1e-5 * np.abs(values).max())


def _digest(obj: Any) -> str:
    return digest_of(positions(obj.data), np.array([len(obj.data.loops)], np.int64))[:8].hex()


def _scale(matrix: Floats) -> float:
    return float(np.cbrt(abs(np.linalg.det(matrix[:3, :3]))))
