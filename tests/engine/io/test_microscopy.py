"""The files of microscopists and radiologists: ImageJ's ROIs, QuPath's GeoJSON, and their usual layouts."""

import gzip
import json
import zipfile

import numpy as np
import pytest
from roifile import ROI_TYPE, ImagejRoi

from tests.pictures import save
from tileviz.engine.dataset.reading import Corrections
from tileviz.engine.errors import UserError
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.io.label_images.rasterising import areas, rasterise

SIZE = (64, 48)
DICOM = bytes(128) + b"DICM"


def ring(x0, y0, x1, y1):
    return [[x0, y0], [x1, y0], [x1, y1], [x0, y1], [x0, y0]]


def pixels(x0, y0, x1, y1):
    image = np.zeros((48, 64), np.uint8)
    image[y0:y1, x0:x1] = 1
    return image


def write(root, pictures, files):
    for name in pictures.split():
        save(root / name, size=SIZE)
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, np.ndarray):
            save(path, content)
        elif name.endswith(".zip"):
            with zipfile.ZipFile(path, "w") as archive:
                for place, item in enumerate(content):
                    archive.writestr(f"0001-{place:04}.roi", item.tobytes())
                archive.writestr("__MACOSX/._0001-0000.roi", "")
        elif name.endswith(".roi"):
            path.write_bytes(content.tobytes())
        else:
            path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return root


def all_areas(dataset):
    return {sample.id: areas(sample) for sample in dataset.samples}


def roi(name="0012-0018", **fields):
    corners = np.array([[0, 0], [20, 0], [20, 16], [0, 16]], np.int32)
    usual = {"roitype": ROI_TYPE.POLYGON, "integer_coordinates": corners, "n_coordinates": 4}
    return ImagejRoi(name=name, left=8, top=4, right=28, bottom=20, **(usual | fields))


def feature(name, *rings, kind="Polygon", **geometry):
    properties = {"objectType": "annotation"} | ({"classification": {"name": name}} if name else {})
    geometry |= {"type": kind, "coordinates": rings}
    return {"type": "Feature", "id": "7f3a", "geometry": geometry, "properties": properties}


TUMOR = feature("Tumor", ring(8, 4, 28, 20))


@pytest.mark.parametrize(
    ("picture", "file"),
    [
        ("p1.tif", "p1_RoiSet.zip"),
        ("p1.tif", "RoiSet_p1.zip"),
        ("p1.tif", "p1.tif.zip"),
        ("p1.ome.tif", "p1_rois.zip"),
        ("p1.tif", "rois/p1.zip"),
        ("p1.tif", "p1.roi"),
        ("p1.tif", "p1_2.roi"),
        ("p1.tif", "p1_RoiSet/0012-0018.roi"),
        ("images/p1.tif", "images/RoiSet.zip"),
        ("images/p1.tif", "images/RoiSet/0012-0018.roi"),
    ],
)
def test_rois_find_their_picture(tmp_path, picture, file):
    write(tmp_path, f"{picture} p2.tif", {file: [roi()] if file.endswith(".zip") else roi()})
    dataset = open_dataset(tmp_path)
    assert all_areas(dataset) == {picture: {"object": 320}, "p2.tif": {}}
    assert np.array_equal(rasterise(dataset.by_id[picture], SIZE).classes["object"], pixels(8, 4, 28, 20))
    assert (dataset.by_id["p2.tif"].split, dataset.reading.unused) == ("unlisted", ())


@pytest.mark.parametrize(
    ("pictures", "file"),
    [("p1.tif p2.tif", "RoiSet.zip"), ("kidney.tif", "liver.zip"), ("slide.tif", "slide_2_RoiSet.zip")],
)
def test_rois_are_not_forced_on_another_picture(tmp_path, pictures, file):
    dataset = open_dataset(write(tmp_path, pictures, {file: [roi()]}))
    assert dataset.classes == []
    assert [problem.reason for problem in dataset.problems] == [
        f"{file} names this picture, but it was not found"
    ]


def test_rois_that_the_user_names_are_for_the_lone_picture(tmp_path):
    write(tmp_path, "p1.tif p2.tif", {"RoiSet.zip": [roi()]})
    assert all_areas(open_dataset(tmp_path / "p2.tif", tmp_path / "RoiSet.zip")) == {
        "p2.tif": {"object": 320}
    }


def test_the_names_of_rois_are_classes_but_their_numbers_are_not(tmp_path):
    names = ["cell 1", "Cell-2", "cell3", "CD8", "7", "0001-0012-0018", "F01-C3", "p1"]
    names.append("b6a1c0de-13f1-11ee-9a0b-acde48001122")
    rois = [*map(roi, names), roi(group=2)]
    dataset = open_dataset(write(tmp_path, "p1.tif", {"p1.zip": rois}))
    assert dataset.classes == ["CD8", "cell", "group 2", "object"]


