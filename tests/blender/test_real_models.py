"""Real buildings, machines and characters, against answers computed by other means."""

import json

import numpy as np
import pytest

from elbowroom import core
from elbowroom.blender_addon.commands.models.importers import load
from elbowroom.blender_addon.commands.models.importing import Import
from elbowroom.blender_addon.scene.bodies import read_bodies
from elbowroom.core.base import finish
from elbowroom.core.scan import Scanner
from support import meshes
from support.internals import lower_limit
from support.shared import SHARED, shared_file

ELSEWHERE = meshes.pose((7, -3, 2), (33, -71, 128), np.array([1, -1, 1]))
MODELS = sorted(path.name for path in SHARED.glob("models/*.*") if path.suffix not in (".md", ".txt"))


def bodies_of(model, **options):
    load(Import(shared_file(f"models/{model}")), 24)
    return finish(read_bodies(**options)).bodies


def applied(body, matrix, form=lambda mesh: mesh):
    vertices, triangles = form(
        meshes.moved((body.shape.vertices, body.shape.triangles), matrix @ body.matrix)
    )
    return meshes.body(body.name, (vertices.astype(np.float32), triangles))


def disagreements(case, findings):
    found = {frozenset((finding.a, finding.b)): finding for finding in findings}
    wrong = []
    for row in case["pairs"]:
        finding = found.pop(frozenset((row["a"], row["b"])), None)
        told = "apart" if finding is None else "clash" if finding.is_clash else finding.verdict
        if row["expect"] not in (told, "unjudged"):
            wrong.append((row, told))
        elif row["expect"] == "near" and abs(finding.gap - row["gap"]) > case["tolerance"] / 10:
            wrong.append((row, finding.gap))
    return wrong + list(found)


@pytest.mark.parametrize("name", ["duplex", "arm"])
def test_every_judged_pair_matches(name):
    case = json.loads(shared_file(f"cases/{name}.json").read_text())
    bodies, settings = bodies_of(case["model"].rpartition("/")[2]), (case["tolerance"], case["clearance"])
    findings = core.scan(bodies, *settings, push=True)
    assert not disagreements(case, findings)
    by_names = {frozenset((finding.a, finding.b)): finding for finding in findings}
    for row in case["pairs"]:
        if row["expect"] == "clash":
            finding = by_names[frozenset((row["a"], row["b"]))]
            assert finding.intrusion >= 0.9 * row["intrusion_at_least"], row
            assert "volume" not in row or finding.volume == pytest.approx(row["volume"], rel=0.02), row

    for elsewhere in (
        [core.Body(body.name, body.shape, ELSEWHERE @ body.matrix) for body in bodies],
        [applied(body, ELSEWHERE) for body in bodies],
    ):
        assert not disagreements(case, core.scan(elsewhere, *settings))
    loose = [applied(body, np.eye(4), meshes.split) for body in bodies]
    judged = sum(row["expect"] != "unjudged" for row in case["pairs"])
    assert len(disagreements(case, core.scan(loose, *settings))) <= judged / 100


@pytest.mark.geometry
@pytest.mark.parametrize("seed", [None, 0, 1, 2])
def test_the_snug_parts_of_the_arm_get_the_best_known_pushes_however_it_is_turned(seed):
    case = json.loads(shared_file("cases/snug.json").read_text())
    turn = np.eye(4) if seed is None else meshes.random_pose(np.random.default_rng(seed), 0)
    bodies = [
        applied(body, turn) if seed == 2 else core.Body(body.name, body.shape, turn @ body.matrix)
        for body in bodies_of(case["model"])
    ]
    pushes = {frozenset((each.a, each.b)): each.push for each in core.scan(bodies, push=True)}
    ratios = [
        np.linalg.norm(pushes[frozenset((row["a"], row["b"]))]) / row["best_known"] for row in case["pairs"]
    ]
    assert len(ratios) == 12 and max(ratios) <= 1.1


@pytest.mark.geometry
def test_volumes_that_have_no_reference_are_close_to_those_of_a_far_finer_sum(monkeypatch):
    models = [bodies_of(f"asm_{each}.glb") for each in ("so101_arm", "cycloidal_drive_mm", "duplex_building")]

    def volumes():
        found = []
        for bodies in models:
            scanner = Scanner()
            for some in scanner.refine(finish(scanner.scan(bodies)), push=False):
                found += [each.volume for each in some if each.volume]
        return np.array(found)

    usual = volumes()
    lower_limit(monkeypatch, "query.volume._MOST_SLABS", 120)
    lower_limit(monkeypatch, "query.volume._MOST_RAYS", 200)
    errors = np.abs(usual / volumes() - 1)
    assert len(errors) > 300 and (errors <= 0.02).mean() >= 0.95 and 0 < errors.max() <= 0.08


@pytest.mark.geometry
def test_a_snug_part_of_the_arm_keeps_its_short_push_when_a_gap_is_asked_for():
    """The plate has over 0.03 mm of play all round in its place on the base."""
    case = json.loads(shared_file("cases/snug.json").read_text())
    bodies, row = {body.name: body for body in bodies_of(case["model"])}, case["pairs"][0]
    for gap in 1e-5, 2e-5, 3e-5:
        push = core.push_out(bodies[row["a"]], bodies[row["b"]], gap=gap)
        assert row["best_known"] < np.linalg.norm(push) <= 1.1 * row["best_known"]


@pytest.mark.geometry
@pytest.mark.parametrize(
    ("model", "step"), [("asm_cycloidal_drive_mm.glb", 20), ("asm_duplex_building.glb", 10)]
)
def test_a_pair_gets_the_same_push_with_no_other_mesh_beside_it(model, step):
    bodies = bodies_of(model)
    for found in [each for each in core.scan(bodies, push=True) if each.is_clash][::step]:
        pair = [
            core.Body(each.name, core.Mesh(each.shape.vertices, each.shape.triangles), each.matrix)
            for each in bodies
            if each.name in (found.a, found.b)
        ]
        (alone,) = core.scan(pair, push=True)
        assert alone.push == pytest.approx(found.push, abs=1e-9)


@pytest.mark.parametrize(
    ("model", "count"), [("asm_cycloidal_drive_mm.glb", 72), ("asm_jungle_level.glb", 730)]
)
def test_every_object_is_read(model, count):
    assert len(bodies_of(model)) == count


@pytest.mark.parametrize(
    "model",
    [
        pytest.param(name, marks=[pytest.mark.geometry] * name.startswith("asm_"))
        for name in MODELS or ["absent"]
    ],
)
def test_each_push_leaves_its_pair_without_a_clash(model):
    bodies = bodies_of(model)
    if len(bodies) == 1:  # A single part is tried against a copy of itself.
        size = np.linalg.norm(core.world_bounds(bodies[0].shape, bodies[0].matrix).extents)
        bodies.append(core.Body("copy", bodies[0].shape, meshes.pose((0.1 * size, 0, 0)) @ bodies[0].matrix))
    by_name = {body.name: body for body in bodies}
    clashes = [finding for finding in core.scan(bodies, push=True) if finding.is_clash]
    assert clashes
    for finding in clashes:
        after = meshes.verdict(by_name[finding.a], meshes.pushed(by_name[finding.b], finding.push), None)
        assert after == "touching" or (finding.verdict, after) == ("duplicate", "apart"), finding
