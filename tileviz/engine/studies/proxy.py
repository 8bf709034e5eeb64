"""Does fitness predict the true MAP, and how much does λ matter? (The tiling paper's Figures 6 and 7.)"""

from collections.abc import Iterator, Sequence

import numpy as np

from tileviz.engine.analysis.tilings.scoring import RankedMask, listing_or_none, rank_mask
from tileviz.engine.evaluation.metrics import Scored
from tileviz.engine.progress import Progress
from tileviz.engine.studies.report import Outcome
from tileviz.engine.studies.trial import Trial
from tileviz.engine.tiling.families import DEFAULT_MASK, parse_mask
from tileviz.engine.tiling.fitness import FITNESS
from tileviz.engine.tiling.listing import Listing, list_tilings
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.tiling.ranking import Ranking

# The report's sections.
SAMPLE = "A sample of tilings"
EQUAL = "Equal 3×3 tilings"
LAMBDA = "Fittest at each λ"
#: The sample has this many tilings for each number of regions.
_EACH_SIZE = 2
#: The fittest tiling is tested at these multiples of the default λ.
_LAMBDA_FACTORS = (0, 0.25, 0.5, 1, 2, 4, 8, 16)


def check_fitness(trial: Trial, progress: Progress) -> Iterator[Outcome]:
    """Test a sample of tilings, the fittest at each λ, and the paper's equal tilings of a 3×3 mask.

    The first two are of the user's mask, or of the default one if its tilings are too many to list.
    """
    study = _FitnessStudy(trial, progress)
    listing = listing_or_none(parse_mask(trial.inputs.tiling.mask), progress)
    if listing is None:
        listing = list_tilings(parse_mask(DEFAULT_MASK))
    rankings = study.rankings(listing)
    yield from study.against_fitness(SAMPLE, "sample", _sample_of_each_size(listing), rankings)
    yield from study.at_each_lambda(rankings[trial.inputs.fitness])

    papers_mask = parse_mask("rectangle:3x3")
    equal = list(list_tilings(papers_mask, equal=True).memberships())
    yield from study.against_fitness(EQUAL, "equal", equal, study.rankings(list_tilings(papers_mask)))


def _sample_of_each_size(listing: Listing) -> list[np.ndarray]:
    """Return the memberships of a seeded sample of tilings, with as many of each number of regions.

    If they were drawn evenly from all tilings, nearly every one would be of middle size.
    """
    random = np.random.default_rng(0)
    memberships: list[np.ndarray] = []
    for same_size in listing.groups.values():
        drawn = random.choice(len(same_size), min(_EACH_SIZE, len(same_size)), replace=False)
        memberships.extend(listing.membership(same_size[drawn]))
    return memberships


class _FitnessStudy:
    """The steps of the study on one split. A tiling that several steps meet is tested only once."""

    def __init__(self, trial: Trial, progress: Progress) -> None:
        self._trial = trial
        self._progress = progress
        self._softness = trial.softness(progress)
        self._pooled = trial.pooler(self._softness)
        self._tested: dict[Tiling, Scored] = {}

    def rankings(self, listing: Listing) -> dict[str, RankedMask]:
        """Return the listed tilings as each fitness function ranks them, by that function's name."""
        comparisons = (self._trial.comparison(fitness, self._softness) for fitness in FITNESS)
        return {
            comparison.fitness: rank_mask(comparison, listing.mask, listing, None, self._progress)
            for comparison in comparisons
        }

    def against_fitness(
        self, section: str, prefix: str, memberships: Sequence[np.ndarray], rankings: dict[str, RankedMask]
    ) -> Iterator[Outcome]:
        """Test each tiling, and place it by every fitness function, each at its own default λ.

        Its "divergence" is the user's fitness function before the price of its regions is taken off.
        """
        users_fitness = self._trial.inputs.fitness
        price = rankings[users_fitness].default_lambda
        stage = f"Testing: {section.lower()}"
        for number, membership in enumerate(self._progress.track(stage, memberships), 1):
            entries = {
                fitness: ranked.unranked(tuple(membership.tolist()), ranked.default_lambda)
                for fitness, ranked in rankings.items()
            }
            places = {fitness: entry.fitness or 0 for fitness, entry in entries.items()}
            entry = entries[users_fitness]
            places["divergence"] = places[users_fitness] + entry.regions * price
            places["softness"] = self._softness
            scored = self._scored(entry.tiling)
            yield Outcome(f"{prefix}-{number}", f"Tiling {number}", section, scored, (entry.tiling,), places)

    def at_each_lambda(self, ranked: RankedMask) -> Iterator[Outcome]:
        """Test the tiling that is fittest at each multiple of the default λ."""
        for factor in self._progress.track("Testing each λ", _LAMBDA_FACTORS):
            lam = factor * ranked.default_lambda
            fittest = Ranking(ranked.tilings, lam)[0].tiling
            yield Outcome(
                name=f"lambda-{factor:g}",
                title=f"{factor:g}× the default λ",
                section=LAMBDA,
                scored=self._scored(fittest),
                tilings=(fittest,),
                places={"lambda": lam, "factor": factor, "softness": self._softness},
            )

    def _scored(self, tiling: Tiling) -> Scored:
        if tiling not in self._tested:
            embedding = self._trial.machine.embed(self._pooled(tiling, self._progress), self._progress)
            self._tested[tiling] = self._trial.tested(embedding, self._progress)
        return self._tested[tiling]
