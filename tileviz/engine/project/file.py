"""Save and load a project: a ZIP of JSON and NumPy arrays, with no pickles."""

import io
import json
import os
import zipfile
import zlib
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from tileviz.engine.dataset.model import Dataset, Event, Paint, Problem, Sample, Slice
from tileviz.engine.errors import UserError, reason
from tileviz.engine.features.vocabulary import Vocabulary
from tileviz.engine.io.datasets.matching import relative_path
from tileviz.engine.io.demo.catalogue import UNNAMED_SAMPLE, drawing_of, drawn_root
from tileviz.engine.io.media import stamp_of
from tileviz.engine.io.storage import replacing
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.project.annotation_records import (
    accepted_from,
    accepted_values,
    box_from,
    box_values,
    label_image_from,
    label_image_values,
)
from tileviz.engine.project.conflicts import check_unchanged, project_digest
from tileviz.engine.project.document import Document, FileIdentity, MissingSample
from tileviz.engine.project.format3_outlines import with_outlines_locked
from tileviz.engine.project.identity import EditedLabels, identify, recognised
from tileviz.engine.project.levels_records import levels_records, with_saved_levels
from tileviz.engine.project.migrations import check_version, upgrade
from tileviz.engine.project.other_slices import with_other_slices
from tileviz.engine.project.palette import with_colours
from tileviz.engine.project.reports import ReportRecord, report_records, reports_json, with_reports
from tileviz.engine.project.schema import ProjectRecord, SampleRecord, VocabularyRecord

MAX_PROJECT_BYTES = 1_000_000_000
#: The fields that a document and its record, and a sample and its record, hold in the same form.
_DOCUMENT_FIELDS = (
    "features",
    "heatmap_features",
    "tiling",
    "heatmap",
    "evaluation",
    "starred",
    "masks",
    "ignored",
    "view",
    "left_out",
)
#: Each of these fields has a record in project.json, and its centres in a NumPy file of the same name.
_VOCABULARIES = ("vocabulary", "heatmap_vocabulary")
_REPORTS = "reports.json"
_SAMPLE_FIELDS = ("id", "width", "height", "frames", "interval", "labels", "split", "group")
_PIXEL_FIELDS = ("channels", "channel_files", "pixel_size")


def save_project(
    document: Document,
    path: Path,
    progress: Progress = QUIET,
    *,
    quick: bool = False,
    only_over: str | None = None,
) -> None:
    """Save a document, keeping the old file whole until the new one is on the disk.

    `quick` reads no picture for its digest. `only_over` is the digest of the one file that may be replaced;
    any other raises `ChangedOnDisk`.
    """
    path = Path(os.path.abspath(path))
    project = _project_record(document, path.parent)
    lines = _sample_lines(document, progress, quick=quick)
    with (
        replacing(path.resolve(), durable=True) as stream,
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        archive.writestr("project.json", json.dumps(project.model_dump(), indent=1, default=bytes.decode))
        archive.writestr("samples.jsonl", "\n".join(lines))
        if document.reports:
            archive.writestr(_REPORTS, reports_json(document))
        for name in _VOCABULARIES:
            if vocabulary := getattr(document, name):
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, vocabulary.centres, allow_pickle=False)
        progress.check()
        if only_over is not None:
            check_unchanged(path, only_over)


def _project_record(document: Document, folder: Path) -> ProjectRecord:
    dataset = document.dataset
    return ProjectRecord(
        root=drawing_of(dataset).project_name if dataset.drawn else relative_path(dataset.root, folder),
        drawn=dataset.drawn,
        classes=dict(document.colours),
        vocabulary=_vocabulary_record(document.vocabulary),
        heatmap_vocabulary=_vocabulary_record(document.heatmap_vocabulary),
        saved_model=relative_path(document.model_file, folder) if document.model_file else None,
        corrections=dataset.corrections,
        reading=dataset.reading,
        levels=levels_records([*dataset.samples, *(lost.sample for lost in document.missing)]),
        **{name: getattr(document, name) for name in _DOCUMENT_FIELDS},
    )


