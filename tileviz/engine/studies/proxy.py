"""Does fitness predict the true MAP, and how much does λ matter? (The tiling paper's Figures 6 and 7.)"""

from collections.abc import Iterator
from functools import cache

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

SAMPLE, EQUAL, LAMBDA = "A sample of tilings", "Equal 3×3 tilings", "Fittest at each λ"
_EACH_SIZE = 2
#: Multiples of the default λ.
_PRICES = (0, 0.25, 0.5, 1, 2, 4, 8, 16)


def _by_size(listing: Listing) -> list[np.ndarray]:
    """A seeded sample. Drawn evenly from all tilings, nearly every one would be of middle size."""
    random = np.random.default_rng(0)
    return [
        kappa
        for group in listing.groups.values()
        for kappa in listing.membership(
            group[random.choice(len(group), min(_EACH_SIZE, len(group)), replace=False)]
        )
    ]


def check_fitness(trial: Trial, progress: Progress) -> Iterator[Outcome]:
    """On the user's mask if its tilings can be listed. Each fitness function has its own default λ."""

    @cache
    def tested(tiling: Tiling) -> Scored:
        return trial.tested(trial.embedded(tiling, progress), progress)

    def ranked(listing: Listing) -> dict[str, RankedMask]:
        return {
            name: rank_mask(trial.comparison(name), listing.mask, listing, None, progress) for name in FITNESS
        }

    def points(
        section: str, prefix: str, kappas: list[np.ndarray], rankings: dict[str, RankedMask]
    ) -> Iterator[Outcome]:
        for number, kappa in enumerate(progress.track(f"Testing: {section.lower()}", kappas), 1):
            entries = {
                name: r.unranked(tuple(kappa.tolist()), r.default_lambda) for name, r in rankings.items()
            }
            entry, places = entries[own], {name: entry.fitness or 0 for name, entry in entries.items()}
            places["divergence"] = places[own] + entry.regions * rankings[own].default_lambda
            yield Outcome(
                f"{prefix}-{number}",
                f"Tiling {number}",
                section,
                tested(entry.tiling),
                (entry.tiling,),
                places,
            )

    own = trial.inputs.fitness
    listing = listing_or_none(parse_mask(trial.inputs.tiling.mask), progress) or list_tilings(
        parse_mask(DEFAULT_MASK)
    )
    rankings = ranked(listing)
    yield from points(SAMPLE, "sample", _by_size(listing), rankings)
    for factor in progress.track("Testing each λ", _PRICES):
        lam = factor * rankings[own].default_lambda
        tiling = Ranking(rankings[own].tilings, lam)[0].tiling
        yield Outcome(
            f"lambda-{factor:g}",
            f"{factor:g}× the default λ",
            LAMBDA,
            tested(tiling),
            (tiling,),
            {"lambda": lam, "factor": factor},
        )
    small = parse_mask("rectangle:3x3")
    yield from points(
        EQUAL, "equal", list(list_tilings(small, equal=True).memberships()), ranked(list_tilings(small))
    )
