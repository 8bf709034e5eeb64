"""The objects study, on pictures that cannot be told apart until they are decomposed."""

from dataclasses import replace

import pytest

from tests.hard_cases import write_patchworks
from tileviz.engine.errors import UserError
from tileviz.engine.project.opening import open_document
from tileviz.engine.settings import EvaluationSettings, FeatureSettings, HeatmapSettings
from tileviz.engine.studies.running import run_study


@pytest.fixture(scope="module")
def patchworks(tmp_path_factory):
    root = tmp_path_factory.mktemp("patchworks")
    samples = write_patchworks(root, 36)
    inputs = open_document(root).inputs
    return replace(
        inputs,
        dataset=replace(inputs.dataset, samples=samples),
        features=FeatureSettings(words=24),
        heatmap=HeatmapSettings(grid=6),
        evaluation=EvaluationSettings("objects", splits=1),
    )


@pytest.mark.parametrize(("study", "rows"), [("objects", 14), ("weak", 5)])
def test_decomposing_recognises_objects_that_the_whole_histogram_hides(patchworks, study, rows):
    report = run_study(replace(patchworks, evaluation=EvaluationSettings(study, splits=1)))
    assert len(report.results) == rows
    for name, result in report.results.items():
        mean_ap, _ = result.value("map")
        if name.startswith("bow"):
            assert mean_ap < 70, name
        else:
            assert mean_ap > 90, name


@pytest.mark.parametrize("study", ["objects", "weak"])
def test_a_dataset_without_boxes_is_refused(scenes, study):
    inputs = replace(open_document(scenes).inputs, evaluation=EvaluationSettings(study))
    with pytest.raises(UserError, match="true boxes"):
        run_study(inputs)


def test_a_solvers_failure_costs_only_its_own_rows(patchworks):
    """Voting ignores γ, so its objective overflows, while the other methods answer with flat weights."""
    report = run_study(replace(patchworks, heatmap=HeatmapSettings(grid=6, gamma=1e308)))
    assert report.finished
    assert len(report.results) == 12
    assert "voting-decomposed" not in report.results
    [problem] = report.problems
    assert problem.path == "Cell voting"
    assert "split 1 of 1" in problem.reason
    assert "Lower the smoothness" in problem.reason
    assert report.failure_note.startswith("Cell voting failed.")