def test_each_kind_of_roi(tmp_path):
    path = []
    for line in (ring(8, 4, 28, 20), ring(12, 8, 16, 12), ring(40, 30, 50, 40)):
        path += [0, *line[0], *(number for corner in line[1:-1] for number in (1, *corner)), 4]
    bare = {"integer_coordinates": None, "n_coordinates": 0}
    steps = {"multi_coordinates": np.float32(path), "shape_roi_size": len(path)}
    rois = [
        roi("joined", roitype=ROI_TYPE.RECT, **bare, **steps),
        roi("oval", roitype=ROI_TYPE.OVAL, **bare),
        roi("plain", roitype=ROI_TYPE.RECT, **bare),
        roi("dots", roitype=ROI_TYPE.POINT),
        roi("line", roitype=ROI_TYPE.POLYLINE),
        roi("deeper", z_position=2),
    ]
    dataset = open_dataset(write(tmp_path, "p1.tif", {"p1.zip": rois}))
    classes = rasterise(dataset.samples[0], SIZE).classes
    assert list(classes) == ["joined", "oval", "plain"]
    holed = pixels(8, 4, 28, 20) - pixels(12, 8, 16, 12)
    assert np.array_equal(classes["joined"], holed + pixels(40, 30, 50, 40))
    assert classes["oval"].sum() == pytest.approx(np.pi * 10 * 8, rel=0.02)
    assert np.array_equal(classes["plain"].round(), pixels(8, 4, 28, 20))
    assert [problem.reason for problem in dataset.problems] == [
        "2 shapes left out: points and lines enclose no area",
        "1 shape left out: only the first depth and time of a stack are read",
    ]


@pytest.mark.parametrize("file", ["p2_RoiSet.zip", "p2.roi"])
def test_damaged_rois_leave_their_picture_unknown(tmp_path, file):
    write(tmp_path, "p1.tif p2.tif", {"p1.zip": [roi()]})
    (tmp_path / file).write_bytes(roi().tobytes()[:70])
    dataset = open_dataset(tmp_path)
    assert [sample.split for sample in dataset.samples] == [None, "unlisted"]
    assert "damaged" in dataset.problems[0].reason


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("p1.geojson", {"type": "FeatureCollection", "features": [TUMOR]}),
        ("p1.json", [TUMOR]),
        ("p1.ome.tif - Image0.geojson", TUMOR),
        ("annotations/p1_annotations.geojson", [TUMOR]),
    ],
)
def test_geojson_in_each_form(tmp_path, file, content):
    dataset = open_dataset(write(tmp_path, "p1.ome.tif p2.tif", {file: content, "p2.geojson": []}))
    assert all_areas(dataset) == {"p1.ome.tif": {"Tumor": 320}, "p2.tif": {}}
    assert (dataset.problems, [sample.split for sample in dataset.samples]) == ((), [None, None])


def test_geojson_keeps_holes_and_parts(tmp_path):
    holed = [ring(8, 4, 28, 20), ring(10, 6, 14, 12), ring(19, 9, 25, 17)]
    write(
        tmp_path,
        "p1.png",
        {"p1.geojson": feature("Tumor", holed, [ring(40, 30, 50, 40)], kind="MultiPolygon")},
    )
    (sample,) = open_dataset(tmp_path).samples
    true = pixels(8, 4, 28, 20) - pixels(10, 6, 14, 12) - pixels(19, 9, 25, 17) + pixels(40, 30, 50, 40)
    assert np.array_equal(rasterise(sample, SIZE).classes["Tumor"], true)
    assert areas(sample) == {"Tumor": true.sum()}


def test_what_qupath_does_not_mean_as_an_object(tmp_path):
    features = [
        TUMOR,
        feature("", ring(0, 0, 30, 30)),
        feature("Region*", ring(0, 0, 64, 48)),
        feature("Ignore*", ring(50, 0, 64, 10)),
        feature("", ring(40, 30, 50, 40)),
        feature("Stroma", 5, 5, kind="Point"),
        feature("Stroma", ring(0, 0, 9, 9), plane={"c": -1, "z": 3, "t": 0}),
    ]
    dataset = open_dataset(write(tmp_path, "p1.png", {"p1.geojson": features}))
    assert all_areas(dataset) == {"p1.png": {"Tumor": 320, "object": 100}}
    assert np.array_equal(rasterise(dataset.samples[0], SIZE).unknown, pixels(50, 0, 64, 10))
    assert len(dataset.problems) == 2


