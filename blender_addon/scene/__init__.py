"""The one place that turns Blender data into core bodies.

| module | gives |
|---|---|
| `instances` | `read_instances()`: everything displayed, instances included, with geometry and matrix |
| `bodies` | `read_bodies()`: the same as a `SceneBodies`, which has core bodies and what was skipped |
| `geometry` | The cache: one `Geometry`, and so one `core.Mesh`, for each distinct evaluated mesh |
| `physics` | Collision shapes as Blender's rigid-body solver sizes them |
| `omissions` | What a result must own up to: `unevaluated` objects, and `colliders` left out |
| `changes` | `Watcher`: which objects moved or changed shape |
| `objects` | Finding objects by `session_uid`, and the marks that they can carry |

Both readers are jobs on the current view layer: drain one with `core.jobs.finish`, or step it from
a timer. Their results hold no Blender data, only `session_uid` numbers, so they can be kept across
events, renames and undo. Pass `owners` to read just the objects that a `Watcher` reported.

    reading = yield from read_bodies("MESH", parts=False, hollow=["Room"])
    scanner = Scanner()
    findings = yield from reading.scan(scanner, tolerance, clearance)
    for finished in scanner.refine(findings): ...

The cache is keyed by content and so cannot go stale. An entry lives for as long as some result
refers to it: keep the last result until the next has been read, and unchanged meshes come back as
the same objects, with everything that core has derived from them.
"""
