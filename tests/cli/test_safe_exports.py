"""No command or call loses a user's file or an earlier result, or leaves an export half done."""

import csv
import shutil

import cv2
import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO

import tileviz
from tests.pictures import write_objects
from tileviz.cli.heatmap_answer import Answer
from tileviz.cli.main import main
from tileviz.engine.errors import UserError
from tileviz.engine.io.demo import files as demo_files


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught")
    write_objects(folder, 5)
    return folder


@pytest.fixture
def days(tmp_path, taught):
    """Two folders of different pictures with the same names."""
    folders = [tmp_path / "day1", tmp_path / "day2"]
    for day, folder in enumerate(folders):
        folder.mkdir()
        for number in range(2):
            pixels = np.asarray(Image.open(taught / f"{2 * day + number}.png"))
            Image.fromarray(np.vstack([pixels] * (day + 1))).save(folder / f"p{number}.png")
    return folders


def command(*words):
    return main([*map(str, words), "--features", "sift", "--words", "32"])


def decompose(dataset, target, out, formats="labels,coco,npz", *options):
    return command("decompose", dataset, target, "--out", out, "--formats", formats, *options)


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def agreeing_pictures(out):
    """Check each label image and each picture's outlines against its row, and return those that have them."""
    areas = {row["picture"]: int(row["slant area"]) for row in rows_of(out / "shares.csv")}
    listed = [row for row in rows_of(out / "heatmap-files.csv") if row["file"].endswith("-labels.png")]
    assert {row["file"] for row in listed} == {file.name for file in out.glob("*-labels.png")}
    for row in listed:
        assert (cv2.imread(str(out / row["file"]), cv2.IMREAD_UNCHANGED) == 2).sum() == areas[row["picture"]]
    coco = COCO(str(out / "outlines.json"))
    for number, image in coco.imgs.items():
        pieces = coco.loadAnns(coco.getAnnIds(number, 2))
        assert sum(coco.annToMask(piece).sum() for piece in pieces) == areas[image["file_name"]]
    return sorted(row["picture"] for row in listed), sorted(each["file_name"] for each in coco.imgs.values())


def never(*arguments, **options):
    pytest.fail("The work has started.")


def test_a_users_mask_and_table_are_not_replaced(taught, tmp_path, capsys, monkeypatch):
    own = tmp_path / "own"
    own.mkdir()
    picture = Image.open(shutil.copy(taught / "0.png", own / "p0.png"))
    mask = np.zeros(picture.size[::-1], np.uint8)
    mask[10:60, 10:60] = 1
    Image.fromarray(mask).save(own / "p0-labels.png")
    (own / "shares.csv").write_text("my,own\n1,2\n")
    monkeypatch.setattr("tileviz.engine.project.requests.learn", never)
    for _ in range(2):  # The second time, only the mask is in the way.
        before = contents(own)
        assert decompose(own, own, own, "labels") == 2
        output = capsys.readouterr()
        assert "p0-labels.png, since it is one of the inputs" in output.err
        assert "IoU" not in output.out
        assert contents(own) == before
        (own / "shares.csv").unlink(missing_ok=True)


@pytest.mark.parametrize(
    "name", ["shares.csv", "objects.csv", "p0-labels.png", "outlines.json", "p1-heatmap.npz"]
)
def test_a_result_that_the_user_has_edited_is_theirs(taught, days, tmp_path, name, capsys):
    out = tmp_path / "out"
    assert decompose(taught, days[0], out) == 0
    (out / name).write_bytes((out / name).read_bytes() + b"\n")
    before = contents(out)
    assert decompose(taught, days[0], out) == 2
    assert f"{name}, since it has changed" in capsys.readouterr().err
    assert contents(out) == before


@pytest.mark.parametrize("has_digests", [True, False])
def test_a_second_folder_joins_the_first(taught, days, tmp_path, has_digests):
    out = tmp_path / "out"
    assert decompose(taught, days[0], out) == 0
    first = {file: content for file, content in contents(out).items() if file.match("p[01]*")}
    if not has_digests:  # As in folders of earlier releases.
        (out / ".tileviz-files.json").unlink()
        (out / "heatmap-files.csv").touch()
    pictures = [str(day / f"p{number}.png") for day in days for number in range(2)]
    for day in (days[1], days[1], days[0]):
        assert decompose(taught, day, out) == 0
        assert [row["picture"] for row in rows_of(out / "shares.csv")] == pictures
        assert agreeing_pictures(out) == (pictures, pictures)
        assert len(list(out.glob("*.npz"))) == 4
        if day == days[1]:
            assert first.items() <= contents(out).items()


