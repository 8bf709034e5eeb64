"""Saved models, objects, units and groups, on the command line and in Python."""

import csv
import json
import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy import stats

import tileviz
from tests.pictures import write_objects
from tests.wells import write_well, write_wells
from tileviz.cli.main import main
from tileviz.engine.analysis.heatmaps.groups import compare_groups
from tileviz.engine.analysis.heatmaps.own_labels import LabelPlan
from tileviz.engine.analysis.heatmaps.table import Table
from tileviz.engine.dataset.model import Accepted, Paint
from tileviz.engine.project import edits
from tileviz.engine.project.file import save_project
from tileviz.engine.project.opening import open_document
from tileviz.engine.settings import HeatmapSettings

SQUARES = {"control": (1, 2, 3), "=treated": (3, 4, 4)}


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


@pytest.fixture
def plate(tmp_path):
    """Two groups of pictures with masks. Each square has 169 pixels, whose stored value is -7."""
    for group, counts in SQUARES.items():
        for number, count in enumerate(counts):
            mask = np.zeros((40, 100), np.uint8)
            for left in range(5, 20 * count, 20):
                mask[10 + number : 23 + number, left : left + 13] = 255
            folder = tmp_path / "plate" / group
            for part in ("images", "masks"):
                (folder / part).mkdir(parents=True, exist_ok=True)
            tifffile.imwrite(folder / f"images/{number}.tif", np.where(mask, -7, 50).astype(np.int16))
            cv2.imwrite(str(folder / f"masks/{number}.png"), mask)
    return tmp_path / "plate"


def test_own_labels_are_measured_in_units_and_compared(run, plate, tmp_path, empty_cache):
    out = tmp_path / "out"
    options = ["--measure-labels", "--pixel-size", "0,5 µm", "--json"]
    answer = run("decompose", plate, *options, "--out", out, "--formats", "svg,objects,coco,yolo")
    [name] = answer["classes"]
    assert sorted(image["counts"][name] for image in answer["images"]) == [1, 2, 3, 3, 4, 4]
    objects = rows_of(out / "objects.csv")
    assert len(objects) == len(json.loads((out / "outlines.json").read_text())["annotations"]) == 17
    measured = {(row["area"], row["area_um2"], row["length_um"], row["origin"]) for row in objects}
    assert measured == {("169", "42.25", "6.5", "drawn")}
    for image in answer["images"]:
        numbers = np.array(Image.open(out / image["objects_file"]))
        assert np.bincount(numbers.ravel())[1:].tolist() == [169] * image["counts"][name]
        [yolo] = [file for file in image["files"] if file.endswith(".txt")]
        polygons = [np.array(line.split()[1:], np.float32) for line in (out / yolo).read_text().splitlines()]
        areas = [cv2.contourArea(each.reshape(-1, 2)) * numbers.size for each in polygons]
        assert areas == pytest.approx([169] * image["counts"][name], rel=0.2)

    control, treated = (row for row in answer["groups"] if row["quantity"] == "count")
    test = stats.ttest_ind(SQUARES["=treated"], SQUARES["control"], equal_var=False)
    assert (control["mean"], control["difference"]) == (2, None)
    assert (treated["difference_low"], treated["difference_high"]) == pytest.approx(
        test.confidence_interval()
    )
    assert {row["mean"] for row in answer["groups"] if row["quantity"].startswith("mean_")} == {-7}
    assert rows_of(out / "groups.csv")[1]["group"].startswith("'=treated")
    assert len(list(out.glob("groups/*.svg"))) == 2
    assert answer["provenance"]["model"] is None and not list(empty_cache.glob("codes"))

    assert run("decompose", plate, plate, *options)["groups"] == answer["groups"]
    heatmaps = tileviz.find_classes(plate, measure_labels=True, pixel_size="0.5um")
    assert heatmaps.groups() == answer["groups"]
    assert [str(row["x"]) for row in heatmaps.objects()] == [row["x"] for row in objects]
    assert heatmaps.plot_groups("object_area").get_ylabel() == f"Mean object area of {name} (µm²)"


def test_a_second_folder_adds_its_objects_and_its_group(run, plate, tmp_path):
    out = tmp_path / "out"
    for group in ("control", "=treated", "control"):
        run("decompose", plate / group, "--measure-labels", "--out", out, "--formats", "objects")
    objects = rows_of(out / "objects.csv")
    assert len(objects) == 17
    assert {value for row in objects for key, value in row.items() if key.startswith("mean_")} == {"-7.0"}
    assert [row["mean"] for row in rows_of(out / "groups.csv")[:2]] == ["2.0", "3.666667"]
    runs = json.loads((out / "provenance.json").read_text())["runs"]
    assert [len(each["pictures"]) for each in runs] == [3, 3]


