"""Images and videos behind one door: find them, size them, read them."""

import os
from pathlib import Path

import numpy as np

from tileviz.engine.dataset.model import Problem, Sample, Stamp
from tileviz.engine.errors import UserError, reason
from tileviz.engine.io import images
from tileviz.engine.io.video.reader import Reader
from tileviz.engine.io.video.timing import Timing
from tileviz.engine.progress import QUIET, Progress

VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".wmv", ".ogv", ".mts"}
)
MEDIA_SUFFIXES = images.IMAGE_SUFFIXES | VIDEO_SUFFIXES
MAX_FILES = 2_000_000

#: How many evenly spaced frames stand for the look of a video, and of a window of one.
SAMPLED_FRAMES, _WINDOW_FRAMES = 8, 2

_STRAY = frozenset({"thumbs.db", "desktop.ini", "__macosx", "@eadir", "$recycle.bin"})


def suffix(name: str) -> str:
    return name[name.rfind(".") :].lower() if "." in name else ""


def stamp_of(path: Path) -> Stamp:
    status = os.stat(path)
    return status.st_size, status.st_mtime_ns


def walk(root: Path, problems: list[Problem], progress: Progress = QUIET) -> list[str]:
    """The files below `root`, as sorted relative paths with forward slashes, less hidden and system files."""
    found: list[str] = []
    above = {os.fspath(root): frozenset[str]()}

    def unreadable(error: OSError) -> None:
        problems.append(Problem(error.filename, reason(error)))

    def wanted(name: str) -> bool:
        return not name.startswith(".") and name.lower() not in _STRAY

    for folder, folders, files in os.walk(root, onerror=unreadable, followlinks=True):
        progress.update("Finding files")
        parents, real = above.pop(folder), os.path.realpath(folder)
        if real in parents:  # A link back up the tree.
            folders.clear()
            continue
        folders[:] = filter(wanted, folders)
        above |= {os.path.join(folder, name): parents | {real} for name in folders}
        prefix = "".join(f"{part}/" for part in Path(folder).relative_to(root).parts)
        found += [prefix + name for name in files if wanted(name)]
        if len(found) > MAX_FILES:
            raise UserError(
                f"{root} holds more than {MAX_FILES:,} files, which is the limit. Open a folder inside it."
            )
    return sorted(found)


def measure(path: Path, progress: Progress = QUIET) -> tuple[images.Header, Timing | None]:
    """A file's size as displayed and, for a video, its timing. Raises `UserError` with the cause."""
    if suffix(path.name) not in VIDEO_SUFFIXES:
        return images.read_header(path), None
    with Reader(path, progress) as reader:
        return images.Header(*reader.read(0, progress=progress).shape[1::-1]), reader.timing


def sampled_frames(sample: Sample) -> list[int]:
    first, end = sample.span
    count = _WINDOW_FRAMES if sample.interval else SAMPLED_FRAMES
    return sorted({first + int((k + 0.5) * (end - first) / count) for k in range(count)})


def middle_frame(sample: Sample) -> int:
    return sum(sample.span) // 2


def read_picture(sample: Sample, frame: int, max_pixels: int, progress: Progress = QUIET) -> np.ndarray:
    """Upright RGB of at most about `max_pixels`: the image, or that frame of a video."""
    if sample.frames is None:
        return images.read_image(sample.path, max_pixels)
    with Reader(sample.path, progress) as reader:
        return reader.read(frame, max_pixels, progress)