def test_pictures_that_moved_with_their_results_are_not_counted_twice(taught, days, tmp_path_factory):
    top = days[0].parent
    for day in days:
        assert decompose(taught, day, top / "out") == 0
    moved = tmp_path_factory.mktemp("moved")
    for name in ("day1", "day2", "out"):
        shutil.move(top / name, moved / name)
    assert decompose(taught, moved / "day2", moved / "out") == 0
    pictures = sorted(map(str, moved.glob("day*/*.png")))
    assert agreeing_pictures(moved / "out") == (pictures, pictures)


def test_new_rows_take_away_only_what_contradicts_them(taught, days, tmp_path):
    out = tmp_path / "out"
    assert decompose(taught, days[0], out) == 0
    assert decompose(taught, days[0], out, "npz") == 0
    assert len(list(out.glob("*-labels.png"))) == 2
    assert decompose(taught, days[0] / "p0.png", out, "npz", "--share", "slant=:0.02") == 0
    others = [str(days[0] / "p1.png")]
    assert agreeing_pictures(out) == (others, others)


def test_rows_with_other_classes_are_kept(taught, days, tmp_path):
    for day, name in zip(days, ("slant", "checks"), strict=True):
        assert decompose(taught, day, tmp_path / "out", "npz", "--classes", name) == 0
    filled = [
        (bool(row["slant area"]), bool(row["checks area"])) for row in rows_of(tmp_path / "out/shares.csv")
    ]
    assert filled == 2 * [(True, False)] + 2 * [(False, True)]


def test_a_namesakes_label_image_is_not_read_as_a_pictures_own(run, taught, days):
    def own_samples_after_measuring(day):
        run(
            "decompose",
            taught,
            day,
            "--features",
            "sift",
            "--words",
            32,
            "--out",
            days[0] / "results",
            "--formats",
            "labels",
        )
        return run("info", days[0], "--json")["samples"]

    assert own_samples_after_measuring(days[0]) == own_samples_after_measuring(days[1])


@pytest.mark.parametrize(("error", "status"), [(KeyboardInterrupt, 130), (OSError, 2)])
def test_a_stopped_second_export_changes_nothing(taught, days, tmp_path, monkeypatch, error, status):
    out = tmp_path / "out"
    assert decompose(taught, days[0], out) == 0
    before = contents(out)

    def stop(*arguments):
        raise error

    monkeypatch.setattr(Answer, "add", stop)
    assert decompose(taught, days[0], out, "labels,coco", "--share", "slant=:0.02") == status
    assert contents(out) == before


@pytest.mark.parametrize(
    ("words", "work"), [(["audit"], "audit.run_audit"), (["evaluate", "--splits", "1"], "evaluate.run_study")]
)
def test_reports_replace_only_their_own_files(scenes, tmp_path, monkeypatch, capsys, words, work):
    arguments = [words[0], scenes, *words[1:], "--out", tmp_path]
    assert command(*arguments) == command(*arguments) == 0
    monkeypatch.setattr(f"tileviz.cli.{work}", never)
    for file in tmp_path.glob("[!.]*"):
        ours = file.read_bytes()
        file.write_text("mine")
        assert command(*arguments) == 2
        assert f"Will not replace {file}" in capsys.readouterr().err
        assert file.read_text() == "mine"
        file.write_bytes(ours)


def test_python_saves_only_over_its_own_report(scenes, tmp_path):
    data = shutil.copytree(scenes, tmp_path / "data")
    audit = tileviz.audit(data, words=32)
    for _ in range(2):
        audit.save(tmp_path / "report.html")
    (tmp_path / "notes.html").write_text("mine")
    before = contents(tmp_path)
    for path in (tmp_path / "notes.html", next(data.rglob("*.png"))):
        with pytest.raises(UserError, match="Will not replace"):
            audit.save(path)
    assert contents(tmp_path) == before


def test_a_stopped_sample_leaves_no_dataset(tmp_path, monkeypatch):
    replacing = demo_files.replacing
    begun = []

    def stop_at_the_third(path):
        begun.append(path)
        if len(begun) >= 3:
            raise KeyboardInterrupt
        return replacing(path)

    monkeypatch.setattr(demo_files, "replacing", stop_at_the_third)
    assert main(["sample", "cells", str(tmp_path / "cells")]) == 130
    assert contents(tmp_path) == {}
