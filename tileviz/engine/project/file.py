"""Save and load a project: a ZIP of JSON and one NumPy array, with no pickles."""

import io
import json
import os
import zipfile
import zlib
from collections import Counter
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from tileviz.engine.dataset.model import Box, Dataset, Event, Sample
from tileviz.engine.errors import UserError, reason
from tileviz.engine.features.vocabulary import Vocabulary
from tileviz.engine.io.datasets.matching import relative_path
from tileviz.engine.io.demo.build import open_demo
from tileviz.engine.io.media import stamp_of
from tileviz.engine.io.storage import replacing
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.project.document import Document, FileIdentity, MissingSample
from tileviz.engine.project.identity import mark, recognised
from tileviz.engine.project.palette import with_colours
from tileviz.engine.project.schema import ProjectRecord, SampleRecord, VocabularyRecord, upgrade

MAX_PROJECT_BYTES = 1_000_000_000
_SHARED = ("features", "tiling", "heatmap", "evaluation", "starred", "masks", "strokes", "ignored", "view")
_SAMPLE_FIELDS = [
    field.name for field in fields(Sample) if field.name not in ("path", "boxes", "events", "stamp")
]


def save_project(document: Document, path: Path, progress: Progress = QUIET, *, quick: bool = False) -> None:
    """The old file stays whole until the new one is on the disk. `quick` reads no picture for its digest."""
    path = Path(os.path.abspath(path))
    dataset, vocabulary = document.dataset, document.vocabulary
    project = ProjectRecord(
        root="" if dataset.drawn else relative_path(dataset.root, path.parent),
        drawn=dataset.drawn,
        classes=dict(document.colours),
        vocabulary=VocabularyRecord(
            settings=vocabulary.settings, fitted_on=vocabulary.fitted_on, weights=vocabulary.weights
        )
        if vocabulary
        else None,
        **{name: getattr(document, name) for name in _SHARED},
    )
    entries: list[tuple[Sample, FileIdentity | None]] = [(sample, None) for sample in dataset.samples]
    for lost in document.missing:
        entries.insert(lost.place, (lost.sample, lost.mark))
    lines = []
    for sample, known in progress.track("Saving", entries):
        record = {name: getattr(sample, name) for name in _SAMPLE_FIELDS} | {
            "boxes": sample.boxes,
            "events": sample.events,
        }
        identity = (known or mark(sample, quick=quick))._asdict()
        stated = {name: value for name, value in record.items() if value not in (None, ())}
        lines.append(json.dumps({**stated, "path": relative_path(sample.path, dataset.root), **identity}))
    with (
        replacing(path.resolve(), durable=True) as stream,
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        archive.writestr("project.json", json.dumps(project.model_dump(), indent=1))
        archive.writestr("samples.jsonl", "\n".join(lines))
        if vocabulary:
            with archive.open("vocabulary.npy", "w") as member:
                np.save(member, vocabulary.centres, allow_pickle=False)
        progress.check()


def load_project(path: Path, progress: Progress = QUIET) -> Document:
    """Samples whose files are gone or changed go to `missing`, so the dataset may have none."""
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            if size > MAX_PROJECT_BYTES:
                raise UserError(
                    f"it unpacks to {size / 1e9:.1f} GB; the limit is {MAX_PROJECT_BYTES / 1e9:g} GB"
                )
            project = ProjectRecord.model_validate(upgrade(json.loads(archive.read("project.json"))))
            lines = archive.read("samples.jsonl").splitlines()
            records = [
                SampleRecord.model_validate(json.loads(line)) for line in progress.track("Reading", lines)
            ]
            vocabulary = _vocabulary(project.vocabulary, archive) if project.vocabulary else None
            if not records:
                raise ValueError("it lists no pictures")
    except ValidationError as error:
        first = error.errors()[0]
        raise UserError(
            f"Cannot open {path}: {'.'.join(map(str, first['loc']))} is wrong ({first['msg']})."
        ) from None
    except (UserError, OSError) as error:
        raise UserError(f"Cannot open {path}: {reason(error)}.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError) as error:
        raise UserError(
            f"Cannot open {path}: it is truncated, damaged or not a project ({reason(error)})."
        ) from None

    root = open_demo(progress).root if project.drawn else Path(os.path.abspath(path.parent / project.root))
    samples, missing = [], []
    # Frames from one archive can share a size and a time, which then prove nothing.
    stamps = Counter((record.size, record.changed) for record in records)
    for place, record in enumerate(progress.track("Checking files", records)):
        sample = Sample(
            path=Path(os.path.normpath(os.path.join(root, record.path))),
            boxes=tuple(Box(*box) for box in record.boxes),
            events=tuple(Event(*event) for event in record.events),
            **{name: getattr(record, name) for name in _SAMPLE_FIELDS},
        )
        known = FileIdentity(record.size, record.changed, record.digest)
        # The sample is drawn anew on each machine, where its bytes may differ.
        redrawn = project.drawn and sample.path.is_relative_to(root) and sample.path.exists()
        if redrawn:
            samples.append(replace(sample, stamp=stamp_of(sample.path)))
        elif found := recognised(sample, known, trust_time=stamps[known[:2]] == 1):
            samples.append(found)
        else:
            missing.append(MissingSample(place, sample, known))
    names = (name for sample in (*samples, *(lost.sample for lost in missing)) for name in sample.all_classes)
    return Document(
        Dataset(root, tuple(samples), drawn=project.drawn),
        with_colours(project.classes, names),
        vocabulary=vocabulary,
        missing=tuple(missing),
        **{name: getattr(project, name) for name in _SHARED},
    )


def _vocabulary(record: VocabularyRecord, archive: zipfile.ZipFile) -> Vocabulary:
    centres = np.load(io.BytesIO(archive.read("vocabulary.npy")), allow_pickle=False)
    if centres.ndim != 2 or not 0 < len(centres) <= record.settings.words or centres.dtype != np.float32:
        raise ValueError("its vocabulary has the wrong shape")
    return Vocabulary(record.settings, centres, record.fitted_on, record.weights)
