"""What the values of label images mean, however they are stored, and the correction that says otherwise."""

import cv2
import numpy as np
import pytest
import tifffile
from scipy import ndimage

from tests.engine.io.test_label_images import SIZE, painted, read
from tests.pictures import save
from tileviz.engine.dataset.reading import Corrections
from tileviz.engine.errors import UserError
from tileviz.engine.io.label_images.appearance import count_single_pieces
from tileviz.engine.io.label_images.rasterising import areas, rasterise
from tileviz.engine.project.correcting import correct, reread
from tileviz.engine.project.file import load_project, save_project
from tileviz.engine.project.opening import open_with_pictures


def write(root, label_images, names=None, ending="tif", size=None, **options):
    (root / "masks").mkdir(parents=True, exist_ok=True)
    for number, pixels in enumerate(label_images):
        save(root / f"images/p{number}.png", size=size or pixels.shape[1::-1])
        path = root / f"masks/p{number}.{ending}"
        if ending == "tif":
            tifffile.imwrite(path, pixels, **options)
        else:
            cv2.imwrite(str(path), pixels)
    if names:
        (root / "class_names.txt").write_text(names)
    return root


def cells(numbers, side=4, across=12):
    """A square of `side` pixels for each number, with a pixel between them."""
    grid = np.zeros(across * across, np.int64)
    grid[: len(numbers)] = list(numbers)
    cell = np.pad(np.ones((side, side), np.int64), (0, 1))
    return np.kron(grid.reshape(across, across), cell).astype(np.uint16)


def up_to(count, without=()):
    return [number for number in range(1, count + 1) if number not in without]


def strokes(background=2, cell=1):
    pixels = np.zeros((48, 64), np.uint8)
    pixels[4:6, 4:24] = cell
    pixels[40:42, 4:54] = background
    return pixels


def spot(radius, blur, brightest=255):
    disc = cv2.circle(np.zeros((48, 64), np.uint8), (30, 24), radius, brightest, -1)
    return cv2.GaussianBlur(disc, (blur, blur), 0)


def offered(dataset):
    [offer] = [offer for offer in dataset.reading.offers if offer.correction == "label_values"]
    return offer


@pytest.mark.parametrize(
    "numbers",
    [
        [up_to(5), up_to(8), up_to(3), up_to(11)],
        [up_to(26, without=(2, 9, 11)), up_to(30, without=(1, 5, 20))],
        [up_to(9, without=(4,)), up_to(12, without=(2, 7)), up_to(6)],
        [up_to(100)],
        [up_to(40), up_to(40)],
        [range(1, 9), range(9, 17), range(17, 25)],
        [[*range(200, 254), 255, 256, 300]],
    ],
    ids=["few", "gaps", "few with gaps", "lone", "equally many", "running on", "255 is an object"],
)
def test_numbered_objects_are_one_class(tmp_path, numbers):
    dataset, found = read(write(tmp_path, map(cells, numbers)))
    assert found == [{"foreground": 16 * len(own)} for own in numbers]
    assert "numbers of objects" in dataset.reading.doubts[0]


@pytest.mark.parametrize("counts", [(700, 720), (5000,), (30, 5000, 40)])
def test_no_object_of_a_crowd_is_lost(tmp_path, counts):
    label_images = [cells(up_to(count), side=2, across=int(count**0.5) + 1) for count in counts]
    dataset, found = read(write(tmp_path, label_images))
    assert (found, dataset.problems) == ([{"foreground": 4 * count} for count in counts], ())
    for sample, pixels in zip(dataset.samples, label_images, strict=True):
        coverage = rasterise(sample, pixels.shape)
        assert np.array_equal(coverage.classes["foreground"], pixels > 0)
        assert not coverage.unknown.any()


def test_a_list_of_one_class_names_the_objects(tmp_path):
    dataset, found = read(write(tmp_path, [cells(up_to(30)), cells(up_to(7))], "background\nnucleus"))
    assert (found, dataset.reading.unused) == ([{"nucleus": 480}, {"nucleus": 112}], ())


@pytest.mark.parametrize(
    ("numbers", "names", "count"),
    [
        ([up_to(6)] * 3 + [up_to(5)], None, 6),
        ([up_to(5) * 3, up_to(8) * 3, up_to(3) * 3], None, 8),
        ([up_to(25) * 3] * 2, None, 25),
        ([[3, 7, 15, 20, 21], [1, 15], [2, 9, 12]], None, 9),
        ([up_to(5), up_to(3)], "background\na\nb\nc\nd\ne", 5),
    ],
    ids=["organs", "in pieces", "many in pieces", "a few of many", "named"],
)
def test_classes_are_not_taken_for_objects(tmp_path, numbers, names, count):
    dataset, _ = read(write(tmp_path, map(cells, numbers), names))
    assert (len(dataset.classes), offered(dataset).chosen) == (count, ("classes",))


