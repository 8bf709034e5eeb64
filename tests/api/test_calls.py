import inspect
import re
import subprocess
import sys

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import tileviz
from tests.pictures import SIDE, write_objects
from tileviz.render.regions import REGION_COLOURS


def drawn(ax):
    """Return a function that gives the RGB colour at a point of the picture."""
    canvas = FigureCanvasAgg(ax.figure)
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())[::-1, :, :3].astype(int)

    def colour_at(x, y):
        column, row = ax.transData.transform((x, y)).astype(int)
        return pixels[row, column]

    return colour_at


def test_a_ranking_names_its_classes_and_draws_its_cut(scenes):
    ranked = tileviz.rank_tilings(scenes, mask="rectangle:2x2", words=16, target="DAY")
    assert (ranked.classes, len(ranked), ranked.best.membership) == (("day", "night"), 12, (0, 1, 0, 1))
    assert "“day” against the rest" in repr(ranked) and "0 1 0 1" in repr(ranked)
    ax = Figure().subplots()
    assert ranked.plot(ax=ax) is ax
    colour_at = drawn(ax)
    along_the_cut = [colour_at(x, 0.5).max() for x in np.linspace(0.1, 0.4, 30)]
    assert min(along_the_cut) < 40 < max(along_the_cut)  # A soft border is a dark, dashed line.
    assert [text.get_text() for text in ax.texts] == ["A", "B"]
    solid = drawn(ranked.plot(Figure().subplots(), opacity=1))
    assert [bytes(solid(0.2, y).tolist()).hex() for y in (0.2, 0.8)] == [c[1:] for c in REGION_COLOURS[:2]]
    assert solid(0.2, 0.47).tolist() != solid(0.2, 0.2).tolist()


def test_a_heatmap_is_drawn_on_its_objects_and_names_stay_text(tmp_path):
    boxes = write_objects(tmp_path, 6)["0.png"]
    annotations = tmp_path / "boxes.json"
    annotations.write_text(annotations.read_text().replace('"name": "slant"', '"name": "_$a^$"'))
    found = tileviz.find_classes(tmp_path, [tmp_path / "0.png"], features="sift", words=32, classes=["_$A^$"])
    assert found.classes == ("_$a^$", "checks") and found[0].classes == ("_$a^$",)
    assert "0.png. Found: _$a^$" in repr(found)
    ax = found.plot(ax=Figure().subplots(), view="outlines")
    colour_at = drawn(ax)
    middles = {name: np.reshape(box, (2, 2)).mean(axis=0) / SIDE for name, box in boxes.items()}
    assert np.ptp(colour_at(*middles["slant"])) > 20  # Tinted, on a grey picture.
    assert np.ptp(colour_at(*middles["checks"])) == 0
    assert ax.get_legend().get_texts()[0].get_text().startswith("_$a^$")


def test_a_plot_has_three_views_and_can_show_one_class(tmp_path):
    boxes = write_objects(tmp_path, 5)["0.png"]
    found = tileviz.find_classes(tmp_path, tmp_path / "0.png", features="sift", words=32)
    middles = {name: np.reshape(box, (2, 2)).mean(axis=0) / SIDE for name, box in boxes.items()}
    pictures = set()
    for view in ("outlines", "heatmap", "weights"):
        for show, expected in ((None, {"checks", "slant"}), ("SLANT", {"slant"})):
            ax = found.plot(Figure().subplots(), view=view, show=show)
            colour_at = drawn(ax)
            if view == "outlines":
                assert {name for name, at in middles.items() if np.ptp(colour_at(*at)) > 20} == expected
            else:  # Each class has a pane of its own.
                panes = {pane.get_title("left").partition(":")[0]: drawn(pane) for pane in ax.child_axes}
                assert panes.keys() == expected
                for name, colour_at in panes.items():
                    assert {label for label, at in middles.items() if colour_at(*at)[0] > 150} == {name}
            pictures.add(bytes(ax.figure.canvas.buffer_rgba()))
    assert len(pictures) == 6
    for result in (found, found[0]):  # As in the window and on the command line, Heatmap is the default.
        assert result.plot(Figure().subplots()).figure.axes[-1].get_ylabel().startswith("Evidence")
    for mistake, choices in (({"view": "cells"}, "outlines"), ({"show": "dog"}, "checks, slant")):
        with pytest.raises(ValueError, match=choices):
            found.plot(Figure().subplots(), **mistake)


@pytest.mark.parametrize("name", tileviz.__all__)
def test_a_public_name_is_documented_in_full(name):
    public = getattr(tileviz, name)
    text = inspect.getdoc(public)
    if inspect.isfunction(public):
        sections = ["Parameters", "Returns"]
    else:
        sections = ["Parameters", "Attributes"] if hasattr(public, "fit") else ["Attributes"]
    for section in (*sections, "References", "Examples"):
        assert f"\n{section}\n---" in text
    if "Parameters" in sections:
        for parameter in inspect.signature(public).parameters:
            assert re.search(rf"^(\w+, )*{parameter}(, \w+)*( : |$)", text, re.MULTILINE), parameter


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"target": "dusk"}, "day, night"),
        ({"mask": "blob"}, "Unknown mask"),
        ({"labels": "x"}, "Unknown labels"),
    ],
)
def test_bad_input_raises_value_error(scenes, options, cause):
    with pytest.raises(ValueError, match=cause):
        tileviz.rank_tilings(scenes, **options)


def test_the_calls_load_no_qt_and_silence_no_warning(scenes):
    program = f"""
import sys, warnings
import tileviz
from matplotlib.figure import Figure
tileviz.rank_tilings({str(scenes)!r}, mask="rectangle:2x2", words=8).plot(Figure().subplots())
tileviz.find_classes({str(scenes)!r}, {str(scenes / "day")!r}, features="sift", words=8, method="spm")
assert not [name for name in sys.modules if name.startswith("PyQt")]
assert not [rule for rule in warnings.filters if "onverge" in repr(rule) or "clusters" in repr(rule)]
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
