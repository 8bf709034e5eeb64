"""Guess at patterns that recur in a class's pictures. Most are wrong, and `patterns` sorts them out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from tileviz.engine.analysis.audit.marks.grey_pictures import GreyPicture, Look, cut
from tileviz.engine.dataset.model import Area

ANYWHERE: Area = (0, 0, 1, 1)

#: The width and height of a guess at a pattern that keeps its place.
_WINDOW = (33, 17)
_FIXED_GUESSES = 4
#: Guesses lie this share of the frame apart.
_APART = 0.15
#: The sum of the pictures must have this many times the energy there that unrelated pictures would give.
_LEAST_ENERGY = 1.9
#: Another look is tried if it resizes at least this share of the pictures.
_RESIZED_SHARE = 0.2

#: The side of a guess at a pattern that wanders.
_PATCH = 15
_WANDERING_GUESSES = 3
#: The strongest spots of some pictures ask for their likes among more spots of more pictures.
_ASKING_PICTURES, _ASKING_SPOTS = 40, 15
_ASKED_PICTURES, _ASKED_SPOTS = 64, 120
#: A spot is rated by its matches in this many pictures, which must correlate this well on average.
_MATCHES = 5
_LEAST_MATCH = 0.55
#: They must also be this much better than its matches in other classes.
_LEAST_LEAD = 0.15


class Seed(NamedTuple):
    """A `template` of fine detail under a `look`, and the area that its centre is looked for in.

    That area is right for a picture of `size`, and may be off by a part of the difference for any other.
    """

    template: np.ndarray
    look: Look
    reach: Area
    size: tuple[int, int]


def _median_size(greys: Sequence[GreyPicture], look: Look) -> tuple[int, int]:
    widths, heights = zip(*(grey.size(look) for grey in greys), strict=True)
    return int(median(widths)), int(median(heights))


def seeds_for(greys: Sequence[GreyPicture], others: Sequence[GreyPicture]) -> Iterator[Seed]:
    """Yield guesses at patterns that `greys` have and `others` lack, with the cheapest to check first."""
    has_colour = sum(grey.has_colour for grey in greys) >= _MATCHES
    yield from _fixed_seeds(greys, Look("grey"))
    if has_colour:
        yield from _fixed_seeds(greys, Look("colour"))
        yield from _wandering_seeds(greys, others, Look("colour"))
    yield from _wandering_seeds(greys, others, Look("stark"))
    yield from _wandering_seeds(greys, others, Look("grey"))


def _sizings(greys: Sequence[GreyPicture], look: Look) -> Iterator[Look]:
    """Yield the look with each way of sizing that differs for these pictures."""
    width, height = _median_size(greys, look)
    yield look
    for sized in (Look(look.tone, "width", width), Look(look.tone, "height", height)):
        if np.mean([grey.size(sized) != grey.size(look) for grey in greys]) >= _RESIZED_SHARE:
            yield sized


def _fixed_seeds(greys: Sequence[GreyPicture], look: Look) -> list[Seed]:
    """Return the places where the pictures' detail adds up, though that of unrelated pictures cancels."""
    peaks = [peak for sized in _sizings(greys, look) for peak in _peaks(greys, sized)]
    seeds: list[Seed] = []
    for _, seed in sorted(peaks, key=lambda peak: -peak[0]):
        if all(np.abs(np.subtract(seed.reach, other.reach)).max() > _APART for other in seeds):
            seeds.append(seed)
    return seeds[:_FIXED_GUESSES]


