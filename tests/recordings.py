"""Generated fixed-camera recordings whose events happen in a known area."""

from fractions import Fraction

import av
import cv2
import numpy as np

WIDTH, HEIGHT, RATE = 256, 192, 30


def encode(path, frames, rate=RATE, codec="libx264", stamps=None, **options):
    """`stamps` are in milliseconds, for a variable frame rate."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(
        str(path), "w", options={"movflags": "faststart"} if path.suffix == ".mp4" else {}
    ) as container:
        stream = container.add_stream(codec, rate=rate, options={"preset": "veryfast", "g": "40", **options})
        if stamps is not None:
            stream.codec_context.time_base = Fraction(1, 1000)
        for number, pixels in enumerate(frames):
            if not number:
                stream.codec_context.height, stream.codec_context.width = pixels.shape[:2]
            frame = av.VideoFrame.from_ndarray(pixels, format="rgb24")
            if stamps is not None:
                frame.pts, frame.time_base = stamps[number], Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def blotches(random, width, height, grain):
    coarse = random.integers(20, 235, (height // grain + 2, width // grain + 2, 3), np.uint8)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def write_recording(path, tiles=(2, 1, 4, 3), background=0, seed=0, seconds=120, clock=False):
    """Returns the events, as (first frame, frame after the last).

    In each, a figure roams the block of 4×4 tiles from column, row up to column, row. Every `background`
    frames, another like it sets out across the whole frame. `clock` flickers in the top left corner.
    """
    random, count, side = np.random.default_rng(seed), seconds * RATE, 22
    backdrop = blotches(random, WIDTH, HEIGHT, 24) // 2 + 60
    low, high = np.reshape(tiles, (2, 2)) * (WIDTH // 4, HEIGHT // 4) + [[5], [-5 - side]]
    starts = np.arange(100, count - 150, 300) + random.integers(0, 90, len(range(100, count - 150, 300)))
    events = [(int(first), int(first + random.integers(70, 120))) for first in starts]
    figures = []
    for first, end in events:
        travel = np.arange(end - first)[:, None] * random.uniform(1.2, 2.6, 2) / (
            high - low
        ) + random.uniform(0, 2, 2)
        figures.append((first, low + np.abs(travel % 2 - 1) * (high - low)))
    for first in range(0, count, background) if background else ():
        ends = random.uniform(0, 1, (2, 2))
        ends[:, random.integers(2)] = random.permutation(2)
        figures.append((first, np.linspace(*ends * (WIDTH - side, HEIGHT - side), random.integers(80, 140))))
    looks = [blotches(random, side, side, 4) for _ in figures]

    def frames():
        for number in range(count):
            pixels = backdrop.copy()
            for (first, track), look in zip(figures, looks, strict=True):
                if 0 <= number - first < len(track):
                    x, y = track[number - first].astype(int)
                    pixels[y : y + side, x : x + side] = look
            if clock:
                pixels[4:24, 4:56] = np.roll(looks[0][:20].repeat(3, axis=1)[:, :52], 2 * number, axis=1)
            yield pixels

    encode(path, frames())
    return events


def write_events(path, video, events, label="visit"):
    rows = [f"{video},{first / RATE:.3f},{end / RATE:.3f},{label}" for first, end in events]
    path.write_text("\n".join(["file,start,end,label", *rows]) + "\n")
    return path
