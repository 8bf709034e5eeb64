import csv

import numpy as np
import pytest

from tests.classifiers import lake_or_wood, write_tagged
from tileviz.api.explain import explain
from tileviz.cli.main import main


@pytest.fixture(scope="module")
def tagged(tmp_path_factory):
    return write_tagged(tmp_path_factory.mktemp("tagged"))


@pytest.mark.parametrize(("method", "options"), [("exact", []), ("occlusion", ["--occlusion"])])
def test_only_the_model_that_uses_a_planted_tag_is_reported(method, options, run, tagged, tmp_path):
    for by in ("tag", "tint"):
        model = lake_or_wood(tmp_path / f"{by}.onnx", by)
        found = run("explain", model, tagged, "--pixels", "0-1", "--class", "Lake", *options, "--json")
        assert (found["accuracy"], found["method"]) == (100, method)
        [mark] = [finding for finding in found["findings"] if finding["kind"] == "mark"]
        assert mark["used"] == (by == "tag")
        parts = np.array(found["map"])
        assert (parts[-2:, -3:].sum() > 0.9 * np.abs(parts).sum()) == (by == "tag")


def test_the_folder_and_python_agree_with_the_command(run, tagged, tmp_path):
    model = lake_or_wood(tmp_path / "m.onnx", "tag")
    out = tmp_path / "out"
    found = run("explain", model, tagged, "--pixels", "0-1", "--no-audit", "--out", out, "--json")
    seen = explain(model, tagged, pixels="0-1", audit=False)
    assert (seen.map, seen.maps, seen.caption) == (found["map"], found["maps"], found["caption"])
    assert seen.leaning_on(found["area"])[0][0] == found["leaning"][0]["path"]
    rows = list(csv.DictReader((out / "predictions.csv").read_text("utf-8-sig").splitlines()))
    assert len(rows) == 40 and all(row["label"] == row["predicted"] for row in rows)
    assert (out / "map-1-lake.png").exists() and (out / "leaning-1.png").exists()
    assert found["files"] == sorted(map(str, out.glob("[!.]*")))

    run("explain", model, tagged, "--pixels", "0-1", "--no-audit", "--out", out, "--class", "wood")
    assert not (out / "map-1-lake.png").exists()


def test_every_figure_names_the_model_and_its_scaling(run, tagged, tmp_path, monkeypatch):
    captions = {}

    def record(path, height, subject, caption, *rest, **named):
        captions[path.name] = caption

    for module in ("explanation", "heatmap_figure"):
        monkeypatch.setattr(f"tileviz.render.{module}.write_captioned", record)
    model = lake_or_wood(tmp_path / "m.onnx", "tag")
    run("explain", model, tagged, "--pixels", "0-1", "--no-audit", "--out", tmp_path / "out")
    assert "The model says" in captions["leaning-1.png"] and "map.png" in captions
    assert all("Model: m.onnx" in caption and "“0 to 1”" in caption for caption in captions.values())


def test_a_wrong_order_is_named_and_a_misfit_is_refused(tagged, tmp_path, capsys):
    model = str(lake_or_wood(tmp_path / "m.onnx", "tag", swapped=True))
    command = ["explain", model, str(tagged), "--pixels", "0-1", "--no-audit"]
    assert main(command) == 0
    output = capsys.readouterr()
    assert output.out.startswith("Accuracy 0.0%") and "in the order wood and lake" in output.err
    assert main([*command, "--names", "wood,lake"]) == 0
    assert capsys.readouterr().out.startswith("Accuracy 100.0%")

    assert main([*command, "--names", "a,b,c"]) == 2
    assert "2 outputs, but was given 3 class names" in capsys.readouterr().err
    (tmp_path / "m.onnx").write_text("<html>Not found</html>")
    assert main(command) == 2
    assert "not an ONNX file" in capsys.readouterr().err
