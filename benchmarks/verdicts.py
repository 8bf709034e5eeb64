"""Do the verdicts of Tilings hold?

python benchmarks/verdicts.py chance [MASK TRIALS DATA…]   How often random labels claim a layout
python benchmarks/verdicts.py accuracy [DATA…]             The estimated accuracy against Evaluate's
python benchmarks/verdicts.py fitness [DATA…]              `joint` against `weighted`, by the true MAP
"""

from common import data, header, row  # isort: skip

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.tilings.cached import with_chance, with_softness
from tileviz.engine.analysis.tilings.estimates import Place, estimate_accuracies
from tileviz.engine.analysis.tilings.find import rank_masks
from tileviz.engine.analysis.tilings.result import TilingResult
from tileviz.engine.analysis.tilings.scoring import Comparison, listing_or_none, rank_mask
from tileviz.engine.analysis.words import find_words, vocabulary_for
from tileviz.engine.dataset.model import Sample
from tileviz.engine.dataset.splits import random_split
from tileviz.engine.features.copies.groups import regrouped
from tileviz.engine.features.encoding import encode_samples
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.progress import QUIET
from tileviz.engine.studies.trial import Trial
from tileviz.engine.tiling.edges import HARD
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.notation import Tiling

DATA = ("scene15", "caltech20", "xray")
#: Each trial of chance has this many pictures, or a third as many scenes in bursts of three.
PICTURES = 60
BURST = 3
SCENES = 90
#: The pictures of a class that the estimate is given. It learns from nine tenths of them.
SIZES = {"scene15": (20, 100), "caltech20": (20, 30), "xray": (20, 80)}
TRAINING_SIZES = {"scene15": (20, 100), "caltech20": (20,), "xray": (20, 60)}
MOST_TESTED = 1500
MASK = parse_mask("rectangle:4x4")


def write_bursts(samples: list[Sample], folder: Path) -> list[Sample]:
    """Return three shots of each picture, each a little cropped and recompressed. No group says so."""
    random = np.random.default_rng(0)
    for scene, sample in enumerate(samples):
        picture = Image.open(sample.path).convert("RGB")
        for shot in range(BURST):
            left, top, right, bottom = random.uniform(0, 0.015, 4) * (*picture.size, *picture.size)
            cropped = picture.crop((left, top, picture.width - right, picture.height - bottom))
            cropped.save(folder / f"{scene:03}-{shot}.jpg", quality=int(random.integers(75, 95)))
    return sorted(open_dataset(folder).samples, key=lambda sample: sample.id)


