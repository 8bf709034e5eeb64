"""The sample `camera`: a fixed camera on a bay, with a table of the times when a boat or balloon passes.

Gulls fly by now and then. They move too, but are no event.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tileviz.engine.io.demo.brush import Brush, rgb
from tileviz.engine.io.demo.files import write_clip
from tileviz.engine.io.demo.scenery import SKIES, WIDTH, coast, sky
from tileviz.engine.io.demo.things import PAINTS, Placed
from tileviz.engine.io.storage import replacing
from tileviz.engine.progress import Progress

_SEED = 1895
_SIZE = (600, 400)
_RATE = 12
_SECONDS = 64
_CLIP = "bay.mp4"
_EVENTS = "events.csv"
#: Each passer-by is in sight for this many seconds, and starts and ends this far outside the picture.
_CROSSING = 4
_OFFSTAGE = 0.13
_GULL = rgb("2b3350")


class _Passer(NamedTuple):
    """Something that crosses the picture from the second `start` on, to the right (1) or the left (-1)."""

    thing: str
    start: int
    direction: int


_PASSERS = [
    _Passer("boat", 1, 1),
    _Passer("balloon", 8, -1),
    _Passer("gull", 13, 1),
    _Passer("boat", 18, -1),
    _Passer("balloon", 24, 1),
    _Passer("boat", 31, 1),
    _Passer("gull", 36, -1),
    _Passer("balloon", 41, -1),
    _Passer("boat", 48, -1),
    _Passer("balloon", 56, 1),
]
FILES = (_CLIP, _EVENTS)
#: The first boat is half way across at this frame.
FIRST_FRAME = (_PASSERS[0].start + _CROSSING // 2) * _RATE


def write(root: Path, progress: Progress) -> None:
    write_clip(root / _CLIP, _frames(progress), _SIZE, _RATE, bits_a_second=2_500_000)
    events = [passer for passer in _PASSERS if passer.thing != "gull"]
    rows = [f"{_CLIP},{passer.start},{passer.start + _CROSSING},{passer.thing}\n" for passer in events]
    with replacing(root / _EVENTS) as stream:
        stream.write("".join(["file,start,end,label\n", *rows]).encode())


def cover() -> np.ndarray:
    return _frame(_bay(), FIRST_FRAME / _RATE)


def _bay() -> np.ndarray:
    width, height = _SIZE
    brush = Brush(np.empty((height, width, 3), np.uint8), height)
    random = np.random.default_rng(_SEED)
    sky(brush, random, SKIES[0])
    coast(brush, random, SKIES[0])
    return brush.pixels


def _frames(progress: Progress) -> Iterator[np.ndarray]:
    bay = _bay()
    for number in progress.track("Drawing the sample", range(_SECONDS * _RATE)):
        yield _frame(bay, number / _RATE)


def _frame(bay: np.ndarray, seconds: float) -> np.ndarray:
    brush = Brush(bay.copy(), len(bay))
    for number, passer in enumerate(_PASSERS):
        done = (seconds - passer.start) / _CROSSING
        if not 0 <= done < 1:
            continue
        x = WIDTH / 2 + passer.direction * (done - 0.5) * (WIDTH + 2 * _OFFSTAGE)
        paint = number % len(PAINTS)
        if passer.thing == "boat":
            Placed("boat", x, 0.93 + 0.008 * np.sin(5 * seconds), 0.38, paint).draw(brush)
        elif passer.thing == "balloon":
            Placed("balloon", x, 0.47 - 0.07 * done, 0.36, paint).draw(brush)
        else:
            _gull(brush.at(x, 0.3 + 0.05 * np.sin(2 * seconds), 0.05), flap=np.sin(11 * seconds))
    return brush.pixels


def _gull(brush: Brush, flap: float) -> None:
    wing = [(1, -0.45 * flap), (0.45, -0.25 - 0.2 * flap)]
    other_wing = [(-x, y) for x, y in reversed(wing)]
    brush.line([*wing, (0, 0), *other_wing], _GULL, 0.1)