def test_single_pieces_agree_with_connected_components():
    random = np.random.default_rng(0)
    for _ in range(50):
        pixels = (
            random.integers(0, 12, (2, 20)).repeat(2, 0).repeat(3, 1)
        )  # Two rows leave no room for a hole.
        values = np.unique(pixels)
        expected = sum(ndimage.label(pixels == value)[1] == 1 for value in values if value)
        assert count_single_pieces(pixels, values) == expected


@pytest.mark.parametrize(
    ("names", "values"),
    [("cell\nbackground", (2, 1)), ("background\ncell", (1, 2)), ("1 cell\n7 background", (7, 1))],
)
def test_0_is_unpainted_where_background_has_a_value_of_its_own(tmp_path, names, values):
    pixels = strokes(*values)
    dataset, found = read(write(tmp_path, [pixels] * 2, names))
    coverage = rasterise(dataset.samples[0], SIZE)
    assert found == [{"cell": 40}] * 2
    assert np.array_equal(coverage.unknown, pixels == 0)
    assert coverage.background.sum() == 100


@pytest.mark.parametrize(
    "stored",
    [lambda grey: grey, lambda grey: grey.astype(np.uint16) * 257, lambda grey: grey / np.float32(255)],
    ids=["8 bits", "16 bits", "fractions"],
)
def test_soft_masks_are_rounded_however_small_or_faint_their_spots(tmp_path, stored):
    masks = [spot(3, 3), spot(9, 7), spot(1, 3), spot(1, 5, brightest=200), spot(6, 5), spot(5, 1)]
    _, found = read(write(tmp_path, map(stored, masks)))
    assert [own.get("foreground", 0) for own in found] == [(mask >= 128).sum() for mask in masks]
    assert {name for own in found for name in own} == {"foreground"}


def test_a_blurred_line_that_never_reaches_white_is_a_mask(tmp_path):
    line = cv2.GaussianBlur(cv2.line(np.zeros((96, 128), np.uint8), (5, 9), (60, 19), 255, 2), (0, 0), 1.5)
    assert line.max() < 255
    assert read(write(tmp_path, [line]))[1] == [{"foreground": (line >= 128).sum()}]


def test_thin_classes_beside_unknown_are_no_soft_edge(tmp_path):
    pixels = np.zeros((48, 64), np.uint8)
    pixels[40:] = 255
    pixels[:20, [3, 9, 15, 21]] = [1, 2, 3, 4]
    assert read(write(tmp_path, [pixels] * 2))[0].classes == ["1", "2", "3", "4"]


def layers(overlap=0):
    tumour, stroma = np.zeros((2, 48, 64), bool)
    tumour[:6, :6] = True
    stroma[:10, 6 - overlap : 16] = True
    return np.array([~(tumour | stroma), tumour, stroma], np.uint8) * 255


NAMES = ["Background", "Tumour", "Stroma"]


