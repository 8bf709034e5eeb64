"""What ``tileviz decompose`` prints. It is gathered picture by picture, and keeps no heatmap in memory."""

import json
import shutil
import sys
from typing import IO, Any

from tileviz.cli.output import print_table, printable
from tileviz.engine.analysis.heatmaps.export.layout import Layout
from tileviz.engine.analysis.heatmaps.heatmap import LEAST_SHARE, Heatmap, share_text
from tileviz.engine.analysis.heatmaps.quality import Quality
from tileviz.engine.dataset.model import Sample, places_noun
from tileviz.engine.measuring.measures import Measures
from tileviz.engine.measuring.overlap import Overlap, mean_iou, mean_of_true_classes


class Answer:
    """The answer is a table, or JSON if there is a `scratch` file to hold that until all has gone well."""

    def __init__(self, scratch: IO[str] | None) -> None:
        self._scratch = scratch
        self._rows = [("Picture", "Objective", "Share of the picture")]
        self._agreements: list[dict[str, Overlap]] = []
        self._samples: list[Sample] = []
        self._trained_on = 0

    def add(self, heatmap: Heatmap, measures: Measures | None = None, layout: Layout | None = None) -> None:
        """Add a picture, which may have been measured already. `layout` names any files that it has."""
        self._agreements.append(heatmap.agreement)
        self._samples.append(heatmap.sample)
        self._trained_on += heatmap.trained_on
        if not self._scratch:
            self._rows.append(_row(heatmap))
            return
        if self._scratch.tell():
            self._scratch.write(", ")
        described = _described(heatmap, measures or heatmap.measures, layout)
        self._scratch.write(json.dumps(described, allow_nan=False))

    def print(self, note: str, quality: Quality | None, **other_keys: object) -> None:
        """Print the pictures, and then the `note` on the `quality` of their heatmaps."""
        miou = mean_iou(self._agreements)
        by_class = quality.classes if quality else {}
        if self._scratch:
            class_quality = {name: own._asdict() for name, own in by_class.items()}
            ious = {"miou": miou, "mean_iou": mean_of_true_classes(self._agreements)}
            _print_json(
                self._scratch, {**ious, "quality": note, "class_quality": class_quality, **other_keys}
            )
            return
        print_table(self._rows)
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


def _row(heatmap: Heatmap) -> tuple[str, str, str]:
    picture = str(heatmap.sample.path)
    if (frame := heatmap.sample.frame_in_file(heatmap.frame)) is not None:
        picture += f" frame {frame}"
    # Unlike a caption, the table keeps the classes' own order, on which scripts may rely.
    found = [f"{name} {share_text(share)}" for name, share in heatmap.shares.items() if share >= LEAST_SHARE]
    assert heatmap.decomposition
    return picture, f"{heatmap.decomposition.objective:.2f}", ", ".join(found) or "none"


def _described(heatmap: Heatmap, measures: Measures, layout: Layout | None) -> dict[str, Any]:
    assert heatmap.decomposition
    described: dict[str, Any] = {"path": str(heatmap.sample.path)}
    if (frame := heatmap.sample.frame_in_file(heatmap.frame)) is not None:
        described["frame"] = frame
    described |= {
        "objective": heatmap.decomposition.objective,
        "weights": {
            name: (own.round(9) + 0.0).tolist() for name, own in heatmap.weights.items()
        },  # Never -0.0.
        "shares": heatmap.shares,
        "areas": {name: measures.areas[name] for name in heatmap.classes},
        "pieces": {name: measures.pieces[name] for name in heatmap.classes},
        "iou": heatmap.overlaps,
        "trained_on": heatmap.trained_on,
        "caption": heatmap.caption,
        "files": layout.files_of_picture(heatmap.sample, heatmap.frame) if layout else [],
    }
    if layout and (labels_file := layout.labels_file(heatmap.sample, heatmap.frame)):
        described["labels_file"] = labels_file
    return described
