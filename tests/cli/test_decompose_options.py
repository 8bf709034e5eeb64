import csv
import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import av
import numpy as np
import pytest
from PIL import Image

from tests.pictures import SIDE, save, write_objects
from tileviz.cli.main import main

NAME = "=<b>&x"
SIFT = ("--features", "sift")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("objects")
    write_objects(root, 6)
    content = json.loads((root / "boxes.json").read_text())
    content["categories"][0]["name"] = NAME
    (root / "boxes.json").write_text(json.dumps(content))
    return root


def test_out_writes_every_format_and_keeps_text_as_text(folder, tmp_path):
    options = [*SIFT, "--words", "64", "--out", tmp_path, "--formats", "png,svg,pdf,npz,csv", "--json"]
    output = subprocess.check_output(
        [sys.executable, "-m", "tileviz", "decompose", folder, folder / "0.png", *options]
    )
    [image] = json.loads(output)["images"]
    arrays = np.load(tmp_path / "0-heatmap.npz")
    assert arrays["classes"].tolist() == list(image["weights"])
    assert arrays["weights"] == pytest.approx(np.array(list(image["weights"].values())))
    assert 0 <= arrays["evidence"].min() < 0.1 < 0.9 < arrays["evidence"].max() <= 1
    rows = list(csv.reader((tmp_path / "0-heatmap-histograms.csv").read_text("utf-8-sig").splitlines()))
    assert rows[0] == ["word", f"'{NAME}", "checks", "(residual)"]
    assert (
        pytest.approx(np.vstack([arrays["histograms"], arrays["residual"]]))
        == np.array(rows[1:], float)[:, 1:].T
    )
    assert len((tmp_path / "0-heatmap.csv").read_text().splitlines()) == 1 + 2 * 256
    assert NAME in [
        text.strip() for text in ElementTree.parse(tmp_path / "0-heatmap.svg").getroot().itertext()
    ]
    assert (tmp_path / "0-heatmap.pdf").read_bytes().startswith(b"%PDF")
    assert (
        np.ptp(np.asarray(Image.open(tmp_path / "0-heatmap.png")), axis=2).max() > 50
    )  # Colour, on a grey picture.


@pytest.mark.parametrize(
    ("options", "shape"),
    [
        ("--method spm", (16, 16)),
        ("--method mrf --classifier log-odds --suggest", (16, 16)),
        ("--preset paper --own-classes", (16, 16)),
        ("--weak 2 --solver live --own-classes --coding llc", (16, 16)),
        ("--cells hexagon:6", (78,)),
    ],
)
def test_options(run, folder, options, shape):
    result = run("decompose", folder, folder / "0.png", *SIFT, "--words", 64, *options.split(), "--json")
    assert np.shape(result["images"][0]["weights"]["checks"]) == shape
    assert result["mean_iou"] > 0.4


def test_cells_of_a_tiling(run, folder):
    options = (
        *SIFT,
        "--words",
        64,
        "--cells",
        "rectangle:2x2",
        "--tiling",
        "<0,0,1,1>",
        "--coverage",
        1,
        "--gamma",
        0,
        "--json",
    )
    assert run("decompose", folder, folder / "0.png", *options)["images"][0]["weights"] == {
        NAME: [1, 0],
        "checks": [0, 1],
    }


def test_a_second_run_says_what_it_replaced_and_each_file_is_traceable(tmp_path, capsys):
    write_objects(tmp_path / "data", 4)
    out = tmp_path / "out"
    answers = []
    for day, name in (
        ("day1", "IMG_1.png"),
        ("day1", "IMG_2.png"),
        ("day2", "IMG_1.png"),
        ("day1", "IMG_1.png"),
    ):
        picture = save(tmp_path / day / name, size=(64, 64))
        arguments = [
            tmp_path / "data",
            picture,
            *SIFT,
            "--words",
            16,
            "--out",
            out,
            "--formats",
            "csv",
            "--json",
        ]
        assert main(["decompose", *map(str, arguments)]) == 0
        output = capsys.readouterr()
        answers.append(json.loads(output.out))

    files = ["IMG_1-heatmap.csv", "IMG_1-heatmap-histograms.csv"]
    tables = ["provenance.json", "objects.csv", "shares.csv"]
    # The second folder makes a second group.
    assert [answer["replaced"] for answer in answers[:2]] == [[], tables]
    assert {*answers[2]["replaced"]} - {"groups.csv"} == {*tables}
    assert {*answers[3]["replaced"]} == {*files, "groups.csv", *tables}
    assert answers[-1]["images"][0]["files"] == files
    assert f"replaced {out / files[0]}" in output.err
    index = (out / "heatmap-files.csv").read_text().splitlines()
    assert f"IMG_1-heatmap.csv,{tmp_path / 'day1' / 'IMG_1.png'}," in index
    assert f"IMG_1-2-heatmap.csv,{tmp_path / 'day2' / 'IMG_1.png'}," in index
    assert f"IMG_2-heatmap.csv,{tmp_path / 'day1' / 'IMG_2.png'}," in index
    assert (out / files[0]).read_bytes().startswith(b"\xef\xbb\xbfclass,")  # As from the window.


