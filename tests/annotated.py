"""Small datasets written from a table of their files, and what was read of them in a form for comparing."""

import json

from tests.pictures import save, write_video
from tileviz.engine.dataset.reading import Corrections
from tileviz.engine.io.datasets.opening import open_dataset

KITE = ("kite", (8, 4, 28, 20))
BUOY = ("buoy", (36, 24, 56, 44))
#: A table whose labels could be in either of two columns.
PETS = "file,label,room\n1.png,cat,hall\n2.png,dog,hall\n3.png,cat,yard\n4.png,dog,yard\n"


def write_dataset(root, media, files=None, encoding="utf-8", newline="\n"):
    """Write 64×48 pictures and 3-second videos, whose names are in one string, and files of text or JSON."""
    for name in media.split():
        if name.endswith(".mp4"):
            write_video(root / name)
        else:
            save(root / name, size=(64, 48))
    for name, content in (files or {}).items():
        text = content if isinstance(content, str) else json.dumps(content, indent=1)
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.replace("\n", newline).encode(encoding))
    return root


def read(root, media, files=None, **corrections):
    return open_dataset(write_dataset(root, media, files), corrections=Corrections.stated(corrections))


def marks(dataset):
    """Return each sample's labels, boxes and events as one list."""
    found = []
    for sample in dataset.samples:
        boxes = [(box.label, tuple(round(value) for value in box.xyxy)) for box in sample.boxes]
        found.append([*sample.labels, *boxes, *map(tuple, sample.events)])
    return found


def splits(dataset):
    return [sample.split for sample in dataset.samples]


def said(dataset):
    """Return all that the user is told of doubts and problems, as one text."""
    problems = [f"{problem.path}: {problem.reason}" for problem in dataset.problems]
    return "\n".join([*dataset.reading.doubts, *problems])
