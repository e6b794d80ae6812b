"""One try at clearing a garment, in rounds.

1. Find where the displayed surface clips or is within the gap (`survey.py`).
2. Free the vertices round those places, and choose a way out for each place (`exits.py`).
3. Make the smoothest move that takes them all out (`field.py`), unless it tears the cloth.
4. Part the faces that this would take through each other (`self_contact.py`). Go back to 1.

The first rounds move wide areas and do most of the work. Later ones narrow down to single vertices.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...base import OF_DIAGONAL, ROUNDING, SEAM, TINY, Floats, Ints, Job, Progress, Steps, norm, reporting
from ...mesh import weld
from .cloth_mesh import ClothMesh
from .contacts import ClothContacts
from .exits import Tactic, find_exits, outward_sides
from .field import Constraints, smooth_move
from .garment import Garment
from .nearby import best_in_cells, closeness_to, weights_round
from .obstacles import Obstacles
from .survey import Survey

_ROUNDS = 60
_PATIENCE = 6  # Rounds without a gain before giving up.
_NARROWING = 0.8
_LEAST_FALLOFF = 0.08  # Of the garment's size.
_SPREAD = 4.0  # A move is spread over this many times its length.
_TORN = 4.0  # An edge whose ends move apart by this many times its length.
_FINE = 0.003  # Of the garment's size: shorter edges do not show a tear so soon.


class Trial(NamedTuple):
    """The outcome of a round. One that does not clip is better, and then one with less `shortfall`."""

    clips: bool
    shortfall: float  # How far the faces fall short of the gap, in all.
    offsets: Floats


class EaseSettings(NamedTuple):
    """What all the attempts on a garment share."""

    falloff: float
    spare: float  # Of the gap: aimed for beyond it, so that the rounds end.
    parted: Callable[[Floats, Floats], Steps[Floats]]  # As `SelfContact.parted`.


class Attempt:
    """A `cautious` one takes only short ways out, and leaves what would need a long one."""

    def __init__(
        self, garment: Garment, cloth_mesh: ClothMesh, settings: EaseSettings, tactic: Tactic, cautious: bool
    ) -> None:
        self.survey, self.settings, self.falloff = Survey(garment, cloth_mesh), settings, settings.falloff
        self.tactic, self.cautious, self.size = tactic, cautious, cloth_mesh.size
        self.gap = self.aim = 0.0
        self.points = garment.images[0].T.copy()
        self.first_copy = weld(garment.images[0], SEAM * cloth_mesh.size)
        self.offsets, self.freedom = np.zeros_like(self.points), np.zeros(self.points.shape[1])
        self.limit = cloth_mesh.size / 3  # Of a way out.
        self.given_up = np.zeros(len(self.freedom), dtype=bool)

    def run(self, obstacles: Obstacles, gap: float, stage: str) -> Job[Trial]:
        """Go on from the last run's best trial, if there was one."""
        self._aim_for(gap)
        best, first_shortfall = Trial(True, np.inf, self.offsets), 0.0
        idle, radius, progress = 0, np.inf, Progress(stage, 0.0)
        for turn in range(_ROUNDS):
            reach = 2 * self.aim + min(radius, _LEAST_FALLOFF * self.size) / _SPREAD
            contacts = yield from reporting(
                self.survey.look(self.offsets, obstacles, self.gap, reach), progress
            )
            if self.given_up.any():
                contacts = yield from reporting(self._still_wanted(contacts), progress)
            trial = Trial(bool((contacts.height <= 0).any()), self._shortfall(contacts), self.offsets)
            idle = 0 if trial.shortfall < 0.95 * best.shortfall else idle + 1
            fell_back = trial.shortfall > best.shortfall and not trial.clips
            best = min(best, trial, key=lambda each: each[:2])
            if not trial.shortfall or idle > _PATIENCE * (1 if trial.clips else 2):
                break
            first_shortfall = first_shortfall or trial.shortfall
            progress = Progress(stage, max(turn / _ROUNDS, 1 - (best.shortfall / first_shortfall) ** 0.2, 0))
            wanted = _SPREAD * (self.aim - float(contacts.height.min()))
            self.falloff = self.falloff or max(wanted, _LEAST_FALLOFF * self.size)
            radius = min(self.falloff, max(_NARROWING * radius, wanted))
            if self.cautious and not turn:
                self.limit = wanted / 2
            yield from reporting(self._free_vertices(contacts, radius, is_first=not turn), progress)
            move = yield from reporting(self._move(obstacles, contacts, radius), progress)
            # Half steps settle cloth that is thrown from one wall of a slot to the other.
            offsets = self.offsets + move * (0.5 if fell_back else 1.0)
            if not len(torn := self._torn(offsets)):
                self.offsets = yield from reporting(self.settings.parted(self.offsets, offsets), progress)
            elif self.cautious:
                yield from reporting(self._give_up(torn), progress)
            else:
                break
        self.offsets = best.offsets
        return best

    def _shortfall(self, contacts: ClothContacts) -> float:
        lack = np.zeros(self.survey.faces.shape[1])
        np.maximum.at(lack, contacts.face, self.gap - contacts.height + 4 * self.aim * (contacts.height <= 0))
        return float(lack.sum())

    def _aim_for(self, gap: float) -> None:
        tolerance = OF_DIAGONAL * self.size
        rounding = 2 * ROUNDING * float(np.abs(self.points).max())
        self.gap = max(gap, tolerance / 4, rounding)
        self.aim = self.gap + max(self.settings.spare * self.gap, 2 * tolerance, rounding)

    def _torn(self, offsets: Floats) -> Ints:
        triangles = self.survey.garment.triangles
        tail, head = triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()
        length, change = (norm(rows[:, tail] - rows[:, head]) for rows in (self.points, offsets))
        return tail[change > _TORN * (length + _FINE * self.size) * (0.3 if self.cautious else 1)]

    def _give_up(self, vertices: Ints) -> Steps[None]:
        if len(vertices):
            closeness = yield from closeness_to(self.points, self.points[:, vertices], self.falloff / 3)
            self.given_up |= closeness > 0

    def _still_wanted(self, contacts: ClothContacts) -> Steps[ClothContacts]:
        corners = self.survey.cloth_mesh.faces[:, (yield from self.survey.cloth_faces(contacts))]
        return contacts.keep(~self.given_up[corners % len(self.given_up)].any(axis=0))

    def _free_vertices(self, contacts: ClothContacts, radius: float, is_first: bool) -> Steps[None]:
        """Free the vertices round the clipping, and later those that turn out to hold it back."""
        faulty = contacts.keep(contacts.height < self.gap)
        face, weights = yield from self.survey.anchors(
            faulty.keep(best_in_cells(faulty.points, radius / 16, -faulty.height))
        )
        seeds = np.unique(self.survey.cloth_mesh.faces[:, face][weights > 0.01] % len(self.freedom))
        if not is_first:
            seeds, radius = seeds[self.freedom[seeds] < 0.3], min(radius, self.falloff / 3)
        if len(seeds):
            freed = yield from weights_round(self.points, self.points[:, seeds], radius)
            self.freedom = np.maximum(self.freedom, freed)

    def _move(self, obstacles: Obstacles, contacts: ClothContacts, radius: float) -> Steps[Floats]:
        cloth_mesh, clips = self.survey.cloth_mesh, contacts.height <= 0
        face, sides = np.zeros(len(contacts), dtype=np.intp), np.zeros(len(contacts))
        face[clips] = yield from self.survey.cloth_faces(contacts.keep(clips))
        sides[clips] = outward_sides(cloth_mesh, contacts.keep(clips), face[clips])

        # A move this wide cannot tell close contacts apart, so the worst stands for those that face its way.
        facing = np.vstack([contacts.outward, -contacts.outward]).argmax(axis=0)
        chosen = best_in_cells(contacts.points, radius / 4, -contacts.height, facing)
        held = chosen[clips[chosen]]
        direction, distance = contacts.outward.copy(), -contacts.height
        direction[:, held], distance[held] = yield from find_exits(
            obstacles,
            contacts.keep(held),
            cloth_mesh.normals[:, face[held]],
            sides[held],
            self.aim,
            self.limit,
            self.tactic,
        )
        # Cloth that keeps the gap already need not make for the aim.
        amount = np.minimum(self.aim + distance, np.where(contacts.height < self.gap, np.inf, 0))
        constraints = yield from self._constraints(
            contacts.keep(chosen), direction[:, chosen], amount[chosen]
        )
        if not (constraints.amount > 0).any():
            return np.zeros(self.offsets.shape)
        move = yield from smooth_move(self.points, self.freedom, constraints, radius)
        # Constraints that nearly oppose each other ask for a long slide, which their planes say little about.
        longest = max(1.5 * float(constraints.amount.max()), self.aim)
        share = min(1.0, longest / max(float(norm(move).max()), TINY))
        return move[:, self.first_copy] * share

    def _constraints(self, contacts: ClothContacts, direction: Floats, amount: Floats) -> Steps[Constraints]:
        face, weights = yield from self.survey.anchors(contacts)
        image, vertices = np.divmod(self.survey.cloth_mesh.faces[:, face], len(self.freedom))
        vectors = np.einsum("cnij,in->jcn", self.survey.garment.follow[image, vertices], direction) * weights
        no_way = ~direction.any(axis=0)
        if self.cautious:
            no_way |= norm(self.offsets)[vertices].max(axis=0) > self.limit
            yield from self._give_up(vertices[:, no_way & (amount > 0)].ravel())
        # Most contacts are at a vertex. Loading its neighbours with nothing would only cost time.
        vertices = np.where(weights > 1e-4, vertices, vertices[weights.argmax(axis=0), np.arange(len(face))])
        binding = ~no_way & (amount >= -1.5 * amount.max())
        return Constraints(self.first_copy[vertices[:, binding]], vectors[..., binding], amount[binding])
