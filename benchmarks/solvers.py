"""The solvers, on scores of real pictures, each beside its baseline."""

from common import data, header, row, timed  # isort: skip

import numpy as np

from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.dataset.splits import training
from tileviz.engine.decomposition.methods import solve
from tileviz.engine.decomposition.program import Program
from tileviz.engine.features.encoding import encode_samples
from tileviz.engine.features.feature_map import FeatureMap
from tileviz.engine.features.fitting import obtain_vocabulary
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.learning.pyramid_training import with_pyramid
from tileviz.engine.learning.training import learn_classes
from tileviz.engine.settings import FeatureSettings, HeatmapSettings, Recipe


def main() -> None:
    voc = open_dataset(data("voc"))
    samples = training(voc.samples)
    encoded = encode_samples(samples, obtain_vocabulary(samples, FeatureSettings()))
    model = with_pyramid(learn_classes(encoded, samples, "boxes", Recipe()))
    pictures = [model.store.codes(sample) for sample in samples[:20]]
    cells = HeatmapSettings().cells
    scores = [model.classifier.scores(codes, cells, range(len(model.classes))) for codes in pictures]
    for solver in ("exact", "live", "mrf"):
        solve(Program(scores[0], cells, 0.15, 0), solver)  # Imports and compiles.
    solve(Program(scores[0], cells, 0.15, 0.5), "live")
    header(
        "Classes", "Coverage", "Exact, ms", "Live, ms", "Exact ÷ live", "Live's worst shortfall", "TRW-S, ms"
    )
    for classes in (1, 5, 20):
        for coverage in (0, 0.5):
            programs = [Program(each[:classes], cells, 0.15, coverage) for each in scores]
            runs = {
                s: [timed(lambda p=p, s=s: p.objective(solve(p, s))) for p in programs]
                for s in ("exact", "live", "mrf")
            }
            (exact, best), (live, reached), (mrf, _) = (np.transpose(run) for run in runs.values())
            shortfall = ((best - reached) / np.abs(best).clip(0.1)).max()
            exact, live, mrf = (1000 * times.mean() for times in (exact, live, mrf))
            row(
                classes,
                coverage,
                f"{exact:.0f}",
                f"{live:.1f}",
                f"{exact / live:.0f}×",
                f"{shortfall:.2%}",
                "–" if coverage else f"{mrf:.0f}",
            )

    def seconds_by(method: str) -> float:
        plan = HeatmapPlan(model, HeatmapSettings(method=method, coverage=0.5, outline=False))
        some = pictures[:8]
        seconds, _ = timed(
            lambda: [
                plan.decompose(model.evidence(FeatureMap(codes), cells, ("person", "car"))) for codes in some
            ]
        )
        return seconds / len(some)

    spm, plain = seconds_by("spm"), seconds_by("lp")
    print(f"\nLP-SPM for 2 classes: {spm:.2f} s, {spm / plain:.0f}× LP-relax with its scoring.")


if __name__ == "__main__":
    main()