def test_a_saved_model_gives_the_same_numbers_with_nothing_else(run, tmp_path, empty_cache):
    wells = write_wells(tmp_path / "wells")
    new = tmp_path / "new"
    write_well(new / "fresh.tif", seed=11)
    shutil.copy(wells / "images/0.tif", new / "renamed.tif")
    model = tmp_path / "nuclei.tvmodel"
    options = ["--scale", "fine", "--least-size", 30, "--pixel-size", "2um", "--save-model", model, "--json"]
    learned = run("decompose", wells, new, *options)
    tileviz.find_classes(wells, scale="fine").save_model(tmp_path / "python.tvmodel")
    shutil.rmtree(wells)
    shutil.rmtree(empty_cache)

    applied = run("decompose", model, new, "--json")
    assert applied["images"] == learned["images"]
    assert [image["trained_on"] for image in applied["images"]] == [False, True]
    assert applied["images"][0]["pixel_size_um"] == 2
    assert not list(empty_cache.glob("codes"))
    in_python = tileviz.find_classes(tmp_path / "python.tvmodel", new, least_size=30)
    assert [each.counts for each in in_python] == [image["counts"] for image in learned["images"]]
    assert in_python.provenance["model"]["digest"] == learned["provenance"]["model"]["digest"]

    run("decompose", model, new, "--least-size", 100_000, "--out", tmp_path / "out")
    assert rows_of(tmp_path / "out/objects.csv") == []
    [recorded] = json.loads((tmp_path / "out/provenance.json").read_text())["runs"]
    assert recorded["model"] == learned["provenance"]["model"] and recorded["model"]["name"] == model.name
    assert (recorded["tileviz"], recorded["settings"]["least_size"]) == (tileviz.__version__, 100_000)
    assert [picture["learned_from"] for picture in recorded["pictures"]] == [False, True]


def test_a_project_that_applies_a_model_keeps_it_and_names_what_it_cannot_count(run, tmp_path, capsys):
    model, project = tmp_path / "nuclei.tvmodel", tmp_path / "work.tileviz"
    run("decompose", write_wells(tmp_path / "wells", 2), "--scale", "fine", "--save-model", model)
    write_well(tmp_path / "new/fresh.tif", seed=11)
    document = open_document(tmp_path / "new")
    [sample] = document.dataset.samples
    lock = Accepted.of(np.tri(sample.height, sample.width, dtype=np.int32), ["debris"])
    save_project(replace(edits.teach(document, sample.id, {"accepted": lock}), model_file=model), project)
    saved = model.read_bytes()

    for arguments, status, said in [
        ((project, project), 0, "lacks “debris”, so those objects are not counted in 1 accepted picture"),
        ((project, "--least-size", 99, "--save-model", model), 2, "one of the inputs"),
        ((model, project), 2, "work.tileviz is a project"),
        ((*[tmp_path / "wells"] * 2, "--scale", "fine", "--weak", 3), 2, "cannot be learned weakly"),
        ((tmp_path / "wells", project, "--scale", "fine"), 2, "work.tileviz is a project"),
    ]:
        assert main(["decompose", *map(str, arguments)]) == status
        assert said in capsys.readouterr().err
    assert model.read_bytes() == saved


@pytest.mark.parametrize(
    ("labels", "status", "said"),
    [(["a", "a"], 2, "All the paint is of one kind"), (["a", "b"], 0, "No Background")],
)
def test_paint_without_background_is_treated_as_in_the_window(tmp_path, capsys, labels, status, said):
    write_well(tmp_path / "well.tif", seed=1)
    document = open_document(tmp_path / "well.tif")
    paint = tuple(Paint(label, ((9, y), (40, y)), 2) for label, y in zip(labels, (9, 40), strict=True))
    project = tmp_path / "work.tileviz"
    save_project(edits.teach(document, document.dataset.samples[0].id, {"paint": paint}), project)
    assert main(["decompose", str(project), str(project), "--scale", "fine"]) == status
    assert said in capsys.readouterr().err


