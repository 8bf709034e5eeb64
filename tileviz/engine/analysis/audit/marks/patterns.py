"""Grow a guess into the whole pattern that recurs, and tell a mark from a part of the subject."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from tileviz.engine.analysis.audit.marks.grey_pictures import GreyPicture, Look, cut
from tileviz.engine.analysis.audit.marks.seeds import Seed
from tileviz.engine.dataset.model import Area, outside

#: A pattern must be on this many unrelated pictures.
FEWEST_PICTURES = 5
#: In each round a pattern may grow by this many pixels on each side.
_GROWTH = 40
#: A pattern is looked for this many pixels beyond its reach, and this share of a difference in size.
_SLACK = 3
_SIZE_SLACK = 0.3
#: A match counts if it lies this many deviations above those in other classes' pictures, round by round.
_DEVIATIONS = (2.0, 2.5, 3.5, 4.0)
#: The typical match that counts must lie this many above them, or the guess is given up.
_TYPICAL_DEVIATIONS = (2.3, 3.5, 5.0, 6.5)
_LEAST_DEVIATION = 0.02
#: A match must also reach this share of the best: while the pattern is learned, and once it is known.
_SHARE_TO_LEARN, _SHARE_TO_LIST = 0.4, 0.25
#: A pattern ends where its pictures agree less than this share of the most that they do.
_EDGE = 0.25

#: A line varies along itself less than this share of how it varies across.
_LINE_RATIO = 0.12
#: A pattern wanders if it is looked for in this share of a side. It is a texture if its second match in a
#: picture typically has this share of the first one's lead.
_WIDE_REACH = 0.25
_AS_GOOD = 0.6
#: A pattern is large if its bounds hold this share of the frame.
_LARGE = 0.25
#: The surroundings are compared on this many pictures, from this many pixels beyond the pattern.
_COMPARED = 20
_HALO = 10
#: This is added to the energy of surroundings, so that blank ones do not agree.
_BLANK_ENERGY = 0.1
#: A pattern that matches by this many deviations gets the benefit of the doubt, and any other does not.
_PLAIN_TO_SEE = 12
#: A mark's coarse agreement less its fine, plus that of its surroundings, is 0 or less, give or take this.
_LIKE_A_PART = 0.12
#: Detail that matches this well is a mark whatever its shape.
_EXACT = 0.9
#: A mark's surroundings agree at most this much: without the benefit of the doubt, and with it.
_SIMILAR_SURROUNDINGS, _SAME_SURROUNDINGS = 0.07, 0.3


class Match(NamedTuple):
    """How well a template correlates with a picture at its best place, and its top left pixel there."""

    score: float
    left: int
    top: int


def match(seed: Seed, grey: GreyPicture, template: np.ndarray | None = None) -> Match:
    """Find the best place within a seed's reach for its template, or for another of the same shape."""
    detail = grey.detail(seed.look)
    rows, columns = seed.template.shape
    size = np.array(detail.shape[::-1])
    slack = _SLACK + _SIZE_SLACK * np.abs(size - seed.size)
    half = np.array([columns // 2, rows // 2])
    first = np.rint(np.maximum(seed.reach[:2] * size - slack, 0)).astype(int) - half
    last = np.rint(np.minimum(seed.reach[2:] * size + slack, size)).astype(int) - half
    searched = cut(detail, *first, *(last - first + (columns, rows)))
    searched[::2, ::2] += 0.01  # A blank area would correlate by rounding alone.
    scores = cv2.matchTemplate(searched, seed.template if template is None else template, cv2.TM_CCORR_NORMED)
    _, score, _, (x, y) = cv2.minMaxLoc(scores)
    return Match(score, int(first[0] + x), int(first[1] + y))


@dataclass(frozen=True, eq=False)
class Pattern:
    """Detail that recurs. A picture has it if its match scores `threshold` or more."""

    seed: Seed
    threshold: float

    def covers(self, seed: Seed, greys: Sequence[GreyPicture]) -> bool:
        """Say whether a guess is just this pattern again, because its best match lies within it."""
        if seed.look != self.seed.look:
            return False
        best = max(greys[:_COMPARED], key=lambda grey: match(seed, grey).score)
        place = self.place_in(best)
        centre = np.reshape(_area(seed, best, match(seed, best)), (2, 2)).mean(axis=0, keepdims=True)
        return place is not None and not outside([place], centre).all()

    def place_in(self, grey: GreyPicture) -> Area | None:
        """Return where a picture has the pattern, or None if it has not."""
        found = match(self.seed, grey)
        return _area(self.seed, grey, found) if found.score >= self.threshold else None


def _area(seed: Seed, grey: GreyPicture, found: Match) -> Area:
    rows, columns = seed.template.shape
    corners = np.array([found.left, found.top, found.left + columns, found.top + rows])
    x0, y0, x1, y1 = (corners / np.tile(grey.size(seed.look), 2)).clip(0, 1).tolist()
    return x0, y0, x1, y1


class _Usual(NamedTuple):
    """The median and the deviation of a template's scores in pictures that mostly lack it."""

    middle: float
    deviation: float

    @classmethod
    def of(cls, seed: Seed, others: Sequence[GreyPicture]) -> "_Usual":
        scores = [match(seed._replace(look=grey.telling(seed.look)), grey).score for grey in others]
        low, middle, high = np.percentile(scores, [16, 50, 84])
        # Some of the others may have the mark too, which stretches only the upper half.
        deviation = min(high - low, 3 * (middle - low)) / 2
        # Blank pictures match nothing, but any texture would: the better, the fewer pixels there are.
        energy = np.square(seed.template, dtype=float)
        by_chance = np.sqrt(np.square(energy).sum()) / energy.sum()
        return cls(max(middle, 2 * by_chance), max(deviation, by_chance / 2, _LEAST_DEVIATION))

    def threshold(self, scores: np.ndarray, deviations: float, share: float) -> float:
        """Return the score that is rare by chance, and at least a `share` of the way to the best `scores`."""
        best = np.sort(scores)[-FEWEST_PICTURES:].mean()
        return self.middle + max(deviations * self.deviation, share * float(best - self.middle))


def grown(seed: Seed, greys: Sequence[GreyPicture], others: Sequence[GreyPicture]) -> Pattern | None:
    """Return the mark that a seed grows into, or None if it is none that `greys` have and `others` lack."""
    own_templates: dict[GreyPicture, np.ndarray] = {}
    for round_number, deviations in enumerate(_DEVIATIONS):
        matches = {grey: match(seed, grey, own_templates.get(grey)) for grey in greys}
        scores = np.array([found.score for found in matches.values()])
        usual = _Usual.of(seed, others)
        threshold = usual.threshold(scores, deviations, _SHARE_TO_LEARN)
        members = {grey: found for grey, found in matches.items() if found.score >= threshold}
        if len(members) < FEWEST_PICTURES:
            return None
        typical = float(np.median(scores[scores >= threshold]))
        if typical < usual.middle + _TYPICAL_DEVIATIONS[round_number] * usual.deviation:
            return None
        if round_number == len(_DEVIATIONS) - 1:
            break
        regrown = _regrown(seed, members)
        if regrown is None:
            return None
        seed, own_templates = regrown
        if _is_a_line(seed.template):
            return None
    if _is_an_arrangement(seed):
        return None
    if _is_a_texture(seed, members, usual.middle + _AS_GOOD * (typical - usual.middle)):
        return None
    if _is_part_of_the_subject(seed, members, typical, (typical - usual.middle) / usual.deviation):
        return None
    return Pattern(seed, usual.threshold(scores, deviations, _SHARE_TO_LIST))


def _aligned(
    images: Sequence[np.ndarray], matches: Sequence[Match], shape: tuple[int, ...], margin: int
) -> np.ndarray:
    """Return the matched rectangles of images with a margin around them, as (images, rows, columns)."""
    rows, columns = np.add(shape, 2 * margin)
    pairs = zip(images, matches, strict=True)
    return np.stack([cut(image, at.left - margin, at.top - margin, columns, rows) for image, at in pairs])


def _agreement(pieces: np.ndarray) -> np.ndarray:
    """Return the mean product of each pixel over all pairs of pieces, which is about 0 for unrelated ones."""
    count = len(pieces)
    return (np.square(pieces.sum(axis=0)) - np.square(pieces).sum(axis=0)) / (count * (count - 1))


def _regrown(
    seed: Seed, members: dict[GreyPicture, Match]
) -> tuple[Seed, dict[GreyPicture, np.ndarray]] | None:
    """Return the mean of the members' matches as a new seed, as far out as they agree.

    A picture would match a mean that it is part of, so each member also gets the mean of just the others.
    """
    details = [grey.detail(seed.look) for grey in members]
    pieces = _aligned(details, list(members.values()), seed.template.shape, _GROWTH)
    agreement = cv2.blur(_agreement(pieces), (7, 7))
    old = (slice(_GROWTH, -_GROWTH),) * 2
    most = agreement[old].max()
    agreed = (agreement > max(_EDGE * most, 1.2 / len(pieces))).astype(np.uint8)
    _, parts = cv2.connectedComponents(cv2.dilate(agreed, np.ones((5, 13))))  # Joins letters and words.
    agreed &= parts == parts[old].flat[agreement[old].argmax()]
    left, top, columns, rows = cv2.boundingRect(agreed)
    if min(columns, rows) < 4:
        return None
    box = (slice(top, top + rows), slice(left, left + columns))
    pieces = pieces[:, *box] * cv2.dilate(agreed, np.ones((3, 3)))[box]
    total = pieces.sum(axis=0)

    to_centre = np.array([left + columns // 2, top + rows // 2]) - _GROWTH
    corners = np.array([(found.left, found.top) for found in members.values()])
    centres = (corners + to_centre) / [detail.shape[::-1] for detail in details]
    grown_seed = seed._replace(template=total, reach=_reach(centres))
    return grown_seed, {grey: total - piece for grey, piece in zip(members, pieces, strict=True)}


def _reach(centres: np.ndarray) -> Area:
    """Return the area to look in, given the centres found: that of most of them, and as much again around."""
    low, high = np.percentile(centres, [15, 85], axis=0)
    spare = 0.6 * (high - low)
    x0, y0, x1, y1 = np.concatenate([low - spare, high + spare]).clip(0, 1).tolist()
    return x0, y0, x1, y1


def _is_a_line(template: np.ndarray) -> bool:
    """Say whether a template runs all one way, as any straight edge would."""
    down, across = np.gradient(template)
    mixed = np.sum(across * down)
    least, most = np.linalg.eigvalsh([[np.sum(across**2), mixed], [mixed, np.sum(down**2)]])
    return bool(least < _LINE_RATIO * most)


def _is_an_arrangement(seed: Seed) -> bool:
    """Say whether a pattern is large and also wanders, as rows of like things do. A large mark stays put."""
    x0, y0, x1, y1 = seed.reach
    return bool(max(x1 - x0, y1 - y0) >= _WIDE_REACH and seed.template.size > _LARGE * np.prod(seed.size))


def _is_a_texture(seed: Seed, members: dict[GreyPicture, Match], as_good: float) -> bool:
    """Say whether a pattern that wanders matches `as_good` elsewhere in its pictures too."""
    x0, y0, x1, y1 = seed.reach
    if max(x1 - x0, y1 - y0) < _WIDE_REACH:
        return False
    rest = (grey.afresh(_area(seed, grey, found)) for grey, found in list(members.items())[:_COMPARED])
    return bool(np.median([match(seed, grey).score for grey in rest]) >= as_good)


def _is_part_of_the_subject(
    seed: Seed, members: dict[GreyPicture, Match], fine: float, deviations: float
) -> bool:
    """Say whether a pattern is like an eye or a wheel. It matches by `fine`, which is so many `deviations`.

    Such a part agrees from picture to picture more in its coarse shape than in its detail, and so do its
    surroundings. A mark agrees best in its detail, and lies on whatever happens to be there.
    """
    some = list(members)[:_COMPARED]
    shapes = [_coarse_shapes(grey, seed.look) for grey in some]
    pieces = _aligned(shapes, [members[grey] for grey in some], seed.template.shape, _GROWTH)
    agreement, energy = _agreement(pieces), np.square(pieces).mean(axis=0)
    inside = (slice(_GROWTH, -_GROWTH),) * 2
    around = np.ones(energy.shape, bool)
    around[(slice(_GROWTH - _HALO, _HALO - _GROWTH),) * 2] = False
    coarse = agreement[inside].sum() / (energy[inside] + 1e-3).sum()
    surroundings = agreement[around].sum() / (energy[around] + _BLANK_ENERGY).sum()
    like_a_part = coarse - fine + surroundings
    if deviations < _PLAIN_TO_SEE:
        return bool(surroundings > _SIMILAR_SURROUNDINGS or like_a_part > -_LIKE_A_PART)
    return bool(surroundings > _SAME_SURROUNDINGS or (fine < _EXACT and like_a_part > _LIKE_A_PART))


def _coarse_shapes(grey: GreyPicture, look: Look) -> np.ndarray:
    """Return what a picture has at about four times the scale of its detail, at an even contrast."""
    tones = grey.tones(look._replace(tone="grey"))
    shapes = cv2.GaussianBlur(tones, (0, 0), 2) - cv2.blur(tones, (17, 17))
    shapes -= cv2.blur(shapes, (65, 1))
    shapes -= cv2.blur(shapes, (1, 65))
    return shapes / np.sqrt(cv2.blur(shapes * shapes, (33, 33)) + 9)
