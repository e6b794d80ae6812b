"""Patches: faces joined across edges that exactly two share, and wound one way.

1. Pair up half-edges that join the same vertices.
2. Among those left over, weld seams, drop collapsed and repeated faces, and split at T-junctions. Pair up
   again.
3. Flip faces until each agrees with its neighbours, and drop polygons that repeat another.

Half-edge `k * f + i` runs from corner `k` of face `i` to the next corner.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..base import SEAM, TINY, Bools, Floats, Ints, Steps, group_any, group_sums, norm
from .graph import components, edge_keys, numbered
from .packed import PackedMeshes
from .t_junctions import Cuts, find_t_junctions, split_faces
from .welding import weld

_FLAT = 0.9  # A polygon's shadow along its mean normal is at least this share of its area.


@dataclass(frozen=True)
class Patches:
    packed: PackedMeshes  # Seams welded, collapsed and repeated faces gone, each patch wound one way.
    source: Ints  # Each face's index in the meshes that were given.
    flipped: Bools  # Whether a face is now wound against its source.
    two_sided: Bools  # Whether it had a copy that was wound the other way.
    patch: Ints  # Per face.
    count: int
    boundary: Ints  # (3, n): patch, tail and head of each half-edge that has no partner.


def find_patches(packed: PackedMeshes, rounding: Floats) -> Steps[Patches]:
    """Edges pair up as they are first. Welding only what is left keeps abutting solids apart.

    `rounding` is how far single precision may have moved a vertex of each mesh.
    """
    twin, source = np.full(packed.faces.size, -1), np.arange(len(packed.face_mesh))
    _pair_up(packed, twin, None)
    # A face and its copy would pass for a closed shell. Sharing an edge, they differ if their sums do.
    sums = np.tile(packed.faces.sum(axis=0), 3)
    twin[sums == sums.take(twin)] = -1
    yield
    valid, two_sided = np.ones(len(source), dtype=bool), np.zeros(len(source), dtype=bool)
    if (twin < 0).any():
        low, high = packed.limits()
        packed = _welded(packed, np.flatnonzero(twin < 0), low, high)
        yield
        valid, two_sided = _valid_faces(packed, twin)
        _unlink(twin, ~valid)
        _pair_up(packed, twin, _loose(twin, valid))
        yield
        slack = np.maximum(4 * SEAM * norm(high - low), rounding)
        packed, twin, source = _split_at_t_junctions(packed, twin, valid, slack)
        if len(source) > len(valid):
            valid, two_sided = valid[source], two_sided[source]
            _pair_up(packed, twin, _loose(twin, valid))
        yield
    patch, flip = _orient(packed, twin)
    yield
    repeated, backed = _repeated_polygons(packed, twin, valid, patch, flip)
    if len(repeated):
        valid[repeated], two_sided = False, two_sided | backed
        _unlink(twin, ~valid)
        _pair_up(packed, twin, _loose(twin, valid))
        patch, flip = _orient(packed, twin)
        yield
    tail, head = _ends(packed, loose := _loose(twin, valid))
    face = loose % len(valid)
    packed = packed.flipped(flip)
    kept = np.flatnonzero(valid)
    if len(kept) < len(valid):
        packed = packed.keep(kept)
        patch = (np.cumsum(group_any(patch[kept], len(valid))) - 1).take(patch)
    boundary = np.array([patch[face], np.where(flip[face], head, tail), np.where(flip[face], tail, head)])
    patch, boundary = patch.take(kept), boundary[:, tail != head]
    return Patches(packed, source[kept], flip[kept], two_sided[kept], patch, int(patch.max()) + 1, boundary)


def _loose(twin: Ints, valid: Bools) -> Ints:
    return np.flatnonzero((twin < 0) & np.tile(valid, 3))


def _unlink(twin: Ints, dropped: Bools) -> None:
    halves = np.flatnonzero(np.tile(dropped, 3) & (twin >= 0))
    twin[twin[halves]] = -1
    twin[halves] = -1


def _ends(packed: PackedMeshes, halves: Ints) -> tuple[Ints, Ints]:
    return packed.faces.take(halves), packed.faces.take(halves + len(packed.face_mesh), mode="wrap")


def _pair_up(packed: PackedMeshes, twin: Ints, halves: Ints | None) -> None:
    """Make twins of these half-edges, or of all, where exactly two join the same vertices."""
    tail, head = (
        (packed.faces.ravel(), packed.faces[[1, 2, 0]].ravel()) if halves is None else _ends(packed, halves)
    )
    key = edge_keys(tail, head)
    order = np.argsort(key, kind="stable")  # Quicker on keys that come in runs, as a mesh's do.
    key = key.take(order)
    same = np.concatenate([[False], key[1:] == key[:-1], [False]])
    first = np.flatnonzero(same[1:-1] & ~same[:-2] & ~same[2:])
    if halves is not None:
        order = halves.take(order)
    one, other = order.take(first), order.take(first + 1)
    twin[one], twin[other] = other, one


def _split_at_t_junctions(
    packed: PackedMeshes, twin: Ints, valid: Bools, slack: Floats
) -> tuple[PackedMeshes, Ints, Ints]:
    """The finer meshes, their twins, and the face that each of their faces came from."""
    loose = _loose(twin, valid)
    face = loose % len(valid)
    half, vertex = find_t_junctions(packed.vertices, *_ends(packed, loose), slack[packed.face_mesh[face]])
    elsewhere = (packed.faces[:, face[half]] != vertex).all(axis=0)  # A sliver's own corner is on its edge.
    if not elsewhere.any():
        return packed, twin, np.arange(len(valid))
    packed, source, was = split_faces(packed, Cuts(loose[half[elsewhere]], vertex[elsewhere]))
    now = np.full(len(twin) + 1, -1)
    now[was[was >= 0]] = np.flatnonzero(was >= 0)
    return packed, now[np.append(twin, -1)[was]], source


def _repeated_polygons(
    packed: PackedMeshes, twin: Ints, valid: Bools, patch: Ints, flip: Bools
) -> tuple[Ints, Bools]:
    """The faces of patches that are an earlier one over again, and the faces that thereby have two sides.

    A quad's copy is often cut along the other diagonal, so only their borders agree.
    """
    loose, count = _loose(twin, valid), int(patch.max()) + 1
    tail, head = _ends(packed, loose)
    owner = patch[loose % len(valid)]
    is_polygon = np.bincount(owner, minlength=count) == np.bincount(patch, minlength=count) + 2
    # Borders are compared by a sum over their edges, scrambled so that sums do not agree by chance.
    key = edge_keys(tail, head).astype(np.uint64)
    for _ in range(2):
        key = (key ^ key >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15)
    borders = np.zeros(count, dtype=np.uint64)
    np.add.at(borders, owner, key)
    polygon = np.flatnonzero(is_polygon)
    _, first, same = np.unique(borders[polygon], return_index=True, return_inverse=True)
    original = polygon[first[same]]
    copy, original = polygon[original != polygon], original[original != polygon]
    if not len(copy):
        return copy, np.zeros(len(valid), dtype=bool)
    normals = packed.area_vectors()
    shadow = norm(group_sums(patch, normals * np.where(flip, -1, 1), count))
    is_flat = shadow > _FLAT * group_sums(patch, norm(normals), count)
    copy, original = (each[is_flat[copy] & is_flat[original]] for each in (copy, original))
    facing = group_sums(patch, normals, count)
    opposed = original[(facing[:, copy] * facing[:, original]).sum(axis=0) < 0]
    return np.flatnonzero(group_any(copy, count)[patch]), group_any(opposed, count)[patch]


def _welded(packed: PackedMeshes, loose: Ints, low: Floats, high: Floats) -> PackedMeshes:
    on_seam = np.flatnonzero(group_any(np.concatenate(_ends(packed, loose)), packed.vertices.shape[1]))
    mesh = packed.vertex_mesh.take(on_seam)
    # At diagonal 1 and side by side, all the meshes weld in one sweep.
    points = (packed.vertices.take(on_seam, 1) - low.take(mesh, 1)) / np.maximum(norm(high - low), TINY).take(
        mesh
    )
    points[0] += 4 * mesh
    target = np.arange(packed.vertices.shape[1])
    target[on_seam] = on_seam.take(weld(points.T, SEAM))
    return replace(packed, faces=target.take(packed.faces))


def _valid_faces(packed: PackedMeshes, twin: Ints) -> tuple[Bools, Bools]:
    """All but the faces along a loose edge that have collapsed or that repeat another, and the two-sided."""
    suspect = np.flatnonzero((twin < 0).reshape(3, -1).any(axis=0))
    a, b, c = packed.faces.take(suspect, axis=1)
    low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    middle = a + b + c - low - high
    order = np.lexsort((middle, low.astype(np.int64) * packed.vertices.shape[1] + high))
    ids = np.array([low, middle, high]).take(order, axis=1)
    valid = np.ones(len(packed.face_mesh), dtype=bool)
    repeats = np.append(False, (ids[:, 1:] == ids[:, :-1]).all(axis=0))[: len(order)]
    valid[suspect[order[repeats]]] = False
    original = order[~repeats][np.cumsum(~repeats) - 1]
    is_even = (a < b) ^ (b < c) ^ (c < a)
    two_sided = group_any(suspect[original[is_even[original] != is_even[order]]], len(valid))
    valid[suspect[(low == middle) | (middle == high)]] = False
    # A mesh of nothing but collapsed faces still takes up its place.
    kept: Bools = valid | ~group_any(packed.face_mesh[valid], packed.mesh_count).take(packed.face_mesh)
    return kept, two_sided


def _orient(packed: PackedMeshes, twin: Ints) -> tuple[Ints, Bools]:
    """Each face's patch and whether to flip it. Twins that no flipping can reconcile are parted."""
    face_count = len(packed.face_mesh)
    one = np.flatnonzero(twin > np.arange(len(twin)))
    other = twin.take(one)
    tail, head = _ends(packed, one)
    against = (tail == packed.faces.take(other)) & (tail != head)
    face_of = np.tile(np.arange(face_count), 3)
    first, second = face_of.take(one), face_of.take(other)
    if not against.any():
        return numbered(components(face_count, first, second))[0], np.zeros(face_count, dtype=bool)
    piece, count = numbered(components(face_count, first[~against], second[~against]))

    # Each piece becomes two nodes, as wound and flipped. A patch then shows as two components.
    first, second = 2 * piece[first[against]], 2 * piece[second[against]]
    root = components(2 * count, np.concatenate([first, first + 1]), np.concatenate([second + 1, second]))[
        ::2
    ]
    flip = root % 2 == 1
    twisted = flip[first // 2] == flip[second // 2]
    twin[one[against][twisted]] = twin[other[against][twisted]] = -1
    return numbered(root // 2)[0].take(piece), flip.take(piece)
