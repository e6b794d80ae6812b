"""Which shells are hollows in others."""

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..groups import group_any, group_argmax, group_sums
from ..jobs import Steps
from .piercing import pierce
from .soup import Soup
from .tree import build_trees


def find_cavities(
    soup: Soup, face_shell: Ints, mesh: Ints, volume: Floats, winding: Floats
) -> Steps[tuple[Ints, Bools]]:
    """Per shell: the shell that it is a cavity of, or else itself, and whether it is a cavity.

    `volume` is 0 for a surface. `winding` is 1 for a shell wound outward and -1 for inward. Where
    it is too mixed to tell it is 0, and a shell inside another is taken for its cavity.
    """
    owner, is_cavity = np.arange(len(mesh)), np.zeros(len(mesh), dtype=bool)
    winding = winding * (volume > 0)
    solids = np.bincount(mesh[volume > 0], minlength=soup.mesh_count)
    doubtful = (solids > 1) & (np.abs(group_sums(mesh, winding, soup.mesh_count)) < solids)
    faces = np.flatnonzero((doubtful[mesh] & (volume > 0)).take(face_shell))
    if not len(faces):
        return owner, is_cavity
    inner, outer = yield from _nesting(soup.keep(faces), face_shell[faces], volume)
    closest = group_argmax(inner, -volume[outer], len(mesh))
    inner, outer = inner[closest[closest >= 0]], outer[closest[closest >= 0]]
    opposed = winding[inner] * winding[outer] <= 0
    while len(inner):  # From the outermost shells in.
        due = ~group_any(inner, len(mesh))[outer]
        is_cavity[inner[due]] = is_cavity[outer[due]] ^ opposed[due]
        owner[inner[due]] = np.where(is_cavity[inner[due]], owner[outer[due]], inner[due])
        inner, outer, opposed = inner[~due], outer[~due], opposed[~due]
    return owner, is_cavity


def _nesting(soup: Soup, face_shell: Ints, volume: Floats) -> Steps[tuple[Ints, Ints]]:
    """Pairs of a shell and a larger one that holds its six outermost vertices."""
    soup = soup.regrouped(np.unique(soup.face_mesh, return_inverse=True)[1])
    tree = yield from build_trees(soup)
    shells, first, shell = np.unique(face_shell, return_index=True, return_inverse=True)
    corners = soup.vertices.take(soup.faces.ravel(), axis=1)
    outermost = [group_argmax(np.tile(shell, 3), height, len(shells)) for height in (*corners, *-corners)]
    points = corners[:, outermost]
    points += 1e-4 * (points.mean(axis=1, keepdims=True) - points)  # Off a face that both shells share.
    keys, signs = [], []
    for hits in pierce(tree, *soup.rows(), np.tile(soup.face_mesh[first], 6), points.reshape(3, -1), 2):
        keys.append(hits.line.astype(np.int64) * len(shells) + shell[hits.face])
        signs.append(hits.facing)
        yield
    met, meeting = np.unique(np.concatenate(keys), return_inverse=True)
    held = met[group_sums(meeting, np.concatenate(signs), len(met)) != 0]
    nested, points_held = np.unique(held % len(shells) ** 2, return_counts=True)
    inner, outer = shells[np.array(np.divmod(nested[points_held == 6], len(shells)))]
    larger = volume[outer] > volume[inner] * (1 + 1e-6)
    return inner[larger], outer[larger]
