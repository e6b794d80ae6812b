"""Keeping a look at one pair from narrowing the next scan to that pair, which would wipe the other rows.

A click on a row selects its pair, and Isolate hides everything else. Neither is a choice of what to scan.
"""

from dataclasses import replace

import bpy

from ..scene.request import Request
from . import isolation, store
from .kept import KeptScan


def not_narrowed(request: Request, context: bpy.types.Context, is_by_hand: bool) -> Request:
    """With the scope of the listed scan, if only a look at one of its pairs made it another.

    `is_by_hand` says that a user pressed the button. Then it is also so for a pair that the user selected.
    """
    listed, scope = store.listed_in(context), request.scope
    if not listed:
        return request
    before = listed.request.scope
    if _is_selection_of_a_row(request, listed, is_by_hand):
        scope = before.refreshed()
    elif scope.kind != "SELECTED" and _shows_only_a_row(context, listed):
        if scope.kind == "COLLECTIONS":
            scope = replace(scope, within=scope.first | scope.second)
        else:
            scope = replace(
                scope, within=None if before.kind in ("SELECTED", "COLLECTIONS") else before.within
            )
    else:
        return request
    meant = replace(request, scope=scope)
    return listed.request if meant == listed.request else meant  # A repeat keeps the list's filters.


def _is_selection_of_a_row(request: Request, listed: KeptScan, is_by_hand: bool) -> bool:
    kind, selected = request.scope.kind, request.scope.first
    if kind == "SELECTED_VS_REST":
        return selected == listed.selected
    if kind != "SELECTED":
        return False
    if selected <= listed.selected:  # To move one of the two, a user selects it alone.
        return True
    has_same_settings = replace(request, scope=listed.request.scope) == listed.request
    return (
        is_by_hand
        and has_same_settings
        and len(selected) == 2
        and any(selected == set(listed.owners(pair)) for pair in listed.findings)
    )


def _shows_only_a_row(context: bpy.types.Context, listed: KeptScan) -> bool:
    """A file that was saved with a pair isolated opens in a plain local view of it."""
    space = context.space_data
    if not (isinstance(space, bpy.types.SpaceView3D) and space.local_view and context.view_layer):
        return False
    shown = {obj.session_uid for obj in context.view_layer.objects if obj.visible_get(viewport=space)}
    return isolation.is_on() or shown <= listed.selected
