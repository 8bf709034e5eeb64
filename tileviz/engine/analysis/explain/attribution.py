"""Each place's part in a class's score, on every picture of a dataset: exactly, or by occlusion."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
import shapely

from tileviz.engine.analysis.audit.findings import place_name
from tileviz.engine.analysis.explain.network import Network
from tileviz.engine.analysis.explain.places import HIDDEN_GRID, Places
from tileviz.engine.analysis.explain.predictions import Prediction, Predictions, with_pictures
from tileviz.engine.analysis.overview import MAX_AVERAGED, mean_image
from tileviz.engine.features.covering import filled
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.wording import counted

#: While places are being hidden, the result so far is passed on this often.
_SECONDS_BETWEEN_RESULTS = 3
#: Parts that differ by less than this differ only by rounding.
_NEGLIGIBLE = 1e-4
#: A place stands out if it has this many times the evidence of a typical one.
_OUTSTANDING = 3


class Leaning(NamedTuple):
    """A prediction, and an area's `part` in the score of the class that it is explained for."""

    prediction: Prediction
    part: float


def places_for(network: Network, tiling: Tiling | None) -> Places:
    return Places(tiling or network.grid or HIDDEN_GRID)


def method_sentence(network: Network, places: Places) -> str:
    if network.grid:
        return f"Exact scores of the network's {network.grid.width}×{network.grid.height} cells."
    return f"By occlusion: each of {counted(len(places.shapes), 'place')} was hidden in turn."


def logits_with_hidden(
    network: Network, picture: np.ndarray, masks: Iterable[np.ndarray], progress: Progress
) -> Iterator[np.ndarray]:
    """Yield the logits of the picture with the pixels of each mask hidden under a blur of the rest."""
    variants = (filled(picture, mask) for mask in masks)
    while batch := list(islice(variants, network.classifier.batch)):
        progress.check()
        yield from (scored.logits for scored in network.score(batch))


def hide_each_place(network: Network, places: Places, picture: np.ndarray, progress: Progress) -> np.ndarray:
    """Return the logits with each place hidden in turn, (places, classes)."""
    raster = places.raster(network.preprocessing.size)
    masks = (raster == place for place in progress.track("Hiding each place", range(len(places.shapes))))
    return np.array(list(logits_with_hidden(network, picture, masks, progress)))


@dataclass(frozen=True, eq=False)
class Attribution:
    """The `parts`, (pictures, places), in the score of each of the `explained` predictions.

    Exact parts sum to the logit. By occlusion, a part is the fall in the logit when its place is hidden.
    """

    network: Network
    places: Places
    explained: tuple[Prediction, ...]
    parts: np.ndarray

    @cached_property
    def _class_numbers(self) -> np.ndarray:
        return np.array([prediction.explained for prediction in self.explained])

    @cached_property
    def classes(self) -> list[str]:
        """The classes that some picture is explained for."""
        return [self.network.names[number] for number in np.unique(self._class_numbers)]

    def _members(self, only: str | None) -> np.ndarray:
        """Return the numbers of the pictures of a class, or of all."""
        if only not in self.classes:
            return np.arange(len(self.explained))
        return np.flatnonzero(self._class_numbers == self.network.names.index(only))

    def mean(self, only: str | None = None) -> np.ndarray:
        """Return each place's mean part: on one class's pictures, or on all, each for its own class."""
        return self.parts[self._members(only)].mean(axis=0, dtype=float)

    def on_scale(self, only: str | None = None) -> tuple[np.ndarray, float, float]:
        """Return the mean parts for the places' sizes from 0 to 1, and the parts that 0 and 1 stand for."""
        areas = self.places.cells.areas
        parts = self.mean(only) / (areas * len(areas))
        lowest, highest = min(float(parts.min()), 0), max(float(parts.max()), 0)
        return (parts - lowest) / max(highest - lowest, _NEGLIGIBLE), lowest, highest

    def mean_picture(self, only: str | None = None, progress: Progress = QUIET) -> np.ndarray:
        """Return the mean of the first of those pictures, as RGB."""
        return mean_image([self.explained[n].sample for n in self._members(only)[:MAX_AVERAGED]], progress)

    def strongest(self, only: str | None = None) -> int:
        """Return the place with the largest mean part for its size."""
        return int(np.argmax(self.mean(only) / self.places.cells.areas))

    def stands_out(self, only: str | None = None) -> bool:
        """Say whether the strongest place has far more evidence for its size than the median of the rest."""
        areas = self.places.cells.areas
        *others, peak = np.sort(self.mean(only) / (areas * len(areas)))
        if not others:
            return False
        typical = np.median(others)
        return bool(peak - typical > max((_OUTSTANDING - 1) * abs(typical), _NEGLIGIBLE))

    def leaning_on(self, shape: shapely.Geometry, only: str | None = None) -> list[Leaning]:
        """Return the pictures, from the one whose score owes most to an area down."""
        members = self._members(only)
        parts = self.parts[members] @ self.places.shares_in(np.array([shape]))[:, 0]
        order = np.argsort(-parts, kind="stable")
        return [Leaning(self.explained[members[number]], float(parts[number])) for number in order]

    def caption(self, only: str | None = None) -> str:
        whose = f"“{only}”" if only in self.classes else "each picture's own class"
        size = counted(len(self._members(only)), "picture")
        where = "No place stands out in its favour."
        if self.stands_out(only):
            where = f"It is strongest at the {place_name(*self.places.centres[self.strongest(only)])}."
        method = method_sentence(self.network, self.places)
        return f"The evidence for {whose}, averaged over {size}. {where} {method}"


def attribute(
    predictions: Predictions, tiling: Tiling | None, only: str | None = None, progress: Progress = QUIET
) -> Attribution:
    """Share each picture's score among the places. With `only`, the other classes' pictures are spared."""
    network = predictions.network
    places = places_for(network, tiling)
    explained = tuple(each for each in predictions.each if only in (None, network.names[each.explained]))
    explained = explained or predictions.each
    if network.grid:
        cells = np.array([np.ravel(each.cells) for each in explained])  # type: ignore[arg-type]
        return Attribution(network, places, explained, on_places(cells, network, places))

    def falls(prediction: Prediction, picture: np.ndarray) -> np.ndarray:
        hidden = hide_each_place(network, places, picture, progress.silent())
        return prediction.score - hidden[:, prediction.explained]

    parts = []
    reported = time.monotonic()
    for own in with_pictures(network, falls, explained, progress, "Hiding each place"):
        parts.append(own)
        if time.monotonic() - reported > _SECONDS_BETWEEN_RESULTS:
            progress.partial(Attribution(network, places, explained[: len(parts)], np.array(parts)))
            reported = time.monotonic()
    return Attribution(network, places, explained, np.array(parts))


def on_places(cells: np.ndarray, network: Network, places: Places) -> np.ndarray:
    """Return the cells' exact parts, (n, cells), shared among the places by area."""
    assert network.grid
    own = Places(network.grid)
    return cells if places == own else cells @ own.shares_in(places.shapes)
