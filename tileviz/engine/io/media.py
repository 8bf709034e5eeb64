"""Images and videos behind one door: find them, size them, read them."""

import os
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tileviz.engine.dataset.model import Area, Problem, Sample, Stamp
from tileviz.engine.errors import UserError, reason
from tileviz.engine.io import images
from tileviz.engine.io.pictures.picture import Picture
from tileviz.engine.io.storage import NOT_REGULAR
from tileviz.engine.io.video.reader import Reader
from tileviz.engine.io.video.timing import Timing
from tileviz.engine.progress import QUIET, Progress

VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".3gp", ".avi", ".mkv", ".webm", ".wmv", ".ogv", ".flv"}
    | {".mpg", ".mpeg", ".vob", ".ts", ".mts", ".m2ts", ".m2t"}
    | {".h264", ".264", ".h265", ".265", ".hevc", ".m2v", ".mjpeg", ".mjpg"}  # Bare streams.
)
MEDIA_SUFFIXES = images.IMAGE_SUFFIXES | VIDEO_SUFFIXES
MAX_FILES = 2_000_000

#: Raise this whenever any file comes to decode to other pixels or frames. It is in the key of all that is
#: cached about a file, beside the file's `Stamp`.
DECODING_REVISION = 3

#: This many evenly spaced frames stand for the look of a video.
SAMPLED_FRAMES = 8
#: This many stand for a window of one.
_WINDOW_FRAMES = 2

_SYSTEM_FILES = frozenset({"thumbs.db", "desktop.ini", "__macosx", "@eadir", "$recycle.bin"})


def suffix(name: str) -> str:
    """Return a file name's last suffix in lower case, with its dot, or "" if it has none."""
    dot = name.rfind(".")
    return name[dot:].lower() if dot >= 0 else ""


def stamp_of(path: str | Path) -> Stamp:
    status = os.stat(path)
    return status.st_size, status.st_mtime_ns


class _Folder(NamedTuple):
    """A folder to list. `prefix` is its relative path, and `above` has the real paths of its parents."""

    path: str
    prefix: str
    above: frozenset[str]


def walk(root: Path, problems: list[Problem], progress: Progress = QUIET) -> list[str]:
    """Return the files below `root` as sorted relative paths with forward slashes.

    Hidden and system files are left out. Folders that cannot be read, pipes and devices go to `problems`.
    """
    files: list[str] = []
    waiting = [_Folder(os.fspath(root), "", frozenset())]
    while waiting:
        progress.update("Finding files")
        folder = waiting.pop()
        real_path = os.path.realpath(folder.path)
        if real_path in folder.above:  # A link back up the tree.
            continue
        for entry in _visible_entries(folder.path, problems):
            if _is_file(entry):
                files.append(folder.prefix + entry.name)
            elif entry.is_dir():
                waiting.append(
                    _Folder(entry.path, f"{folder.prefix}{entry.name}/", folder.above | {real_path})
                )
            else:
                problems.append(Problem(entry.path, NOT_REGULAR))
        if len(files) > MAX_FILES:
            raise UserError(
                f"{root} holds more than {MAX_FILES:,} files, which is the limit. Open a folder inside it."
            )
    return sorted(files)


def _visible_entries(folder: str, problems: list[Problem]) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return [
                entry
                for entry in entries
                if not entry.name.startswith(".") and entry.name.lower() not in _SYSTEM_FILES
            ]
    except OSError as error:
        problems.append(Problem(folder, reason(error)))
        return []


def _is_file(entry: os.DirEntry[str]) -> bool:
    """Return whether it is a regular file, or a broken link, whose reader will say what is wrong with it."""
    try:
        if entry.is_file():
            return True
        entry.stat()
    except OSError:
        return True
    return False


def measure(path: Path, progress: Progress = QUIET) -> tuple[images.Header, Timing | None]:
    """Return a file's size as displayed and, for a video, its timing. Raises `UserError` with the cause."""
    if not is_video(path):
        return images.read_header(path), None
    with Reader(path, progress) as reader:
        height, width, _ = reader.read(0, progress=progress).shape
        return images.Header(width, height), reader.timing


def sampled_frames(sample: Sample) -> list[int]:
    """Return the frames that stand for a sample's look: the middles of equal parts of it."""
    first, end = sample.span
    parts = _WINDOW_FRAMES if sample.interval else SAMPLED_FRAMES
    return sorted({first + int((part + 0.5) * (end - first) / parts) for part in range(parts)})


def middle_frame(sample: Sample) -> int:
    first, end = sample.span
    return (first + end) // 2


def is_video(path: Path) -> bool:
    return suffix(path.name) in VIDEO_SUFFIXES


def read_stored(sample: Sample, frame: int = 0, progress: Progress = QUIET) -> Picture:
    """Return the image, the slice or that frame of a video, upright, at full size and as it is stored."""
    if is_video(sample.path):
        with Reader(sample.path, progress) as reader:
            return Picture(reader.read(frame, images.MAX_PIXELS, progress))
    if not sample.channel_files:
        picture = images.read_stored_image(sample.path, sample.slice_number, progress)
        return picture._replace(pixel_size=sample.pixel_size)
    planes = [
        _only_channel(images.read_stored_image(path, sample.slice_number, progress)) for path in sample.paths
    ]
    if len({plane.shape for plane in planes}) > 1:
        raise UserError("the files of its channels differ in size")
    return Picture(np.moveaxis(np.stack(planes), 0, -1), sample.channels, pixel_size=sample.pixel_size)


def _only_channel(picture: Picture) -> np.ndarray:
    """Return the values of a file that holds one channel, which microscopes often save in a tint."""
    return np.maximum.reduce(np.moveaxis(picture.pixels, -1, 0))


def read_picture(
    sample: Sample, frame: int, max_pixels: int, progress: Progress = QUIET, ignored: tuple[Area, ...] = ()
) -> np.ndarray:
    """Return the image, the slice or that frame of a video, as upright RGB of at most about `max_pixels`."""
    if is_video(sample.path):
        with Reader(sample.path, progress) as reader:
            return reader.read(frame, max_pixels, progress)
    if sample.channel_files:
        rgb = images.to_rgb(read_stored(sample, frame, progress), sample.levels, ignored)
        return images.shrink(rgb, max_pixels)
    return images.read_image(sample.path, max_pixels, progress, ignored, sample.levels, sample.slice_number)
