"""ImageJ's regions of interest (ROIs): one in a .roi file, or a picture's whole set in a zip of those."""

import re
import struct
import zipfile
import zlib
from pathlib import Path

import numpy as np
from roifile import ROI_SUBTYPE, ROI_TYPE, ImagejRoi

from tileviz.engine.dataset.model import Box
from tileviz.engine.errors import UserError
from tileviz.engine.io.annotations.loading import MALFORMED, check_size, read_bytes
from tileviz.engine.io.annotations.regions import enclosed, object_of
from tileviz.engine.io.annotations.sidecars import NO_AREA, OTHER_SLICE, SidecarParser
from tileviz.engine.io.annotations.values import UNNAMED, Corners, ellipse, from_corner, label, outlined
from tileviz.engine.progress import Progress
from tileviz.engine.wording import listed

_OUTLINES = (ROI_TYPE.POLYGON, ROI_TYPE.FREEHAND, ROI_TYPE.TRACED)
#: Names that programs give: numbers, places such as 0012-0034, and random identifiers.
_AUTOMATIC_NAME = re.compile(
    r"(roi)?[\d\W_]*|.*\d{4}-\d{4}.*|[0-9a-f]{8}-[0-9a-f]{4}-.*|[a-z]\d{2,}(-.*)?", re.IGNORECASE
)
#: The number that ends a name such as "cell 2" or "cell2". That of "CD8" is part of the name.
_COUNTER = re.compile(r"(?:[ _#-]+|(?<=[a-z]))\d+(?:-\d+)?$")
_DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)


def is_roi_set(path: Path) -> bool:
    """Say whether a zip holds ROIs and nothing else."""
    try:
        with zipfile.ZipFile(path) as archive:
            names = [member.filename.lower() for member in _members(archive)]
    except (*_DAMAGED_ZIP, *MALFORMED):
        return "roiset" in path.name.lower()  # Reading it will say that it is damaged.
    return bool(names) and all(name.endswith(".roi") for name in names)


def read_rois(path: Path, progress: Progress) -> list[tuple[str, bytes]]:
    """Return the file name and the bytes of each ROI in a .roi file or a zip."""
    if path.suffix.lower() == ".roi":
        return [(path.stem, read_bytes(path))]
    try:
        with zipfile.ZipFile(path) as archive:
            members = _members(archive)
            check_size(sum(member.file_size for member in members))
            return [(Path(member.filename).stem, archive.read(member)) for member in members]
    except _DAMAGED_ZIP:
        raise UserError("the zip is damaged; save the ROIs again") from None


def _members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """Return the files in a zip, but for the hidden ones that macOS adds."""
    files = [member for member in archive.infolist() if not member.is_dir()]
    return [member for member in files if not Path(member.filename).name.startswith(".")]


class ImageJ(SidecarParser):
    name = "ImageJ ROI"
    typed = True

    def recognises(self, content: list[tuple[str, bytes]], path: Path) -> bool:
        return path.suffix.lower() == ".roi" or is_roi_set(path)

    def read(self, content: list[tuple[str, bytes]], path: Path) -> None:
        record = self.new_record(path)
        pictures = [name for name in record.names if self.sources.has_picture(name)]
        errors = []
        for file_name, data in content:
            self.sources.progress.check()
            try:
                roi = _decoded(data)
                name = _without_picture(roi.name or file_name, pictures)
                record.boxes.append(_box(_class_of(roi, name), roi))
            except MALFORMED as error:
                errors.append(error)
        self.leave_out(record, errors)
        self.found.records.append(record)

    def finish(self) -> None:
        super().finish()
        classes = sorted({box.label for record in self.found.records for box in record.boxes})
        if len(classes) > 1:
            self.found.doubts.append(
                f"The names and groups of the ROIs were taken for classes: {listed(classes)}."
            )


def _decoded(data: bytes) -> ImagejRoi:
    try:
        return ImagejRoi.frombytes(data)
    except (*MALFORMED, struct.error):
        raise UserError("it is damaged, or is no ImageJ ROI") from None


def _without_picture(name: str, pictures: list[str]) -> str:
    """Return a ROI's name without its picture's. ImageJ names a lone ROI after the file that it saves."""
    return re.sub(rf"^{re.escape(pictures[0])}([ ._-]+|$)", "", name) if pictures else name


def _class_of(roi: ImagejRoi, name: str) -> str:
    """Return the name that the user gave a ROI, without its number, or else its group."""
    if not _AUTOMATIC_NAME.fullmatch(name):
        return label(_COUNTER.sub("", name))
    return f"group {roi.group}" if roi.group else UNNAMED


def _box(name: str, roi: ImagejRoi) -> Box:
    is_in_hyperstack = roi.c_position or roi.z_position or roi.t_position
    if (max(roi.z_position, roi.t_position) if is_in_hyperstack else roi.position) > 1:
        raise UserError(OTHER_SLICE)
    if roi.subtype in (ROI_SUBTYPE.TEXT, ROI_SUBTYPE.IMAGE):
        raise UserError("text and pictures outline nothing")
    if roi.composite or roi.roitype in _OUTLINES:
        return object_of(name, enclosed(_rings(roi)))
    if roi.roitype == ROI_TYPE.OVAL:
        return outlined(name, ellipse(_bounds(roi)))
    if roi.roitype == ROI_TYPE.RECT:
        return Box(name, _bounds(roi))
    raise UserError(NO_AREA)


def _rings(roi: ImagejRoi) -> list[np.ndarray]:
    try:
        return [np.asarray(ring, float) for ring in roi.coordinates(multi=True)]
    except RuntimeError:
        raise UserError("curves in a composite ROI are not read; save it as a label image") from None


def _bounds(roi: ImagejRoi) -> Corners:
    if roi.subpixelrect:
        return from_corner(roi.xd, roi.yd, roi.widthd, roi.heightd)
    return roi.left, roi.top, roi.right, roi.bottom
