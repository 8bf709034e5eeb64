"""Label images in the layouts that people have. Every test writes its own."""

import json

import numpy as np
import pytest
from PIL import Image

from tests.pictures import save
from tileviz.engine.dataset.model import UNLISTED
from tileviz.engine.dataset.reading import Corrections
from tileviz.engine.errors import UserError
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.io.label_images.published import VOC_PALETTE
from tileviz.engine.io.label_images.rasterising import areas, rasterise
from tileviz.engine.project.document import Document
from tileviz.engine.project.file import load_project, save_project
from tileviz.engine.project.identity import locate
from tileviz.engine.project.opening import open_with_pictures

SIZE = (64, 48)
RED, BLUE = (200, 0, 0), (0, 60, 220)
NAMED = [{"kite": 320}, {"buoy": 400}] * 2


def painted(number, kite=1, buoy=2, rest=0, dtype=np.uint8):
    """Odd pictures have 320 pixels of kite, and even ones 400 of buoy."""
    pixels = np.full((48, 64, *np.shape(kite)), rest, dtype)
    if number % 2:
        pixels[4:20, 8:28] = kite
    else:
        pixels[24:44, 36:56] = buoy
    return pixels


def write(root, picture, label_image, **values):
    for number in range(1, 5):
        fields = {
            "n": number,
            "split": "train" if number < 3 else "val",
            "name": ("buoy", "kite")[number % 2],
        }
        save(root / picture.format(**fields), size=SIZE)
        save(root / label_image.format(**fields), painted(number, **values))
    return root


def read(root, **corrections):
    dataset = open_dataset(root, corrections=Corrections(**corrections))
    return dataset, [areas(sample) for sample in dataset.samples]


@pytest.mark.parametrize(
    ("picture", "label_image"),
    [
        ("images/p{n}.png", "masks/p{n}.png"),
        ("Photos/p{n}.jpg", "Ground_Truth/p{n}.png"),
        ("JPEGImages/p{n}.jpg", "SegmentationClass/p{n}.png"),
        ("{split}/images/{n}.jpg", "{split}/labels/{n}.png"),
        ("img_dir/{split}/{n}.jpg", "ann_dir/{split}/{n}.png"),
        ("{split}/p{n}.png", "{split}annot/p{n}.png"),
        ("{split}/p{n}.png", "{split}_labels/p{n}_L.png"),
        ("{split}_images/p{n}.jpg", "{split}_masks/p{n}_mask.gif"),
        ("p{n}.jpg", "p{n}.png"),
        ("p{n}.tif", "p{n}_mask.tif"),
        ("p{n}.tif", "p{n}_Simple Segmentation.tif"),
        ("{n}_sat.jpg", "{n}_mask.png"),
        ("images/img_{n}.png", "masks/mask_{n}.png"),
        ("images/p{n}.jpg", "masks/p{n}.jpg.png"),
        ("images/{n}_training.tif", "1st_manual/{n}_manual1.gif"),
        ("p{n}_json/img.png", "p{n}_json/label.png"),
        ("case{n}/images/a.png", "case{n}/masks/b.png"),
        ("images/{split}/town/p{n}.png", "masks/{split}/town/p{n}.png"),
        ("a/p{n}.jpg", "b/p{n}.bmp"),
        ("segmentation set/IMAGES/P{n}.JPG", "segmentation set/Masks/p{n}.PNG"),
    ],
)
def test_label_images_find_their_pictures(tmp_path, picture, label_image):
    write(tmp_path, picture, label_image)
    (tmp_path / "class_names.txt").write_text("_background_\nkite\nbuoy\n")
    dataset, found = read(tmp_path)
    assert (found, dataset.classes, dataset.problems) == (NAMED, ["buoy", "kite"], ())
    assert not any(sample.labels for sample in dataset.samples)
    assert (dataset.reading.layout, dataset.reading.unused) == ("label images", ())


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("classes.txt", "kite\nbuoy"),
        ("class_names.txt", "\ufeff__ignore__\r\n_background_\r\nkite\r\nbuoy\r\n\r\n"),
        ("labels.txt", "1: kite\n2: buoy"),
        ("label_map.txt", "buoy 2\nkite 1"),
        ("masks/_classes.csv", "Pixel Value, Class\n0, background\n1, kite\n2, buoy"),
        ("classes.csv", 'Our classes;\n;\n"ID";"Name"\n1;"kite"\n2;"buoy"\n;\n'),
        ("classes.csv", "id,name\n1.0,kite\n2.0,buoy"),
        ("classes.csv", "Name\nbackground\nkite\nbuoy"),
        ("id2label.json", '{"0": "background", "1": "kite", "2": "buoy"}'),
        ("dataset.json", '{"name": "x", "labels": {"background": 0, "kite": 1, "buoy": 2}}'),
        ("data.yaml", "names: [background, kite, buoy]"),
    ],
)
def test_files_name_the_values(tmp_path, file, text):
    write(tmp_path, "images/p{n}.jpg", "masks/p{n}.png")
    (tmp_path / file).write_bytes(text.encode())
    dataset, found = read(tmp_path)
    assert (found, dataset.problems, dataset.reading.doubts) == (NAMED, (), ())


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("label_colors.txt", "200 0 0\tkite\n0 60 220\tbuoy\n0 0 0\tVoid"),
        ("class_dict.csv", "name,r,g,b\nkite, 200, 0, 0\nbuoy,0,60,220\nVoid,0,0,0"),
        ("labelmap.txt", "# label:color_rgb:parts:actions\nvoid:0,0,0::\nkite:200,0,0::\nbuoy:0,60,220::"),
        (
            "classes.json",
            '{"classes": [{"title": "kite", "color": "#C80000"}, {"title": "buoy", "color": "#003cdc"},'
            ' {"title": "Unlabeled", "color": "#000000"}]}',
        ),
    ],
)
def test_files_name_the_colours(tmp_path, file, text):
    write(tmp_path, "images/p{n}.jpg", "labels/p{n}_L.png", kite=RED, buoy=BLUE)
    (tmp_path / file).write_text(text)
    dataset, found = read(tmp_path)
    assert (found, dataset.problems) == (NAMED, ())
    assert rasterise(dataset.samples[0], SIZE).unknown.sum() == 64 * 48 - 320


