"""A model: what was learned of some classes, as plain data."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.dataset.levels import Levels
from tileviz.engine.dataset.model import LabelSource, Origin, Sample
from tileviz.engine.dataset.shapes import Area
from tileviz.engine.decomposition.cells import Cells, centrality, standard_grid
from tileviz.engine.decomposition.evidence import LEAST_SCORE, Evidence
from tileviz.engine.decomposition.methods import cell_histograms
from tileviz.engine.features.covering import hidden_pixels
from tileviz.engine.features.feature_map import FeatureMap, read_features
from tileviz.engine.features.filters import read_responses
from tileviz.engine.features.store import CodeStore
from tileviz.engine.learning import adopting
from tileviz.engine.learning.pixel_classifier import PixelClassifier
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import FeatureSettings, Recipe

MODEL_SUFFIX = ".tvmodel"
_MOST_SUGGESTED = 3
#: An object is suggested by the mean score of this many of its best cells on the standard grid.
_OBJECT_CELLS = 8
#: With motion words, a cell where nothing moves scores at most this.
_STILL_SCORE = -0.5


def is_model_file(path: str | os.PathLike[str]) -> bool:
    """Say whether a path has the name of a saved model."""
    return os.fspath(path).lower().endswith(MODEL_SUFFIX) and not os.path.isdir(path)


class Classifier(Protocol):
    """Arrays that turn a picture's features into a score for each class and place."""

    def lattice(self, codes: Codes) -> Cells:
        """Return the finest grid on which it can tell places apart."""

    def scores(self, codes: Codes, cells: Cells, present: Sequence[int] | None = None) -> np.ndarray:
        """Return each cell's mean score, (classes, cells).

        `present` are the numbers of the classes that the picture is known to hold, if it is told them.
        """


