"""Class colours, chosen so that classes in one picture look unlike, also to colour-blind viewers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations

import numpy as np

from tileviz.engine.dataset.model import Sample

#: Okabe and Ito's colour-blind-safe set, and then each time the colour that is furthest from all before it.
#: No set is safe past about ten, which is why a class's name always stands beside its colour.
CLASS_COLOURS = (
    *("#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#f0e442", "#0072b2", "#d55e00"),
    *("#882255", "#77ffff", "#4400dd", "#9955ff", "#665500", "#99cc99"),
    *("#bb0088", "#995555", "#8888dd", "#7700aa", "#ffbbcc", "#aaffaa"),
    *("#bb33cc", "#55ddff", "#99aa66", "#bb0000", "#66dd66"),
)

#: How linear RGB looks to viewers who lack red, green and blue cones (Machado, Oliveira and Fernandes, 2009).
_COLOUR_BLINDNESS = (
    ((0.152286, 1.052583, -0.204868), (0.114503, 0.786281, 0.099216), (-0.003882, -0.048116, 1.051998)),
    ((0.367322, 0.860646, -0.227968), (0.280085, 0.672501, 0.047413), (-0.011820, 0.042940, 0.968881)),
    ((1.255528, -0.076749, -0.178779), (-0.078411, 0.930809, 0.147602), (0.004733, 0.691367, 0.303900)),
)
#: The two steps from linear RGB to Ottosson's Oklab, a space in which equal distances look about equal.
_TO_CONES = ((0.412221, 0.536333, 0.051446), (0.211903, 0.680700, 0.107397), (0.088302, 0.281719, 0.629979))
_TO_OKLAB = (
    (0.210454, 0.793618, -0.004072),
    (1.977998, -2.428592, 0.450594),
    (0.025904, 0.782772, -0.808676),
)
#: Distances are scaled so that black is 100 from white, and about 2 can just be seen.
#: Colours are far enough apart at these: for full colour vision, and for each kind of colour blindness.
_FAR_ENOUGH = np.array([22, 15, 15, 15])
#: A tint takes much of its lightness from the picture, so with full colour vision that counts for less.
_LIGHTNESS_WEIGHT = 0.5
#: Any two classes may be found in one picture. That counts for this much, where one labelled picture is 1.
_MAY_MEET = 0.01
#: The first colours read best over a picture, so a later one must be clearly further apart to be taken.
_BRIGHT = 7
_LATER_COST = 1e-4
_ROUNDS = 8
#: More new classes than this are coloured in one pass, with no swaps.
_MOST_SWAPPED = 100


def _appearances(colours: Sequence[str]) -> np.ndarray:
    """Return colours such as "#e69f00" in Oklab, for each kind of vision: (visions, colours, 3)."""
    rgb = np.array([list(bytes.fromhex(colour[1:])) for colour in colours]) / 255
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    seen = np.array([linear, *(linear @ np.transpose(vision) for vision in _COLOUR_BLINDNESS)]).clip(0, 1)
    return 100 * np.cbrt(seen @ np.transpose(_TO_CONES)) @ np.transpose(_TO_OKLAB)


def _likeness(colours: Sequence[str], others: Sequence[str]) -> np.ndarray:
    """Return how alike each pair is to whoever sees it worst: 0 if far enough apart, 1 if the same."""
    differences = _appearances(colours)[:, :, None] - _appearances(others)[:, None]
    differences[0, ..., 0] *= _LIGHTNESS_WEIGHT
    distances = np.linalg.norm(differences, axis=-1)
    separation = (distances / _FAR_ENOUGH[:, None, None]).min(axis=0)
    return (1 - separation).clip(0) ** 6  # So that one close pair costs more than many fair ones.


def _companions(samples: Iterable[Sample]) -> dict[str, Counter[str]]:
    """Return, for each class, in how many samples it meets each other class."""
    met: dict[str, Counter[str]] = defaultdict(Counter)
    for classes, count in Counter(sample.all_classes for sample in samples).items():
        for name, other in permutations(classes, 2):
            met[name][other] += count
    return met


def with_colours(
    colours: Mapping[str, str], names: Iterable[str], samples: Iterable[Sample] = ()
) -> dict[str, str]:
    """Return `colours`, unchanged, with one for each new name. No colour comes twice while any is free.

    Classes that are together in one of the `samples` are kept furthest apart.
    """
    new = [name for name in dict.fromkeys(names) if name not in colours]
    if not new:
        return dict(colours)
    met = _companions(samples)
    palette = list(dict.fromkeys([*CLASS_COLOURS, *colours.values()]))
    likeness = _likeness(CLASS_COLOURS, palette)
    chosen = {name: palette.index(colour) for name, colour in colours.items()}
    uses = np.bincount(np.array(list(chosen.values()), int), minlength=len(palette))

    for name in sorted(new, key=lambda name: -len(met[name])):
        neighbours = _MAY_MEET * uses
        for other in met[name].keys() & chosen.keys():
            neighbours[chosen[other]] += 1
        is_free = uses[: len(CLASS_COLOURS)] == 0
        costs = likeness @ neighbours + _LATER_COST * (np.arange(len(CLASS_COLOURS)) >= _BRIGHT)
        chosen[name] = int(np.where(is_free | ~is_free.any(), costs.round(9), np.inf).argmin())
        uses[chosen[name]] += 1

    if len(new) <= _MOST_SWAPPED and any(met.values()):
        chosen = _with_swaps(chosen, new, met, _likeness(palette, palette))
    return {**colours, **{name: palette[chosen[name]] for name in new}}


def _with_swaps(
    chosen: dict[str, int], movable: Sequence[str], met: Mapping[str, Counter[str]], likeness: np.ndarray
) -> dict[str, int]:
    """Let pairs of `movable` classes swap their colours, for as long as that parts classes that meet."""
    names = list(chosen)
    numbers = np.array(list(chosen.values()))
    weights = np.log2(1 + np.array([[met[name][other] for other in names] for name in names]))
    places = np.array([names.index(name) for name in movable])
    for _ in range(_ROUNDS * len(places)):
        alike = likeness[np.ix_(numbers, numbers)]
        # What each class (row) would cost in the colour of each class (column).
        costs = weights @ alike
        change = costs - costs.diagonal()[:, None] - weights * (1 - alike)
        savings = -(change + change.T)[np.ix_(places, places)]
        if savings.max() < 1e-9:
            break
        pair = places[list(np.unravel_index(savings.argmax(), savings.shape))]
        numbers[pair] = numbers[pair[::-1]]
    return dict(zip(names, numbers.tolist(), strict=True))
