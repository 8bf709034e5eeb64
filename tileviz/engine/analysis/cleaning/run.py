"""Export a dataset: choose its pictures, perhaps split them anew, and write them with their labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from tileviz.engine.analysis.cleaning.changes import (
    CHANGES_NAME,
    Change,
    as_in_its_files,
    changes_of,
    new_image_ids,
)
from tileviz.engine.analysis.cleaning.leak import Leak, measure_leak
from tileviz.engine.analysis.cleaning.resplit import SPLITS, Shares, draw_split, shortfalls
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.dataset.model import UNLISTED, Dataset, Sample
from tileviz.engine.errors import UserError
from tileviz.engine.features.copies.groups import find_copies, group_numbers, regrouped
from tileviz.engine.io.datasets.matching import relative_path
from tileviz.engine.io.writers.dataset_folder import DatasetFolder
from tileviz.engine.io.writers.files import lines, text_file
from tileviz.engine.io.writers.layouts import LAYOUTS, Layout
from tileviz.engine.io.writers.numbering import number_classes, source_notes
from tileviz.engine.io.writers.original import Original, read_original
from tileviz.engine.io.writers.placing import Placed, place
from tileviz.engine.io.writers.yolo import lacks_validation, validation_note, with_validation
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.wording import counted, listed


class Source(NamedTuple):
    """What is exported: a `dataset` with its paint, and the `inputs` that its audit has.

    `removed` names the files that the user has left out. One that `is_edited` may differ from its files.
    """

    dataset: Dataset
    inputs: Inputs
    removed: tuple[str, ...] = ()
    is_edited: bool = False


class Choices(NamedTuple):
    """The name of one of the `LAYOUTS`, the `shares` of any new split, and whether to `blank` areas."""

    kind: str
    shares: Shares | None = None
    blank: bool = False


@dataclass(frozen=True)
class Exported:
    """A finished export: the `dataset` that is in its folder, and all that is said about it.

    `renumbered` has words for each class that has not kept the source's number.
    """

    dataset: Dataset
    layout: Layout
    changes: tuple[Change, ...]
    notes: tuple[str, ...]
    leak: Leak | None
    renumbered: tuple[str, ...]

    @property
    def sizes(self) -> dict[str, int]:
        """The number of samples in each split."""
        sizes = Counter(sample.split for sample in self.dataset.samples if sample.split)
        return {name: sizes[name] for name in dict.fromkeys([*SPLITS, *sizes]) if sizes[name]}

    @property
    def paragraphs(self) -> list[str]:
        """What was written, what to know of it, and what the leak was worth."""
        total = counted(len(self.dataset.samples), self.dataset.noun)
        sizes = listed([f"{size:,} in {name}" for name, size in self.sizes.items()])
        written = f"{self.layout.title}: {total}{sizes and f', with {sizes}'}."
        return [written, *self.notes, *(["\n".join(self.leak.lines)] if self.leak else [])]

    @property
    def text(self) -> str:
        where = f"Exported to {self.dataset.root}, where {CHANGES_NAME} lists what changed."
        return "\n\n".join([where, *self.paragraphs])

    def changes_text(self) -> str:
        listing = [
            *(f"The class {words}" for words in self.renumbered),
            *(each.line for each in self.changes),
        ]
        unchanged = "Nothing else was changed." if self.notes else "Every picture is as it was."
        return "\n\n".join(
            ["This dataset was exported by tileviz.", *self.paragraphs, lines(listing or [unchanged])]
        )


def check_choices(source: Source, choices: Choices) -> Layout:
    """Return the chosen layout. Raise `UserError` if the dataset cannot be exported so."""
    if choices.kind not in LAYOUTS:
        raise UserError(f"There is no kind {choices.kind!r}. Choose from: {', '.join(LAYOUTS)}.")
    layout = LAYOUTS[choices.kind]
    source.inputs.check_complete()
    layout.check(source.dataset)
    if choices.blank and not source.inputs.ignored:
        raise UserError("No area is ignored, so there is nothing to blank.")
    videos = (sample for sample in source.dataset.samples if sample.frames)
    if choices.blank and any(not layout.obstacle(video, source.dataset) for video in videos):
        raise UserError("Areas cannot be blanked in videos. Leave the videos out, or do not blank.")
    return layout


def export_dataset(source: Source, choices: Choices, path: Path, progress: Progress = QUIET) -> Exported:
    """Write the dataset into a folder, whole or not at all. Whatever is refused is refused at once."""
    layout = check_choices(source, choices)
    dataset, inputs = source.dataset, source.inputs
    folder = DatasetFolder(path, dataset, progress)
    samples, omissions = _chosen(source, layout, is_resplit=bool(choices.shares))
    notes = _notes_of_losses(source, choices, layout, omissions)

    leak = None
    if choices.shares:
        split, leak = _resplit(samples, inputs, choices.shares, notes, progress)
    else:
        split = _with_needed_splits(samples, layout, inputs, notes, progress)
        notes += filter(None, [emptied_note(dataset, split)])

    blanked = inputs.ignored if choices.blank else ()
    placed = place(split, layout.placing(dataset), blanked, path)
    new = Dataset(path, tuple(each.new for each in placed))
    old_paths = {each.new.path: each.old.path for each in placed}
    original = read_original(inputs.dataset, progress).moved(old_paths)
    notes += source_notes(layout.name, new, original)
    changes = (*omissions, *_changes(source, placed, layout, original, notes, progress))
    renumbered = tuple(number_classes(layout.name, new, original).changes)
    exported = Exported(new, layout, changes, (*notes, *layout.notes(new)), leak, renumbered)

    pictures = {name: write for each in placed for name, write in each.files.items()}
    listing = {CHANGES_NAME: text_file(exported.changes_text)}
    folder.write(pictures | layout.label_files(new, original) | listing, progress)
    return exported


def _changes(
    source: Source,
    placed: list[Placed],
    layout: Layout,
    original: Original,
    notes: list[str],
    progress: Progress,
) -> list[Change]:
    """Return what differs from the source's files, picture by picture. Add to the `notes`."""
    unedited = as_in_its_files(source.dataset, progress) if source.is_edited else source.dataset
    if unedited is None:
        notes.append("The labels' own files could not be read as before, so corrections are not listed.")
    new_ids = new_image_ids([each.new for each in placed], original) if layout.name == "coco" else {}
    if new_ids:
        notes.append(
            f"{counted(len(new_ids), 'picture')} got a new id, since another in the split had the same."
        )
    originals = {sample.origin: sample for sample in (unedited or source.dataset).samples}
    return changes_of(placed, originals, new_ids)