@dataclass(frozen=True, eq=False)
class Model:
    """All that it takes to find some classes in a new picture. It holds no code and no pictures.

    Attributes
    ----------
    classes : tuple of str
        In every label image, n is the n-th of these.
    store : CodeStore
        The vocabulary, with the settings of its features, and the areas that are ignored.
    source, recipe
        Which labels it was learned from, and how.
    learned_from : frozenset
        Each example's file, with its frames.
    round : int or None
        The round of weak learning that gave it.
    provisional : bool
        Whether it was learned from only the examples that were ready.
    pyramid : (classes, 8, words) or None
        The SVMs of LP-SPM, which are learned only when it is asked for.
    levels : tuple
        The ranges that its examples were read with, for each number of channels. None is ordinary pictures.
    contents : frozenset
        What each example's file holds, with its frames, once the model is `identified`.
    pixel_size : float or None
        The side of its examples' pixels in micrometres, if that is known.
    longest_side : int or None
        The longest side of any example, in pixels.
    name : str
        The name of its file, if it has one.
    """

    classes: tuple[str, ...]
    classifier: Classifier | PixelClassifier
    store: CodeStore
    source: LabelSource
    recipe: Recipe
    learned_from: frozenset[tuple[Origin, range]] = frozenset()
    round: int | None = None
    provisional: bool = False
    pyramid: np.ndarray | None = None
    levels: tuple[Levels | None, ...] = (None,)
    contents: frozenset[tuple[adopting.Content, range]] = frozenset()
    pixel_size: float | None = None
    longest_side: int | None = None
    name: str = ""

    @property
    def is_fine(self) -> bool:
        """Whether it scores each pixel by its filter responses, and not patches by their tokens or words."""
        return isinstance(self.classifier, PixelClassifier)

    @property
    def scale(self) -> str:
        return "fine" if self.is_fine else "coarse"

    @property
    def needs_words(self) -> bool:
        """Whether its results depend on its vocabulary."""
        return not self.is_fine or self.pyramid is not None

    @property
    def network(self) -> FeatureSettings | None:
        """The settings of the network that gives its words, if one does."""
        vocabulary = self.store.vocabulary
        return vocabulary.settings if vocabulary.kind.network else None

    def features(
        self,
        sample: Sample,
        frame: int,
        progress: Progress = QUIET,
        with_words: bool = False,
        keep: bool = False,
    ) -> FeatureMap:
        """Read what it needs of a picture. Fine evidence needs no words, and may `keep` its responses."""
        if not self.is_fine:
            return read_features(self.store, sample, frame, progress)
        codes = self.store.frame_codes(sample, frame, progress) if with_words else None
        return FeatureMap(codes, responses=read_responses(sample, frame, self.store.ignored, progress, keep))

    def adopted(self, sample: Sample) -> Sample:
        """Return a sample that is read with the model's ranges. Raise `UserError` if its channels differ."""
        return adopting.adopted(sample, self.levels, any_depth=not self.is_fine)

    def range_notes(self, samples: Sequence[Sample]) -> list[str]:
        """Return a warning for each way in which the samples' values or pixels are unlike the examples'."""
        return [
            *adopting.range_notes(samples, self.levels, self.store.ignored, any_depth=not self.is_fine),
            *adopting.pixel_size_notes(samples, self.pixel_size),
            *([] if self.is_fine else adopting.shrinking_notes(samples, self.longest_side)),
        ]

    def identified(self, progress: Progress = QUIET) -> "Model":
        """Return the model that knows its examples by content, whatever they are called. This reads them."""
        if self.contents:
            return self
        examples = progress.track("Reading files", list(self.learned_from))
        contents = ((adopting.content_of(origin), frames) for origin, frames in examples)
        return replace(self, contents=frozenset((content, frames) for content, frames in contents if content))

    @cached_property
    def _example_sizes(self) -> set[int]:
        return {content.size for content, _ in self.contents}

    def has_seen(self, sample: Sample, frame: int) -> bool:
        """Say whether it learned from this image or this frame of a video, under any name."""
        if self.contents:
            own = adopting.content_of(sample.origin, self._example_sizes)
            return any(frame in frames and content == own for content, frames in self.contents)
        origins = frozenset(origin for origin, frames in self.learned_from if frame in frames)
        return sample.origin in origins or adopting.has_copy_among(sample.origin, sample.stamp, origins)

    def own_classes(self, sample: Sample) -> tuple[str, ...]:
        """Return those of its classes that a sample is labelled with, as a whole or in some place.

        A recording's events do not count, since they are absent from most of its frames.
        """
        own = {*sample.labels, *sample.classes("boxes")}
        return tuple(name for name in self.classes if name in own)

    def suggest(self, codes: Codes) -> tuple[str, ...]:
        """Return the likeliest class and up to two more that score above zero, in the model's order.

        Classes that were learned from places are judged by their best cells, and others by all of them.
        """
        assert not isinstance(self.classifier, PixelClassifier)
        ascending = np.sort(self.classifier.scores(codes, standard_grid()))
        strengths = (ascending[:, -_OBJECT_CELLS:] if self.source == "boxes" else ascending).mean(axis=1)
        first, *runners_up = np.argsort(-strengths)[:_MOST_SUGGESTED]
        labels = [first, *(label for label in runners_up if strengths[label] > 0)]
        return tuple(self.classes[label] for label in sorted(labels))

    def evidence(
        self,
        features: FeatureMap,
        cells: Cells,
        candidates: Sequence[str],
        present: bool = False,
        centre: float = 0.0,
        progress: Progress = QUIET,
        within: Area | None = None,
    ) -> Evidence:
        """Score a picture for the `candidates`, which may be known to be `present` in it.

        `centre` is added to the scores in the middle of the picture, and taken off at its rim. Fine evidence
        can be had sooner for only what lies `within` an area of pixels.
        """
        classifier, codes = self.classifier, features.codes
        labels = [self.classes.index(name) for name in candidates]
        words = None if codes is None else cell_histograms(codes, cells, len(self.store.vocabulary))
        if isinstance(classifier, PixelClassifier):
            assert features.responses
            scores = classifier.scores(features.responses, labels, progress, within)
            if centre:
                scores += centre * centrality(*scores.shape[1:])
            if self.store.ignored:
                scores[:, hidden_pixels(self.store.ignored, scores.shape[1:])] = LEAST_SCORE
            return Evidence.of_pixels(tuple(candidates), scores, cells, words)
        assert codes is not None

        def scores_on(places: Cells) -> np.ndarray:
            scores = classifier.scores(codes, places, labels if present else None)[labels]
            if centre:
                scores = scores + centre * places.centrality
            if self.store.vocabulary.kind.moves:
                moving_points = np.bincount(places.at(codes.positions), minlength=len(places))
                scores = np.where(moving_points == 0, np.minimum(scores, _STILL_SCORE), scores)
            return scores

        lattice = classifier.lattice(codes)
        on_lattice = scores_on(lattice)
        on_cells = on_lattice if cells is lattice else scores_on(cells)
        return Evidence(tuple(candidates), on_lattice.reshape(-1, *lattice.shape), cells, on_cells, words)
