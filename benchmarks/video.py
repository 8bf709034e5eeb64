"""Playback with heatmaps, motion words, and a long recording's first overview.

The long recordings are the bottle clip (640×360, H.264) repeated, without encoding it again.
"""

from common import data, header, probe, row, timed  # isort: skip

import tempfile
import time
from pathlib import Path

import av

from tileviz.engine.dataset.windows import Windowing, blank_windows
from tileviz.engine.features.fitting import fit_vocabulary
from tileviz.engine.features.store import extract
from tileviz.engine.features.views import described_frames
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.io.video.timing import read_timing
from tileviz.engine.settings import FeatureSettings

CLIP = data("video/clips/bottle-detection.mp4")


def repeated(path: Path, minutes: float) -> Path:
    with av.open(str(path), "w") as output:
        stream, offset = None, 0
        for _ in range(round(60 * minutes / read_timing(CLIP).duration)):
            with av.open(str(CLIP)) as source:
                own = source.streams.video[0]
                stream = stream or output.add_stream_from_template(own)
                for packet in filter(lambda packet: packet.size, source.demux(own)):
                    packet.pts, packet.dts, packet.stream = packet.pts + offset, packet.dts + offset, stream
                    output.mux(packet)
                offset += own.duration
    return path


def decoding_seconds() -> float:
    with av.open(str(CLIP)) as container:
        start = time.perf_counter()
        for _ in container.decode(video=0):
            pass
        return time.perf_counter() - start


def main() -> None:
    timing, decoding = read_timing(CLIP), decoding_seconds()
    header("Work", "Measured", "Baseline", "Ratio")
    for scale in ("coarse", "fine"):
        for what, rate in probe("--demo", "--play", CLIP, "--scale", scale)["playback"].items():
            title = f"With {scale} evidence, {what} a second"
            row(title, f"{rate:.1f}", f"the clip's {timing.rate:.1f}", f"{rate / timing.rate:.2f}")
    for sample in (*open_dataset(CLIP).samples, open_dataset(data("video/actions")).samples[0]):
        vocabulary = fit_vocabulary(blank_windows(sample, Windowing()), FeatureSettings("motion"))
        seconds, _ = timed(lambda s=sample, v=vocabulary: extract(s, v, described_frames(s, v.kind)))
        length = read_timing(sample.path).duration
        row(
            f"Motion words, {sample.width}×{sample.height}, one thread",
            f"{seconds:.1f} s",
            f"its length, {length:.1f} s",
            f"{seconds / length:.2f}",
        )
    with tempfile.TemporaryDirectory() as folder:
        short, long = (probe(repeated(Path(folder) / f"{m}.mp4", m), cold=True) for m in (10, 120))
    everything = decoding * 7200 / timing.duration
    for name in ("activity", "full ranking", "all activity"):
        seconds = long["seconds"][name]
        row(
            f"Two hours, from launch to {name}",
            f"{seconds:.0f} s",
            f"decoding it, {everything:.0f} s",
            f"{seconds / everything:.2f}",
        )
    row(
        "Two hours, peak memory",
        f"{long['megabytes']:.0f} MB",
        f"ten minutes, {short['megabytes']:.0f} MB",
        f"{long['megabytes'] / short['megabytes']:.2f}",
    )


if __name__ == "__main__":
    main()
