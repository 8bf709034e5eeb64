"""Fitness against SVMs for speed (the tiling paper's Table 7), and one split of the comparison."""

from common import data, header, in_turns, row, timed  # isort: skip

import os
import resource
import subprocess
import sys
import tempfile
from dataclasses import replace

from tileviz.engine.analysis.tilings.scoring import rank_mask
from tileviz.engine.progress import QUIET
from tileviz.engine.project.opening import open_document
from tileviz.engine.settings import EvaluationSettings
from tileviz.engine.studies.running import plan_study, prepare_trial
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.fitness import FITNESS
from tileviz.engine.tiling.listing import list_tilings
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.tiling.ranking import SortedTilings


def main() -> None:
    document = replace(open_document(data("scene15")), evaluation=EvaluationSettings(per_class=100))
    mask = parse_mask("rectangle:3x3")
    trial = prepare_trial(
        document.inputs, plan_study(document.inputs).splits[0], tuple(document.dataset.classes)
    )
    softness = trial.softness(QUIET)
    [(whole, ranked)] = in_turns(
        2, lambda: rank_mask(trial.comparison("weighted", softness), mask, list_tilings(mask))
    )

    def rank() -> SortedTilings:
        listing = list_tilings(mask)
        return SortedTilings.by_fitness(listing, ranked.scorer(listing.regions), FITNESS["weighted"])

    [(ours, _)] = in_turns(5, rank)
    tilings = [Tiling(mask.name, tuple(k)) for k in list_tilings(mask).memberships()[200::400].tolist()]
    header("1,434 tilings by", "Seconds", "÷ fitness", "÷ fitness with its pooling")
    row("Fitness", f"{ours:.3f}, or {whole:.2f} with the pooling of words into tiles", "", "")
    for name in ("linear", "kernel"):
        each = replace(trial, inputs=replace(trial.inputs, evaluation=EvaluationSettings(machine=name)))
        pooled = [each.pooler(softness)(tiling, QUIET) for tiling in tilings]
        seconds = (
            sum(timed(lambda e=each, h=h: e.tested(e.machine.embed(h, QUIET), QUIET))[0] for h in pooled)
            * 1434
            / len(tilings)
        )
        row(
            f"A {name} SVM each, from {len(tilings)}",
            f"{seconds:,.0f}",
            f"{seconds / ours:,.0f}×",
            f"{seconds / whole:,.0f}×",
        )
    command = [
        sys.executable,
        "-m",
        "tileviz",
        "evaluate",
        data("scene15"),
        "--train-per-class",
        "100",
        "--splits",
        "1",
    ]
    with tempfile.TemporaryDirectory() as folder:
        cold, warm = (
            timed(
                lambda: subprocess.run(
                    command, env=os.environ | {"TILEVIZ_CACHE": folder}, capture_output=True, check=True
                )
            )[0]
            for _ in "ab"
        )
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e3
    print(
        f"\nOne split of the comparison: {cold:.0f} s with an empty cache, "
        f"{cold / (cold - warm):.1f}× its extraction, and {peak:,.0f} MB."
    )


if __name__ == "__main__":
    main()
