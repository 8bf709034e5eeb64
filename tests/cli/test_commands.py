import shutil
import subprocess
import sys

import numpy as np
import pytest

from tests.pictures import overlap, save, write_objects, write_video
from tileviz.cli.main import main
from tileviz.engine.io.tiling_files import write_mask
from tileviz.engine.tiling.drawing import Shape, drawn_name


def test_tilings(run):
    assert run("tilings", "rectangle:2x2", "--equal").splitlines() == [
        "0 0 0 0",
        "0 0 1 1",
        "0 1 0 1",
        "0 1 2 3",
    ]
    assert run("tilings", "rectangle:4x4", "--count") == "1691690\n"
    assert run("tilings", "rectangle:9x9", "--count").startswith("more than ")


def test_a_closed_pipe_is_no_error():
    command = f"'{sys.executable}' -m tileviz tilings hexagon:2 | head -1"
    result = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert (result.stdout.split(), result.stderr) == (["0"] * 13, "")


def test_info(run, tmp_path):
    boxes = write_objects(tmp_path, 1)["0.png"]
    write_video(tmp_path / "clip.mp4")
    (tmp_path / "bad.jpg").write_text("no")
    result = run("info", tmp_path, "--json")
    image, video = result["samples"]
    assert (image["width"], image["height"], set(image["labels"])) == (128, 128, set(boxes))
    assert {box["label"]: tuple(box["xyxy"]) for box in image["boxes"]} == boxes
    assert (video["frames"], video["path"]) == (30, str(tmp_path / "clip.mp4"))
    assert result["skipped"] == [{"path": str(tmp_path / "bad.jpg"), "reason": "not a readable image"}]
    assert "Skipped" in run("info", tmp_path)


def test_rank_across_masks(run, scenes):
    arguments = (
        "rank",
        scenes,
        "--words",
        16,
        "--mask",
        "diamond:1x1",
        "--mask",
        "rectangle:2x2",
        "--top",
        20,
    )
    result = run(*arguments, "--json")
    assert (result["searched"], len(result["tilings"])) == (24, 20)
    assert (result["tilings"][0]["mask"], result["tilings"][0]["membership"]) == (
        "rectangle:2x2",
        [0, 1, 0, 1],
    )
    assert (np.diff([tiling["fitness"] for tiling in result["tilings"]]) <= 0).all()
    assert run(*arguments, "--lambda", 5, "--json")["tilings"][0]["membership"] == [0, 0, 0, 0]
    assert "more than chance" in run(*arguments)


def test_rank_by_search_for_one_class_with_a_mask_file(run, scenes, tmp_path):
    result = run(
        "rank", scenes, "--words", 16, "--mask", "rectangle:6x6", "--class", "DAY", "--distinct", "--json"
    )
    assert (result["exhaustive"], result["tilings"][0]["membership"]) == (False, [0, 0, 0, 1, 1, 1] * 6)
    write_mask(drawn_name([Shape.of("cut", [(0, y), (1, y)]) for y in (0.2, 0.5)]), tmp_path / "mask.json")
    assert run("tilings", tmp_path / "mask.json", "--count") == "4\n"
    result = run(
        "rank", scenes, "--words", 16, "--mask", tmp_path / "mask.json", "--together", "1,2", "--json"
    )
    assert [tiling["membership"] for tiling in result["tilings"]] == [[0, 0, 1], [0, 0, 0]]


def test_decompose_finds_objects_in_unseen_pictures(run, tmp_path):
    write_objects(tmp_path / "learn", 6)
    boxes = write_objects(tmp_path / "new", 8, annotated=False)["7.png"]
    quick = ("--features", "sift", "--words", 64, "--json")
    [image] = run("decompose", tmp_path / "learn", tmp_path / "new" / "7.png", *quick)["images"]
    assert min(overlap(image["weights"][label], box) for label, box in boxes.items()) > 0.65
    options = (*quick, "--classes", "Slant", "--coverage", 0.9, "--grid", 8)
    images = run("decompose", tmp_path / "learn", write_video(tmp_path / "a.mp4"), *options)["images"]
    assert len({image["frame"] for image in images}) == 8
    assert list(images[0]["weights"]) == ["slant"]
    assert np.shape(images[0]["weights"]["slant"]) == (8, 8)
    options = (*quick, "--coverage", 0.9, "--grid", 8)
    both = run("decompose", tmp_path / "learn", tmp_path / "a.mp4", *options)["images"][0]["weights"]
    assert both["slant"] == images[0]["weights"]["slant"]
    assert np.mean(both["slant"]) + np.mean(both["checks"]) >= 0.9 - 1e-6


def test_own_classes(run, scenes, tmp_path):
    options = ("--own-classes", "--features", "sift", "--words", 16, "--json")
    result = run("decompose", scenes, scenes / "night" / "0.png", *options)
    assert list(result["images"][0]["weights"]) == ["night"]
    unlabelled = shutil.copy(scenes / "night" / "0.png", tmp_path)
    [image] = run("decompose", scenes, unlabelled, *options)["images"]
    assert max(image["shares"], key=image["shares"].get) == "night"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("tilings blob:3", "Unknown mask"),
        ("tilings rectangle:6x6", "too many"),
        ("tilings", "MASK"),
        ("rnak", "no command, file or folder"),
        ("info {tmp}/none", "no file or folder"),
        ("rank {tmp}/one", "second class"),
        ("rank {scenes}/day", "No picture has a label"),
        ("rank {scenes} --top 0", "whole number"),
        ("rank {scenes} --lambda nan", "Lambda"),
        ("rank {scenes} --features surf", "Unknown features"),
        ("rank {scenes} --split val", "no split"),
        ("decompose {scenes} {scenes} --classes dusk", "day, night"),
        ("decompose {scenes} {scenes} --coverage 50", "0 to 1"),
        ("decompose {scenes} {scenes} --show dusk", "day, night"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(command, cause, scenes, tmp_path, capsys):
    save(tmp_path / "one" / "cat" / "1.png")
    assert main([word.format(tmp=tmp_path, scenes=scenes) for word in command.split()]) == 2
    output = capsys.readouterr()
    assert (output.out, output.err.count("\n")) == ("", 1)
    assert cause in output.err


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display")
def test_no_display_is_named_as_the_cause(monkeypatch, capsys):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert main(["--demo"]) == 2
    assert "DISPLAY is not set" in capsys.readouterr().err


def test_one_picture_a_class_is_enough_and_blank_ones_are_no_error(run, tmp_path):
    for name in "ab":
        save(tmp_path / "noise" / name / "1.png")
        save(tmp_path / "blank" / name / "1.png", np.full((20, 20), 100, np.uint8))
    images = run("decompose", tmp_path / "noise", tmp_path / "noise", "--features", "sift", "--json")[
        "images"
    ]
    assert [max(image["shares"], key=image["shares"].get) for image in images] == ["a", "b"]
    options = ("--features", "sift", "--method", "spm", "--json")
    assert len(run("decompose", tmp_path / "blank", tmp_path / "blank", *options)["images"]) == 2
    assert not run("rank", tmp_path / "blank", "--mask", "rectangle:2x2", "--json")["gain"]["beats_chance"]
