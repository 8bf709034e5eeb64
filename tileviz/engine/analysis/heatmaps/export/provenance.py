"""The record of how results were made: by which model, with which settings and which version of tileviz."""

import json
from collections.abc import Callable, Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from tileviz.engine import __version__
from tileviz.engine.dataset.model import Sample
from tileviz.engine.io.export_index import Source, as_written, source_of
from tileviz.engine.io.storage import write_text
from tileviz.engine.learning.model import Model
from tileviz.engine.settings import HeatmapSettings

PROVENANCE_NAME = "provenance.json"
Run = dict[str, Any]


def provenance_of(model: Model | None, settings: HeatmapSettings) -> Run:
    """Return how results were made. There is no `model` where the pictures' own labels were measured."""
    if model and settings.classes is None:
        settings = replace(settings, classes=model.classes)
    return {"tileviz": __version__, "model": model and _described(model), "settings": asdict(settings)}


def _described(model: Model) -> dict[str, object]:
    from tileviz.engine.learning.model_file.records import model_digest, record_of  # pydantic is slow.

    record, _ = record_of(model)
    return {
        "name": model.name or None,
        "digest": model_digest(model),
        "scale": model.scale,
        **record.model_dump(mode="json", include={"classes", "vocabulary", "ignored", "channels"}),
    }


def run_of(model: Model | None, settings: HeatmapSettings, pictures: Iterable[tuple[Sample, int]]) -> Run:
    """Return the provenance of these images and frames, with those marked that the model learned from."""
    marked = [
        source_of(sample, frame)._asdict() | {"learned_from": bool(model and model.has_seen(sample, frame))}
        for sample, frame in pictures
    ]
    return provenance_of(model, settings) | {"pictures": marked}


def earlier_runs(path: Path, new: Iterable[Source], whereabouts: Callable[[str], str]) -> list[Run]:
    """Return the runs in a file, without the pictures that have `new` results."""
    outdated = set(new)
    runs = []
    for run in json.loads(path.read_bytes())["runs"]:
        moved = [each | {"picture": whereabouts(each["picture"])} for each in run["pictures"]]
        if kept := [each for each in moved if Source(each["picture"], each["frame"]) not in outdated]:
            runs.append(run | {"pictures": kept})
    return runs


def write_runs(path: Path, runs: list[Run]) -> None:
    write_text(path, json.dumps({"runs": runs}, indent=1, default=as_written) + "\n")


def provenance_beside(path: Path) -> Path:
    """Return where the provenance of a file goes that is exported alone."""
    return path.with_name(f"{path.stem}-{PROVENANCE_NAME}")


def write_provenance(
    path: Path, model: Model | None, settings: HeatmapSettings, pictures: Iterable[tuple[Sample, int]]
) -> None:
    write_runs(path, [run_of(model, settings, pictures)])
