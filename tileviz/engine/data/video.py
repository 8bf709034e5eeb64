"""Video through PyAV. Frames are numbered from the packets, since headers and seeks only estimate."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from tileviz.engine.errors import UserError, reason
from tileviz.engine.progress import QUIET, Progress


class Index(NamedTuple):
    """Each frame's time stamp in display order, and the numbers of the frames that a seek can reach."""

    stamps: np.ndarray
    keyframes: np.ndarray


@contextmanager
def _opened(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    try:
        # An open file, so that no name or playlist can make FFmpeg read anything else.
        with path.open("rb") as file, av.open(file, "r", options={"protocol_whitelist": "none"}) as container:
            if not container.streams.video:
                raise UserError("the file holds no video")
            yield container, container.streams.video[0]
    except (av.FFmpegError, OSError) as error:
        raise UserError(f"not a readable video ({reason(error)})") from error


@lru_cache(maxsize=32)
def _slot(path: Path, size: int, changed: int) -> list[Index]:
    """Where the index of this version of a file is remembered."""
    return []


def _index(path: Path, progress: Progress) -> Index:
    with _opened(path) as (container, stream):
        slot = _slot(path, path.stat().st_size, path.stat().st_mtime_ns)
        if not slot:
            packets = []
            for packet in container.demux(stream):
                progress.check()
                if packet.size and not packet.is_discard:
                    packets.append((packet.pts, packet.is_keyframe))
            # AVI's stamps are in decoding order; without usable stamps, frames are counted from the start.
            reordered = container.format.name == "avi" and stream.codec_context.has_b_frames
            stamps = sorted({stamp for stamp, _ in packets if stamp is not None})
            usable = len(stamps) == len(packets) and not reordered
            keys = [stamp for stamp, is_key in packets if is_key and usable and stamp is not None]
            slot.append(
                Index(
                    np.array(stamps if usable else range(len(packets))), np.searchsorted(stamps, sorted(keys))
                )
            )
        return slot[0]


def read_header(path: Path, progress: Progress = QUIET) -> tuple[int, int, int]:
    """Width and height as displayed, and the number of frames."""
    height, width = next(read_frames(path, [0], progress)).shape[:2]
    return width, height, len(_index(path, progress).stamps)


def read_frames(path: Path, numbers: Iterable[int], progress: Progress = QUIET) -> Iterator[np.ndarray]:
    """The frames with these rising numbers, as upright (height, width, 3) uint8 RGB."""
    index = _index(path, progress)
    with _opened(path) as (container, stream):
        frames, position = container.decode(stream), -1
        for number in numbers:
            keyframe = index.keyframes[index.keyframes <= number].max(initial=0)
            if keyframe > position + 1:
                container.seek(int(index.stamps[keyframe]), stream=stream)
                frames = container.decode(stream)
            for frame in frames:
                progress.check()
                stamped = len(index.keyframes) and frame.pts is not None
                position = int(np.searchsorted(index.stamps, frame.pts or 0)) if stamped else position + 1
                if position >= number:
                    yield _displayed(frame, stream)
                    break
            else:
                raise UserError(f"the video ends before frame {number + 1:,}")


def _displayed(frame: av.VideoFrame, stream: VideoStream) -> np.ndarray:
    width = round(frame.width * (stream.sample_aspect_ratio or 1))
    pixels = frame.to_ndarray(format="rgb24", width=width, height=frame.height)
    return np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90)))
