"""The table of objects: a row for each, with its size, its shape and its mean intensity in each channel."""

from collections.abc import Sequence

import numpy as np

from tileviz.engine.analysis.heatmaps.segmented import SegmentedPicture
from tileviz.engine.dataset.model import Sample
from tileviz.engine.io.media import read_stored
from tileviz.engine.progress import QUIET, Progress

_SIZES = ("area", "x", "y", "perimeter", "length", "width")
#: The column that has each size in micrometres.
IN_UNITS = {size: f"{size}_um2" if size == "area" else f"{size}_um" for size in _SIZES}
_COLOURS = ("red", "green", "blue")
_DIGITS = 7


def intensity_columns(sample: Sample) -> list[str]:
    """Return a column's name for each channel. A grey picture of 8 bits has its level in all three."""
    return [f"mean_{name}" for name in sample.channels or _COLOURS]


def object_columns(samples: Sequence[Sample], pixel_size: float | None = None) -> list[str]:
    """Return the columns that any of these samples' objects have. `pixel_size` is the one the user gave."""
    has_units = pixel_size or any(sample.pixel_size for sample in samples)
    means = dict.fromkeys(column for sample in samples for column in intensity_columns(sample))
    in_units = IN_UNITS.values() if has_units else ()
    return ["picture", "frame", "class", "number", *_SIZES, *in_units, *means, "touches_edge", "origin"]


def object_rows(result: SegmentedPicture, progress: Progress = QUIET) -> list[dict[str, object]]:
    """Return each object's values by column, in the order of their numbers. It reads the picture again."""
    sample, measures = result.sample, result.measures
    if not len(measures.objects):
        return []
    pixels = read_stored(sample, result.frame, progress).pixels
    scale = measures.pixel_size
    rows = []
    for cutout, geometry in zip(measures.objects, measures.geometries, strict=True):
        sizes = {size: getattr(geometry, size) for size in _SIZES}
        row: dict[str, object] = {
            "picture": str(sample.path),
            "frame": sample.frame_in_file(result.frame),
            "class": measures.classes[cutout.label - 1],
            "number": cutout.number,
            **{size: round(value, 2) for size, value in sizes.items()},
        }
        if scale:
            for size, value in sizes.items():
                row[IN_UNITS[size]] = significant(value * scale ** (2 if size == "area" else 1))
        means = _means(pixels[cutout.window][cutout.mask])
        left, top, right, bottom = cutout.xyxy
        row |= zip(intensity_columns(sample), means, strict=True)
        row["touches_edge"] = 0 in (left, top, sample.width - right, sample.height - bottom)
        row["origin"] = measures.origin
        rows.append(row)
    return rows


def _means(values: np.ndarray) -> list[float | None]:
    """Return the mean of each channel of some pixels, (pixels, channels), but for those that are missing."""
    is_number = np.isfinite(values)
    sums = values.sum(axis=0, dtype=np.float64, where=is_number).tolist()
    counts = is_number.sum(axis=0).tolist()
    return [significant(total / count) if count else None for total, count in zip(sums, counts, strict=True)]


def significant(value: float) -> float:
    """Return a number without the digits that only rounding gave it."""
    return float(f"{value:.{_DIGITS}g}")
