"""The window, the command line and Python give the same answer to the same question."""

import json

import numpy as np
import pytest
from PyQt6.QtCore import Qt

import tileviz
from tests.pictures import write_objects
from tileviz.cli.main import main
from tileviz.engine.tiling.notation import Tiling

WORDS = 32


@pytest.fixture
def command(capsys):
    def command(*arguments):
        assert main([*map(str, arguments), "--words", str(WORDS), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return command


def open_with_few_words(app, path):
    app.window.session.opened.connect(lambda: app.window.session.adjust("Words", "features", words=WORDS))
    app.open(path)


@pytest.mark.parametrize(
    ("lam", "opening"), [(None, "The best tiling (2"), (5.0, "The undivided frame ranks")]
)
def test_the_verdict_is_of_the_mask_that_wins(app, command, scenes, lam, opening):
    """The first mask cannot part the top from the bottom, which is all that the classes differ in."""
    masks = ["rectangle:2x1", "rectangle:2x2"]
    open_with_few_words(app, scenes)
    app.window.session.adjust("Masks", "tiling", mask=masks[0], others=(masks[1],), lam=lam)
    app.settle()
    price = [] if lam is None else ["--lambda", lam]
    printed = command("rank", scenes, "--mask", masks[0], "--mask", masks[1], *price)
    returned = tileviz.rank_tilings(scenes, mask=masks, words=WORDS, lam=lam)

    assert app.caption == printed["caption"] == returned.caption
    assert printed["accuracy"] == returned.accuracy and returned.accuracy["best"] == 100
    assert app.caption.startswith(opening) and "more than chance" in app.caption
    in_window = [
        (entry.mask.name, entry.membership, entry.fitness) for entry in app.window.tilings.jobs.ranking
    ]
    assert in_window[:10] == [(t["mask"], tuple(t["membership"]), t["fitness"]) for t in printed["tilings"]]
    assert in_window[:10] == [(t.mask, t.membership, t.fitness) for t in returned.top(10)]


def test_heatmaps_agree(app, command, tmp_path):
    write_objects(tmp_path, 6)
    open_with_few_words(app, tmp_path)
    app.control(Qt.Key.Key_2)
    shown = app.window.decompose.result
    [printed] = command("decompose", tmp_path, shown.sample.path, "--outline")["images"]
    [returned] = tileviz.find_classes(tmp_path, shown.sample.path, words=WORDS)

    assert app.caption == printed["caption"] == returned.caption
    assert shown.shares == printed["shares"] == returned.shares
    assert min(shown.shares.values()) > 0.05
    for name, weights in zip(shown.heatmap.classes, shown.heatmap.weights, strict=True):
        assert weights == pytest.approx(np.ravel(printed["weights"][name]))
        assert weights == pytest.approx(returned.weights[name].ravel())


def test_evaluations_agree(app, command, scenes):
    open_with_few_words(app, scenes)
    app.window.session.adjust("Splits", "evaluation", splits=1)
    app.control(Qt.Key.Key_4)
    app.control(Qt.Key.Key_R)
    shown = app.window.evaluate.study.value
    printed = command("evaluate", scenes, "--splits", 1, "--mask", "rectangle:2x2")
    returned = tileviz.evaluate(scenes, splits=1, mask="rectangle:2x2", words=WORDS)

    assert shown.description == printed["protocol"] == returned.protocol
    in_window = {name: result.value("map")[0] for name, result in shown.results.items()}
    assert in_window == {result["name"]: result["map"] for result in printed["results"]}
    assert in_window == {name: result["map"] for name, result in returned.results.items()}
    [[best]] = returned.results["best-tiling"]["tilings"]
    assert [Tiling(**best)] == list(shown.results["best-tiling"].first.tilings)
    assert "Whole frame" in repr(returned)
    assert "Whole frame" in [label.get_text().strip() for label in returned.plot(axes()).texts]


def axes():
    from matplotlib.figure import Figure

    return Figure().subplots()
