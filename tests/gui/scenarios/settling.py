"""Settle in the real window: the motion is shown, Esc puts it back, and it is one undo step."""

import bpy
import numpy as np

from support.clash_scenes import add, scan, select
from support.move_scenes import bowl, clashing, slab

PRIMITIVES = bpy.ops.mesh


def table_of_props():
    bpy.data.batch_remove(list(bpy.data.objects))
    slab("Table", (0, 0, -0.1), (4.5, 3, 0.1)), bowl((-2, 0, 1))
    random, props = np.random.default_rng(0), []
    kinds = "monkey", "torus", "cone", "cube", "cylinder"
    for number in range(14):
        is_fruit = number >= 9
        kind = "ico_sphere" if is_fruit else kinds[number % len(kinds)]
        x, y = random.uniform(-0.3, 0.3, 2) - (2, 0) if is_fruit else random.uniform(-0.8, 0.8, 2) + (1.5, 0)
        props.append(
            add(getattr(PRIMITIVES, f"primitive_{kind}_add"), kind, (x, y, random.uniform(1.2, 2.4)))
        )
        props[-1].rotation_euler, props[-1].scale = random.uniform(0, 6, 3), [0.28 if is_fruit else 0.42] * 3
    select(*props)
    return [obj.name for obj in props]


def poses(names):
    return [(*obj.location, *obj.rotation_euler) for obj in map(bpy.data.objects.get, names)]


def scenario_a_table_of_props(ui):
    names = table_of_props()
    start = poses(names)
    with ui.in_viewport():
        bpy.ops.ed.undo_push(message="Scene")
    yield from ui.look_at((0, 0, 0.7), 10, (0.1, -1, 0.8))
    yield from ui.move(ui.center)
    ui.screenshot("before")

    yield from ui.search("Elbow Room Settle")
    yield from ui.until(lambda: poses(names) != start, seconds=60)
    assert ui.window.modal_operators
    yield from ui.key("ESC")
    assert not ui.window.modal_operators and poses(names) == start

    yield from ui.search("Elbow Room Settle")
    yield from ui.until(lambda: not ui.window.modal_operators, seconds=180)
    yield from ui.redraw()
    ui.screenshot("settled")
    settled = poses(names)
    assert max(z for _, _, z, *_ in settled) < 1.2
    yield from ui.key("Z", ctrl=True)
    assert poses(names) == start
    yield from ui.key("Z", ctrl=True, shift=True)
    assert poses(names) == settled and not clashing(scan())
