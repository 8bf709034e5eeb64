"""Motion words beside still-frame SIFT on video/actions, leaving one person out."""

from common import data, header, row  # isort: skip

import re
from dataclasses import replace

from tileviz.engine.project.opening import open_document
from tileviz.engine.settings import EvaluationSettings, FeatureSettings
from tileviz.engine.studies.charts import spread_text
from tileviz.engine.studies.running import run_study

NAMES = ("bow", "spm", "best-tiling", "fused")


def main() -> None:
    document = open_document(data("video/actions"))
    people = tuple(replace(s, group=re.findall(r"A\dP(\d)", s.id)[0]) for s in document.dataset.samples)
    document = replace(
        document,
        dataset=replace(document.dataset, samples=people),
        evaluation=EvaluationSettings(by_group=True),
    )
    header("Accuracy, %", "Whole frame", "Pyramid", "Best tiling", "Fused")
    for kind in ("motion", "motion+sift", "sift"):
        results = run_study(replace(document, features=FeatureSettings(kind)).inputs).results
        row(f"`{kind}`", *(spread_text(*results[name].value("accuracy")) for name in NAMES))


if __name__ == "__main__":
    main()
