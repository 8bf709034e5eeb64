from dataclasses import replace

import pytest

from tests.pictures import write_objects
from tileviz.engine.project.opening import open_document
from tileviz.engine.project.requests import kind_to_learn
from tileviz.engine.settings import HeatmapSettings, Recipe


@pytest.mark.parametrize(
    ("choices", "kind"),
    [
        ({"scale": None}, "sift"),
        ({"scale": "coarse"}, None),
        ({"classifier": "svm"}, None),
        ({"boxes": 0}, None),
    ],
)
def test_a_fine_project_keeps_its_features_when_an_option_makes_it_coarse(tmp_path, choices, kind):
    write_objects(tmp_path, 2)
    document = replace(open_document(tmp_path), heatmap=HeatmapSettings(recipe=Recipe(scale="fine")))
    assert kind_to_learn(document, None, **choices) == kind