def test_geojson_in_degrees_is_not_taken_for_pixels(tmp_path):
    dataset = open_dataset(
        write(tmp_path, "p1.png", {"p1.geojson": feature("roof", ring(8.5, 7.3, 8.6, 7.4))})
    )
    assert dataset.classes == []
    assert "places on a map" in dataset.problems[0].reason


@pytest.mark.parametrize(
    ("picture", "label_image"),
    [
        ("p{}.ome.tif", "p{}_mask.ome.tif"),
        ("p{}.OME.TIFF", "p{}_seg.OME.TIFF"),
        ("p{}.ome.tif", "p{}_mask.png"),
        ("p{}.ome.tif", "p{}.ome_mask.png"),
        ("p{}.tif", "p{}_mask.tif.png"),
        ("images/p{}.ome.tif", "masks/p{}.png"),
        ("images/p{}.tif", "masks/p{}.ome.tif"),
    ],
)
def test_a_double_extension_hides_no_label_image(tmp_path, picture, label_image):
    files = {label_image.format(n): 255 * pixels(0, 0, 10, 10 + n) for n in range(3)}
    dataset = open_dataset(write(tmp_path, " ".join(map(picture.format, range(3))), files))
    assert all_areas(dataset) == {picture.format(n): {"foreground": 100 + 10 * n} for n in range(3)}


def write_tracking(root, folders):
    def cells(count):
        return sum((n + 1) * pixels(8 * n, 0, 8 * n + 6, 6) for n in range(count)).astype(np.uint16)

    files = {f"0{n}_GT/TRA/man_track00{time}.tif": cells(2) for n in (1, 2) for time in range(3)}
    files["01_GT/TRA/man_track.txt"] = b"1 0 2 0\n2 0 2 0\n"
    for folder, times in folders.items():
        files |= {f"{folder}/SEG/man_seg00{time}.tif": cells(5) for time in times}
    return write(root, " ".join(f"0{n}/t00{time}.tif" for n in (1, 2) for time in range(3)), files)


def outlined_frames(dataset):
    return {
        sample.id: sum(areas(sample).values()) for sample in dataset.samples if sample.split != "unlisted"
    }


def test_the_layout_of_the_cell_tracking_challenge(tmp_path):
    dataset = open_dataset(write_tracking(tmp_path, {"01_GT": [0, 2], "02_GT": [1]}))
    assert len(dataset.samples) == 6
    assert outlined_frames(dataset) == {"01/t000.tif": 180, "01/t002.tif": 180, "02/t001.tif": 180}
    assert not any(sample.labels for sample in dataset.samples)
    assert (len(dataset.classes), len(dataset.problems)) == (1, 1)  # The problem counts the unlisted frames.


def test_the_challenges_complete_outlines_come_first(tmp_path):
    write_tracking(tmp_path, {"01_GT": [0], "01_ST": [0, 1]})
    assert list(outlined_frames(open_dataset(tmp_path))) == ["01/t000.tif", "01/t001.tif"]
    by_hand = Corrections(label_images=("*_GT/SEG/man_seg*",))
    assert list(outlined_frames(open_dataset(tmp_path, corrections=by_hand))) == ["01/t000.tif"]


@pytest.mark.parametrize(
    ("picture", "label_image", "format_name"),
    [
        ("images/x{}.dcm", "masks/x{}.png", "DICOM"),
        ("scans/IM{}", "masks/IM{}.png", "DICOM"),
        ("x{}.DCM", "x{}_mask.png", "DICOM"),
        ("images/x{}.nii.gz", "labels/x{}.png", "NIfTI"),
        ("x{}.czi", "x{}_mask.tif", "Zeiss"),
    ],
)
def test_the_masks_of_unread_pictures_are_no_pictures(tmp_path, picture, label_image, format_name):
    files = {picture.format(n): DICOM for n in range(3)}
    files |= {label_image.format(n): 255 * pixels(0, 0, 10, 10 + n) for n in range(3)}
    with pytest.raises(UserError, match=f"{format_name} files; convert the pictures to TIFF or PNG"):
        open_dataset(write(tmp_path, "", files))


def test_converted_pictures_open_beside_their_originals(tmp_path):
    files = {"images/x1.dcm": DICOM, "masks/x1.png": 255 * pixels(0, 0, 10, 10)}
    dataset = open_dataset(write(tmp_path, "images/x1.png", files))
    assert all_areas(dataset) == {"images/x1.png": {"foreground": 100}}
    assert "DICOM" in dataset.problems[0].reason


@pytest.mark.parametrize("opened", [".", "scan.nii.gz"])
def test_nifti_is_no_archive(tmp_path, opened):
    with pytest.raises(UserError, match="NIfTI files; convert") as refusal:
        open_dataset(write(tmp_path, "", {"scan.nii.gz": gzip.compress(bytes(352))}) / opened)
    assert "unpack" not in str(refusal.value).lower()
