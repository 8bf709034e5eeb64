"""What ``tileviz decompose`` prints. It is gathered picture by picture, and keeps no heatmap in memory."""

import json
import shutil
import sys
from collections.abc import Collection
from typing import IO, Any

from tileviz.cli.output import print_table, printable
from tileviz.engine.analysis.heatmaps.export.comparisons import group_records
from tileviz.engine.analysis.heatmaps.export.layout import LABELS, OBJECTS, Layout
from tileviz.engine.analysis.heatmaps.groups import GroupComparison
from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.analysis.heatmaps.object_table import significant
from tileviz.engine.analysis.heatmaps.quality import Quality
from tileviz.engine.analysis.heatmaps.segmented import LEAST_SHARE, SegmentedPicture, share_text
from tileviz.engine.dataset.model import Sample, places_noun
from tileviz.engine.measuring.overlap import Overlap, mean_iou, mean_of_true_classes


class Answer:
    """The answer is a table, or JSON if there is a `scratch` file to hold that until all has gone well.

    JSON has all the `comparisons` of groups, and the table is followed by those of the `compared` quantities.
    """

    def __init__(self, scratch: IO[str] | None, compared: Collection[str] = ()) -> None:
        self.comparisons: list[GroupComparison] = []
        self._scratch = scratch
        self._compared = compared or ("count", "share")
        self._rows = [("Picture", "Objective", "Share of the picture", "Objects")]
        self._agreements: list[dict[str, Overlap]] = []
        self._samples: list[Sample] = []
        self._trained_on = 0

    def add(self, result: SegmentedPicture, layout: Layout | None = None) -> None:
        """Add a picture. `layout` names any files that it has."""
        if isinstance(result, Heatmap) and result.agreement:
            self._agreements.append(result.agreement)
        self._samples.append(result.sample)
        self._trained_on += result.trained_on
        if not self._scratch:
            self._rows.append(_row(result))
            return
        if self._scratch.tell():
            self._scratch.write(", ")
        self._scratch.write(json.dumps(_described(result, layout), allow_nan=False))

    def print(self, note: str, quality: Quality | None, **other_keys: object) -> None:
        """Print the pictures, and then the `note` on the `quality` of their heatmaps."""
        miou = mean_iou(self._agreements)
        by_class = quality.classes if quality else {}
        if self._scratch:
            class_quality = {name: own._asdict() for name, own in by_class.items()}
            ious = {"miou": miou, "mean_iou": mean_of_true_classes(self._agreements)}
            other_keys = {"groups": group_records(self.comparisons), **other_keys}
            _print_json(
                self._scratch, {**ious, "quality": note, "class_quality": class_quality, **other_keys}
            )
            return
        if self._samples:
            print_table(self._rows)
        for comparison in self.comparisons:
            if comparison.quantity in self._compared:
                print(printable(comparison.finding))
        if miou is not None:
            line = f"Mean IoU with the true {places_noun(self._samples)}: {miou:.3f}, counting false finds"
            if self._trained_on:
                line += f" ({self._trained_on:,} of the pictures were trained on)"
            print(line)
        print(printable(note))
        if by_class:
            print_table([("Class", "On unseen pictures"), *by_class.items()])


def _print_json(images: IO[str], other_keys: dict[str, object]) -> None:
    rest = json.dumps(other_keys, allow_nan=False)
    sys.stdout.write('{"images": [')
    images.seek(0)
    shutil.copyfileobj(images, sys.stdout)
    print("],", rest.removeprefix("{"))


def _row(result: SegmentedPicture) -> tuple[str, str, str, str]:
    picture = str(result.sample.path)
    if (frame := result.sample.frame_in_file(result.frame)) is not None:
        picture += f" frame {frame}"
    # Unlike a caption, the table keeps the classes' own order, on which scripts may rely.
    found = [f"{name} {share_text(share)}" for name, share in result.shares.items() if share >= LEAST_SHARE]
    counts = [f"{name} {count}" for name, count in result.counts.items() if count]
    decomposition = result.decomposition if isinstance(result, Heatmap) else None
    objective = f"{decomposition.objective:.2f}" if decomposition else "-"
    return picture, objective, ", ".join(found) or "none", ", ".join(counts) or "none"


def _described(result: SegmentedPicture, layout: Layout | None) -> dict[str, Any]:
    sample, measures = result.sample, result.measures
    described: dict[str, Any] = {"path": str(sample.path)}
    if (frame := sample.frame_in_file(result.frame)) is not None:
        described["frame"] = frame
    if isinstance(result, Heatmap) and result.decomposition:
        # Adding zero turns -0.0 into 0.0.
        weights = {name: (own.round(9) + 0.0).tolist() for name, own in result.weights.items()}
        described |= {"objective": result.decomposition.objective, "weights": weights, "iou": result.overlaps}
    described |= {
        "shares": result.shares,
        "areas": {name: measures.areas[name] for name in result.classes},
        "pieces": {name: measures.pieces[name] for name in result.classes},
        "counts": result.counts,
        "lengths": {name: round(measures.lengths[name], 2) for name in result.classes},
        "origin": result.origin,
        "trained_on": result.trained_on,
        "caption": result.caption,
        "files": layout.files_of_picture(sample, result.frame) if layout else [],
    }
    if size := result.pixel_size:
        described |= {
            "pixel_size_um": size,
            "areas_um2": {name: significant(measures.areas[name] * size**2) for name in result.classes},
            "lengths_um": {name: significant(measures.lengths[name] * size) for name in result.classes},
        }
    for kind in (LABELS, OBJECTS):
        if layout and (file := layout.file(kind, sample, result.frame)):
            described[f"{kind}_file"] = file
    return described
