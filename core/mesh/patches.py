"""Patches: faces joined across edges that exactly two share, and wound one way.

Half-edge `k * f + i` runs from corner `k` of face `i` to the next corner.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import TINY, Bools, Ints, norm
from ..groups import group_any
from ..jobs import Steps
from .graph import components, numbered
from .soup import Soup
from .welding import weld

SEAM = 1e-6  # Of the mesh's diagonal.


@dataclass(frozen=True)
class Patches:
    soup: Soup  # Seams welded, collapsed and repeated faces gone, each patch wound one way.
    source: Ints  # Each face's index in the soup that was given.
    flipped: Bools  # Whether a face is now wound against its source.
    patch: Ints  # Per face.
    count: int
    rim: Ints  # (3, n): patch, tail and head of each half-edge that has no partner.


def find_patches(soup: Soup) -> Steps[Patches]:
    """Edges pair up as they are first. Welding only what is left keeps abutting solids apart."""
    twin = np.full(soup.faces.size, -1)
    _pair_up(soup, twin, None)
    # A face and its copy would pass for a closed shell. Sharing an edge, they differ if their sums do.
    sums = np.tile(soup.faces.sum(axis=0), 3)
    twin[sums == sums.take(twin)] = -1
    yield
    sound = np.ones(len(soup.face_mesh), dtype=bool)
    if (twin < 0).any():
        soup = _welded(soup, np.flatnonzero(twin < 0))
        yield
        sound = _sound_faces(soup, twin)
        unlinked = twin[np.tile(~sound, 3) & (twin >= 0)]
        twin[twin[unlinked]] = -1
        twin[unlinked] = -1
        _pair_up(soup, twin, np.flatnonzero((twin < 0) & np.tile(sound, 3)))
        yield
    patch, flip = _orient(soup, twin)
    yield
    tail, head = _ends(soup, loose := np.flatnonzero((twin < 0) & np.tile(sound, 3)))
    face = loose % len(sound)
    soup = soup.flipped(flip)
    source = np.flatnonzero(sound)
    if len(source) < len(sound):
        soup = soup.keep(source)
        patch = (np.cumsum(group_any(patch[source], len(sound))) - 1).take(patch)
    rim = np.array([patch[face], np.where(flip[face], head, tail), np.where(flip[face], tail, head)])
    patch = patch.take(source)
    return Patches(soup, source, flip.take(source), patch, int(patch.max()) + 1, rim[:, tail != head])


def _ends(soup: Soup, halves: Ints) -> tuple[Ints, Ints]:
    return soup.faces.take(halves), soup.faces.take(halves + len(soup.face_mesh), mode="wrap")


def _pair_up(soup: Soup, twin: Ints, halves: Ints | None) -> None:
    """Make twins of these half-edges, or of all, where exactly two join the same vertices."""
    tail, head = (
        (soup.faces.ravel(), soup.faces[[1, 2, 0]].ravel()) if halves is None else _ends(soup, halves)
    )
    key = np.minimum(tail, head).astype(np.int64) * soup.vertices.shape[1] + np.maximum(tail, head)
    order = np.argsort(key, kind="stable")  # Quicker on keys that come in runs, as a mesh's do.
    key = key.take(order)
    same = np.concatenate([[False], key[1:] == key[:-1], [False]])
    first = np.flatnonzero(same[1:-1] & ~same[:-2] & ~same[2:])
    if halves is not None:
        order = halves.take(order)
    one, other = order.take(first), order.take(first + 1)
    twin[one], twin[other] = other, one


def _welded(soup: Soup, loose: Ints) -> Soup:
    on_seam = np.flatnonzero(group_any(np.concatenate(_ends(soup, loose)), soup.vertices.shape[1]))
    mesh = soup.vertex_mesh.take(on_seam)
    low, high = soup.limits()
    # At diagonal 1 and side by side, all the meshes weld in one sweep.
    points = (soup.vertices.take(on_seam, 1) - low.take(mesh, 1)) / np.maximum(norm(high - low), TINY).take(
        mesh
    )
    points[0] += 4 * mesh
    target = np.arange(soup.vertices.shape[1])
    target[on_seam] = on_seam.take(weld(points.T, SEAM))
    return replace(soup, faces=target.take(soup.faces))


def _sound_faces(soup: Soup, twin: Ints) -> Bools:
    """All but the faces along a loose edge that have collapsed or that repeat another."""
    suspect = np.flatnonzero((twin < 0).reshape(3, -1).any(axis=0))
    a, b, c = soup.faces.take(suspect, axis=1)
    low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    middle = a + b + c - low - high
    order = np.lexsort((middle, low.astype(np.int64) * soup.vertices.shape[1] + high))
    ids = np.array([low, middle, high]).take(order, axis=1)
    sound = np.ones(len(soup.face_mesh), dtype=bool)
    sound[suspect[order[1:][(ids[:, 1:] == ids[:, :-1]).all(axis=0)]]] = False
    sound[suspect[(low == middle) | (middle == high)]] = False
    # A mesh of nothing but collapsed faces still takes up its place.
    kept: Bools = sound | ~group_any(soup.face_mesh[sound], soup.mesh_count).take(soup.face_mesh)
    return kept


def _orient(soup: Soup, twin: Ints) -> tuple[Ints, Bools]:
    """Each face's patch and whether to flip it. Twins that no flipping can reconcile are parted."""
    face_count = len(soup.face_mesh)
    one = np.flatnonzero(twin > np.arange(len(twin)))
    other = twin.take(one)
    tail, head = _ends(soup, one)
    against = (tail == soup.faces.take(other)) & (tail != head)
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
