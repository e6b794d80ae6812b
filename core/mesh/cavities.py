"""Which shells are hollows in others.

1. Within a mesh whose shells are not all wound alike, find each box that lies within another.
2. Confirm each by the winding number of the inner shell's six outermost vertices, counted along rays.
3. From the outermost shells in, a shell that is wound against the one round it changes solid to cavity, or
   back.
"""

import numpy as np

from ..base import SEAM, Bools, Floats, Ints, Steps, group_any, group_argmax, group_sums, starts_of
from .bvh import build_bvh, bvh_of_boxes, for_children, take_families
from .packed import PackedMeshes, points_at
from .rays import AXES, ray_cast

_SAME = 0.02  # Of the volume, which changes a little when warped quads are cut along the other diagonal.


def find_cavities(
    packed: PackedMeshes, face_shell: Ints, mesh: Ints, volume: Floats, winding: Floats, two_sided: Bools
) -> Steps[tuple[Ints, Bools, Bools]]:
    """Per shell: the shell that it is a cavity of, or else itself; whether it is a cavity; and whether
    it is only the back of a copy that is wound the other way.

    `volume` is 0 for a surface. `winding` is 1 for a shell wound outward and -1 for inward. Where
    it is too mixed to tell it is 0, and a shell inside another is taken for its cavity. But a
    `two_sided` shell inside a one-sided one is a cavity and the insert that fills it.
    """
    owner, is_cavity = np.arange(len(mesh)), np.zeros(len(mesh), dtype=bool)
    winding = winding * (volume > 0)
    solids = np.bincount(mesh[volume > 0], minlength=packed.mesh_count)
    doubtful = (solids > 1) & (np.abs(group_sums(mesh, winding, packed.mesh_count)) < solids)
    faces = np.flatnonzero((doubtful[mesh] & (volume > 0)).take(face_shell))
    if not len(faces):
        return owner, is_cavity, is_cavity
    (inner, outer), (back, front) = yield from _nesting(packed.keep(faces), face_shell[faces], mesh, volume)
    back, front = (each[(winding[back] < 0) & (winding[front] > 0)] for each in (back, front))
    has_front, has_back = group_any(back, len(mesh)), group_any(front, len(mesh))
    closest = group_argmax(inner, -volume[outer] * (1 + _SAME * has_front[outer]), len(mesh))
    inner, outer = inner[closest[closest >= 0]], outer[closest[closest >= 0]]
    is_doubled = (has_front | has_back) & ~group_any(inner, len(mesh))
    while len(inner):  # From the outermost shells in.
        due = ~group_any(inner, len(mesh))[outer]
        within, around = inner[due], outer[due]
        unclear = is_doubled[around] | (winding[around] == 0)
        is_doubled[within] = (has_front | has_back)[within] & unclear
        opposed = unclear | (winding[within] * winding[around] <= 0) & ~two_sided[within]
        is_cavity[within] = is_cavity[around] ^ opposed
        owner[within] = np.where(is_cavity[within], owner[around], within)
        inner, outer = inner[~due], outer[~due]
    return owner, is_cavity, is_doubled & has_front


def _nesting(packed: PackedMeshes, face_shell: Ints, mesh: Ints, volume: Floats) -> Steps[tuple[Ints, Ints]]:
    """The (2, n) pairs of a shell and a larger one that holds its six outermost vertices, and of copies."""
    order = np.argsort(face_shell, kind="stable")
    shells, shell, counts = np.unique(face_shell[order], return_inverse=True, return_counts=True)
    packed = packed.keep(order)
    corners = packed.vertices.take(packed.faces.T.ravel(), axis=1)
    low, high = (ends.reduceat(corners, 3 * starts_of(counts), 1) for ends in (np.minimum, np.maximum))
    pairs = yield from _boxes_within(low, high, np.unique(mesh[shells], return_inverse=True)[1])
    inner, outer = pairs
    growth = volume[shells[outer]] / volume[shells[inner]] - 1
    apart = np.abs(low[:, inner] - low[:, outer]) + np.abs(high[:, inner] - high[:, outer])
    same = (apart.sum(axis=0) <= SEAM * (high - low).sum(axis=0)[inner]) & (counts[inner] == counts[outer])
    same &= np.abs(growth) < _SAME
    copies, pairs = shells[pairs[:, same]], pairs[:, (growth > 1e-6) & ~same]
    inner, outer = pairs
    if not len(inner):
        return pairs, copies

    points = points_at(corners, 3 * counts, np.vstack([low, high]))[inner].T
    points += 1e-4 * (points.mean(axis=1, keepdims=True) - points)  # Off a face that both shells share.
    is_outer = group_any(outer, len(shells))
    number = np.cumsum(is_outer) - 1
    faces = np.flatnonzero(is_outer.take(shell))
    walls = packed.keep(faces).regrouped(number[shell[faces]])
    tree = yield from build_bvh(walls)
    winding = np.zeros(6 * len(inner))
    for hits in ray_cast(tree, *walls.rows(), np.tile(number[outer], 6), points.reshape(3, -1), AXES[2]):
        np.add.at(winding, hits.ray, hits.facing)
        yield
    held = winding.reshape(6, -1).all(axis=0)
    return shells[pairs[:, held]], copies


def _boxes_within(low: Floats, high: Floats, mesh: Ints) -> Steps[Ints]:
    """The (2, n) pairs of a box and one of the same mesh that holds it."""
    tree = yield from bvh_of_boxes(low.astype(np.float32), high.astype(np.float32), np.bincount(mesh))
    slack = 1e-5 * (np.abs(tree.boxes[:, tree.roots(mesh)]).sum(axis=0))
    asked = for_children(np.vstack([(low + high) / 2, (high - low) / 2 - slack]))

    def step(front: Ints) -> tuple[Ints, Ints]:
        boxes, box = tree.child_boxes(front[1]), take_families(asked, front[0])
        return tree.enter(
            front[0], front[1], (np.abs(boxes[:3] - box[:3]) + box[3:] <= boxes[3:]).all(axis=0)
        )

    return np.concatenate(list(tree.search(mesh, step)), axis=1)
