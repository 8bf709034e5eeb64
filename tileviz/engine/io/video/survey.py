"""Go through a video once to number its frames, since headers only estimate them.

Where each packet is one frame with a stamp of its own, reading the packets is enough. Where that is in
doubt, the frames are decoded, so that the count is always that of FFmpeg playing the file from its start.
"""

import zlib
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from tileviz.engine.errors import UserError
from tileviz.engine.io.video.container import decoded, opened, packets
from tileviz.engine.io.video.display import Display
from tileviz.engine.progress import Progress

#: Stands for the stamp of a packet or frame that has none.
_NO_STAMP = -(2**63)
#: What holds for this many packets from the start is taken to hold for the rest.
_TRIAL_PACKETS = 100
_USUAL_RATE = 25
#: These formats stamp only some packets. FFmpeg infers the other stamps, and wrongly so after a seek.
_SPARSELY_STAMPED = ("mpeg", "mpegvideo")
#: Files of these formats can be joined end to end, whereupon their clock may start again.
_JOINABLE = ("mpeg", "mpegts")


class Landmarks(NamedTuple):
    """What tells a reader where it is after a seek, in a file whose stamps do not.

    `places` gives the number of each keyframe's packet by its checksum. `stamps` has every packet's stamp.
    """

    places: dict[int, int]
    stamps: np.ndarray

    def restamped(self, source: Iterable[av.Packet]) -> Iterator[av.Packet]:
        """Yield the packets from the first known keyframe on, each with its true stamp."""
        place = None
        for packet in source:
            if place is None:
                place = self.places.get(_checksum(packet))
            if place is not None and place < len(self.stamps):
                packet.pts = int(self.stamps[place])
                place += 1
                yield packet


class Survey(NamedTuple):
    """All that going through a video finds out.

    `stamps` are those of the frames in display order, in `tick` seconds. If the file's own are of no use,
    they are the frames' numbers, and there are no `key_stamps` to seek to. `stated_seconds` and
    `stated_frames` are the header's claims, or 0.
    """

    stamps: np.ndarray
    tick: float
    key_stamps: np.ndarray
    stated_seconds: float
    stated_frames: int
    display: Display
    landmarks: Landmarks | None


class _Packets(NamedTuple):
    """A stream's packets, in the file's order. `hidden` ones are decoded only for others to refer to."""

    stamps: np.ndarray
    keys: np.ndarray
    hidden: np.ndarray
    clock_restarts: bool
    key_checksums: dict[int, int]


def survey(path: Path, progress: Progress) -> Survey:
    """Go through a video. Raises `UserError` if it has no frame that can be decoded."""
    with opened(path) as (container, stream):
        first = next(_frames(stream, packets(container, stream), progress), None)
        if first is None:
            raise UserError("the video has no frames")
        display = Display.of(stream, first)

    with opened(path) as (container, stream):
        listed = _list_packets(container, stream, progress)
        # AVI stamps its packets in decoding order, which B-frames do not follow.
        misordered = container.format.name == "avi" and stream.codec_context.has_b_frames
        stamps = None if misordered else _stamps_of_packets(listed, first)
        if stamps is None:
            stamps = _stamps_by_decoding(path, listed, misordered, progress)

        tick = float(stream.time_base or 1)
        stated_seconds = _stated_seconds(container, stream, int(stamps[0]))
        key_stamps = listed.stamps[listed.keys & (listed.stamps != _NO_STAMP)]
        landmarks = None
        if misordered or not _rising(stamps):
            stamps = np.arange(len(stamps))
            tick = 1 / _rate(stream, stamped=len(key_stamps) > 0)
            key_stamps = key_stamps[:0]
        elif container.format.name in _SPARSELY_STAMPED:
            landmarks = _landmarks(listed)
            key_stamps = listed.stamps[[0, *landmarks.places.values()]]
        return Survey(stamps, tick, key_stamps, stated_seconds, stream.frames, display, landmarks)


def _checksum(packet: av.Packet) -> int:
    return zlib.crc32(bytes(packet))


def _is_shown_vp8(packet: av.Packet) -> bool:
    """Read the show_frame flag, which is the fifth bit of the first byte (RFC 6386, section 9.1)."""
    return bool(bytes(packet)[0] & 0x10)


def _stamp(item: av.Packet | av.VideoFrame) -> int:
    return _NO_STAMP if item.pts is None else item.pts


def _rising(stamps: np.ndarray) -> bool:
    """Return whether there are stamps, none missing, and each later than the one before."""
    return bool(len(stamps) and stamps[0] != _NO_STAMP and (stamps[1:] > stamps[:-1]).all())


