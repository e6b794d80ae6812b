"""A real level, from over a thousand findings to the few that matter."""

from collections import defaultdict

import bpy
from mathutils import Matrix

from elbowroom.blender_addon.commands.models.importers import load
from elbowroom.blender_addon.commands.models.importing import Import
from elbowroom.blender_addon.findings import store
from support.clash_scenes import scan
from support.shared import shared_file

ROCK, GRASS, FERNS = "Sphere003_Material #41_0", "material:Material_32", "material:Material_35"


def groups_of(names, pairs):
    neighbours, left, groups = defaultdict(set), set(names), []
    for pair in pairs:
        neighbours[pair["a"]].add(pair["b"]), neighbours[pair["b"]].add(pair["a"])
    while left:
        group = [left.pop()]
        for name in group:
            group += neighbours[name] & left
            left -= neighbours[name]
        groups.append(frozenset(group))
    return sorted(groups, key=len)


def test_four_rules_leave_under_50_rows_and_a_rock_that_is_moved_shows():
    load(Import(shared_file("models/asm_jungle_level.glb")), 24)
    bpy.ops.elbowroom.add_rule(a="*", b="*", max_buried=0.4)
    for a, b in (GRASS, GRASS), (GRASS, "Box*"), (FERNS, FERNS):
        bpy.ops.elbowroom.add_rule(a=a, b=b)
    document = scan(floating=True, tolerance=0.001)
    names = [obj.name for obj in bpy.data.objects if obj.type == "MESH"]
    floating = {frozenset(each["objects"]) for each in document["floating"]}
    assert floating == set(groups_of(names, document["findings"])[:-1]) and len(floating) > 10

    def listed():
        current = store.still()
        return {current.findings[pair].verdict for pair in current.rows if ROCK in pair}

    assert len(document["findings"]) > 1000 and len(store.still().rows) < 50 and not listed()
    rock = bpy.data.objects[ROCK]
    start = rock.matrix_world.copy()
    for rise, verdict in (-8, "penetrating"), (200, "floating"):
        rock.matrix_world = Matrix.Translation((0, 0, rise)) @ start
        bpy.ops.elbowroom.rescan()
        assert listed() == {verdict}