@pytest.mark.parametrize("outline", [[], ["--no-outline"]])
def test_the_priors_limit_a_share_and_pull_to_the_centre(run, tmp_path, outline):
    write_objects(tmp_path, 5)

    def decompose(*priors):
        answer = run(
            "decompose", tmp_path, tmp_path / "0.png", *SIFT, "--words", 32, *outline, *priors, "--json"
        )
        return answer["images"][0]

    plain = decompose()
    assert plain["shares"]["slant"] > 0.1
    limited = decompose("--share", "SLANT=:0.05", "--share", "checks=0.4:")
    assert limited["shares"] == pytest.approx({"slant": 0.05, "checks": 0.4}, abs=0.01)
    pulled = decompose("--centre", 10)
    taken = np.sum(list(pulled["weights"].values()), axis=0)
    assert taken[7:9, 7:9].min() > 0.99 and taken[0, 0] == 0


def test_the_table_lists_the_classes_in_their_own_order_whichever_is_larger(run, tmp_path):
    write_objects(tmp_path, 4)
    options = [*SIFT, "--words", 32, "--no-outline", "--share", "slant=0.5:"]
    printed = run("decompose", tmp_path, tmp_path / "0.png", *options)
    assert re.search(r"checks \d+%, slant 50%", printed)


def tinted(pixels):
    """Say which pixels of a figure of a grey picture have a colour."""
    return np.ptp(pixels[..., :3], axis=2) > 25


def test_each_view_differs_and_show_leaves_one_class(run, tmp_path):
    boxes = write_objects(tmp_path / "data", 5)["0.png"]
    picture = tmp_path / "data" / "0.png"
    video = tmp_path / "clip.mp4"
    with av.open(video, "w") as container:
        stream = container.add_stream("libx264", 5, width=SIDE, height=SIDE)
        frame = av.VideoFrame.from_image(Image.open(picture).convert("RGB"))
        container.mux([*stream.encode(frame), *stream.encode(frame), *stream.encode()])

    def drawn(*options):
        out = tmp_path / "-".join(("out", *options))
        arguments = [*SIFT, "--words", 32, "--out", out, "--formats", "png,mp4", *options]
        run("decompose", tmp_path / "data", picture, video, *arguments)
        [movie] = out.glob("*.mp4")
        with av.open(movie) as container:
            first = next(container.decode(video=0)).to_ndarray(format="rgb24")
        return np.asarray(Image.open(out / "0-heatmap.png")), first

    def coloured_classes(pixels):
        """The picture fills the figure's width, from its top."""
        scale = pixels.shape[1] / SIDE
        middles = {name: scale * np.reshape(box, (2, 2)).mean(axis=0) for name, box in boxes.items()}
        return {name for name, (x, y) in middles.items() if tinted(pixels)[int(y), int(x)]}

    heatmap = drawn()
    outlines = drawn("--view", "outlines")
    weights = drawn("--view", "weights")
    one = drawn("--view", "outlines", "--show", "SLANT")
    for medium in (0, 1):
        assert len({view[medium].tobytes() for view in (heatmap, outlines, weights)}) == 3
        assert coloured_classes(outlines[medium]) == {"checks", "slant"}
        assert coloured_classes(one[medium]) == {"slant"}


def test_the_evidence_is_highest_on_its_own_object(run, tmp_path):
    boxes = write_objects(tmp_path / "data", 5)["0.png"]
    options = [*SIFT, "--words", 32, "--out", tmp_path / "out", "--formats", "npz"]
    run("decompose", tmp_path / "data", tmp_path / "data" / "0.png", *options)
    arrays = np.load(tmp_path / "out" / "0-heatmap.npz")
    for name, evidence in zip(arrays["classes"], arrays["evidence"], strict=True):
        for label, box in boxes.items():
            x, y = np.reshape(box, (2, 2)).mean(axis=0) / SIDE
            assert (evidence[int(y * len(evidence)), int(x * evidence.shape[1])] > 0.5) == (label == name)
