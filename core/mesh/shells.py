"""What a mesh is made of: solids, assumed solids and surfaces, with their cavities.

1. Join faces into patches (`patches.py`), and patches into shells (`non_manifold.py`).
2. Span each hole with a fan. A shell with no hole is a solid, one with small holes is assumed to be a solid,
   and any other is a surface.
3. Turn each solid's faces outward, by the sign of its volume, and those of its cavities (`cavities.py`)
   inward.
"""

from dataclasses import dataclass

import numpy as np

from ..base import SEAM, TINY, Bools, Floats, Ints, Steps, cross, dot, group_argmax, group_sums, norm, unit
from .cavities import find_cavities
from .graph import components, numbered
from .non_manifold import BoundaryEdges, resolve_non_manifold
from .packed import PackedMeshes
from .patches import find_patches
from .thickness import thinnest_chords

# A face's kind is its shell's, plus CAP if it is not the user's but spans a hole.
SURFACE, SOLID, ASSUMED, CAP = 0, 1, 2, 4
_HOLE_SHARE = 0.1
_CLEAR_WINDING = 0.7  # Area wound one way less area wound the other, as a share of the shell's.


@dataclass(frozen=True)
class Shells:
    packed: (
        PackedMeshes  # Holes in assumed solids capped; faces look out of a solid, and to a surface's front.
    )
    face_kind: Ints
    face_shell: Ints
    face_source: Ints  # Index in the meshes that were given, or -1 for a cap.
    kind: Ints
    mesh: Ints  # Ascending.
    part: Ints  # Shared by the shells of one loose part.
    largest_face: Ints
    centroid: Floats  # (3, shells): of the volume.
    has_front: Bools  # The faces were wound mostly one way.
    chords: Floats  # Per mesh.


def find_shells(packed: PackedMeshes, rounding: Floats) -> Steps[Shells]:
    patches = yield from find_patches(packed, rounding)
    boundary = BoundaryEdges.of(patches)
    cluster, weight = yield from resolve_non_manifold(patches, boundary)
    patch_shell, count = numbered(_shell_leaders(cluster, weight))
    weight[weight == 0] = 1
    boundary = boundary.merged(patch_shell, weight)
    packed, patch, source = patches.packed, patches.patch, patches.source
    wound = np.where(patches.flipped, -1, 1) * ~patches.two_sided  # As its source was, or against that.
    if (weight != 1).any():
        copies = np.repeat(np.arange(len(patch)), np.abs(weight[patch]).astype(np.intp))
        patch, source = patch[copies], source[copies]
        packed, wound = packed.keep(copies).flipped(weight[patch] < 0), wound[copies] * np.sign(weight[patch])
    shell = patch_shell.take(patch)
    yield

    normal, volume, moment = _measures(packed.corners())
    area = norm(normal)
    # Faces come in long runs of one shell, and those are quicker to sum.
    runs = np.flatnonzero(np.diff(shell, prepend=-1))

    def by_shell(values: Floats) -> Floats:
        return group_sums(shell[runs], np.add.reduceat(values, runs, axis=-1), count)

    shell_area = by_shell(area)
    largest_face = group_argmax(shell, area, count)
    mesh = packed.face_mesh[largest_face]
    caps = _Caps.over(boundary, packed.vertices)
    cap_normal, cap_volume, cap_moment = _measures(cap_corners := caps.corners(packed.vertices))
    shell_volume = by_shell(volume) + group_sums(caps.shell, cap_volume, count)
    shell_moment = by_shell(moment) + group_sums(caps.shell, cap_moment, count)
    kind = np.where(np.bincount(caps.shell, minlength=count) > 0, ASSUMED, SOLID).astype(np.int8)
    kind[group_sums(caps.shell, norm(cap_normal), count) >= _HOLE_SHARE * shell_area] = SURFACE
    kind[np.abs(shell_volume) <= SEAM / 10 * shell_area**1.5] = SURFACE  # A two-sided sheet encloses nothing.
    agreement = by_shell(area * wound) / np.maximum(shell_area, TINY)
    two_sided = 2 * by_shell(area * (wound == 0)) > shell_area
    facing = np.where(np.where(kind == SURFACE, agreement, shell_volume) < 0, -1, 1)
    winding = np.where(np.abs(agreement) > _CLEAR_WINDING, np.sign(facing * agreement), 0)
    boundary_shadows = group_sums(
        caps.shell, np.abs(cross(cap_corners[1] - cap_corners[0], unit(cap_normal))), count
    )
    shadows = np.where(kind == SURFACE, boundary_shadows, by_shell(np.abs(normal)))
    yield

    is_cap = np.zeros(len(shell), dtype=bool)
    if (kind == ASSUMED).any():
        packed, order, cap_shell = caps.added_to(packed, mesh, kind[caps.shell] == ASSUMED)
        is_cap, largest_face = order >= len(shell), np.argsort(order)[largest_face]
        shell = np.concatenate([shell, cap_shell])[order]
        source = np.concatenate([source, np.full(len(cap_shell), -1)])[order]
    enclosed = np.abs(shell_volume) * (kind != SURFACE)
    owner, is_cavity, is_back = yield from find_cavities(packed, shell, mesh, enclosed, winding, two_sided)
    content = np.where(kind == SURFACE, shell_area, np.where(is_cavity, -enclosed, enclosed))
    content, shadows = (group_sums(owner, each * ~is_back, count) for each in (content, shadows))
    chords = thinnest_chords(mesh, shell_area, content, shadows)
    packed = packed.flipped(((facing < 0) != is_cavity).take(shell))
    kind = kind[owner]
    shell_cluster = np.empty(count, dtype=np.intp)
    shell_cluster[patch_shell] = cluster
    centroid = shell_moment / np.where(kind == SURFACE, np.inf, shell_volume)
    face_kind = kind.take(shell) + is_cap * np.int8(CAP)
    part, has_front = shell_cluster[owner], winding != 0
    shells = Shells(
        packed, face_kind, shell, source, kind, mesh, part, largest_face, centroid, has_front, chords
    )
    return _without(shells, is_back) if is_back.any() else shells


