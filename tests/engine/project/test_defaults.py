from dataclasses import replace

import pytest

from tileviz.engine.dataset.model import Paint
from tileviz.engine.project.defaults import for_heatmaps, study_inputs
from tileviz.engine.project.edits import teach
from tileviz.engine.project.opening import open_document
from tileviz.engine.settings import PRESETS, FeatureSettings

SIFT = FeatureSettings()
DINOV2 = FeatureSettings("dinov2", 256)
PAPER = PRESETS["paper"].features


@pytest.fixture(scope="module")
def documents(scenes):
    new = open_document(scenes)
    first, *others = new.dataset.samples
    with_video = replace(new.dataset, samples=(replace(first, frames=9), *others))
    return {
        "photographs": new,
        "drawn": replace(new, dataset=replace(new.dataset, drawn=True)),
        "video": replace(new, dataset=with_video),
        "saved": replace(new, file_digest="digest"),
    }


@pytest.mark.parametrize(
    ("data", "kind", "preset", "features"),
    [
        ("photographs", None, None, DINOV2),
        ("photographs", "dinov2", None, DINOV2),
        ("photographs", "sift", None, SIFT),
        ("photographs", None, "paper", PAPER),
        ("photographs", "dinov2", "paper", replace(PAPER, kind="dinov2")),
        ("drawn", None, None, SIFT),
        ("drawn", None, "default", SIFT),
        ("video", None, None, SIFT),
        ("video", "dinov2", None, DINOV2),
        ("saved", None, None, SIFT),
        ("saved", None, "default", DINOV2),
    ],
)
def test_the_features_of_heatmaps(documents, data, kind, preset, features):
    document = for_heatmaps(documents[data], kind, preset)
    assert document.heatmap_inputs.features == features
    assert document.features.kind == "sift"


def test_paint_on_a_fixed_cameras_video_is_learned_by_its_looks(documents):
    video = replace(documents["video"], features=replace(SIFT, kind="motion"))
    stroke = Paint("car", ((5, 5),), 2)
    painted = teach(video, video.sample.id, {"paint": (stroke,)})
    assert (for_heatmaps(painted).heatmap_inputs.features, painted.features) == (SIFT, video.features)

    chosen = for_heatmaps(painted, "motion")
    assert (
        teach(chosen, video.sample.id, {"paint": (stroke, stroke)}).heatmap_inputs.features.kind == "motion"
    )


def test_a_study_has_the_features_of_what_it_studies(documents):
    assert study_inputs(documents["photographs"]).features == SIFT
    assert study_inputs(documents["photographs"], "weak").features == DINOV2