@pytest.mark.parametrize(
    ("values", "first", "second"),
    [
        ({}, "1", "2"),
        ({"kite": 255, "buoy": 255}, "foreground", "foreground"),
        ({"kite": 128, "buoy": 255}, "128", "255"),
        ({"kite": 300, "buoy": 7, "dtype": np.uint16}, "300", "7"),
        ({"kite": RED, "buoy": BLUE}, "#c80000", "#003cdc"),
        ({"kite": (1, 1, 1), "buoy": (2, 2, 2)}, "1", "2"),
    ],
)
def test_values_without_names(tmp_path, values, first, second):
    _, found = read(write(tmp_path, "images/p{n}.jpg", "masks/p{n}.png", **values))
    assert found == [{first: 320}, {second: 400}] * 2


def test_255_is_unknown_and_0_is_background(tmp_path):
    write(tmp_path, "images/p{n}.jpg", "masks/p{n}.png")
    pixels = painted(1)
    pixels[40:] = 255
    save(tmp_path / "masks/p1.png", pixels)
    dataset, found = read(tmp_path)
    coverage = rasterise(dataset.samples[0], SIZE)
    assert (found[0], dataset.classes) == ({"1": 320}, ["1", "2"])
    assert np.array_equal(coverage.unknown, pixels == 255)
    assert np.array_equal(coverage.background, pixels == 0)


def test_a_black_and_white_jpeg_loses_its_noise(tmp_path):
    _, found = read(write(tmp_path, "images/p{n}.jpg", "masks/p{n}.jpg", kite=255, buoy=255))
    assert found == [{"foreground": 320}, {"foreground": 400}] * 2


def test_palettes_that_disagree_are_read_by_colour(tmp_path):
    write(tmp_path, "images/p{n}.jpg", "masks/p{n}.png")
    for number in range(1, 5):
        image = Image.fromarray(painted(number, buoy=1))
        image.putpalette([0, 0, 0, *(RED if number % 2 else BLUE)])
        image.save(tmp_path / f"masks/p{number}.png")
    assert read(tmp_path)[1] == [{"#c80000": 320}, {"#003cdc": 400}] * 2


@pytest.mark.parametrize(
    ("picture", "label_image"),
    [
        ("{name}/Imgs/p{n}.jpg", "{name}/Imgs/p{n}.png"),
        ("{name}/p{n}.png", "{name}/p{n}_mask.png"),
        ("images/{name}/{n}.jpg", "masks/{name}/{n}.png"),
        ("images/p{n}.jpg", "masks/{name}/p{n}.png"),
        ("images/p{n}.jpg", "masks/p{n}_{name}.png"),
    ],
)
def test_white_takes_the_name_of_its_class(tmp_path, picture, label_image):
    dataset, found = read(write(tmp_path, picture, label_image, kite=255, buoy=255))
    assert (sorted(found, key=str), dataset.classes) == (sorted(NAMED, key=str), ["buoy", "kite"])