def test_only_the_formats_that_own_labels_lack_are_left_out(plate, tmp_path, capsys):
    options = ["--measure-labels", "--out", str(tmp_path / "out"), "--formats", "npz,objects"]
    assert main(["decompose", str(plate), *options]) == 0
    said = capsys.readouterr().err
    assert "--formats leaves out npz," in said and "no effect" not in said
    assert len(list((tmp_path / "out").rglob("*-objects.tif"))) == 6


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "required: TARGET"),
        ("--save-model {plate}/control/masks/0.png", "one of the inputs"),
        ("--save-model {plate}/model.json", "ends in .tvmodel"),
        ("--measure-labels --save-model a.tvmodel", "learns nothing"),
        ("--measure-labels --pixel-size 0.5", "a number and a unit"),
        ("--measure-labels --control placebo", "no group 'placebo'"),
        ("--measure-labels --compare girth", "Unknown quantity"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(plate, options, cause, capsys):
    assert main(["decompose", str(plate), *options.format(plate=plate).split()]) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize("usual", [np.uint8, np.uint16])
def test_a_picture_of_another_depth_is_named_and_the_rest_are_measured(tmp_path, capsys, usual):
    (tmp_path / "masks").mkdir()
    (tmp_path / "images").mkdir()
    for number in range(4):
        mask = np.zeros((64, 64), np.uint8)
        cv2.circle(mask, (20 + 7 * number, 30), 9, 255, -1)
        depth = usual if number else {np.uint8: np.uint16, np.uint16: np.uint8}[usual]
        cv2.imwrite(str(tmp_path / f"images/{number}.png"), (20 + mask // 2).astype(depth))
        cv2.imwrite(str(tmp_path / f"masks/{number}.png"), mask)
    assert main(["decompose", str(tmp_path), str(tmp_path), "--scale", "fine"]) == 0
    out, err = capsys.readouterr()
    assert "Nothing was learned from 0.png" in err and "0.png: it has" in err
    assert out.count("foreground 1\n") == 3


@pytest.mark.parametrize(("control", "other"), [("aged", "young"), ("2 uM", "10 uM")])
def test_masks_in_folders_of_any_name_give_the_true_difference(run, plate, tmp_path, control, other):
    for old, new in zip(SQUARES, (control, other), strict=True):
        (plate / old).rename(plate / new)
    run("decompose", plate, "--measure-labels", "--out", tmp_path / "out")
    counts = [row for row in rows_of(tmp_path / "out/groups.csv") if row["quantity"] == "count"]
    assert [row["group"] for row in counts] == [control, other]
    assert [float(row["mean"]) for row in counts] == pytest.approx(list(map(np.mean, SQUARES.values())))

    samples = open_document(plate).dataset.samples
    plan = LabelPlan.of(samples, HeatmapSettings())
    table = Table(samples, plan.classes)
    for result in plan.run(samples, []):
        table.put(result.sample, result.frame, result.measures)
    in_the_window = compare_groups(table, "count", plan.classes[0])
    assert in_the_window.groups[1].difference.value == pytest.approx(float(counts[1]["difference"]))


def test_a_second_export_keeps_groups_and_yolo_files_and_says_what_coco_lacks(run, tmp_path, capsys):
    model, out = tmp_path / "nuclei.tvmodel", tmp_path / "out"
    run("decompose", write_wells(tmp_path / "wells", 2), "--scale", "fine", "--save-model", model)
    for seed in range(4):
        write_well(tmp_path / f"new/{('control', 'treated')[seed % 2]}/{seed}.tif", seed=seed)
    run("decompose", model, tmp_path / "new", "--out", out, "--formats", "yolo")
    groups = rows_of(out / "groups.csv")
    run("decompose", model, tmp_path / "new/control/0.tif", "--out", out, "--formats", "labels")
    assert rows_of(out / "groups.csv") == groups

    write_objects(tmp_path / "other", 2)
    arguments = ["decompose", str(tmp_path / "other"), "--measure-labels", "--formats", "yolo"]
    assert main([*arguments, "--out", str(out)]) == 2
    assert "other YOLO files" in capsys.readouterr().err and len(list(out.glob("*/?.txt"))) == 4

    one = tifffile.imread(tmp_path / "new/control/0.tif")
    tifffile.imwrite(tmp_path / "stack.tif", np.stack([one, one]), imagej=True, metadata={"axes": "ZYX"})
    assert (
        main(["decompose", str(model), str(tmp_path / "stack.tif"), "--out", str(out), "--formats", "coco"])
        == 0
    )
    assert "outlines.json leaves out 1 stack or video" in capsys.readouterr().err