def _frames(stream: VideoStream, source: Iterable[av.Packet], progress: Progress) -> Iterator[av.VideoFrame]:
    def checked() -> Iterator[av.Packet]:
        for packet in source:
            progress.check()
            yield packet

    return decoded(stream, checked())


def _list_packets(container: InputContainer, stream: VideoStream, progress: Progress) -> _Packets:
    stamps = array("q")
    keys = array("b")
    hidden = array("b")
    decoding_times = array("q")
    key_checksums = {}
    is_vp8 = stream.codec_context.name == "vp8"
    joinable = container.format.name in _JOINABLE
    needs_landmarks = container.format.name in _SPARSELY_STAMPED
    for place, packet in enumerate(packets(container, stream)):
        progress.check()
        stamps.append(_stamp(packet))
        keys.append(packet.is_keyframe)
        hidden.append(packet.is_discard or (is_vp8 and not _is_shown_vp8(packet)))
        if joinable and packet.dts is not None:
            decoding_times.append(packet.dts)
        if needs_landmarks and packet.is_keyframe:
            key_checksums[place] = _checksum(packet)
    clock_restarts = bool((np.diff(decoding_times) < 0).any())
    return _Packets(
        np.array(stamps), np.array(keys, bool), np.array(hidden, bool), clock_restarts, key_checksums
    )


def _stamps_of_packets(listed: _Packets, first: av.VideoFrame) -> np.ndarray | None:
    """Return the frames' stamps if each packet has one of its own, and otherwise None.

    A recording that was cut starts with packets that lack what they refer to, and so give no frame.
    """
    if first.pts is None or listed.clock_restarts:
        return None
    stamps = np.sort(listed.stamps[~listed.hidden])
    if not _rising(stamps) or first.pts not in stamps:
        return None
    return stamps[stamps >= first.pts]


def _stamps_by_decoding(path: Path, listed: _Packets, misordered: bool, progress: Progress) -> np.ndarray:
    """Return a stamp, or `_NO_STAMP`, for each frame that the decoder gives.

    A long file is spared decoding if a trial on its start shows a simple rule.
    """
    shown = listed.stamps[~listed.hidden]
    stamped = np.sort(shown[shown != _NO_STAMP])
    if len(shown) > _TRIAL_PACKETS and not listed.clock_restarts:
        trial = _decoded_stamps(path, _TRIAL_PACKETS, progress)
        if len(trial) == _TRIAL_PACKETS and (misordered or not _rising(trial)):
            return np.full(len(shown), _NO_STAMP)  # Each packet is a frame, and they can only be counted.

        tried = np.sort(shown[:_TRIAL_PACKETS])
        has_unstamped = _NO_STAMP in tried
        if has_unstamped and np.array_equal(trial, tried[tried != _NO_STAMP]) and _rising(stamped):
            return stamped  # The unstamped packets are no frames, but second fields or what a cut left.
    return _decoded_stamps(path, None, progress)


def _decoded_stamps(path: Path, most_packets: int | None, progress: Progress) -> np.ndarray:
    with opened(path) as (container, stream):
        source = islice(packets(container, stream), most_packets)
        return np.fromiter(map(_stamp, _frames(stream, source, progress)), np.int64)


def _landmarks(listed: _Packets) -> Landmarks:
    """Return the landmarks of a stream. Keyframes with the same bytes cannot be told apart, and are none."""
    counts = Counter(listed.key_checksums.values())
    places = {
        checksum: place
        for place, checksum in listed.key_checksums.items()
        if counts[checksum] == 1 and listed.stamps[place] != _NO_STAMP
    }
    return Landmarks(places, listed.stamps)


def _rate(stream: VideoStream, stamped: bool) -> float:
    """Return the frames a second. A bare stream's `average_rate` is a default, so its codec is asked."""
    if stamped:
        return float(stream.average_rate or stream.guessed_rate or _USUAL_RATE)
    return float(stream.codec_context.framerate or _USUAL_RATE)


def _stated_seconds(container: InputContainer, stream: VideoStream, first_stamp: int) -> float:
    """Return the length that the header promises from the first frame on, or 0."""
    if container.format.name in (*_JOINABLE, *_SPARSELY_STAMPED):  # They have no header, and FFmpeg guesses.
        return 0
    tick = float(stream.time_base or 1)
    seconds = (stream.duration or 0) * tick
    if container.format.name == "avi":
        return max(seconds, stream.frames * tick)
    # With sound, the file's length says nothing, since that may outlast the picture.
    if not seconds and len(container.streams) == 1 and first_stamp != _NO_STAMP:
        return (container.duration or 0) / av.time_base - first_stamp * tick
    return seconds
