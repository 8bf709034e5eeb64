"""What an experiment has found so far."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from tileviz.engine.dataset.model import Problem, Sample
from tileviz.engine.evaluation.metrics import METRICS, Scored
from tileviz.engine.tiling.notation import Tiling


@dataclass(frozen=True, eq=False)
class Outcome:
    """One method on one split. `name` is stable, for scripts. `places` say where it lies on the plots."""

    name: str
    title: str
    section: str
    scored: Scored
    tilings: tuple[Tiling, ...] = ()
    places: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Run:
    """One split. `truth` is (test samples, classes)."""

    test: tuple[Sample, ...]
    truth: np.ndarray
    outcomes: tuple[Outcome, ...] = ()


@dataclass(frozen=True, eq=False)
class MethodResult:
    """One method over the splits that have reached it."""

    runs: tuple[Run, ...]
    outcomes: tuple[Outcome, ...]

    @property
    def first(self) -> Outcome:
        return self.outcomes[0]

    def value(self, metric: str) -> tuple[float, float]:
        """The mean and the standard deviation over splits, which is NaN for one split."""
        values = [o.scored.values[metric] for o in self.outcomes if metric in o.scored.values] or [np.nan]
        return float(np.mean(values)), float(np.std(values, ddof=1)) if len(values) > 1 else np.nan

    def place(self, axis: str) -> float:
        return float(np.mean([outcome.places[axis] for outcome in self.outcomes]))

    @property
    def precisions(self) -> np.ndarray:
        """Each class's mean AP."""
        return (
            np.ma.masked_invalid([outcome.scored.precisions for outcome in self.outcomes])
            .mean(axis=0)
            .filled(np.nan)
        )


@dataclass(frozen=True, eq=False)
class Report:
    """`planned` is the number of splits. `fitness` names the function that ranked the tilings."""

    study: str
    description: str
    classes: tuple[str, ...]
    fitness: str
    planned: int
    runs: tuple[Run, ...] = ()
    problems: tuple[Problem, ...] = ()
    finished: bool = False

    @cached_property
    def results(self) -> dict[str, MethodResult]:
        found: dict[str, list[tuple[Run, Outcome]]] = {}
        for run in self.runs:
            for outcome in run.outcomes:
                found.setdefault(outcome.name, []).append((run, outcome))
        return {name: MethodResult(*zip(*pairs, strict=True)) for name, pairs in found.items()}

    @cached_property
    def metrics(self) -> list[str]:
        """Those worth showing: VOC's where samples have several classes."""
        seen = {name for result in self.results.values() for name in result.first.scored.values}
        return [name for name in METRICS if name in seen and (name != "voc_map" or "multi_map" in seen)]

    def section(self, name: str) -> list[MethodResult]:
        return [result for result in self.results.values() if result.first.section == name]

    def correlation(self, section: str, fitness: str) -> float:
        """Pearson's r between that fitness and the true MAP: the mean of each split's own, or NaN."""
        found = []
        for run in self.runs:
            points = np.array(
                [(o.places[fitness], o.scored.values["map"]) for o in run.outcomes if o.section == section]
            )
            if len(points) > 2 and points.std(axis=0).min() > 1e-9:
                found.append(np.corrcoef(points.T)[0, 1])
        return float(np.mean(found)) if found else np.nan
