"""Finding what is animated: data-blocks, their NLA strips and their F-curves."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import bpy

_LAST_STEP = re.compile(r'(.*?)(?:\.?(\w+)|\["((?:[^"\\]|\\.)*)"\]|\[(\d+)\])', re.DOTALL)


def data_blocks() -> Iterator[Any]:
    for each in bpy.data.bl_rna.properties:
        if each.type == "COLLECTION" and each.identifier != "all_ids":
            yield from getattr(bpy.data, each.identifier)


def animations() -> Iterator[tuple[Any, str, Any]]:
    """Each data-block that has animation data, what that data's paths start from in it, and the data."""
    for block in data_blocks():
        # A material's or a world's nodes are animated by themselves, but are not listed in `bpy.data`.
        has_nodes = isinstance(
            block, bpy.types.Material | bpy.types.World | bpy.types.Light | bpy.types.Texture
        )
        has_nodes |= isinstance(block, bpy.types.Scene) and bpy.app.version < (5, 0)
        for prefix, owner in ("", block), ("node_tree.", block.node_tree if has_nodes else None):
            if animation := getattr(owner, "animation_data", None):
                yield block, prefix, animation


def strips_in(tracks: Iterable[Any]) -> Iterator[Any]:
    """Those inside meta strips too."""
    for track in tracks:
        yield from track.strips
        yield from strips_in(track.strips)


def playing_strips(animation: Any) -> Iterator[Any]:
    """Those of the tracks that are not muted. An imported character has dozens of clips on muted tracks."""
    return strips_in(track for track in animation.nla_tracks if not track.mute or track.is_solo)


def curve_collections(player: Any) -> list[Any]:
    """Where the F-curves are that animation data or a strip plays from its action."""
    if not (player and (action := player.action)):
        return []
    if bpy.app.version < (4, 4):  # Before slots.
        return [action.fcurves]
    slot = player.action_slot
    bags = (strip.channelbag(slot) for layer in action.layers for strip in layer.strips) if slot else ()
    return [bag.fcurves for bag in bags if bag]


def curves_of(player: Any) -> list[Any]:
    return [curve for curves in curve_collections(player) for curve in curves]


def split_path(path: str) -> tuple[str, str, str, str] | None:
    """The path to a property's owner, and its last step: an attribute, a custom property or an index."""
    if not (match := _LAST_STEP.fullmatch(path)):
        return None
    start, attribute, custom, index = match.groups("")
    return start, attribute, bpy.utils.unescape_identifier(custom), index