def _vocabulary_record(vocabulary: Vocabulary | None) -> VocabularyRecord | None:
    if vocabulary is None:
        return None
    return VocabularyRecord(
        settings=vocabulary.settings,
        fitted_on=vocabulary.fitted_on,
        weights=vocabulary.weights,
        ignored=vocabulary.ignored,
    )


def _sample_lines(document: Document, progress: Progress, *, quick: bool) -> list[str]:
    """Return a line of JSON for each sample, with the missing ones back in their places."""
    entries: list[tuple[Sample, FileIdentity | None]] = [
        (sample, None) for sample in document.dataset.samples
    ]
    for lost in document.missing:
        entries.insert(lost.place, (lost.sample, lost.identity))
    root = document.dataset.root
    lines = []
    for sample, known in progress.track("Saving", entries):
        values = {
            name: getattr(sample, name)
            for name in (*_SAMPLE_FIELDS, *_PIXEL_FIELDS, "events", "paint", "slice")
        }
        values["accepted"] = sample.accepted and accepted_values(sample.accepted)
        values["boxes"] = tuple(map(box_values, sample.boxes))
        values["unknown"] = tuple(map(box_values, sample.unknown))
        values["label_images"] = tuple(
            label_image_values(image, root, quick=quick) for image in sample.label_images
        )
        stated = {name: value for name, value in values.items() if value not in (None, ())}
        path = relative_path(sample.path, root)
        identity = known or identify(sample, quick=quick)
        lines.append(json.dumps({**stated, "path": path, **identity._asdict()}))
    return lines