def _without(shells: Shells, dropped: Bools) -> Shells:
    kept = ~dropped[shells.face_shell]
    return Shells(
        shells.packed.keep(np.flatnonzero(kept)),
        shells.face_kind[kept],
        (np.cumsum(~dropped) - 1)[shells.face_shell[kept]],
        shells.face_source[kept],
        shells.kind[~dropped],
        shells.mesh[~dropped],
        shells.part[~dropped],
        (np.cumsum(kept) - 1)[shells.largest_face[~dropped]],
        shells.centroid[:, ~dropped],
        shells.has_front[~dropped],
        shells.chords,
    )


def _shell_leaders(cluster: Ints, weight: Floats) -> Ints:
    """A cluster's outer surface is one shell, named by its lowest patch. Every other patch is its own."""
    outer = np.flatnonzero(weight)
    lowest = np.full(len(cluster), len(cluster))
    np.minimum.at(lowest, cluster[outer], outer)
    return np.where(weight != 0, lowest[cluster], np.arange(len(cluster)))


def _measures(corners: Floats) -> tuple[Floats, Floats, Floats]:
    """The normal, as long as the area, and the volume and first moment of the tetrahedron with the origin."""
    first, second, third = corners
    normal = cross(second - first, third - first)
    volume = dot(normal, first) / 6
    return normal / 2, volume, (first + second + third) * (volume / 4)


@dataclass(frozen=True)
class _Caps:
    """A fan of triangles (tail, head, centre) over each hole."""

    shell: Ints
    ends: Ints
    hole: Ints
    centres: Floats

    @classmethod
    def over(cls, boundary: BoundaryEdges, vertices: Floats) -> "_Caps":
        entry = np.repeat(np.arange(len(boundary.turns)), np.abs(boundary.turns).astype(np.intp))
        shell, ends = boundary.group[entry], boundary.ends[:, boundary.edge[entry]]
        ends = np.where(boundary.turns[entry] > 0, ends[::-1], ends)
        nodes, node = np.unique(
            (shell.astype(np.int64) * vertices.shape[1] + ends).ravel(), return_inverse=True
        )
        node_hole, count = numbered(components(len(nodes), *node.reshape(2, -1)))
        hole = node_hole[node[: len(shell)]]
        tail, head = vertices[:, ends].swapaxes(0, 1)
        length = np.maximum(norm(head - tail), 1e-100)
        centres = group_sums(hole, (tail + head) / 2 * length, count) / group_sums(hole, length, count)
        return cls(shell, ends, hole, centres)

    def corners(self, vertices: Floats) -> Floats:
        return np.array([vertices[:, self.ends[0]], vertices[:, self.ends[1]], self.centres[:, self.hole]])

    def added_to(
        self, packed: PackedMeshes, shell_mesh: Ints, wanted: Bools
    ) -> tuple[PackedMeshes, Ints, Ints]:
        """The larger meshes, the order their faces were put in, and the added faces' shells."""
        shell = self.shell[wanted]
        holes, first, hole = np.unique(self.hole[wanted], return_index=True, return_inverse=True)
        vertex_mesh = np.concatenate([packed.vertex_mesh, shell_mesh[shell[first]]])
        vertex_order = np.argsort(vertex_mesh, kind="stable")
        vertices = np.hstack([packed.vertices, self.centres[:, holes]]).take(vertex_order, axis=1)
        faces = np.hstack([packed.faces, np.vstack([self.ends[:, wanted], packed.vertices.shape[1] + hole])])
        face_mesh = np.concatenate([packed.face_mesh, shell_mesh[shell]])
        order = np.argsort(face_mesh, kind="stable")
        faces = np.argsort(vertex_order, kind="stable").take(faces.take(order, axis=1))
        return PackedMeshes(vertices, faces, np.bincount(vertex_mesh), face_mesh[order]), order, shell