def test_mvtec(tmp_path):
    for file in ("train/good/000", "train/good/001", "test/good/000", "test/dent/000", "test/cut/000"):
        save(tmp_path / f"{file}.png", size=SIZE)
    save(tmp_path / "ground_truth/dent/000_mask.png", painted(1, kite=255))
    save(tmp_path / "ground_truth/cut/000_mask.png", painted(2, buoy=255))
    dataset, found = read(tmp_path)
    assert found == [{"cut": 400}, {"dent": 320}, {}, {}, {}]
    assert [(*s.labels, s.split) for s in dataset.samples[1:4]] == [
        ("dent", "test"),
        ("good", "test"),
        ("good", "train"),
    ]


def test_cityscapes(tmp_path):
    picture = "leftImg8bit/{split}/{name}ton/x_{n}_leftImg8bit.png"
    start = "gtFine/{split}/{name}ton/x_{n}_gtFine_"
    write(tmp_path, picture, start + "labelIds.png", kite=26, buoy=24)
    write(tmp_path, picture, start + "color.png", kite=RED, buoy=BLUE)
    write(tmp_path, picture, start + "instanceIds.png", kite=26_001, buoy=24_000, dtype=np.uint16)
    (tmp_path / "gtFine/train/kiteton/x_1_gtFine_polygons.json").write_text('{"objects": []}')
    dataset, found = read(tmp_path)
    assert (found, dataset.classes) == ([{"person": 400}, {"car": 320}] * 2, ["car", "person"])
    assert (dataset.reading.splits, dataset.problems) == ((("train", 2), ("val", 2)), ())
    assert not rasterise(dataset.samples[0], SIZE).background.any()


def test_voc_as_it_ships(tmp_path):
    for number in range(1, 5):
        name = f"2007_00000{number}"
        save(tmp_path / f"JPEGImages/{name}.jpg", size=SIZE)
        for folder, values in {"SegmentationClass": (8, 12), "SegmentationObject": (1, 1)}.items():
            image = Image.fromarray(painted(number, *values))
            image.putpalette(b"".join(colour.to_bytes(3, "big") for colour in VOC_PALETTE))
            (tmp_path / folder).mkdir(exist_ok=True)
            image.save(tmp_path / f"{folder}/{name}.png")
    dataset, found = read(tmp_path)
    assert found == [{"cat": 320}, {"dog": 400}] * 2
    assert dataset.reading.unused == ("4 .png files in SegmentationObject",)
    assert (VOC_PALETTE[15], VOC_PALETTE[255]) == (0xC08080, 0xE0E0C0)


def test_ade20k_for_the_challenge(tmp_path):
    write(tmp_path, "images/{split}/ADE_{split}_{n}.jpg", "annotations/{split}/ADE_{split}_{n}.png")
    rows = "Idx\tRatio\tTrain\tVal\tName\n1\t0.15\t11\t1\tkite\n2\t0.1\t6\t6\tbuoy\n"
    (tmp_path / "objectInfo150.txt").write_text(rows)
    dataset, found = read(tmp_path)
    assert (found, dataset.problems) == (NAMED, ())
    assert not rasterise(dataset.samples[0], SIZE).background.any()


@pytest.mark.parametrize("edition", ["json", "atr"])
def test_ade20k_in_full(tmp_path, edition):
    write(tmp_path, "ADE_train_{n}.jpg", "ADE_train_{n}_seg.png", kite=(10, 4, 90), buoy=(0, 9, 90))
    save(tmp_path / "ADE_train_1_parts_1.png", painted(2, RED, BLUE))
    for number in range(1, 5):
        name, index = (("buoy", 9), ("kite", 260))[number % 2]
        if edition == "json":
            content = {"annotation": {"object": [{"name": name, "name_ndx": index}]}}
            (tmp_path / f"ADE_train_{number}.json").write_text(json.dumps(content))
        else:
            text = f'001 # 0 # 0 # {name} # {name} # ""\n001 # 1 # 0 # tail # tail # ""'
            (tmp_path / f"ADE_train_{number}_atr.txt").write_text(text)
    dataset, found = read(tmp_path)
    assert (found, dataset.problems) == (NAMED, ())


def test_numbered_cells_are_one_class(tmp_path):
    for count in (25, 30):
        save(tmp_path / f"{count}.tif", size=SIZE)
        save(
            tmp_path / f"{count}_masks.tif",
            (np.arange(48) * (np.arange(48) <= count)).repeat(64).reshape(48, 64).astype(np.uint16),
        )
    dataset, found = read(tmp_path)
    assert found == [{"foreground": 25 * 64}, {"foreground": 30 * 64}]
    assert "numbers of objects" in dataset.reading.doubts[0]


