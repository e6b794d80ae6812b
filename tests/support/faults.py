"""Making the product fail in the middle of its work, and seeing whether the file changed."""

import inspect
import sys
from contextlib import contextmanager

import bpy

from support.sculpting import state, values


def is_ours(frame):
    return frame.f_globals.get("__name__", "").startswith("elbowroom")


@contextmanager
def watching_calls(note):
    """Give `note` the module of each function of ours that is called. It may raise, once."""

    def trace(frame, event, _):
        # An error in a generator that is being thrown away would go unheard.
        if is_ours(frame) and not frame.f_code.co_flags & inspect.CO_GENERATOR:
            note(frame.f_globals["__name__"])

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(before)


def failing_in(module, number):
    """The call into the module that has this number, from 0, runs out of memory."""
    calls = iter(range(number))

    def note(called):
        if called == module and next(calls, None) is None:
            raise MemoryError("on purpose")

    return watching_calls(note)


def file_state():
    """In a form that `==` compares."""
    kinds = "objects", "meshes", "collections", "shape_keys", "actions"
    found = {kind: len(getattr(bpy.data, kind)) for kind in kinds}
    for obj in bpy.data.objects:
        found[obj.name] = obj.matrix_basis.copy(), obj.select_get()
        if obj.type == "MESH":
            mesh = obj.data
            animation = mesh.shape_keys and mesh.shape_keys.animation_data
            found[obj.name, "shape"] = state(obj)
            found[obj.name, "normals"] = values(mesh.corner_normals, "vector").round(2).tolist()
            found[obj.name, "attributes"] = {each.name for each in mesh.attributes if "elbow" in each.name}
            found[obj.name, "sharp"] = [edge.use_edge_sharp for edge in mesh.edges]
            found[obj.name, "drivers"] = [curve.data_path for curve in animation.drivers] if animation else []
    return found
