"""The answer to "where does my classifier look, and does it use what the audit found?"."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import shapely

from tileviz.engine.analysis.audit.findings import place_name
from tileviz.engine.analysis.explain.advice import Advice
from tileviz.engine.analysis.explain.attribution import Attribution, Leaning
from tileviz.engine.analysis.explain.network import Network
from tileviz.engine.analysis.explain.predictions import Predictions
from tileviz.engine.analysis.explain.verdicts import Verdict
from tileviz.engine.io.media import middle_frame
from tileviz.engine.io.tables import write_csv

TABLE_NAMES = ("places.csv", "verdicts.csv", "predictions.csv")


def setup_sentence(network: Network) -> str:
    """Say how the pictures were prepared, and where the class names came from."""
    height, width = network.preprocessing.size
    return (
        f"Pictures are stretched to {width}×{height} and scaled as “{network.preprocessing.title}”. "
        f"The classes are named {network.names_from}."
    )


def model_note(network: Network) -> str:
    """Return the sentences in which a figure states its classifier."""
    return f"Model: {network.classifier.path.name}. {setup_sentence(network)}"


def area_name(shape: shapely.Geometry) -> str:
    """Return words such as "the area at the top left"."""
    if not shape.intersects(shape.centroid):
        return "the outlined area"
    return f"the area at the {place_name(shape.centroid.x, shape.centroid.y)}"


@dataclass(frozen=True, eq=False)
class ExplanationResult:
    """All that is known of a classifier on a dataset. The map is read for the class `only`, or for all.

    The pictures are ranked by the `chosen` area, or else by the map's strongest place.
    """

    predictions: Predictions
    advice: Advice | None
    attribution: Attribution
    verdicts: tuple[Verdict, ...]
    only: str | None = None
    chosen: shapely.Geometry | None = None

    @property
    def network(self) -> Network:
        return self.predictions.network

    @cached_property
    def area(self) -> shapely.Geometry:
        attribution = self.attribution
        return (
            attribution.places.shapes[attribution.strongest(self.only)]
            if self.chosen is None
            else self.chosen
        )

    @cached_property
    def leaning(self) -> list[Leaning]:
        return self.attribution.leaning_on(self.area, self.only)

    def rows(self, only: str | None) -> list[list[float]]:
        """Return each place's mean part in a class's score, as a grid's rows or else as one row."""
        return self.attribution.places.as_rows(self.attribution.mean(only).round(6))

    def write_tables(self, folder: Path) -> None:
        tables = (self._place_rows(), self._verdict_rows(), self._prediction_rows())
        for name, rows in zip(TABLE_NAMES, tables, strict=True):
            write_csv(folder / name, rows)

    def _place_rows(self) -> list[list[object]]:
        attribution = self.attribution
        bounds = shapely.bounds(attribution.places.shapes).round(4).tolist()
        rows: list[list[object]] = [["class", "place", "x0", "y0", "x1", "y1", "mean_part", "method"]]
        for name in attribution.classes:
            for place, part in enumerate(attribution.mean(name).round(6).tolist()):
                rows.append([name, place + 1, *bounds[place], part, self.network.method])
        return rows

    def _verdict_rows(self) -> list[list[object]]:
        rows: list[list[object]] = [
            ["finding", "verdict", "pictures", "changed", "changed_elsewhere", "text"]
        ]
        for each in self.verdicts:
            counts = [each.tested, len(each.changed), each.changed_elsewhere]
            rows.append([each.finding.text, each.outcome, *counts, each.text])
        return rows

    def _prediction_rows(self) -> list[list[object]]:
        names = self.network.names
        part_of = {each.sample.id: round(part, 6) for each, part in self.leaning}
        header = "file frame label split predicted probability explained score part_in_area"
        rows: list[list[object]] = [list(header.split())]
        for each in sorted(self.predictions.each, key=lambda each: each.sample.id):
            sample = each.sample
            about = [
                str(sample.path),
                sample.frame_in_file(middle_frame(sample)),
                ";".join(sample.all_classes),
            ]
            answer = [names[each.predicted], round(each.confidence, 6)]
            scored = [names[each.explained], round(each.score, 6), part_of.get(sample.id)]
            rows.append([*about, sample.split, *answer, *scored])
        return rows