@pytest.mark.parametrize(
    "files", [("mask/{n}.png", "no_mask/{n}.png"), ("{n}_L.png", "{n}.png"), ("{n}.png", "{n}.jpg")]
)
def test_photographs_are_never_label_images(tmp_path, files):
    for file in files:
        for number in range(3):
            save(tmp_path / file.format(n=number), size=SIZE)
    dataset, found = read(tmp_path)
    assert (found, dataset.problems) == ([{}] * 6, ())


def test_drawings_in_class_folders_are_pictures(tmp_path):
    for number in range(3):
        save(tmp_path / f"squares/{number}.png", painted(1, kite=255))
        save(tmp_path / f"others/{number}.png", painted(2, buoy=255))
    assert open_dataset(tmp_path).classes == ["others", "squares"]


def test_whatever_cannot_be_used_is_listed_and_is_not_background(tmp_path):
    write(tmp_path, "images/p{n}.jpg", "masks/p{n}.png")
    (tmp_path / "masks/p2.png").write_bytes(b"no picture")
    save(tmp_path / "masks/p3.png", painted(1)[:, :30])
    (tmp_path / "masks/p4.png").rename(tmp_path / "masks/p9.png")
    dataset, _ = read(tmp_path)
    reasons = {problem.path[-6:]: problem.reason for problem in dataset.problems}
    assert [sample.split for sample in dataset.samples] == [None, UNLISTED, UNLISTED, UNLISTED]
    assert "cannot be read" in reasons["p2.png"]
    assert "is 30×48, but its picture is 64×48" in reasons["p3.png"]
    assert "no single picture" in reasons["p9.png"]


def test_a_label_image_follows_its_pictures_size_and_turn(tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    save(tmp_path / "images/p.jpg", size=(128, 96), exif=exif)
    save(tmp_path / "masks/p.png", painted(1))
    dataset, found = read(tmp_path)
    assert found == [{"foreground": 4 * 320}]
    assert np.array_equal(
        rasterise(dataset.samples[0], (48, 64)).classes["foreground"], np.rot90(painted(1), -1)
    )


def test_the_user_has_the_last_word(tmp_path):
    write(tmp_path, "p{n}.jpg", "p{n}-cells.png")
    assert len(open_dataset(tmp_path).samples) == 8
    assert read(tmp_path, label_images=("*-cells.png",))[1] == [{"1": 320}, {"2": 400}] * 2
    with pytest.raises(UserError, match="nowhere"):
        read(tmp_path, label_images=("nowhere",))

    other = write(tmp_path / "other", "photos/p{n}.jpg", "masks/p{n}.png")
    dataset, _ = read(other, not_label_images=("masks",))
    [offer] = [offer for offer in dataset.reading.offers if offer.correction == "label_images"]
    assert (dataset.classes, offer.choices, offer.chosen) == (["masks", "photos"], ("masks",), ())


def test_an_edited_file_is_counted_again(tmp_path):
    write(tmp_path, "images/p{n}.jpg", "masks/p{n}.png")
    read(tmp_path)
    save(tmp_path / "masks/p1.png", painted(2))
    assert read(tmp_path)[1][0] == {"2": 400}


def test_a_project_keeps_follows_and_finds_its_label_images(tmp_path):
    data = write(tmp_path / "data", "images/p{n}.jpg", "masks/p{n}.png")
    document: Document = open_with_pictures(data)
    save_project(document, tmp_path / "work.tileviz")
    assert load_project(tmp_path / "work.tileviz").dataset.samples == document.dataset.samples

    save(data / "masks/p1.png", painted(2))
    assert areas(load_project(tmp_path / "work.tileviz").dataset.samples[0]) == {"2": 400}

    save(data / "masks/p1.png", painted(1))
    data.rename(tmp_path / "moved")
    found = locate(load_project(tmp_path / "work.tileviz"), tmp_path / "moved")
    assert [rasterise(s, SIZE).classes.keys() for s in found.dataset.samples] == [{"1"}, {"2"}] * 2


def test_msrc_opens_with_no_option(real_data):
    dataset = open_dataset(real_data / "msrc")
    assert (len(dataset.classes), dataset.reading.splits) == (21, (("train", 300), ("val", 120)))
    assert (dataset.problems, dataset.reading.doubts, dataset.reading.unused) == ((), (), ())
