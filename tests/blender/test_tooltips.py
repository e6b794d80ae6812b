"""Everything that a user can point at explains itself."""

import bpy

WITH_OPTIONS = (
    "separate",
    "drop",
    "turn_",
    "range_",
    "fix_",
    "ignore_",
    "accept_",
    "scan",
    "treat_",
    "export_",
    "add_",
    "grab_",
    "snap_",
    "poke",
    "randomize_",
)


def unexplained(owner, properties):
    for each in properties:
        if each.is_runtime and not each.is_hidden and each.type not in ("POINTER", "COLLECTION"):
            if not each.description:
                yield f"{owner}.{each.identifier}"
            for item in getattr(each, "enum_items", ()):
                if not item.description:
                    yield f"{owner}.{each.identifier}.{item.identifier}"


def test_operators_and_their_options_have_tooltips():
    kinds = {name: getattr(bpy.ops.elbowroom, name).get_rna_type() for name in dir(bpy.ops.elbowroom)}
    assert {"scan", "add_bounds", "grab_vertex"} <= kinds.keys()
    assert [name for name, kind in kinds.items() if not kind.description] == []
    # Options are pointed at in the redo panel and in dialogs.
    shown = [name for name in kinds if name.startswith(WITH_OPTIONS)]
    assert [each for name in shown for each in unexplained(name, kinds[name].properties)] == []


def test_settings_have_tooltips(scene):
    pointers = (each for each in scene.bl_rna.properties if each.type == "POINTER")
    groups = {each.identifier: each.fixed_type for each in pointers if "elbowroom" in each.identifier}
    assert {"elbowroom_bounds", "elbowroom_sculpt"} <= groups.keys()
    assert [each for name, group in groups.items() for each in unexplained(name, group.properties)] == []
