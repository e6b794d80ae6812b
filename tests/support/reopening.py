"""Saving and opening a file again, and what its list then shows."""

import bpy

from elbowroom.blender_addon.findings import store


def reopen():
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)


def rows():
    return ["+".join(sorted(pair)) for pair in store.listed_in(bpy.context).rows]


def changed_rows():
    current = store.listed_in(bpy.context)
    current.settle()
    return sorted("+".join(sorted(pair)) for pair in current.rows if current.is_stale(pair))
