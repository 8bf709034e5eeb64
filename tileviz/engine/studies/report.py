"""What an experiment has found so far."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tileviz.engine.dataset.model import Problem, Sample
from tileviz.engine.evaluation.metrics import METRICS, Scored
from tileviz.engine.tiling.edges import HARD
from tileviz.engine.tiling.notation import Tiling

#: Values with a smaller standard deviation than this count as all the same.
_NO_SPREAD = 1e-9


@dataclass(frozen=True, eq=False)
class Outcome:
    """How one method did on one split.

    `name` is stable, for scripts, and `title` is for people. `section` is the part of the report that it
    belongs to. `tilings` are those that the method used. `places` say where it lies on the charts' axes.
    """

    name: str
    title: str
    section: str
    scored: Scored
    tilings: tuple[Tiling, ...] = ()
    places: Mapping[str, float] = field(default_factory=dict)

    @property
    def softness(self) -> float:
        """The width of its tilings' edges, which is 0 for hard ones."""
        return self.places.get("softness", HARD)

    @property
    def regions(self) -> int:
        """The size of the method: how many histograms describe a sample, over all its tilings."""
        return sum(max(tiling.membership) + 1 for tiling in self.tilings)


class Failure(NamedTuple):
    """A method whose solver failed on one split, which a study yields in place of its outcome."""

    title: str
    reason: str


@dataclass(frozen=True, eq=False)
class Run:
    """One split's test samples, and the outcomes on them so far. `truth` is (test samples, classes)."""

    test: tuple[Sample, ...]
    truth: np.ndarray
    outcomes: tuple[Outcome, ...] = ()


@dataclass(frozen=True, eq=False)
class MethodResult:
    """How one method did over the splits that have reached it, with an outcome for each of `runs`."""

    runs: tuple[Run, ...]
    outcomes: tuple[Outcome, ...]

    @property
    def first(self) -> Outcome:
        """The first split's outcome, whose name, title and section all the others share."""
        return self.outcomes[0]

    def value(self, metric: str) -> tuple[float, float]:
        """Return a metric's mean and its standard deviation over splits. What cannot be known is NaN."""
        by_split = [outcome.scored.values for outcome in self.outcomes]
        values = [measured[metric] for measured in by_split if metric in measured]
        mean = float(np.mean(values)) if values else np.nan
        spread = float(np.std(values, ddof=1)) if len(values) > 1 else np.nan
        return mean, spread

    @property
    def size(self) -> str:
        """The method's number of regions, as in "21", or "4–7" if the splits differ."""
        sizes = [outcome.regions for outcome in self.outcomes]
        return str(sizes[0]) if len(set(sizes)) == 1 else f"{min(sizes)}–{max(sizes)}"

    def place(self, axis: str) -> float:
        """Return the method's mean place on a chart's axis."""
        return float(np.mean([outcome.places[axis] for outcome in self.outcomes]))

    @property
    def precisions(self) -> np.ndarray:
        """Each class's average precision, as a mean over the splits that tested the class."""
        by_split = np.ma.masked_invalid([outcome.scored.precisions for outcome in self.outcomes])
        return by_split.mean(axis=0).filled(np.nan)


@dataclass(frozen=True, eq=False)
class Report:
    """A study's findings, which grow as it runs.

    `description` gives the protocol in words. `fitness` names the function that ranked the tilings.
    `planned` is the number of splits, and `runs` are those that have begun. `problems` say which files and
    rows were left out, and why. Those rows are also in `failures`. `leak` is a warning if some test
    samples have a near-copy or a group in training.
    """

    study: str
    description: str
    classes: tuple[str, ...]
    fitness: str
    planned: int
    runs: tuple[Run, ...] = ()
    problems: tuple[Problem, ...] = ()
    finished: bool = False
    failures: tuple[Failure, ...] = ()
    leak: str = ""

    def with_problems(self, problems: Iterable[Problem]) -> "Report":
        """Return the report with these problems added. One that several splits meet is listed once."""
        return replace(self, problems=tuple(dict.fromkeys([*self.problems, *problems])))

    def with_failure(self, failure: Failure, split: int) -> "Report":
        """Return the report with a row's failure on a split at the head of its problems, where it is seen."""
        problem = Problem(
            failure.title, f"This row failed on split {split} of {self.planned}. {failure.reason}"
        )
        return replace(self, problems=(problem, *self.problems), failures=(*self.failures, failure))

    @property
    def failure_note(self) -> str:
        """A sentence or two on the rows that failed, with the first one's reason. It is empty if none did."""
        if not self.failures:
            return ""
        titles = dict.fromkeys(failure.title for failure in self.failures)
        return f"{', '.join(titles)} failed. {self.failures[0].reason}"

    @cached_property
    def results(self) -> dict[str, MethodResult]:
        """Each method's result by its name, in the order in which they were tested."""
        runs = defaultdict(list)
        outcomes = defaultdict(list)
        for run in self.runs:
            for outcome in run.outcomes:
                runs[outcome.name].append(run)
                outcomes[outcome.name].append(outcome)
        return {name: MethodResult(tuple(runs[name]), tuple(outcomes[name])) for name in outcomes}

    @cached_property
    def metrics(self) -> list[str]:
        """The metrics that are worth showing. VOC's MAP is one only where samples have several classes."""
        measured: set[str] = set()
        for result in self.results.values():
            measured.update(result.first.scored.values)
        if "multi_map" not in measured:
            measured.discard("voc_map")
        return [name for name in METRICS if name in measured]

    def section(self, name: str) -> list[MethodResult]:
        """Return the results in one section of the report."""
        return [result for result in self.results.values() if result.first.section == name]

    def correlation(self, section: str, fitness: str) -> float:
        """Return Pearson's r between a fitness and the true MAP, over the tilings of a section.

        It is the mean of each split's own r, or NaN if no split has enough tilings that differ.
        """
        by_split = []
        for run in self.runs:
            outcomes = [outcome for outcome in run.outcomes if outcome.section == section]
            fitnesses = [outcome.places[fitness] for outcome in outcomes]
            true_maps = [outcome.scored.values["map"] for outcome in outcomes]
            if len(outcomes) > 2 and min(np.std(fitnesses), np.std(true_maps)) > _NO_SPREAD:
                by_split.append(np.corrcoef(fitnesses, true_maps)[0, 1])
        return float(np.mean(by_split)) if by_split else np.nan
