import csv
import json
import shutil

import pytest
from matplotlib.figure import Figure

import tileviz
from tests.photos import photo, write_photos
from tests.pictures import save
from tileviz.cli.main import main


def audited(capsys, *words, status=0):
    assert main(["audit", *map(str, words), "--words", "64", "--json"]) == status
    return json.loads(capsys.readouterr().out)


def test_the_command_and_python_agree_and_ignoring_mends_the_status(marked, capsys):
    content = audited(capsys, marked, "--fail-on", "any", status=1)
    mark = content["findings"][0]
    assert (mark["kind"], mark["class"], len(mark["area"])) == ("mark", "lake", 4)
    assert mark["pictures"] == [str(marked / "lake" / f"{number:02}.png") for number in range(14)]
    assert content["accuracy"]["chance"] == 50
    assert [len(row) for row in content["map"]] == [6] * 6

    found = tileviz.audit(marked, words=64)
    assert (found.accuracy, found.map) == (content["accuracy"]["whole"], content["map"])
    assert [finding.text for finding in found.findings] == [each["text"] for each in content["findings"]]
    assert len(found.plot(Figure().subplots()).texts) == 36

    area = ",".join(map(str, mark["area"]))
    after = audited(capsys, marked, "--ignore", area, "--fail-on", "mark,file")
    assert after["accuracy"]["before"] == content["accuracy"]["whole"]


def test_a_third_of_the_files_being_one_picture_across_splits_fails_the_check(tmp_path, capsys):
    write_photos(tmp_path / "train", 30)
    for number in range(30):
        save(tmp_path / ("train", "test")[number % 2] / "lake" / f"same{number}.png", photo(99))
    [finding] = audited(capsys, tmp_path, "--fail-on", "any", status=1)["findings"]
    assert finding["text"].startswith("30 pictures in 1 set are copies or near-copies across train and test")


def test_sets_that_each_lie_in_one_split_need_no_new_one(tmp_path):
    for seed, split in enumerate(("train", "test")):
        for name in "ab":
            save(tmp_path / split / "lake" / f"{name}.png", photo(seed))
    [finding] = tileviz.audit(tmp_path).findings
    assert finding.text.endswith("Each set is on one side of the split, so none leaks.")


def test_only_copies_across_splits_are_a_leak(tmp_path, capsys):
    for seed, split in enumerate(("train", "test")):
        for name in "ab":
            save(tmp_path / split / "lake" / f"{name}.png", photo(seed))
    audited(capsys, tmp_path, "--fail-on", "duplicates", status=1)
    audited(capsys, tmp_path, "--fail-on", "leak", status=0)
    save(tmp_path / "test" / "lake" / "c.png", photo(0))
    audited(capsys, tmp_path, "--fail-on", "leak", status=1)


def test_background_is_named_where_it_counts_as_a_class(tmp_path, capsys):
    write_photos(tmp_path, 4)
    for number in range(4):
        save(tmp_path / f"{number}.png", photo(number + 50))
    assert main(["audit", str(tmp_path), "--words", "32"]) == 0
    said = capsys.readouterr().out
    assert "tells the classes and background apart" in said and "chance is 33%" in said
    assert "of 2 classes and background." in said


def test_the_report_stands_alone_and_keeps_names_as_text(marked, tmp_path, capsys):
    name = "=<b>lake&"
    shutil.copytree(marked, tmp_path / "data")
    (tmp_path / "data" / "lake").rename(tmp_path / "data" / name)
    audited(capsys, tmp_path / "data", "--out", tmp_path / "out", "--mask", "hexagon:1")
    page = (tmp_path / "out" / "audit.html").read_text("utf-8")
    assert "14 of 20 “=&lt;b&gt;lake&amp;” pictures" in page
    assert "<b>" not in page
    assert page.count(' src="') == page.count(' src="data:image/jpeg') > 0
    assert all(part in page for part in ("Rank 1,", "hexagon:1", "What was checked"))
    with open(tmp_path / "out" / "findings.csv", encoding="utf-8-sig") as stream:
        rows = [row for row in csv.DictReader(stream) if row["kind"] == "mark"]
    assert [row["class"] for row in rows] == [f"'{name}"] * 14


def test_tiny_data_and_a_frame_that_is_all_ignored_are_no_crash(scenes, capsys):
    content = audited(capsys, scenes, "--ignore", "0,0,1,1")
    assert content["accuracy"]["before"] == 100
    assert "No place alone" in content["caption"]


@pytest.mark.parametrize(
    ("words", "cause"), [(["--fail-on", "marks"], "expected any"), (["--class", "sea"], "no class 'sea'")]
)
def test_a_mistake_is_named(words, cause, marked, capsys):
    assert main(["audit", str(marked), *words]) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize("label", ["", "lake"])
def test_copies_are_audited_without_two_classes(label, tmp_path, capsys):
    data = tmp_path / "data"
    for name, seed in (("a", 0), ("again", 0), ("b", 1)):
        save(data / f"{name}.png", photo(seed))
    if label:
        (data / "labels.csv").write_text(f"file,label\na.png,{label}\nagain.png,{label}\nb.png,{label}")
    content = audited(capsys, data, "--fail-on", "duplicates", "--out", tmp_path / "out", status=1)
    [finding] = content["findings"]
    assert finding["sets"] == [[str(data / "a.png"), str(data / "again.png")]]
    assert finding["spare"] == [str(data / "again.png")]
    assert (content["accuracy"], content["map"]) == (None, [])
    page = (tmp_path / "out" / "audit.html").read_text("utf-8")
    assert "<strong>Keep</strong> a.png" in page and "need pictures of two classes" in page

    assert main(["audit", str(data)]) == 0
    assert "A set: a.png and again.png" in capsys.readouterr().out
    found = tileviz.audit(data)
    assert found.findings[0].sets == finding["sets"]
    with pytest.raises(ValueError, match="need pictures of two classes"):
        found.plot()
