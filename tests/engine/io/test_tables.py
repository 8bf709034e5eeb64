"""Tables and lists of labels, as tools write them and as spreadsheets save them again."""

import csv
import io
import json

import pytest

from tests.annotated import BUOY, KITE, marks, read, said, splits, write_dataset
from tileviz.engine.dataset.model import UNLISTED
from tileviz.engine.io.datasets.opening import open_dataset

TWO = "images/p1.jpg images/p2.jpg"
LABELS = [["kite"], ["buoy"]]
BOXES = [[KITE], [BUOY]]
EVENTS = [[("peck", 5, 10), ("hop", 15, 20)]]


def table(*rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def region(name, x, y, width, height):
    place = {"x": x / 0.64, "y": y / 0.48, "width": width / 0.64, "height": height / 0.48}
    return json.dumps([{**place, "rectanglelabels": [name]}])


def corners(headings):
    return f"file,label,{headings}\np1.jpg,kite,8,4,28,20\np2.jpg,buoy,36,24,56,44\n"


def sizes(headings):
    return f"file,label,{headings}\np1.jpg,kite,8,4,20,16\np2.jpg,buoy,36,24,20,20\n"


def spans(headings, first="0.5,1", second="1.5,2"):
    return f"video,label,{headings}\npen.mp4,peck,{first}\npen.mp4,hop,{second}\n"


UPLOAD = "/data/upload/1/ab12cd34-"
BORIS = "Observation id,Start time,Stop time,Behavior,Behavior type,Start (s),Stop (s),Media file\n"
READINGS = {
    "one-hot": ("filename, buoy, kite\np1.jpg, 0, 1\np2.jpg, 1, 0\n", LABELS),
    "one-hot floats": ("image,kite,buoy\np1,1.0,0.0\np2,0.0,1.0\n", LABELS),
    "one-hot crosses": ("file,kite,buoy\np1.jpg,x,\np2.jpg,,X\n", LABELS),
    "one-hot beside ids": ("file,patient id,kite,buoy\np1.jpg,1,1,0\np2.jpg,0,0,1\n", LABELS),
    "one-hot like times": ("file,stop,start,tag\np1.jpg,1,0,0\np2.jpg,0,1,1\n", [["stop"], ["start", "tag"]]),
    "python list": (table(["file", "labels"], ["p1.jpg", ["a", "b"]], ["p2.jpg", []]), [["a", "b"], []]),
    "commas": (table(["file", "label"], ["p1.jpg", "a, b"], ["p2.jpg", "a"]), [["a", "b"], ["a"]]),
    "a comma in a name": (table(["file", "label"], ["p1.jpg", "a, b"], ["p2.jpg", "c"]), [["a, b"], ["c"]]),
    "numbered columns": ("file,label1,label2\np1.jpg,a,b\np2.jpg,a,\n", [["a", "b"], ["a"]]),
    "floats": ("id,label\np1,1.0\np2,1\n", [["1"], ["1"]]),
    "accents": ("id,label\np1,café\np2,cafe\u0301\n", [["café"], ["café"]]),
    "confidence": ("ImageID,LabelName,Confidence\np1,kite,1\np1,buoy,0\np2,buoy,1\np2,kite,0\n", LABELS),
    "presence": ("file,label,present\np1.jpg,kite,yes\np1.jpg,buoy,no\np2.jpg,buoy,yes\n", LABELS),
    "no header": ("p1,kite\np2,buoy\n", LABELS),
    "no header, splits": ("TRAIN,gs://bucket/p1.jpg,kite\nTEST,gs://bucket/p2.jpg,buoy\n", LABELS),
    "label studio": (
        f"annotator,choice,id,image\n1,kite,1,{UPLOAD}p1.jpg\n1,buoy,2,{UPLOAD}p2.jpg\n",
        LABELS,
    ),
    "label studio regions": (
        table(
            ["annotation_id", "annotator", "things", "image"],
            [1, 1, region("kite", 8, 4, 20, 16), f"{UPLOAD}p1.jpg"],
            [1, 1, region("buoy", 36, 24, 20, 20), f"{UPLOAD}p2.jpg"],
        ),
        BOXES,
    ),
    "xywh": (sizes("x,y,w,h"), BOXES),
    "units": (sizes("Left (px),Top (px),Width (px),Height (px)"), BOXES),
    "prefixed": (sizes("bbox_x,bbox_y,bbox_width,bbox_height"), BOXES),
    "start and end": (corners("startX,startY,endX,endY"), BOXES),
    "named corners": (corners("top_left_x,top_left_y,bottom_right_x,bottom_right_y"), BOXES),
    "rows and columns": (corners("min_col,min_row,max_col,max_row"), BOXES),
    "centres": ("file,label,cx,cy,w,h\np1.jpg,kite,18,12,20,16\np2.jpg,buoy,46,34,20,20\n", BOXES),
    "box in a cell": ('file,label,bbox\np1.jpg,kite,"[8, 4, 20, 16]"\np2.jpg,buoy,36 24 20 20\n', BOXES),
    "boxes in a cell": (
        table(
            ["file", "labels", "xyxy"], ["p1.jpg", ["kite", "buoy"], [KITE[1], BUOY[1]]], ["p2.jpg", [], []]
        ),
        [[KITE, BUOY], []],
    ),
    "quad": ("file,label,x1,y1,x2,y2,x3,y3,x4,y4\np1.jpg,kite,8,9,20,4,28,9,20,20\np2.jpg\n", [[KITE], []]),
    "retinanet": ("p2.jpg,,,,,\np1.jpg,8,4,28,20,kite\n", [[KITE], []]),
    "make sense": ("kite,8,4,20,16,p1.jpg,64,48\nbuoy,36,24,20,20,p2.jpg,64,48\n", BOXES),
    "milliseconds": (spans("start_ms,end_ms", "500,1000", "1500,2000"), EVENTS),
    "duration": (spans("onset,duration", "0.5,0.5", "1.5E+00,0.5"), EVENTS),
    "last frame": (spans("first_frame,last_frame", "5,9", "15,19"), EVENTS),
    "t1 and t2": (spans("t1,t2"), EVENTS),
    "span in a cell": (spans("time", "0.5-1", "0:01.5 to 0:02"), EVENTS),
    "span in the label": ("file,label\npen.mp4,peck[0.5 to 1];hop[1.5 to 2]\n", EVENTS),
    "no file column": ("start,end,behaviour\n0.5,1,peck\n1.5,2,hop\n", EVENTS),
    "boris aggregated": (
        f"{BORIS}o,2000-01-01,2000-01-01,peck,STATE,0.5,1,C:/v/pen.mp4\no,,,hop,POINT,2,2,C:/v/pen.mp4\n",
        [[("peck", 5, 10), ("hop", 20, 21)]],
    ),
    "boris tabular": (
        "Observation id,o\n\nTime,Media file path,Behavior,Status\n0.5,pen.mp4,peck,START\n"
        "1,pen.mp4,Peck,STOP\n1.5,pen.mp4,hop,START\n2,pen.mp4,hop,STOP\n",
        EVENTS,
    ),
}


@pytest.mark.parametrize("name", READINGS)
def test_tables_read_alike_however_they_are_saved(tmp_path, name):
    text, expected = READINGS[name]
    write_dataset(tmp_path, "pen.mp4" if len(expected) == 1 else TWO)
    rows = list(csv.reader(io.StringIO(text), skipinitialspace=True))
    for separator, encoding in ((",", "utf-8"), (";", "utf-8-sig"), ("\t", "utf-16")):
        with (tmp_path / "labels.csv").open("w", encoding=encoding, newline="") as file:
            file.write("" if separator == "," else "My labels\r\n\r\n")
            csv.writer(file, delimiter=separator).writerows(rows)
        dataset = open_dataset(tmp_path)
        assert (marks(dataset), said(dataset)) == (expected, "")


@pytest.mark.parametrize(
    ("text", "expected", "told"),
    [
        ("file,label,x,y\np1.jpg,a,3,4\np2.jpg,b,5,6\n", [["a"], ["b"]], "x and y may give a box"),
        ("file,label,eye_x\np1.jpg,a,3\np2.jpg,b,5\n", [["a"], ["b"]], "eye_x may give a box"),
        ("file,label,xmin,ymin,xmax,ymax,angle\np1.jpg,kite,8,4,28,20,9\n", [[KITE], []], "angle may give"),
        ("file,label,x,y,w,h\np1.jpg,buoy,36,24,20,20\n", [[BUOY], []], "If they are its centre"),
        ("file,label,x,y,w,h\np1.jpg,a,.75,.5,.5,.5\n", [[("a", (32, 12, 64, 36))], []], "a box's centre"),
        (
            "file,Finding Labels,age\np1.jpg,a|b,1\np2.jpg,a,2\n",
            [["a", "b"], ["a"]],
            "was taken for the labels",
        ),
        ("file,label,class\np1.jpg,a,x\np2.jpg,b,x\n", [["a"], ["b"]], "could be from class"),
        ("file,sex,a,b\np1.jpg,m,1,0\np2.jpg,f,0,1\n", [["a"], ["b"]], "sex not used"),
        ("file,target\np1.jpg,0.5\np2.jpg,1.7\n", [["0.5"], ["1.7"]], "looks like a measure"),
        ("file,sex,age\np1.jpg,m,a\np2.jpg,f,b\n", [[], []], "say if sex or age is the label column"),
        ("file,label\n", [[], []], "no rows"),
        ("file,label\np1.jpg,\n", [[], []], "“label” is empty"),
    ],
)
def test_what_was_assumed_or_left_out_of_a_table_is_said(tmp_path, text, expected, told):
    dataset = read(tmp_path, TWO, {"labels.csv": text})
    assert marks(dataset) == expected
    assert told in said(dataset)


def test_events_in_frames_say_how_they_were_counted(tmp_path):
    dataset = read(tmp_path, "pen.mp4", {"events.csv": spans("start_frame,end_frame", "5,10", "15,20")})
    assert marks(dataset) == EVENTS
    assert "counted from 0" in said(dataset)


@pytest.mark.parametrize(
    "files",
    [
        {"a.csv": "file,label\np1.jpg,kite\np2.jpg,NaN\n"},
        {"a.csv": "file,label,xmin,ymin,xmax,ymax\np1.jpg,kite,8,4,28,20\np2.jpg,kite,#REF!,4,28,20\n"},
        {"a.csv": "annotation_id,annotator,choice,image\n1,1,kite,p1.jpg\n,,,p2.jpg\n"},
        {"metadata.jsonl": '{"file_name":"p1.jpg","label":"kite"}\n{"file_name":"p2.jpg","label":null}'},
        {"train.csv": "id,label\np1,kite\n", "sample_submission.csv": "id,label\np2,kite\n"},
        {"train.csv": "id,label\np1,kite\n", "test_preds.csv": "id,label\np2,kite\n"},
        {"train.csv": "id,sex,label\np1,m,kite\n", "test.csv": "id,sex\np2,f\n"},
    ],
)
def test_a_picture_without_a_true_label_is_not_background(tmp_path, files):
    dataset = read(tmp_path, TWO, files)
    assert dataset.classes == ["kite"]
    assert (marks(dataset)[1], splits(dataset)[1]) == ([], UNLISTED)


@pytest.mark.parametrize(
    "files",
    [
        {"a.csv": "file,label,is_valid\np1.jpg,kite,False\np2.jpg,buoy,True\n"},
        {"a.csv": "file,label,data set\np1.jpg,kite,Train\np2.jpg,buoy,valid\n"},
        {"a.csv": "file,split\np1.jpg,train\np2.jpg,val\n"},
        {"a.txt": "p1.jpg train\np2.jpg val\n"},
        {"list_eval_partition.txt": "p1.jpg 0\np2.jpg 1\n"},
        {"train.txt": "kite/p1.jpg masks/p1.png\n", "val.txt": "buoy/p2.jpg masks/p2.png\n"},
    ],
)
def test_splits_are_never_taken_for_classes(tmp_path, files):
    dataset = read(tmp_path, "kite/p1.jpg buoy/p2.jpg", files)
    assert (marks(dataset), splits(dataset)) == ([["buoy"], ["kite"]], ["val", "train"])


def test_a_guessed_column_does_not_displace_class_folders(tmp_path):
    dataset = read(tmp_path, "cat/1.jpg dog/2.jpg", {"meta.csv": "file,camera\n1.jpg,old\n2.jpg,new\n"})
    assert dataset.classes == ["cat", "dog"]
    assert "say if camera is the label column" in said(dataset)
    assert read(tmp_path, "", label_column="camera").classes == ["new", "old"]


def test_a_table_for_each_folder_and_a_rival_table(tmp_path):
    files = {"east.csv": "file,label\n1.png,kite\n", "west.csv": "file,label\n1.png,buoy\n"}
    dataset = read(tmp_path, "east/1.png west/1.png", files)
    assert marks(dataset) == LABELS and "differ" not in said(dataset)
    assert "differ about 1 picture" in said(read(tmp_path, "", {"east/old.csv": "file,label\n1.png,crab\n"}))


def test_names_that_a_spreadsheet_stripped_of_their_zeros(tmp_path):
    assert marks(read(tmp_path, "001.jpg 010.jpg", {"a.csv": "id,label\n1,kite\n10,buoy\n"})) == LABELS


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"train.txt": "images/p1.jpg kite\nimages/p2.jpg\tbuoy\n"}, LABELS),
        ({"labels.txt": "kite p1.jpg\nbuoy p2.jpg\n"}, LABELS),
        ({"a.txt": "image label\np1.jpg kite\np2.jpg buoy\n"}, LABELS),
        ({"a.txt": "p1 0\np2 1\n", "classes.txt": "kite\nbuoy\n"}, LABELS),
        ({"a.csv": "id,label\np1,1\np2,2\n", "classes.txt": "kite\nbuoy\n"}, LABELS),
        ({"a.txt": "p1.jpg 0 1 0 0\np2.jpg 1 0 1 0\n"}, [["1"], ["0", "2"]]),
        ({"list_attr.txt": "2\nkite buoy\np1.jpg  1 -1\np2.jpg -1  1\n"}, LABELS),
        ({"a.json": {"p1.jpg": "kite", "p2.jpg": ["buoy"]}}, LABELS),
    ],
)
def test_lists_of_labels(tmp_path, files, expected):
    dataset = open_dataset(write_dataset(tmp_path, TWO, files, "utf-8-sig", "\r\n"))
    assert (marks(dataset), said(dataset)) == (expected, "")


