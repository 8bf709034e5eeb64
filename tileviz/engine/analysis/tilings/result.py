"""The answer to "which tilings tell the classes apart best?", with all that is said about it."""

from dataclasses import dataclass, replace
from functools import cached_property

from tileviz.engine.analysis.tilings.scoring import Comparison, RankedMask
from tileviz.engine.analysis.video.recordings import BUSY_NOTE
from tileviz.engine.dataset.model import Problem
from tileviz.engine.tiling.chance import Gain
from tileviz.engine.tiling.ranking import Ranking
from tileviz.engine.wording import sentences

#: A smaller gain is the rounding of float32.
_NO_GAIN = 1e-6


@dataclass(frozen=True, eq=False)
class TilingResult:
    """The tilings of one or more masks in one ranking.

    `chosen_lam` is the user's λ, or None to derive it from the first mask. `unread` are the files that the
    dataset itself left out.
    """

    masks: tuple[RankedMask, ...]
    chosen_lam: float | None = None
    unread: tuple[Problem, ...] = ()

    @property
    def comparison(self) -> Comparison:
        return self.masks[0].comparison

    @property
    def classes(self) -> list[str]:
        return self.comparison.classes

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

    @property
    def verdict(self) -> str:
        """What the best tiling gains, and whether that is more than chance."""
        gain = self.gain
        if gain.gain <= _NO_GAIN:
            return "No tiling beats the undivided frame."
        if self.ranking[0].regions > 1:
            text = f"The best tiling ({gain.regions} regions) gains {gain.gain:.3g} over the undivided frame"
        else:
            text = (
                "The undivided frame ranks first. "
                f"The best division ({gain.regions} regions) gains {gain.gain:.3g} over it"
            )
        if gain.chance is None:
            return f"{text}."
        judgement = "more than chance" if gain.beats_chance else "no better than chance"
        return f"{text}: {judgement} ({gain.chance:.2g} on randomly shifted pictures)."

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
    def caption(self) -> str:
        return sentences(*self.caveats, self.verdict)
