"""Write PASCAL VOC: an XML file for each picture, and a list for each split."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from tileviz.engine.dataset.model import Dataset, Sample
from tileviz.engine.io.annotations.voc import FLAGS
from tileviz.engine.io.names import folded, mirrored_stems
from tileviz.engine.io.writers.files import Files, by_split, lines, text_file
from tileviz.engine.io.writers.objects import objects_of, plain_number
from tileviz.engine.io.writers.original import Original


def voc_files(dataset: Dataset, samples: Sequence[Sample], _folder: Path, _original: Original) -> Files:
    names = {sample.path: sample.id for sample in dataset.samples}
    stems = mirrored_stems(dataset.samples)
    if len({folded(path.stem) for path in names}) == len(names):  # VOC's tools expect no folders.
        names = {path: path.name for path in names}
        stems = {origin: PurePosixPath(stem).name for origin, stem in stems.items()}
    files = {
        f"Annotations/{stems[sample.origin]}.xml": text_file(_xml, sample, names[sample.path])
        for sample in samples
    }
    # Beside a list for training, a picture that is in no list would not be learned from.
    has_train = any(sample.split == "train" for sample in samples)
    for split, members in by_split(samples, default="train" if has_train else "").items():
        if split:
            listed = [stems[sample.origin] for sample in members]
            files[f"ImageSets/Main/{split}.txt"] = text_file(lines, listed)
    return files


def _xml(sample: Sample, name: str) -> str:
    root = Element("annotation")
    _fill(root, folder=sample.path.parent.name, filename=name)
    _fill(SubElement(root, "size"), width=sample.width, height=sample.height, depth=3)
    for item in objects_of(sample):
        element = SubElement(root, "object")
        _fill(element, name=item.label, pose="Unspecified")
        _fill(element, **{flag: int(flag in item.flags) for flag in FLAGS})
        x0, y0, x1, y1 = item.xyxy
        # VOC names a box's first and last pixel, counting from 1.
        xmin, ymin, xmax, ymax = map(plain_number, (x0 + 1, y0 + 1, x1, y1))
        _fill(SubElement(element, "bndbox"), xmin=xmin, ymin=ymin, xmax=xmax, ymax=ymax)
    indent(root)
    return tostring(root, encoding="unicode") + "\n"


def _fill(parent: Element, **values: object) -> None:
    for tag, value in values.items():
        SubElement(parent, tag).text = str(value)
