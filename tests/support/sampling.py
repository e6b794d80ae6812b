"""Still scans at many moments, as the oracle for Scan Animation."""

from elbowroom import core
from elbowroom.blender_addon.scene.bodies import read_bodies
from elbowroom.core.base import finish
from elbowroom.core.scan import Scanner
from support.animations import go_to, intervals


def sampled(frames, tolerance=0.001, clearance=0.0, view="MESH"):
    """Each finding of a still scan at each of the frames, as (frame, names, finding)."""
    scanner = Scanner()
    for frame in frames:
        go_to(frame)
        for found in finish(scanner.scan(finish(read_bodies(view)).bodies, tolerance, clearance)):
            yield frame, tuple(sorted((found.a, found.b))), found


def missed(document, frames, tolerance=0.001):
    """The clashes at these frames that no interval holds, and how many clashes there were."""
    known = intervals(document)
    clashes = [(frame, names) for frame, names, found in sampled(frames, tolerance) if found.is_clash]
    outside = [(at, names) for at, names in clashes if not any(a <= at <= b for a, b in known.get(names, ()))]
    return outside, len(clashes)


def clash_at(frame, names, tolerance=0.001):
    go_to(frame)
    bodies = [body for body in finish(read_bodies()).bodies if body.name in names]
    return any(found.is_clash for found in core.scan(bodies, tolerance))