@pytest.mark.parametrize(
    "files",
    [
        {"captions.txt": "p1.jpg A kite flies over the old pier\np2.jpg A buoy lies on the wet sand\n"},
        {"labels.txt": "p1.jpg 8,4,28,20,0\np2.jpg 36,24,56,44,1\n"},
        {"results.json": [{"image_id": "p1", "category_id": 1, "bbox": [8, 4, 20, 16], "score": 0.5}]},
        {"export.json": [{"data": {"image": "p1.jpg"}, "annotations": [], "predictions": []}]},
        {"boxes.xml": "<dataset><image file='p1.jpg'/></dataset>"},
        {"labels.xlsx": "a workbook"},
    ],
)
def test_a_file_that_was_not_understood_is_listed_and_gives_nothing(tmp_path, files):
    dataset = read(tmp_path, TWO, files)
    assert dataset.classes == []
    assert [problem.path for problem in dataset.problems] == [str(tmp_path / name) for name in files]
    assert dataset.reading.unused == tuple(files)


def visits(headings, *cells):
    """Return a table of four pictures, with these cells after each one's file."""
    return {"t.csv": "\n".join([f"file,{headings}", *(f"{n}.png,{own}" for n, own in enumerate(cells))])}


FOUR = "0.png 1.png 2.png 3.png"


