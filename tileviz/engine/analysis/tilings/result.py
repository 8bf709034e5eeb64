"""The answer to "which tilings tell the classes apart best?", with all that is said about it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from tileviz.engine.analysis.tilings.estimates import Accuracies, Estimate, Place
from tileviz.engine.analysis.tilings.scoring import Comparison, RankedMask
from tileviz.engine.analysis.video.recordings import BUSY_NOTE
from tileviz.engine.dataset.model import Problem
from tileviz.engine.tiling.chance import Gain
from tileviz.engine.tiling.ranking import Entry, Ranking
from tileviz.engine.wording import sentences

#: A smaller gain is the rounding of float32.
_NO_GAIN = 1e-6
#: This many of the best tilings of each size get an estimate of their accuracy.
_LEADING = 5
#: The caption speaks of groups once they leave less than this share of the samples.
_WORTH_SAYING = 0.95


def gain_text(gain: float, sign: bool = False) -> str:
    """Return a gain to three digits. It belongs in tables and tooltips, and in no caption."""
    if abs(gain) <= _NO_GAIN:
        return "0"
    return np.format_float_positional(gain, precision=3, fractional=False, trim="-", sign=sign)


@dataclass(frozen=True, eq=False)
class TilingResult:
    """The tilings of one or more masks in one ranking.

    `chosen_lam` is the user's λ, or None to derive it from the first mask. `unread` are the files that the
    dataset itself left out. `accuracies` is None until they have been estimated, or if samples are too few.
    """

    masks: tuple[RankedMask, ...]
    chosen_lam: float | None = None
    unread: tuple[Problem, ...] = ()
    accuracies: Accuracies | None = None

    @property
    def comparison(self) -> Comparison:
        return self.masks[0].comparison

    @property
    def classes(self) -> list[str]:
        return self.comparison.classes

    @property
    def softness(self) -> float:
        """The width of the regions' edges, as a share of the frame's side. It is 0 for hard ones."""
        return self.comparison.softness

    @property
    def problems(self) -> tuple[Problem, ...]:
        return self.unread + self.comparison.encoded.problems

    @property
    def searched(self) -> int:
        """How many tilings were scored."""
        return sum(len(ranked.tilings.listing) for ranked in self.masks)

    @property
    def exhaustive(self) -> bool:
        return all(ranked.exhaustive for ranked in self.masks)

    @cached_property
    def lam(self) -> float:
        return self.masks[0].price(self.chosen_lam)

    @cached_property
    def ranking(self) -> Ranking:
        first, *others = (ranked.tilings for ranked in self.masks)
        return Ranking(first, self.lam, others)

    @cached_property
    def leading(self) -> RankedMask:
        """The mask that has the fittest tiling of those that divide the frame."""

        def best_division(ranked: RankedMask) -> tuple[bool, float, int]:
            regions = ranked.gain(self.lam).regions
            fitness = ranked.tilings.best()[regions] - self.lam * regions
            return regions > 1, fitness, -regions

        return max(self.masks, key=best_division)

    @cached_property
    def gain(self) -> Gain:
        """What the fittest division gains over the undivided frame."""
        return self.leading.gain(self.lam)

    def with_leading(self, checked: RankedMask) -> "TilingResult":
        """Return the result with the leading mask's chance level, from `cached.with_chance`."""
        masks = tuple(checked if ranked is self.leading else ranked for ranked in self.masks)
        return replace(self, masks=masks)

    def with_accuracies(self, accuracies: Accuracies | None) -> "TilingResult":
        """Return the result with what `estimates.estimate_accuracies` found for its `places`."""
        return replace(self, accuracies=accuracies)

    @cached_property
    def leaders(self) -> list[Entry]:
        """The best tiling of each size, best first."""
        return self.ranking.leaders()

    @cached_property
    def places(self) -> tuple[Place, ...]:
        """The leaders whose accuracy is worth estimating, in an order that does not depend on λ."""
        divided = [entry for entry in self.leaders if entry.regions > 1]
        return tuple(sorted(Place(entry.mask.name, entry.regions) for entry in divided[:_LEADING]))

    @cached_property
    def _undivided(self) -> float:
        return self.leading.tilings.best()[1]

    def gain_of(self, entry: Entry) -> float:
        """Return what a tiling of this ranking gains over the undivided frame, before λ."""
        return (entry.fitness or 0) + self.lam * entry.regions - self._undivided

    @cached_property
    def _fitness_range(self) -> tuple[float, float]:
        worst = self.ranking[len(self.ranking) - 1]
        return worst.fitness or 0, self.leaders[0].fitness or 0

    def standing(self, entry: Entry) -> float:
        """Return a tiling's fitness on a scale from 0 for the ranking's worst to 1 for its best."""
        worst, best = self._fitness_range
        if best - worst <= _NO_GAIN:
            return 1.0
        return min(max(((entry.fitness or 0) - worst) / (best - worst), 0.0), 1.0)

    def accuracy_of(self, entry: Entry) -> Estimate | None:
        """Return the estimated accuracy of a leading tiling or a level of the pyramid, once it is known."""
        if self.accuracies is None:
            return None
        is_leader = any(leader.tiling == entry.tiling for leader in self.leaders)
        if is_leader and (estimate := self.accuracies.of(Place(entry.mask.name, entry.regions))):
            return estimate
        for side, estimate in self.accuracies.grids.items():
            if entry.regions == side**2 and entry.membership == entry.mask.as_grid(side, side):
                return estimate
        return None

    @property
    def best_accuracy(self) -> Estimate | None:
        """The estimated accuracy of the fittest tiling that divides the frame."""
        if self.accuracies is None:
            return None
        return self.accuracies.of(Place(self.leading.mask.name, self.gain.regions))

    @property
    def verdict(self) -> str:
        """Which tiling is best, and whether it gains more than chance."""
        gain = self.gain
        if gain.gain <= _NO_GAIN:
            return "No tiling beats the undivided frame."
        if self.leaders[0].regions > 1:
            text = f"The best tiling ({gain.regions} regions) beats the undivided frame"
        else:
            text = (
                "The undivided frame ranks first, since regions have a price. "
                f"The best division ({gain.regions} regions) parts the classes further"
            )
        if gain.chance is None:
            return f"{text}."
        if gain.beats_chance:
            return f"{text} by more than chance."
        return f"{text}, but is no better than chance."

    @property
    def accuracy_note(self) -> str:
        """The best tiling's estimated accuracy beside what to compare it with, once it is known."""
        found = self.accuracies
        if found is None:
            return ""
        others = (
            f"{found.undivided} undivided, {found.pyramid} with the pyramid "
            f"and {found.guessing:.0f}% by guessing"
        )
        if self.gain.gain <= _NO_GAIN or self.best_accuracy is None:
            return f"The estimated accuracy (and 95% interval) is {others}."
        doubt = ", which guessing could reach by luck" if self.best_accuracy.low <= found.guessing else ""
        return f"Its estimated accuracy (and 95% interval) is {self.best_accuracy}{doubt}, against {others}."

    @property
    def caveats(self) -> list[str]:
        """What a reader must know before the verdict, as sentences."""
        comparison = self.comparison
        notes = []
        if comparison.unlabelled:
            notes.append(BUSY_NOTE)
        if comparison.encoded.provisional:
            notes.append(
                f"Provisional, from {len(comparison.ready):,} of {len(comparison.samples):,} samples."
            )
        if comparison.target:
            notes.append(f"“{comparison.target}” against the rest.")
        if not self.exhaustive:
            notes.append("The tilings are too many to list, so these are the best found by search.")
        if not self.leading.can_measure_chance:
            notes.append("The gain is not checked against chance.")
        return notes

    @property
    def groups_note(self) -> str:
        """How many samples are left once each group counts as one, if that is markedly fewer."""
        samples = self.comparison.ready
        independent = self.leading.independent
        if independent is None or independent >= _WORTH_SAYING * len(samples):
            return ""
        if all(sample.interval for sample in samples):
            return f"The {len(samples):,} windows count as {independent:,}, since neighbours are alike."
        cause = "groups and near-copies" if any(sample.group for sample in samples) else "near-copies"
        noun = "samples" if any(sample.frames for sample in samples) else "pictures"
        return f"The {len(samples):,} {noun} count as {independent:,}, because of {cause}."

    @property
    def caption(self) -> str:
        return sentences(*self.caveats, self.verdict, self.accuracy_note, self.groups_note)


def accuracy_record(result: TilingResult) -> dict[str, Any] | None:
    """Return the estimated accuracies for JSON and for Python. docs/reference.md lists the keys."""
    found = result.accuracies
    if found is None:
        return None
    record: dict[str, Any] = {}
    estimates = {"best": result.best_accuracy, "undivided": found.undivided, "pyramid": found.pyramid}
    for name, estimate in estimates.items():
        record[name], record[f"{name}_low"], record[f"{name}_high"] = estimate or (None, None, None)
    return record | {"guessing": found.guessing, "trained_on": found.trained_on}