def emptied_note(dataset: Dataset, samples: Sequence[Sample]) -> str | None:
    """Return a warning if these samples lack a split that the dataset had when it was opened."""
    had = dict(dataset.reading.splits if dataset.reading else ())
    left = {sample.split or "train" for sample in samples}
    emptied = [name for name in SPLITS if name in had and name not in left]
    if not emptied:
        return None
    return f"No {dataset.noun} is left in {listed(emptied, conjunction='or')}. A new split would mend that."


def _chosen(source: Source, layout: Layout, is_resplit: bool) -> tuple[list[Sample], list[Change]]:
    """Return the samples to write, and why each other picture is left out."""
    dataset = source.dataset
    labelled_splits = {sample.split for sample in dataset.samples if sample.all_classes}

    def obstacle(sample: Sample) -> str | None:
        if sample.split == UNLISTED:
            return "its labels are not known"
        is_unmarked = labelled_splits and sample.split not in labelled_splits and not sample.has_places
        if is_unmarked and (is_resplit or (layout.needs_split and sample.split is None)):
            return "its part of the dataset has no labels"
        return layout.obstacle(sample, dataset)

    reasons = [(sample, obstacle(sample)) for sample in dataset.samples]
    samples = [sample for sample, reason in reasons if not reason]
    if not samples:
        raise UserError(f"No picture can be exported. The first cannot, since {reasons[0][1]}.")
    present = {relative_path(sample.path, dataset.root) for sample in dataset.samples}
    omitted = [
        (name, "you removed slices of it" if name in present else "you removed it") for name in source.removed
    ]
    others = (sample for sample in source.inputs.dataset.samples if sample.id not in dataset.by_id)
    omitted += [(sample.name, "it was not among those chosen") for sample in others]
    omitted += [(sample.name, reason) for sample, reason in reasons if reason]
    return samples, [Change(name, None, f"left out, since {reason}") for name, reason in omitted]


def _notes_of_losses(
    source: Source, choices: Choices, layout: Layout, omissions: Sequence[Change]
) -> list[str]:
    reasons = Counter(change.what for change in omissions)
    notes = [
        f"1 picture was {what}."
        if count == 1
        else f"{count:,} pictures were {what.replace(',', ', each', 1)}."
        for what, count in reasons.items()
    ]
    if source.inputs.problems:
        problems = counted(len(source.inputs.problems), "problem")
        notes.append(f"The dataset has {problems}, and what could not be read is not in the export.")
    if lost := layout.loss_note(source.dataset.samples):
        notes.append(lost)
    if choices.blank:
        notes.append("The ignored areas are black. To keep the rest exact, pictures are now PNG or TIFF.")
    elif source.inputs.ignored:
        notes.append("The ignored areas were not blanked, so a classifier can still use them.")
    return notes


def _resplit(
    samples: list[Sample], inputs: Inputs, shares: Shares, notes: list[str], progress: Progress
) -> tuple[list[Sample], Leak | None]:
    """Return the samples in their new splits, and what the leak was worth. Add to the `notes`."""
    # Copies stay together whether they match with the ignored areas or without them.
    tied = regrouped(samples, progress, ignored=inputs.ignored) if inputs.ignored else samples
    copies = find_copies(samples, progress)
    groups = group_numbers(tied, progress, copies).tolist()
    splits = draw_split(samples, groups, shares, progress)
    split = [replace(sample, split=name) for sample, name in zip(samples, splits, strict=True)]
    notes += shortfalls(split, groups, shares)
    if alike := sum(map(len, copies.scenes)):
        notes.append(
            f"{alike:,} pictures look all alike, as from a fixed camera, and were not kept on one side. "
            "A test on them says nothing of other scenes."
        )
    try:
        return split, measure_leak(inputs, samples, groups, splits, shares, progress)
    except UserError as error:
        notes.append(f"The accuracy on the new split was not measured. {error}")
        return split, None


def _with_needed_splits(
    samples: list[Sample], layout: Layout, inputs: Inputs, notes: list[str], progress: Progress
) -> list[Sample]:
    """Return the samples in their own splits, as far as the layout allows. Add to the `notes`."""
    if layout.name == "yolo":
        tied = regrouped(samples, progress, ignored=inputs.ignored) if lacks_validation(samples) else samples
        notes += filter(None, [validation_note(tied)])
        samples = [replace(own, split=s.split) for own, s in zip(samples, with_validation(tied), strict=True)]
    if layout.needs_split:
        return [replace(sample, split=sample.split or "train") for sample in samples]
    return samples