@pytest.mark.parametrize("heading", ["patient", "Patient ID", "subject_id", "CASE", "donorId", "animal no."])
def test_a_unit_such_as_a_patient_is_the_group_and_that_is_said(tmp_path, heading):
    dataset = read(tmp_path, FOUR, visits(f"label,{heading}", "ill,P1", "well,P1", "ill,P2", "well,P2"))
    assert [sample.group for sample in dataset.samples] == ["P1", "P1", "P2", "P2"]
    assert f"“{heading}” of t.csv was taken for the group" in said(dataset)


@pytest.mark.parametrize(
    ("files", "groups"),
    [
        (visits("animal", "cat", "cat", "dog", "dog"), {None}),
        (visits("label,animal", "a,cat", "a,cat", "b,dog", "b,dog"), {None}),
        (visits("label,case", "a,yes", "b,yes", "a,no", "b,no"), {None}),
        (visits("label,patient_age", "a,30", "b,30", "a,40", "b,40"), {None}),
        (visits("label,patient,group", "a,P1,x", "b,P2,x", "a,P3,y", "b,P4,y"), {"x", "y"}),
        (visits("label,slide,patient", "a,S1,P1", "b,S2,P1", "a,S3,P2", "b,S4,P2"), {"P1", "P2"}),
    ],
)
def test_a_class_is_no_group_and_the_widest_unit_wins(tmp_path, files, groups):
    dataset = read(tmp_path, FOUR, files)
    assert {sample.group for sample in dataset.samples} == groups
    assert len(dataset.classes) == 2


@pytest.mark.parametrize(("headings", "rest"), [("patient", ""), ("patient_id,age,sex", ",30,f")])
def test_a_table_gives_groups_to_class_folders(tmp_path, headings, rest):
    media = "ill/0.png ill/1.png well/2.png well/3.png"
    dataset = read(tmp_path, media, visits(headings, *(f"P{number % 2}{rest}" for number in range(4))))
    assert marks(dataset) == [["ill"], ["ill"], ["well"], ["well"]]
    assert [sample.group for sample in dataset.samples] == ["P0", "P1", "P0", "P1"]
    assert "taken for the group" in said(dataset)
    assert not dataset.problems


def test_a_table_of_some_groups_takes_no_picture_from_class_folders(tmp_path):
    dataset = read(tmp_path, "ill/0.png ill/1.png well/2.png", visits("patient_id", "P0", "P1"))
    assert splits(dataset) == [None] * 3
    assert "t.csv" in said(dataset)
