"""Check for a difference that is everywhere, as when each class came from its own scanner or archive.

Scenes and textures honestly differ all over the frame. So the difference is suspect only if all the classes
show one kind of subject in one layout, and even the places that this subject leaves empty tell them apart.
"""

from dataclasses import replace

import cv2
import numpy as np

from tileviz.engine.analysis.audit.accuracy_map import GRID_SIDE, beats_chance, map_places
from tileviz.engine.analysis.audit.evidence import Evidence
from tileviz.engine.analysis.audit.findings import Check, Finding, Severity, place_name
from tileviz.engine.features.copies.miniatures import miniatures
from tileviz.engine.progress import Progress

#: Pictures are compared at this many pixels along the side of each place of the grid.
_PLACE_SIDE = 10
_SIDE = GRID_SIDE * _PLACE_SIDE
#: The classes share a layout if the pictures of each correlate this well with those of the others.
_SHARED_LAYOUT = 0.2
#: A place is empty if, in every class, it has at most this share of the detail of the busiest place.
_EMPTY = 1 / 3
#: The difference is everywhere if this share of the places, and of the empty ones, beats chance.
_NEARLY_ALL = 0.9
#: The layout is measured on this many pictures.
_LOOKED_AT = 400


def check_sources(evidence: Evidence, progress: Progress) -> Check:
    """Look at the pictures with nothing ignored, since hiding the empty places would hide only the sign."""
    if evidence.words.store.vocabulary.settings.kind == "dinov2":
        return Check(
            [], "A network sees far beyond each place, so empty places were not tested for a class's source."
        )
    scope = "The classes were checked for a difference that is everywhere, even in empty places."
    small = miniatures(evidence.samples[:_LOOKED_AT], progress)
    readable = [place for place, miniature in enumerate(small) if miniature]
    greys = np.array([_shrunk(miniature.grey) for miniature in small if miniature])
    classes = [members for members in evidence.truth[readable].T if members.any() and not members.all()]
    if not classes or shared_layout(greys, classes) < _SHARED_LAYOUT:
        return Check([], scope)
    empty = _empty_places(greys, classes)
    if not empty.any():
        return Check([], scope)

    unignored = replace(evidence, words=evidence.unignored or evidence.words, unignored=None)
    reading = map_places(unignored, progress=progress).read()
    telling = np.array([beats_chance(place, evidence) for place in reading.places])
    if min(telling.mean(), telling[empty].mean()) < _NEARLY_ALL:
        return Check([], scope)
    accuracies = np.array([place.value for place in reading.places])
    best_empty = int(np.argmax(accuracies * empty))
    every = "Every" if telling.all() else "Nearly every"
    if evidence.ignored:
        every = f"With nothing ignored, {every.lower()}"
    text = (
        f"{every} place alone tells the classes apart, {accuracies.min():.0%} to "
        f"{accuracies.max():.0%} of the time, even an empty one at the "
        f"{place_name(*reading.centres[best_empty])} ({accuracies[best_empty]:.0%}). "
        "That points to the classes' sources, such as their cameras or processing. "
        "No area can be ignored to mend it: test on pictures whose classes share a source."
    )
    return Check([Finding("source", Severity.SOURCE, "source", text)], scope)


def _shrunk(grey: np.ndarray) -> np.ndarray:
    return cv2.resize(grey.astype(np.float32), (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)


def _by_place(images: np.ndarray) -> np.ndarray:
    """Return the pixels of each place of the grid, (..., places, pixels). Places go column by column."""
    lead = images.shape[:-2]
    blocks = images.reshape(*lead, GRID_SIDE, _PLACE_SIDE, GRID_SIDE, _PLACE_SIDE)
    return np.einsum("...rycx->...cryx", blocks).reshape(*lead, GRID_SIDE**2, _PLACE_SIDE**2)


def shared_layout(greys: np.ndarray, classes: list[np.ndarray]) -> float:
    """Return the mean correlation of a class's pictures with the others', for the class where it is least.

    The level of each row is taken off, since a sky above the ground is not a subject.
    """
    layouts = (greys - greys.mean(axis=2, keepdims=True)).reshape(len(greys), -1)
    layouts /= np.linalg.norm(layouts, axis=1, keepdims=True).clip(1)
    return min(float(layouts[members].mean(axis=0) @ layouts[~members].mean(axis=0)) for members in classes)


def _empty_places(greys: np.ndarray, classes: list[np.ndarray]) -> np.ndarray:
    """Return which places have little detail in the typical picture of every class."""
    detail = np.abs([grey - cv2.blur(grey, (3, 3)) for grey in greys])
    in_places = np.median(_by_place(detail), axis=-1)
    typical = np.array([np.median(in_places[members], axis=0) for members in classes])
    return (typical <= _EMPTY * typical.max(axis=1, keepdims=True)).all(axis=0)