def _peaks(greys: Sequence[GreyPicture], look: Look) -> Iterator[tuple[float, Seed]]:
    """Yield the strongest places and their energy, with the pictures lined up at each corner and side."""
    by_shape: dict[tuple[int, ...], np.ndarray] = defaultdict(lambda: np.zeros((), np.float32))
    for grey in greys:
        detail = grey.detail(look)
        by_shape[detail.shape] = by_shape[detail.shape] + detail
    width, height = _median_size(greys, look)
    across = (0, 0.5, 1) if any(columns != width for _, columns in by_shape) else (0,)
    down = (0, 0.5, 1) if any(rows != height for rows, _ in by_shape) else (0,)

    for x_anchor, y_anchor in product(across, down):
        total = np.zeros((height, width), np.float32)
        for (rows, columns), summed in by_shape.items():
            total += cut(
                summed, int((columns - width) * x_anchor), int((rows - height) * y_anchor), width, height
            )
        energy = cv2.blur(total * total, _WINDOW, borderType=cv2.BORDER_CONSTANT)
        energy = energy.astype(np.float32) / max(float(np.median(energy[::4, ::4])), 0.1 * len(greys))
        for _ in range(_FIXED_GUESSES):
            _, strength, _, (x, y) = cv2.minMaxLoc(energy)
            if strength < _LEAST_ENERGY:
                break
            template = cut(total, x - _WINDOW[0] // 2, y - _WINDOW[1] // 2, *_WINDOW)
            centre = (x / width, y / height)
            yield strength, Seed(template, look, (*centre, *centre), (width, height))
            cv2.circle(energy, (x, y), round(_APART * max(width, height)), 0, cv2.FILLED)


def _spots(grey: GreyPicture, look: Look, count: int) -> np.ndarray:
    """Return the patches around a picture's corners, strongest first, as unit rows. Spare rows are 0."""
    detail = grey.detail(look)
    strength = cv2.cornerMinEigenVal(grey.tones(look), 3)
    is_peak = (strength == cv2.dilate(strength, np.ones((5, 5)))) & (strength > 1)
    rows, columns = np.divmod(np.flatnonzero(is_peak), detail.shape[1])
    strongest = np.argsort(-strength[rows, columns])[:count]
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(detail, _PATCH // 2), (_PATCH, _PATCH))
    patches = np.zeros((count, _PATCH**2), np.float32)
    patches[: len(strongest)] = windows[rows[strongest], columns[strongest]].reshape(-1, _PATCH**2)
    return patches / np.linalg.norm(patches, axis=1, keepdims=True).clip(1)


def _wandering_seeds(greys: Sequence[GreyPicture], others: Sequence[GreyPicture], look: Look) -> list[Seed]:
    """Return patches that recur almost exactly, anywhere in the pictures, and not in the `others`.

    They differ from each other, so that one bold mark does not use up the guesses.
    """
    asked = np.stack([_spots(grey, look, _ASKED_SPOTS) for grey in greys[:_ASKED_PICTURES]])
    asking = asked[:_ASKING_PICTURES, :_ASKING_SPOTS].reshape(-1, _PATCH**2)
    likeness = _likeness(asking, asked)
    likeness[np.arange(len(asking)), np.arange(len(asking)) // _ASKING_SPOTS] = 0  # A spot's own picture.
    within = _mean_of_best(likeness.max(axis=2))
    likely = np.flatnonzero(within >= _LEAST_MATCH)
    if not len(likely):
        return []
    foreign = np.stack([_spots(grey, grey.telling(look), _ASKED_SPOTS) for grey in others])
    leads = within[likely] - _mean_of_best(_likeness(asking[likely], foreign).max(axis=2))

    seeds: list[Seed] = []
    untried = leads >= _LEAST_LEAD
    while untried.any() and len(seeds) < _WANDERING_GUESSES:
        spot = likely[np.argmax(leads * untried)]
        untried &= (asking[likely] @ asking[spot] < _LEAST_MATCH) & (likely != spot)
        pictures = np.argsort(-likeness[spot].max(axis=1))[:_MATCHES]
        template = asking[spot] + asked[pictures, likeness[spot, pictures].argmax(axis=1)].sum(axis=0)
        seeds.append(Seed(template.reshape(_PATCH, _PATCH), look, ANYWHERE, _median_size(greys, look)))
    return seeds


def _likeness(asking: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """Return the correlations of patches with the spots of pictures, as (patches, pictures, spots)."""
    return (asking @ asked.reshape(-1, _PATCH**2).T).reshape(len(asking), *asked.shape[:2])


def _mean_of_best(by_picture: np.ndarray) -> np.ndarray:
    return np.sort(by_picture, axis=1)[:, -_MATCHES:].mean(axis=1)
