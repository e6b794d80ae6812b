import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from elbowroom.core import transforms

RANDOM = np.random.default_rng(0)
AFFINE = np.tile(np.eye(4), (50, 1, 1))
AFFINE[:, :3] = RANDOM.normal(size=(50, 3, 4))
VECTORS = RANDOM.normal(size=(50, 3))
QUARTER_TURN_ABOUT_Z = (1, 0, 0, 1)


def test_compose_scales_then_rotates_then_translates():
    matrix = transforms.compose((10, 20, 30), QUARTER_TURN_ABOUT_Z, (2, 3, 4))
    assert transforms.transform_points(matrix, (1, 1, 1)) == pytest.approx((7, 22, 34))
    assert transforms.transform_directions(matrix, (1, 1, 1)) == pytest.approx((-3, 2, 4))
    assert transforms.compose(scale=2).tolist() == np.diag([2, 2, 2, 1]).tolist()


def test_quaternions_agree_with_scipy():
    quaternions = RANDOM.normal(size=(20, 4))
    expected = Rotation.from_quat(np.roll(quaternions, -1, axis=1)).as_matrix()
    assert transforms.compose(rotation=quaternions)[:, :3, :3] == pytest.approx(expected)


def test_decompose_rebuilds_any_matrix_with_a_true_rotation():
    parts = transforms.decompose(AFFINE)
    assert transforms.compose(*parts) == pytest.approx(AFFINE)
    assert np.linalg.det(parts.rotation) == pytest.approx(1)
    assert (np.sign(parts.scale[:, 0]) == np.sign(np.linalg.det(AFFINE))).all()
    assert (parts.scale[:, 1:] > 0).all()


def test_decompose_finds_the_parts_of_a_mirror():
    rotation = Rotation.from_rotvec((0.3, 2, -1)).as_matrix()
    parts = transforms.decompose(transforms.compose((1, 2, 3), rotation, (-2, 1e-4, 1e4)))
    assert parts.translation.tolist() == [1, 2, 3]
    assert parts.rotation == pytest.approx(rotation)
    assert parts.scale == pytest.approx((-2, 1e-4, 1e4))
    assert parts.shear == pytest.approx(0, abs=1e-12)


def test_inverse_undoes_a_batch():
    assert transforms.inverse(AFFINE) @ AFFINE == pytest.approx(np.tile(np.eye(4), (50, 1, 1)), abs=1e-10)


def test_a_batch_moves_each_point_by_its_own_matrix():
    expected = [(matrix @ [*point, 1])[:3] for matrix, point in zip(AFFINE, VECTORS, strict=True)]
    assert transforms.transform_points(AFFINE, VECTORS) == pytest.approx(np.array(expected))
    assert transforms.transform_points(AFFINE, (0, 0, 0)) == pytest.approx(AFFINE[:, :3, 3])


def test_normals_stay_square_and_outward():
    normals = transforms.transform_normals(AFFINE, VECTORS)
    tangents = transforms.transform_directions(AFFINE, np.cross(VECTORS, (1, 2, 3)))
    assert np.linalg.norm(normals, axis=1) == pytest.approx(1)
    assert (normals * tangents).sum(axis=1) == pytest.approx(0, abs=1e-10)
    assert ((normals * transforms.transform_directions(AFFINE, VECTORS)).sum(axis=1) > 0).all()


@pytest.mark.parametrize(("y_up", "axes"), [(False, [0, 1, 2]), (True, [0, 2, 1])])
def test_directx_matrices_act_on_row_vectors(y_up, axes):
    rows = transforms.to_directx(AFFINE, y_up=y_up)
    moved = (np.append(VECTORS[0, axes], 1) @ rows)[:, :3]
    assert moved == pytest.approx(transforms.transform_points(AFFINE, VECTORS[0])[:, axes])
    assert (transforms.from_directx(rows, y_up=y_up) == AFFINE).all()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: transforms.inverse(np.diag([1, 0, 1, 1])), "zero scale"),
        (lambda: transforms.decompose(AFFINE[0].T), "transposed"),
        (lambda: transforms.from_directx(AFFINE[0]), "DirectX"),
        (lambda: transforms.compose(rotation=(0, 0, 0, 0)), "zero quaternion"),
        (lambda: transforms.compose(rotation=(0, 0, 1)), "quaternion"),
        (lambda: transforms.compose(rotation=-np.eye(3)), "mirror"),
        (lambda: transforms.compose(VECTORS, scale=VECTORS[:7]), "translation has 50, scale has 7"),
        (lambda: transforms.compose(rotation=np.eye(4), shear=VECTORS), "rotation has 4, shear has 50"),
        (lambda: transforms.transform_points(AFFINE, VECTORS[:7]), "one vector each"),
        (lambda: transforms.transform_points(AFFINE, (0, np.nan, 0)), "finite"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
