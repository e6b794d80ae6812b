"""Scans in Blender's window, from the click to the end, beside the same scans from a script.

ELBOWROOM_BLENDER_ROOT=DIR python benchmarks/window.py

It uses the window tests' Blender (docs/development.md), which draws in software. So a redraw costs far more
than on a graphics card.
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

TURNS = 2


def scenario_jungle(ui) -> Iterator[None]:
    yield from compare(ui, "asm_jungle_level.glb", "scan", "clear_findings")


def scenario_knight(ui) -> Iterator[None]:
    yield from compare(ui, "anim_knight.glb", "scan_animation", "clear_animation")


def compare(ui, model: str, scan: str, clear: str) -> Iterator[None]:
    """Runs inside Blender. Both kinds of run are in one window, in alternation."""
    import bpy

    bpy.data.batch_remove(bpy.data.objects)
    with ui.in_viewport():
        bpy.ops.import_scene.gltf(filepath=str(ui.shared_file(f"models/{model}")))
        bpy.ops.view3d.view_all()
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = 0, 26
    yield from ui.open_sidebar()
    turns, redraws, runs = [], [], {"EXEC_DEFAULT": [], "INVOKE_DEFAULT": []}

    def note_turn() -> float:
        """Blender calls this each time that it looks for events."""
        turns.append((time.perf_counter(), time.process_time(), bool(ui.window.modal_operators)))
        return 0.0

    bpy.app.timers.register(note_turn)
    handler = bpy.types.SpaceView3D.draw_handler_add(lambda: redraws.append(1), (), "WINDOW", "POST_VIEW")
    for how in list(runs) * TURNS:
        for _ in range(5):  # What the last run left to draw.
            yield
        turns[:], redraws[:] = [(time.perf_counter(), time.process_time(), True)], []
        with ui.in_viewport():
            getattr(bpy.ops.elbowroom, scan)(how)
        note_turn()
        yield from ui.until(lambda: not ui.window.modal_operators, seconds=600)
        last = [is_running for *_, is_running in turns].index(False)
        clock, cpu, _ = zip(*turns[: last + 1], strict=True)
        waits = sorted(after - before for before, after in zip(clock, clock[1:], strict=False))
        runs[how].append((clock[-1] - clock[0], cpu[-1] - cpu[0], len(redraws), waits))
        with ui.in_viewport():
            getattr(bpy.ops.elbowroom, clear)()
    bpy.app.timers.unregister(note_turn)
    bpy.types.SpaceView3D.draw_handler_remove(handler, "WINDOW")
    (script, script_cpu, *_), (window, cpu, drawn, waits) = map(min, runs.values())
    print(
        f"RESULT {model}: {window:.2f} s in the window, {script:.2f} s from a script; "
        f"ratio {window / script:.2f}, in CPU time {cpu / script_cpu:.2f}. {drawn} redraws of the viewport. "
        f"Events waited {waits[len(waits) // 2]:.2f} s as a rule, and {waits[-1]:.2f} s at most"
    )


def main() -> None:
    import os

    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    from support.real_blender import INSIDE_PROJECT, SCREEN, RealBlender, virtual_screen

    with tempfile.TemporaryDirectory() as profile, tempfile.TemporaryDirectory() as folder:
        blender = RealBlender(Path(os.environ["ELBOWROOM_BLENDER_ROOT"]), Path(profile))
        blender.install_extension(folder)
        with virtual_screen(folder) as display:
            done = blender.run(
                *("-noaudio", "--window-geometry", "0", "0", *map(str, SCREEN), "--enable-event-simulate"),
                *("--python", f"{INSIDE_PROJECT}/tests/gui/inside/play.py", "--"),
                *(f"{INSIDE_PROJECT}/benchmarks/window.py", *(sys.argv[1:] or ["jungle", "knight"])),
                folder=folder,
                display=display,
                timeout=1800,
            )
    results = [
        line.removeprefix("RESULT ") for line in done.stdout.splitlines() if line.startswith("RESULT ")
    ]
    print("\n".join(results) if results and "Traceback" not in done.stderr else done.stdout + done.stderr)


if __name__ == "__main__":
    main()
