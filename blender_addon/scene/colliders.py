"""Colliders for game engines, which an exported file marks only by their names."""

import re
from collections.abc import Iterator

import bpy

_UNREAL = re.compile(r"(UCX|UBX|USP|UCP|MCDCX)_(.+)", re.IGNORECASE)
# Godot takes three separators. What ends in a plain "-col" or "-convcol" is a visible mesh as well.
_GODOT = re.compile(r"[-_$](conv)?colonly[\d._ ]*$", re.IGNORECASE)


def is_collider(name: str) -> bool:
    return bool(_GODOT.search(name)) or _is_for_unreal(name)


def _is_for_unreal(name: str) -> bool:
    if not (match := _UNREAL.fullmatch(name)):
        return False
    # "UCP_204" is a bearing, unless there is a mesh "204" that it could be the capsule of.
    return match[1] in ("UCX", "UBX") or any(each in bpy.data.objects for each in _without_numbers(match[2]))


def _without_numbers(name: str) -> Iterator[str]:
    yield name
    if numbered := re.fullmatch(r"(.+)[._]\d+", name):
        yield from _without_numbers(numbered[1])
