"""Open a video file and decode its packets, through PyAV."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from tileviz.engine.errors import Cancelled, UserError, reason
from tileviz.engine.io.storage import open_regular

#: Before version 19, PyAV refuses a file with a tag that is not UTF-8, unless it is given this option.
_AV_VERSION = int(av.__version__.partition(".")[0])
_LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if _AV_VERSION < 19 else {}


@contextmanager
def blaming_the_file(trouble: str = "not a readable video") -> Iterator[None]:
    """Turn whatever a decoder raises into a `UserError`, so that it costs only the file that caused it."""
    try:
        yield
    except (UserError, Cancelled):
        raise
    except Exception as error:  # Beside FFmpeg's errors, PyAV raises built-in ones for odd files.
        raise UserError(f"{trouble} ({reason(error)})") from error


@contextmanager
def opened(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    """Give a file's container, and its first video stream that is not a cover picture."""
    # FFmpeg gets an open file, so that no name or playlist can make it read anything else.
    with (
        blaming_the_file(),
        open_regular(path) as file,
        av.open(file, "r", options={"protocol_whitelist": "none"}, **_LENIENT_TAGS) as container,
    ):
        streams = [
            video for video in container.streams.video if Disposition.attached_pic not in video.disposition
        ]
        if not streams:
            raise UserError("the file holds no video")
        if streams[0].codec_context is None:
            raise UserError("its codec is not one that FFmpeg knows")
        yield container, streams[0]


def packets(container: InputContainer, stream: VideoStream) -> Iterator[av.Packet]:
    """Yield the stream's packets as far as the file goes, less the broken end of one that is cut short.

    A packet that is marked as corrupt elsewhere is kept, since the mark may only mean that two files join.
    """
    suspect: list[av.Packet] = []
    with suppress(av.InvalidDataError, av.EOFError):
        for packet in container.demux(stream):
            if packet.is_corrupt and packet.size:
                suspect.append(packet)
            elif packet.size:
                yield from suspect
                suspect.clear()
                yield packet


def decoded(stream: VideoStream, source: Iterable[av.Packet]) -> Iterator[av.VideoFrame]:
    """Yield the frames of these packets in display order, less those that are too damaged to decode."""
    for packet in source:
        with suppress(av.FFmpegError):
            yield from stream.decode(packet)
    with suppress(av.FFmpegError):
        yield from stream.decode(None)  # The frames that the decoder still holds.
