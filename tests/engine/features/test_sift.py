import cv2
import numpy as np
import pytest

from tileviz.engine.features.kinds import KINDS, identity
from tileviz.engine.features.sift import FAINT, dense_sift, describe
from tileviz.engine.settings import FeatureSettings

GREY = cv2.GaussianBlur(np.random.default_rng(0).uniform(0, 255, (160, 160)).astype(np.float32), (0, 0), 3)


def test_descriptors_agree_with_opencv():
    grey = cv2.normalize(GREY, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    x, y = np.mgrid[40:121:10, 40:121:10].reshape(2, -1)
    ours = describe(grey.astype(np.float32), x, y, 8)
    points = [cv2.KeyPoint(float(a), float(b), 8 / 1.5, 0) for a, b in zip(x, y, strict=True)]
    theirs = cv2.SIFT_create().compute(grey, points)[1].reshape(-1, 16, 8)
    theirs = theirs[:, :, -np.arange(8)].reshape(-1, 128)  # OpenCV's angles turn the other way.
    similarity = ours @ np.sqrt(theirs / theirs.sum(axis=1, keepdims=True)).T
    assert similarity.diagonal().min() > 0.97
    assert (similarity.argmax(axis=1) == np.arange(len(x))).all()


def test_flat_patches_are_zero_and_others_have_unit_length():
    picture = np.full((200, 200, 3), 90, np.uint8)
    picture[:, 150:] = np.random.default_rng(0).integers(0, 255, (200, 50, 1))
    xy, descriptors = dense_sift(picture)
    lengths = np.linalg.norm(descriptors, axis=1)
    assert not lengths[xy[:, 0] < 0.5].any()
    assert lengths[xy[:, 0] > 0.8] == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("slope", [1, 3, 12])
def test_a_faint_patch_is_shortened_and_keeps_its_direction(slope):
    ramp = np.tile(slope * np.arange(64, dtype=np.float32), (64, 1))
    middle = np.array([32])
    whole, shortened = (describe(ramp, middle, middle, 4, faint) for faint in (0, 3))
    assert shortened == pytest.approx(whole * np.sqrt(slope / (slope + 3)), abs=1e-3)


@pytest.mark.parametrize("kind", ["sift", "sift4"])
@pytest.mark.parametrize("size", [(1, 1), (2, 900), (32, 32)])
def test_any_picture_has_points_inside_the_frame(size, kind):
    xy, descriptors, _ = KINDS[kind].describe(np.zeros((*size, 3), np.uint8), FeatureSettings(kind))
    assert len(xy) == len(descriptors) > 100
    assert 0 < xy.min() < xy.max() < 1


def test_four_scales_add_a_narrower_and_a_wider_view_to_the_usual_two():
    picture = np.full((200, 200, 3), 90, np.uint8)
    picture[:, 150:] = np.random.default_rng(0).integers(0, 255, (200, 50, 1))
    xy, descriptors, _ = KINDS["sift4"].describe(picture, FeatureSettings("sift4"))
    scales, across = np.split(descriptors, 4), np.split(xy[:, 0], 4)[0]
    assert np.array_equal(np.concatenate(scales[1:3]), dense_sift(picture, faint=FAINT)[1])
    reaches = [150 - 200 * across[scale.any(axis=1)].min() for scale in scales]
    assert reaches == pytest.approx([2 * size for size in (2, 4, 8, 16)], abs=6)  # To within a step.
    assert identity(FeatureSettings("sift4")) != identity(FeatureSettings("sift"))