def at_random(shots: list[Sample], burst: int, random: np.random.Generator) -> tuple[Sample, ...]:
    """Return some scenes, each with `burst` of its shots, in two classes at random."""
    scenes = random.choice(len(shots) // BURST, PICTURES // burst, replace=False)
    return tuple(
        replace(shots[BURST * scene + shot], labels=("ab"[place % 2],))
        for place, scene in enumerate(scenes)
        for shot in range(burst)
    )


def chance(mask_name: str = "rectangle:3x4", trials: str = "50", *names: str) -> None:
    header("Data", "Mask", "Bursts", "Claim a layout", "Mean accuracy", "Interval excludes 50%")
    mask = parse_mask(mask_name)
    listing = listing_or_none(mask)
    for name in names or DATA:
        inputs = Inputs(open_dataset(data(name)))
        samples = inputs.dataset.samples
        random = np.random.default_rng(0)
        with tempfile.TemporaryDirectory() as folder:
            scenes = [samples[place] for place in random.choice(len(samples), SCENES, replace=False)]
            shots = write_bursts(scenes, Path(folder))
            words = encode_samples(shots, vocabulary_for(inputs, samples))
            for burst in (1, BURST):
                claims = 0
                estimates = []
                for _ in range(int(trials)):
                    comparison = Comparison(words, at_random(shots, burst, random), edges="soft")
                    ranked = rank_mask(with_softness(comparison), mask, listing)
                    result = TilingResult((with_chance(ranked),))
                    claims += bool(result.gain.beats_chance)
                    found = estimate_accuracies([ranked], [Place(mask.name, result.gain.regions)])
                    estimates.append(result.with_accuracies(found).best_accuracy)
                values, lows, highs = np.transpose(estimates)
                outside = ((lows > 50) | (highs < 50)).sum()
                cells = (f"{claims} of {trials}", f"{values.mean():.1f} ± {values.std():.1f}", outside)
                row(name, mask.name, "Yes" if burst > 1 else "No", *cells)


def trial_on(inputs: Inputs, train: list[Sample], test: list[Sample]) -> Trial:
    """Return a split as Evaluate would test it, but with the dataset's one vocabulary."""
    samples = inputs.dataset.samples
    words = find_words(inputs, samples, vocabulary_for(inputs, samples))
    tested = test[:: len(test) // MOST_TESTED + 1]
    return Trial(inputs, words, tuple(train), tuple(tested), "pictures", tuple(inputs.dataset.classes))


def embedded(trial: Trial, membership: tuple[int, ...], softness: float) -> np.ndarray:
    return trial.machine.embed(trial.pooler(softness)(Tiling(MASK.name, membership), QUIET), QUIET)


def accuracy(*names: str) -> None:
    header("Data", "Trained on", "Best tiling", "Undivided", "Pyramid")
    for name in names or DATA:
        inputs = Inputs(open_dataset(data(name)))
        samples = regrouped(inputs.dataset.samples)
        for size in SIZES[name]:
            seeds = range(1 if size * len(inputs.dataset.classes) > 1000 else 3)
            figures = np.mean([_estimated_and_true(inputs, samples, size, seed) for seed in seeds], axis=0)
            cells = [f"{ours:.1f} ({low:.0f}–{high:.0f}) and {true:.1f}" for ours, low, high, true in figures]
            row(name, f"{round(0.9 * size)} a class", *cells)


def _estimated_and_true(inputs: Inputs, samples: tuple[Sample, ...], size: int, seed: int) -> list[tuple]:
    """Return each estimate and its interval, with the accuracy of Evaluate's SVMs on other pictures."""
    given, test = random_split(samples, seed, size)
    train, _ = random_split(given, seed, round(0.9 * size))
    trial = trial_on(inputs, train, test)
    result = TilingResult(
        rank_masks(Comparison(trial.encoded, tuple(given), edges="soft"), [MASK.name], None)
    )
    found = estimate_accuracies(result.masks, [Place(MASK.name, result.gain.regions)])
    best = next(entry for entry in result.leaders if entry.regions > 1)

    whole, halves, quarters = (embedded(trial, MASK.as_grid(side, side), HARD) for side in (1, 2, 4))
    embeddings = (
        embedded(trial, best.membership, result.softness),
        whole,
        (whole + halves + 2 * quarters) / 4,
    )
    estimates = (result.with_accuracies(found).best_accuracy, found.undivided, found.pyramid)
    return [
        (*estimate, trial.tested(embedding, QUIET).values["accuracy"])
        for estimate, embedding in zip(estimates, embeddings, strict=True)
    ]


def fitness(*names: str) -> None:
    """Each cell gives Pearson's r and then, for the winner, the MAP that it gives up and its regions."""
    header("Data", "Trained on", "Tilings", "Best MAP", "weighted", "joint")
    listing = listing_or_none(MASK)
    random = np.random.default_rng(0)
    drawn = {
        tuple(listing.membership(random.choice(group)).tolist())
        for group in listing.groups.values()
        for _ in range(2)
    }
    for name in names or DATA:
        inputs = Inputs(open_dataset(data(name)))
        for size in TRAINING_SIZES[name]:
            trial = trial_on(inputs, *random_split(regrouped(inputs.dataset.samples), 0, size))
            softness = trial.softness(QUIET)
            rankings = [
                rank_mask(trial.comparison(each, softness), MASK, listing).ranking()
                for each in ("weighted", "joint")
            ]
            tried = drawn | {ranking[0].membership for ranking in rankings}
            maps = {
                kappa: trial.tested(embedded(trial, kappa, softness), QUIET).values["map"] for kappa in tried
            }
            best = max(maps.values())
            cells = []
            for ranking in rankings:
                pairs = [(ranking.find(kappa).fitness, maps[kappa]) for kappa in drawn]
                r = np.corrcoef(pairs, rowvar=False)[0, 1]
                cells.append(f"{r:.2f} ({best - maps[ranking[0].membership]:.1f}, {ranking[0].regions})")
            row(name, f"{size} a class", len(tried), f"{best:.1f}", *cells)


if __name__ == "__main__":
    step, *arguments = sys.argv[1:]
    {"chance": chance, "accuracy": accuracy, "fitness": fitness}[step](*arguments)