def load_project(path: Path, progress: Progress = QUIET) -> Document:
    """Load a project. Samples whose files are gone or changed go to `missing`, so it may have no others."""
    digest = project_digest(path)  # This comes first, so that a change during the reading is noticed too.
    try:
        project, records, vocabularies, reports = _read_archive(path, progress)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        raise UserError(f"Cannot open {path}: {field} is wrong ({first['msg']}).") from None
    except (UserError, OSError) as error:
        raise UserError(f"Cannot open {path}: {reason(error)}.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError) as error:
        raise UserError(
            f"Cannot open {path}: it is truncated, damaged or not a project ({reason(error)})."
        ) from None

    if project.drawn:
        root = drawn_root(project.root or UNNAMED_SAMPLE, progress)
    else:
        root = Path(os.path.abspath(path.parent / project.root))
    samples, missing = _find_files(records, root, progress, drawn=project.drawn)
    samples, missing = with_saved_levels(samples, missing, project.levels, progress)
    samples, notes = with_other_slices(samples, progress) if project.first_slices_only else (samples, [])
    all_samples = [*samples, *(lost.sample for lost in missing)]
    class_names = (name for sample in all_samples for name in sample.all_classes)
    document = Document(
        Dataset(
            root,
            tuple(samples),
            tuple(notes),
            drawn=project.drawn,
            corrections=project.corrections,
            reading=project.reading,
        ),
        with_colours(project.classes, class_names),
        vocabulary=vocabularies["vocabulary"],
        heatmap_vocabulary=vocabularies["heatmap_vocabulary"],
        missing=tuple(missing),
        model_file=Path(os.path.abspath(path.parent / project.saved_model)) if project.saved_model else None,
        file_digest=digest,
        **{name: getattr(project, name) for name in _DOCUMENT_FIELDS},
    )
    return with_reports(_with_saved_model(document), reports)


def _with_saved_model(document: Document) -> Document:
    """Load the model that a project applies. If that fails the work still opens, and a problem says so."""
    if document.model_file is None:
        return document
    from tileviz.engine.learning.model_file import load_model

    try:
        return replace(document, model=load_model(document.model_file).model)
    except UserError as error:
        cause = f"the window learns from the project's own labels in its place ({str(error).rstrip('.')})"
        problems = (*document.dataset.problems, Problem(str(document.model_file), cause))
        return replace(document, dataset=replace(document.dataset, problems=problems))


def _read_archive(
    path: Path, progress: Progress
) -> tuple[ProjectRecord, list[SampleRecord], dict[str, Vocabulary | None], list[ReportRecord]]:
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        if size > MAX_PROJECT_BYTES:
            raise UserError(f"it unpacks to {size / 1e9:.1f} GB; the limit is {MAX_PROJECT_BYTES / 1e9:g} GB")
        content = json.loads(archive.read("project.json"))
        check_version(content)
        lines = archive.read("samples.jsonl").splitlines()
        samples = [json.loads(line) for line in progress.track("Reading", lines)]
        upgrade(content, samples)
        project = ProjectRecord.model_validate(content)
        records = [SampleRecord.model_validate(sample) for sample in progress.track("Reading", samples)]
        vocabularies = {name: _vocabulary(name, getattr(project, name), archive) for name in _VOCABULARIES}
        reports = report_records(archive.read(_REPORTS)) if _REPORTS in archive.namelist() else []
    if not records:
        raise ValueError("it lists no pictures")
    if not all(accepted_from(record.accepted).is_whole for record in records if record.accepted):
        raise ValueError("an accepted result does not fill its picture")
    return project, records, vocabularies, reports


def _sample(record: SampleRecord, root: Path) -> Sample:
    sample = Sample(
        path=Path(os.path.normpath(os.path.join(root, record.path))),
        boxes=tuple(map(box_from, record.boxes)),
        unknown=tuple(map(box_from, record.unknown)),
        label_images=tuple(label_image_from(image, root) for image in record.label_images),
        events=tuple(Event(*event) for event in record.events),
        paint=tuple(Paint(*stroke) for stroke in record.paint),
        accepted=accepted_from(record.accepted) if record.accepted else None,
        slice=Slice(*record.slice) if record.slice else None,
        **{name: getattr(record, name) for name in (*_SAMPLE_FIELDS, *_PIXEL_FIELDS)},
    )
    return with_outlines_locked(sample) if record.accepted_boxes else sample


def _find_files(
    records: list[SampleRecord], root: Path, progress: Progress, *, drawn: bool
) -> tuple[list[Sample], list[MissingSample]]:
    """Divide the saved samples into those whose files are as they were, and the rest."""
    samples = []
    missing = []
    # Frames from one archive can share a size and a time, which then prove nothing.
    files_with_stamp = Counter({record.path: (record.size, record.changed) for record in records}.values())
    saved = [_sample(record, root) for record in progress.track("Reading", records)]
    edited = EditedLabels(saved)
    for place, record in enumerate(progress.track("Checking files", records)):
        sample = saved[place]
        known = FileIdentity(record.size, record.changed, record.digest)
        # A built-in sample is drawn anew on each machine, where its bytes may differ.
        if drawn and sample.path.is_relative_to(root) and sample.path.exists():
            samples.append(replace(sample, stamp=stamp_of(sample.path)))
            continue
        pictured = recognised(sample, known, trust_time=files_with_stamp[known.stamp] == 1)
        if pictured and (found := edited.followed(pictured)):
            samples.append(found)
        else:
            missing.append(MissingSample(place, sample, known))
    return samples, missing


def _vocabulary(name: str, record: VocabularyRecord | None, archive: zipfile.ZipFile) -> Vocabulary | None:
    if record is None:
        return None
    centres = np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)
    if centres.ndim != 2 or not 0 < len(centres) <= record.settings.words or centres.dtype != np.float32:
        raise ValueError("its vocabulary has the wrong shape")
    return Vocabulary(record.settings, centres, record.fitted_on, record.weights, record.ignored)