@pytest.mark.parametrize(
    ("pixels", "names", "options"),
    [
        (layers(), None, {"imagej": True, "metadata": {"axes": "CYX", "Labels": NAMES}}),
        (layers(), None, {"ome": True, "metadata": {"axes": "CYX", "Channel": {"Name": NAMES}}}),
        (layers(), "\n".join(NAMES), {"imagej": True, "metadata": {"axes": "CYX"}}),
        (np.dstack(layers()[1:]) // 255, "\n".join(NAMES), {}),
    ],
)
def test_each_channel_is_a_class(tmp_path, pixels, names, options):
    dataset, found = read(write(tmp_path, [pixels] * 2, names, size=SIZE, **options))
    assert (found, dataset.reading.doubts) == ([{"Tumour": 36, "Stroma": 100}] * 2, ())
    assert np.array_equal(rasterise(dataset.samples[0], SIZE).background, layers()[0] > 0)


def test_channels_may_overlap_and_go_by_place(tmp_path):
    dataset, found = read(write(tmp_path, [layers(overlap=2)], size=SIZE, imagej=True))
    assert found == [{"channel 2": 36, "channel 3": 120}]
    assert rasterise(dataset.samples[0], SIZE).classes["channel 2"].sum() == 36


def test_it_is_said_when_only_the_first_channel_is_used(tmp_path):
    pixels = np.array([painted(1) + painted(2), painted(1)])
    dataset, found = read(write(tmp_path, [pixels], size=SIZE, imagej=True))
    assert found == [{"1": 320, "2": 400}]
    assert any("first channel" in doubt for doubt in dataset.reading.doubts)


@pytest.mark.parametrize("white", [True, np.uint8(255), np.uint16(65_535)])
def test_a_tiff_that_is_shown_inverted_keeps_its_values(tmp_path, white):
    assert read(write(tmp_path, [(painted(1) > 0) * white], photometric="miniswhite"))[1] == [
        {"foreground": 320}
    ]


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("dtype", ["i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"])
def test_a_tiff_of_any_type_gives_its_values(tmp_path, dtype, order):
    label_images = [painted(number, dtype=dtype) for number in (1, 2)]
    dataset, found = read(write(tmp_path, label_images, byteorder=order, compression="zlib"))
    assert found == [{"1": 320}, {"2": 400}]
    assert np.array_equal(rasterise(dataset.samples[0], SIZE).classes["1"], label_images[0])


def test_numbers_past_32_bits_are_objects_too(tmp_path):
    assert read(write(tmp_path, [cells(up_to(30)).astype(np.int64) << 32]))[1] == [{"foreground": 480}]


@pytest.mark.parametrize("ending", ["png", "tif"])
@pytest.mark.parametrize(
    ("kite", "buoy", "names"),
    [
        ((1, 1, 1), (2, 2, 2), ("1", "2")),
        ((300, 300, 300), (257, 257, 257), ("300", "257")),
        ((0, 9, 0), (3, 0, 3), ("#000900", "#030003")),
        ((0, 65_535, 0), (32_896, 0, 32_896), ("#00ff00", "#800080")),
    ],
)
def test_colours_of_16_bits_give_their_values(tmp_path, ending, kite, buoy, names):
    pixels = painted(1, kite, buoy, dtype=np.uint16) + painted(2, kite, buoy, dtype=np.uint16)
    assert read(write(tmp_path, [pixels], ending=ending))[1] == [dict(zip(names, (320, 400), strict=True))]


@pytest.mark.parametrize(
    ("kind", "expected", "unknown"),
    [
        ("classes", {"100": 40, "200": 100}, 0),
        ("objects", {"foreground": 140}, 0),
        ("strokes", {"100": 40, "200": 100}, 64 * 48 - 140),
        ("mask", {"foreground": 100}, 0),
    ],
)
def test_one_correction_gives_each_reading_and_a_project_keeps_it(tmp_path, kind, expected, unknown):
    document = open_with_pictures(write(tmp_path / "data", [strokes(200, 100)] * 2))
    corrections = Corrections().choosing(offered(document.dataset), (kind,))
    save_project(correct(document, reread(document.dataset, corrections)), tmp_path / "work.tileviz")
    dataset = load_project(tmp_path / "work.tileviz").dataset
    coverage = rasterise(dataset.samples[0], SIZE)
    assert (dataset.corrections.label_values, offered(dataset).chosen) == (kind, (kind,))
    assert offered(dataset).choices == ("classes", "objects", "strokes", "mask")
    assert (
        areas(dataset.samples[0])
        == {name: image.sum() for name, image in coverage.classes.items()}
        == expected
    )
    assert coverage.unknown.sum() == unknown


def test_a_correction_overrules_each_guess(tmp_path):
    objects = write(tmp_path / "objects", [cells(up_to(30))])
    assert len(read(objects, label_values="classes")[0].classes) == 30
    soft = write(tmp_path / "soft", [spot(6, 5)])
    assert read(soft, label_values="objects")[1] == [{"foreground": np.isin(spot(6, 5), range(1, 256)).sum()}]
    sparse, found = read(write(tmp_path / "sparse", [strokes()], "cell\nbackground"), label_values="classes")
    assert (found, rasterise(sparse.samples[0], SIZE).unknown.sum()) == ([{"cell": 40}], 0)
    with pytest.raises(UserError, match="classes, objects, strokes, mask"):
        Corrections.stated({"label_values": "instances"})


def test_a_mask_that_is_too_shaded_to_tell_can_be_stated(tmp_path):
    ramp = np.tile(np.arange(0, 256, 4, dtype=np.uint8), (48, 1))
    assert read(write(tmp_path, [ramp]), label_values="mask")[1] == [{"foreground": 48 * 32}]


def test_an_object_that_is_added_to_a_file_joins_its_class(tmp_path):
    data = write(tmp_path / "data", [cells(up_to(30))])
    save_project(open_with_pictures(data), tmp_path / "work.tileviz")
    tifffile.imwrite(data / "masks/p0.tif", cells(up_to(33)), compression="zlib")
    assert areas(load_project(tmp_path / "work.tileviz").dataset.samples[0]) == {"foreground": 33 * 16}


@pytest.mark.parametrize("split", ["train", "val"])
def test_real_numbered_nuclei_cover_what_their_masks_do(real_data, tmp_path, split):
    nuclei = real_data / "fine/nuclei"
    (tmp_path / "images").symlink_to(nuclei / split / "images")
    (tmp_path / "masks").symlink_to(nuclei / f"{split}-objects")
    assert [own["foreground"] for own in read(tmp_path)[1]] == [
        own["nucleus"] for own in read(nuclei / split)[1]
    ]
