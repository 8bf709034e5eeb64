"""``tileviz export`` and `tileviz.export` write a mended dataset with a split that does not leak."""

from collections import defaultdict
from dataclasses import replace

import pytest
from PIL import Image

import tileviz
from tests.photos import write_bursts, write_photos
from tileviz.cli.main import main
from tileviz.engine.project import edits
from tileviz.engine.project.file import save_project
from tileviz.engine.project.opening import open_document


@pytest.fixture(scope="module")
def leaky(tmp_path_factory):
    """Bursts of three shots with labels that mean nothing. The last shot of each is held out."""
    root = write_bursts(tmp_path_factory.mktemp("leaky"), scenes=24)
    files = sorted(path.relative_to(root) for path in root.glob("*/*"))
    rows = [f"{file},{file.parent},{'test' if file.stem.endswith('-2') else 'train'}" for file in files]
    (root / "labels.csv").write_text("\n".join(["file,label,split", *rows]))
    return root


def leaks(run, dataset):
    findings = run("audit", dataset, "--words", 64, "--json")["findings"]
    return [
        finding for finding in findings if finding["kind"] == "duplicates" and "across" in finding["text"]
    ]


def test_a_new_split_of_bursts_has_no_leak_and_shows_what_the_old_one_was_worth(run, leaky, tmp_path):
    options = ["--as", "folders", "--resplit", "50,25,25", "--words", 64]
    answer = run("export", leaky, tmp_path / "out", *options, "--json")
    sides = defaultdict(set)
    for file in (tmp_path / "out").glob("*/*/*.png"):
        sides[file.name[:2]].add(file.parts[-3])
        assert file.read_bytes() == (leaky / file.parent.name / file.name).read_bytes()
    assert [len(splits) for splits in sides.values()] == [1] * 24
    assert answer["splits"] == {"train": 36, "val": 18, "test": 18}
    assert len(list((tmp_path / "out").glob("test/a/*"))) == 9
    assert leaks(run, leaky)
    assert not leaks(run, tmp_path / "out")

    old, new = answer["accuracy"]["old"], answer["accuracy"]["new"]
    assert (old["leaked"], new["leaked"]) == (24, 0)
    assert old["low"] > 60
    assert new["low"] < 50 < new["high"]
    audited = run("audit", leaky, "--words", 64, "--json")["accuracy"]["whole"]
    assert answer["accuracy"]["cross_validated"]["accuracy"] == audited
    assert "The leak was worth about" in (tmp_path / "out" / "CHANGELOG.txt").read_text()

    again = tileviz.export(leaky, tmp_path / "again", "folders", resplit=(50, 25, 25), words=64)
    assert [change._asdict() for change in again.changes] == answer["changes"]
    assert again.accuracy == answer["accuracy"]


@pytest.mark.parametrize("heading", ["group", "patient"])
def test_without_an_old_split_a_random_one_stands_in_and_stated_groups_stay_whole(run, tmp_path, heading):
    root = write_photos(tmp_path / "data", count=8)
    rows = [f"{name}/{n:02}.png,{name},site {n // 2}" for name in ("lake", "wood") for n in range(8)]
    (root / "labels.csv").write_text("\n".join([f"file,label,{heading}", *rows]))
    said = run("export", root, tmp_path / "out", "--as", "csv", "--resplit", "70,15,15", "--words", 32)
    assert "had no split" in said
    assert "Old split" not in said
    assert "could not be met, and are 50%, 25% and 25%" in said
    samples = open_document(tmp_path / "out").dataset.samples
    assert len({(sample.group, sample.split) for sample in samples}) == 4


def test_an_accuracy_says_what_was_checked_and_is_no_promise(run, tmp_path):
    root = write_photos(tmp_path / "data", count=8)
    said = run("export", root, tmp_path / "out", "--as", "csv", "--resplit", "50,50", "--words", 32)
    assert "only copies were looked for" in said
    assert "no leak" not in said.lower()
    assert "None of these is the accuracy to expect" in said


def test_a_split_that_was_all_left_out_is_named(run, tmp_path):
    for split in ("train", "test"):
        write_photos(tmp_path / "data" / split, count=2)
    document = open_document(tmp_path / "data")
    in_train = [sample.id for sample in document.dataset.samples if sample.split == "train"]
    save_project(edits.remove_samples(document, in_train), tmp_path / "work.tileviz")
    said = run("export", tmp_path / "work.tileviz", tmp_path / "out", "--as", "folders")
    assert "4 pictures were left out, each since you removed it." in said
    assert "No picture is left in train" in said


def test_pictures_without_labels_can_be_split(run, tmp_path):
    root = write_bursts(tmp_path / "data", scenes=10) / "a"
    answer = run("export", root, tmp_path / "out", "--as", "csv", "--resplit", "80,20", "--json")
    assert (answer["splits"], answer["accuracy"]) == ({"train": 12, "test": 3}, None)


def test_a_project_is_exported_as_it_was_mended(run, tmp_path):
    document = open_document(write_photos(tmp_path / "data", count=2))
    document = edits.remove_samples(document, ["lake/00.png"])
    document = edits.set_labels(document, ["wood/01.png"], ("lake",))
    save_project(replace(document, ignored=((0, 0, 0.25, 0.25),)), tmp_path / "work.tileviz")
    command = ["export", tmp_path / "work.tileviz", tmp_path / "out", "--as", "folders"]
    assert "were not blanked" in run(*command)
    assert (tmp_path / "out" / "CHANGELOG.txt").read_text(encoding="utf-8").splitlines()[-2:] == [
        "lake/00.png: left out, since you removed it",
        "wood/01.png -> train/lake/01-2.png: label “wood” became “lake”; renamed",
    ]
    run(*command, "--blank")
    pictures = [Image.open(file) for file in (tmp_path / "out").glob("train/*/*")]
    assert [picture.crop((0, 0, 32, 32)).getbbox() for picture in pictures] == [None] * 3


@pytest.mark.parametrize(
    ("options", "cause"), [(["--resplit", "70,15,5"], "add up to 100"), (["--blank"], "nothing to blank")]
)
def test_a_mistake_is_named(leaky, tmp_path, capsys, options, cause):
    assert main(["export", str(leaky), str(tmp_path / "out"), "--as", "csv", *options]) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
