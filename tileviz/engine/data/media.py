"""Images and videos behind one door: find them, size them, read them."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tileviz.engine.data import images, video
from tileviz.engine.data.model import Problem, Sample, Stamp
from tileviz.engine.errors import UserError, reason
from tileviz.engine.progress import QUIET, Progress

VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".wmv", ".ogv", ".mts"}
)
MEDIA_SUFFIXES = images.IMAGE_SUFFIXES | VIDEO_SUFFIXES
MAX_FILES = 2_000_000

#: How many evenly spaced frames stand for a video.
SAMPLED_FRAMES = 8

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


def measure(path: Path, progress: Progress = QUIET) -> tuple[images.Header, int | None]:
    """A file's size as displayed and, for a video, its frame count. Raises `UserError` with the cause."""
    if suffix(path.name) in VIDEO_SUFFIXES:
        width, height, frames = video.read_header(path, progress)
        return images.Header(width, height), frames
    return images.read_header(path), None


def sampled_frames(sample: Sample) -> list[int]:
    first, end = sample.interval or (0, sample.frames or 1)
    return sorted({first + int((k + 0.5) * (end - first) / SAMPLED_FRAMES) for k in range(SAMPLED_FRAMES)})


def read_pictures(
    sample: Sample, frames: list[int], max_pixels: int, progress: Progress = QUIET
) -> Iterator[np.ndarray]:
    """Upright RGB pictures of at most about `max_pixels`: the image, or those frames of a video."""
    if sample.frames is None:
        yield images.read_image(sample.path, max_pixels)
    else:
        for frame in video.read_frames(sample.path, frames, progress):
            yield images.shrink(frame, max_pixels)


def read_picture(sample: Sample, frame: int, max_pixels: int, progress: Progress = QUIET) -> np.ndarray:
    [picture] = read_pictures(sample, [frame], max_pixels, progress)
    return picture
