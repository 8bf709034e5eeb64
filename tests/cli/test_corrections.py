import pytest

import tileviz
from tests.annotated import PETS, write_dataset
from tests.engine.io.test_label_values import cells, up_to, write
from tests.pictures import write_objects, write_scenes
from tileviz.cli.main import main

QUICK = ("--words", 8, "--mask", "rectangle:2x1")


def test_info_accounts_for_every_file(run, tmp_path):
    files = {"pets.csv": PETS, "other.json": {"who": "knows"}, "README.txt": "Pets."}
    write_dataset(tmp_path, "train/1.png train/2.png val/3.png val/4.png", files)
    found = run("info", tmp_path, "--json")
    assert found["reading"]["label_files"] == ["pets.csv"]
    assert found["reading"]["splits"] == {"train": 2, "val": 2}
    assert found["reading"]["unused"] == ["README.txt", "other.json"]
    assert [problem["path"] for problem in found["skipped"]] == [str(tmp_path / "other.json")]
    text = run("info", tmp_path)
    for part in ("labels from pets.csv", "unused: README.txt", "--label-column NAME", "label or room"):
        assert part in text


@pytest.mark.parametrize(
    ("media", "files", "options", "classes"),
    [
        ("1.png 2.png 3.png 4.png", {"a.csv": PETS}, ["--label-column", "ROOM"], ["hall", "yard"]),
        ("a/1.png a/2.png b/3.png b/4.png", {"a.csv": PETS}, ["--class-folders"], ["a", "b"]),
        ("a/1.png b/2.png spare/3.png", {}, ["--not-classes", "spare"], ["a", "b"]),
        ("a/x/1.png b/y/2.png", {}, ["--not-classes", "a", "--not-classes", "b"], ["x", "y"]),
        ("a/1.png b/2.png", {}, ["--not-classes", "*"], []),
        ("cat_1.png cat_2.png dog_1.png dog_2.png", {}, ["--classes-from-names"], ["cat", "dog"]),
        ("cat.1.png cat.2.png dog.1.png dog.2.png", {}, ["--no-classes-from-names"], []),
    ],
)
def test_each_option_corrects_the_reading(run, tmp_path, media, files, options, classes):
    write_dataset(tmp_path, media, files)
    assert run("info", tmp_path, "--json")["classes"] != classes
    found = run("info", tmp_path, *options, "--json")
    assert (found["classes"], found["warnings"]) == (classes, [])


def test_info_offers_the_other_kinds_of_label_values(run, tmp_path):
    write(tmp_path, [cells(up_to(5)), cells(up_to(8))])
    assert "as classes or strokes, and not as objects" in run("info", tmp_path)
    assert len(run("info", tmp_path, "--label-values", "classes", "--json")["classes"]) == 8


@pytest.mark.parametrize("option", ["--label-column", "--not-classes"])
def test_a_misspelt_correction_is_refused(capsys, tmp_path, option):
    write_dataset(tmp_path, "cat/1.png dog/2.png")
    assert main(["info", str(tmp_path), option, "nonesuch"]) == 2
    assert "nonesuch" in capsys.readouterr().err


def test_learning_warns_of_doubts_takes_corrections_and_names_its_classes(run, capsys, tmp_path):
    write_scenes(tmp_path / "north", count=2)
    write_scenes(tmp_path / "south", count=2)
    assert main(["rank", str(tmp_path), *map(str, QUICK)]) == 0
    output = capsys.readouterr()
    assert "Classes: north, south." in output.out and "may be the classes" in output.err
    places = ("--not-classes", "*th")
    assert "Classes: day, night." in run("rank", tmp_path, *QUICK, *places)
    assert "Classes: day, night." in run("evaluate", tmp_path, *QUICK, *places, "--splits", 1)
    found = run(
        "decompose",
        tmp_path,
        tmp_path / "north/day/0.png",
        "--features",
        "sift",
        "--words",
        8,
        *places,
        "--json",
    )
    assert list(found["images"][0]["shares"]) == ["day", "night"]

    with pytest.warns(UserWarning, match="may be the classes"):
        tileviz.rank_tilings(tmp_path, words=8, mask="rectangle:2x1")
    ranked = tileviz.rank_tilings(tmp_path, words=8, mask="rectangle:2x1", corrections={"not_classes": "*th"})
    assert list(ranked.classes) == ["day", "night"]


def test_a_stray_picture_label_does_not_displace_the_classes_of_the_boxes(run, tmp_path):
    write_objects(tmp_path, count=6, annotated=False)
    for number in range(6):
        shape = {"label": ("cat", "dog")[number % 2], "points": [[0, 0], [60, 60]], "shape_type": "rectangle"}
        write_dataset(tmp_path, "", {f"{number}.json": {"flags": {"blurry": number < 2}, "shapes": [shape]}})
    assert run("rank", tmp_path, *QUICK, "--json")["classes"] == ["cat", "dog"]
    assert run("rank", tmp_path, *QUICK, "--labels", "pictures", "--json")["classes"] == ["blurry"]
