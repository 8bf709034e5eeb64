"""Pins: strokes that hold one picture's cells at a class, or off it. Unlike paint, they teach nothing."""

from collections.abc import Iterable
from dataclasses import dataclass

from tileviz.engine.dataset.model import Sample


@dataclass(frozen=True)
class Stroke:
    """A brush stroke on one frame of the sample with this id.

    It says that the picture along `points`, which lie in the unit square, is `label`. If it is not `wanted`,
    it says that the picture there is not.

    `radius` is half a cell of the grid that it was drawn on, so that it keeps its width on a finer one.
    """

    sample: str
    frame: int
    label: str
    wanted: bool
    points: tuple[tuple[float, float], ...]
    radius: float


def strokes_on(strokes: Iterable[Stroke], sample: Sample, frame: int) -> tuple[Stroke, ...]:
    """Return the strokes on one frame of a sample, in the order in which they were drawn."""
    return tuple(stroke for stroke in strokes if (stroke.sample, stroke.frame) == (sample.id, frame))
