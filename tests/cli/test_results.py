"""The table, the label images and the outlines that ``decompose --out`` writes, and reading them back."""

import csv
import gc
import json
import shutil

import cv2
import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO
from scipy import ndimage

import tileviz
from tests.pictures import write_objects, write_video
from tileviz.cli.heatmap_answer import Answer
from tileviz.cli.main import main
from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.parallel import CORES

QUICK = ("--features", "sift", "--words", 32)


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught")
    write_objects(folder, 5)
    return folder


@pytest.fixture
def new(tmp_path, taught):
    """Unlabelled pictures of a size that the cells do not divide. The first has two of each object."""
    folder = tmp_path / "new"
    folder.mkdir()
    for number, name in enumerate(("-a b.png", "b.jpg", "b.png")):
        pixels = np.asarray(Image.open(taught / f"{number}.png"))
        copies = [pixels, pixels[::-1][:40], pixels] if number == 0 else [pixels]
        Image.fromarray(np.vstack(copies)[:-5, :-3]).save(folder / name)
    return folder


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


@pytest.mark.parametrize("options", [[], ["--no-outline"], ["--cells", "hexagon:2"], ["--classes", "slant"]])
def test_the_table_the_label_images_and_the_outlines_agree(run, taught, new, tmp_path, options):
    out = tmp_path / "out"
    arguments = [*QUICK, *options, "--out", out, "--formats", "labels,coco", "--json"]
    answer = run("decompose", taught, new, *arguments)
    coco = COCO(str(out / "outlines.json"))
    assert answer["classes"] == ["checks", "slant"]
    assert json.loads((out / "class_names.json").read_text())["2"] == "slant"
    rows = rows_of(out / "shares.csv")
    for number, (image, row) in enumerate(zip(answer["images"], rows, strict=True), 1):
        labels = cv2.imread(str(out / image["labels_file"]), cv2.IMREAD_UNCHANGED)
        assert labels.shape == cv2.imread(image["path"]).shape[:2]
        assert row["picture"] == image["path"] == str(new / coco.imgs[number]["file_name"])
        assert {answer["classes"][value - 1] for value in np.unique(labels) if value} <= set(image["shares"])
        for name in image["shares"]:
            value = answer["classes"].index(name) + 1
            own = labels == value
            _, pieces = ndimage.label(own, np.ones((3, 3)))
            assert int(row[f"{name} area"]) == image["areas"][name] == own.sum()
            assert int(row[f"{name} pieces"]) == image["pieces"][name] == pieces
            assert float(row[f"{name} share"]) == pytest.approx(own.mean(), abs=1e-6)
            assert image["shares"][name] == pytest.approx(
                own.mean(), abs=0.02 if {"--no-outline", "--cells"} & {*options} else 0
            )
            objects = coco.loadAnns(coco.getAnnIds(number, value))
            assert len(objects) == pieces
            assert np.array_equal(sum(map(coco.annToMask, objects), np.zeros_like(labels)), own)
    if "--cells" not in options:
        assert [image["pieces"]["slant"] for image in answer["images"]] == [2, 1, 1]


def found_areas(answer):
    return [{name: area for name, area in image["areas"].items() if area} for image in answer["images"]]


@pytest.mark.parametrize(("formats", "out"), [("labels,png,csv", "results"), ("labels", "."), ("coco", "x")])
def test_results_in_a_folder_are_read_back_and_never_taken_for_its_pictures(
    run, taught, new, tmp_path, formats, out
):
    arguments = [taught, new, *QUICK, "--out", new / out, "--formats", formats, "--json"]
    first = run("decompose", *arguments)
    second = run("decompose", *arguments)
    assert second["images"] == first["images"]
    assert (second["skipped"], second["mean_iou"]) == ([], None)

    moved = shutil.move(new, tmp_path / "moved")
    info = run("info", moved, "--json")
    assert [sample["areas"] for sample in info["samples"]] == found_areas(first)
    assert info["skipped"] == []
    [doubt] = info["reading"]["doubts"]
    assert "own predictions" in doubt
    if "labels" in formats:
        [offer] = [each for each in info["reading"]["offers"] if each["correction"] == "label_images"]
        declined = run("info", moved, "--not-label-images", *offer["chosen"], "--json")
        assert (len(declined["samples"]), declined["classes"]) == (3, [])


def test_predictions_join_a_datasets_own_labels_only_if_the_user_says_so(run, taught, tmp_path):
    data = shutil.copytree(taught, tmp_path / "data")
    before = run("info", data, "--json")
    options = ["--out", data / "results", "--formats", "labels,coco", "--json"]
    answer = run("decompose", data, data, *QUICK, *options)
    after = run("info", data, "--json")
    assert (after["samples"], after["skipped"], after["warnings"]) == (before["samples"], [], [])
    for option in (["--label-images", "results"], ["--annotations", data / "results"]):
        stated = run("info", data, *option, "--json")
        assert [sample["areas"] for sample in stated["samples"]] == found_areas(answer)


def test_label_images_of_other_classes_are_not_misnamed(run, taught, scenes, new, capsys):
    options = [*QUICK, "--out", new / "out", "--formats", "labels"]
    run("decompose", taught, new / "b.png", *options)
    assert main(["decompose", *map(str, [scenes, new / "b.jpg", *options])]) == 2
    assert "names the values of other label images" in capsys.readouterr().err
    assert "class_names.json" in run("decompose", scenes, new / "b.png", *options, "--json")["replaced"]


def test_a_videos_frames_have_a_row_and_a_label_image_each(run, taught, tmp_path):
    video = write_video(tmp_path / "clip.mp4")
    out = tmp_path / "out"
    answer = run("decompose", taught, video, *QUICK, "--out", out, "--formats", "labels", "--json")
    frames = [image["frame"] for image in answer["images"]]
    assert [int(row["frame"]) for row in rows_of(out / "shares.csv")] == frames
    assert {path.name for path in out.glob("*.png")} == {f"clip-frame{n}-labels.png" for n in frames}


def test_only_a_few_heatmaps_are_alive_at_a_time(run, taught, tmp_path, monkeypatch):
    many = tmp_path / "many"
    count = 4 * CORES + 12
    write_objects(many, count, annotated=False)
    alive = []
    add = Answer.add

    def add_and_count(answer, result, *rest):
        add(answer, result, *rest)
        if result.sample.path.name == "9.png":  # This is the last.
            alive.append(sum(isinstance(thing, Heatmap) for thing in gc.get_objects()))

    gc.collect()
    before = sum(isinstance(thing, Heatmap) for thing in gc.get_objects())
    monkeypatch.setattr(Answer, "add", add_and_count)
    answer = run("decompose", taught, many, *QUICK, "--out", tmp_path / "out", "--formats", "npz", "--json")
    assert len(answer["images"]) == count
    assert alive[0] - before <= 2 * CORES + 2


def test_python_gives_the_same_table(run, taught, new, tmp_path):
    run("decompose", taught, new, *QUICK, "--out", tmp_path, "--formats", "labels")
    heatmaps = tileviz.find_classes(taught, new, classes=["checks", "slant"], features="sift", words=32)
    as_text = [
        {key: "" if value is None else str(value) for key, value in row.items()} for row in heatmaps.table()
    ]
    assert as_text == rows_of(tmp_path / "shares.csv")
    assert heatmaps[0].pieces["slant"] == 2
    assert heatmaps[0].areas["slant"] == (heatmaps[0].label_image == 2).sum()
