"""Edits of labels, boxes and files. Each takes a document and returns a new one."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from tileviz.engine.dataset.model import UNLISTED, Box, Dataset, Event, Paint, Sample
from tileviz.engine.dataset.painting import erased
from tileviz.engine.dataset.retouching import retouched
from tileviz.engine.dataset.splits import training
from tileviz.engine.dataset.stacks import with_file_id, with_stacks_together
from tileviz.engine.dataset.windows import in_order
from tileviz.engine.errors import UserError
from tileviz.engine.io.datasets.matching import relative_path
from tileviz.engine.project.defaults import with_features_for_paint
from tileviz.engine.project.document import Document
from tileviz.engine.project.palette import with_colours
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.notation import Tiling

_Labelled = TypeVar("_Labelled", Box, Event, Paint)


def class_name(text: str, document: Document) -> str:
    """Return typed text as a class name, which is that of an existing class if it differs only in case.

    Single letters are exempt, since "a" and "A" may well be two classes.
    """
    name = " ".join(text.split())
    if not name:
        raise UserError("A class needs a name.")
    if name in document.colours or len(name) == 1:
        return name
    return next((known for known in document.colours if known.casefold() == name.casefold()), name)


def _renamed(names: Iterable[str], old: str, new: str | None) -> tuple[str, ...]:
    """Return the names with `new` for `old`, each once. With `new` None, `old` is left out."""
    replaced = (new if name == old else name for name in names)
    return tuple(dict.fromkeys(name for name in replaced if name))


def _relabelled(marks: Iterable[_Labelled], old: str, new: str | None) -> tuple[_Labelled, ...]:
    """Return the marks with the label `new` for `old`. With `new` None, those of `old` are left out."""
    if not new:
        return tuple(mark for mark in marks if mark.label != old)
    return tuple(mark._replace(label=new) if mark.label == old else mark for mark in marks)


def _with_class_renamed(sample: Sample, old: str, new: str | None) -> Sample:
    if old not in sample.all_classes:
        return sample
    return replace(
        sample,
        labels=_renamed(sample.labels, old, new),
        boxes=_relabelled(sample.boxes, old, new),
        events=_relabelled(sample.events, old, new),
        paint=_relabelled(sample.paint, old, new),
        label_images=tuple(image.renamed(old, new) for image in sample.label_images),
        accepted=sample.accepted and sample.accepted.renamed(old, new),
    )


def _rename_in_settings(document: Document, old: str, new: str | None) -> Document:
    heatmap = document.heatmap
    if heatmap.classes:
        heatmap = replace(heatmap, classes=_renamed(heatmap.classes, old, new))
    ranges = {limit.label: limit for limit in heatmap.ranges}
    if (limit := ranges.pop(old, None)) and new:
        ranges.setdefault(new, replace(limit, label=new))
    heatmap = replace(heatmap, ranges=tuple(ranges.values()))
    if heatmap.context == old:
        heatmap = replace(heatmap, context=new)
    tiling = document.tiling
    if tiling.target == old:
        tiling = replace(tiling, target=new)
    view = document.view
    if view.only_class == old:
        view = replace(view, only_class=new)
    if view.decompose.shown == old:
        view = view.changed_in("decompose", shown=new)
    return replace(document, heatmap=heatmap, tiling=tiling, view=view)


def add_class(document: Document, name: str) -> Document:
    return replace(document, colours=with_colours(document.colours, [name]))


def recolour_class(document: Document, name: str, colour: str) -> Document:
    return replace(document, colours={**document.colours, name: colour})


def rename_class(document: Document, old: str, new: str | None) -> Document:
    """Rename a class. Another class's name merges the two, and None removes it with its labels and boxes."""
    if new == old or old not in document.colours:
        return document
    if document.model and old in document.model.classes:
        raise UserError(f"“{old}” is a class of the model {document.model.name}. Stop using that first.")
    samples = tuple(_with_class_renamed(sample, old, new) for sample in document.dataset.samples)
    missing = tuple(
        lost._replace(sample=_with_class_renamed(lost.sample, old, new)) for lost in document.missing
    )
    old_colour = document.colours[old]
    colours = {name: document.colours.get(name, old_colour) for name in _renamed(document.colours, old, new)}
    return replace(
        _rename_in_settings(document, old, new),
        dataset=replace(document.dataset, samples=samples),
        missing=missing,
        colours=colours,
    )


def learned_split(dataset: Dataset) -> str | None:
    """Return the split that a newly labelled picture joins. On its own it could displace all the others."""
    return next((sample.split for sample in training(dataset.samples)), None)


def _classes_of(samples: Iterable[Sample]) -> list[str]:
    return [name for sample in samples for name in sample.all_classes]


def _change(document: Document, ids: Collection[str], change: Callable[[Sample], Sample]) -> Document:
    """Change these samples. One that the annotations omit is learned from once the user has labelled it."""
    split = learned_split(document.dataset)
    changed = {}
    for sample_id in ids:
        before = document.dataset.by_id[sample_id]
        after = change(before)
        if after != before:
            changed[sample_id] = replace(after, split=split) if after.split == UNLISTED else after
    if not changed:
        return document
    samples = with_stacks_together([changed.get(sample.id, sample) for sample in document.dataset.samples])
    colours = with_colours(document.colours, _classes_of(changed.values()), changed.values())
    return replace(document, dataset=replace(document.dataset, samples=samples), colours=colours)


def set_labels(document: Document, ids: Collection[str], labels: tuple[str, ...]) -> Document:
    return _change(document, ids, lambda sample: replace(sample, labels=labels))


def add_label(document: Document, ids: Collection[str], name: str) -> Document:
    def labelled(sample: Sample) -> Sample:
        return sample if name in sample.labels else replace(sample, labels=(*sample.labels, name))

    return _change(document, ids, labelled)


def set_boxes(document: Document, sample_id: str, boxes: Sequence[Box]) -> Document:
    return _change(document, [sample_id], lambda sample: replace(sample, boxes=tuple(boxes)))


def teach(document: Document, sample_id: str, marks: Mapping[str, Any]) -> Document:
    """Replace a sample's paint or accepted result, and see to it that heatmaps learn from it and show it.

    So a held-out sample joins the training split with the rest of its stack, and its classes are ticked.
    """
    split = learned_split(document.dataset)

    def taught(sample: Sample) -> Sample:
        changed = replace(sample, **marks)
        return replace(changed, split=split) if changed != sample and changed.has_places else changed

    if marks.get("paint") and not any(sample.paint for sample in document.dataset.samples):
        document = with_features_for_paint(document)
    before = document.dataset.by_id[sample_id].classes("boxes")
    document = _change(document, [sample_id], taught)
    heatmap = replace(document.heatmap, labels="boxes")
    if heatmap.classes is not None:
        new = [name for name in document.dataset.by_id[sample_id].classes("boxes") if name not in before]
        heatmap = replace(heatmap, classes=tuple(dict.fromkeys([*heatmap.classes, *new])))
    return replace(document, heatmap=heatmap)


def paint(document: Document, stroke: Paint, erasing: bool = False) -> Document:
    """Paint or erase on the picture on show. An accepted result changes only under the stroke."""
    sample = document.sample
    marks: dict[str, Any] = {"paint": erased(sample.paint, stroke) if erasing else (*sample.paint, stroke)}
    if sample.accepted:
        retouch = stroke._replace(label=None) if erasing else stroke
        marks["accepted"] = retouched(sample.accepted, retouch, sample.width)
    return document if replace(sample, **marks) == sample else teach(document, sample.id, marks)


def set_events(document: Document, events: Mapping[str, Iterable[Event]]) -> Document:
    """Replace the events of the samples whose ids are the keys."""
    return _change(document, events, lambda sample: replace(sample, events=in_order(events[sample.id])))


def add_events(document: Document, events: Mapping[str, Iterable[Event]]) -> Document:
    """Add events to the samples whose ids are the keys, with their classes spelt as the document has them."""
    samples = document.dataset.by_id
    combined = {}
    for sample_id, added in events.items():
        if sample_id in samples:
            respelt = [event._replace(label=class_name(event.label, document)) for event in added]
            combined[sample_id] = [*samples[sample_id].events, *respelt]
    return set_events(document, combined)


def _new_samples(document: Document, offered: Iterable[Sample]) -> list[Sample]:
    """Return those whose files the dataset lacks, each with an id of its own and the split that it joins."""
    dataset = document.dataset
    origins = {sample.origin for sample in dataset.samples}
    ids = {*dataset.by_id, *(lost.sample.id for lost in document.missing)}
    joined_split = learned_split(dataset)
    ranged = {len(sample.channels): sample.levels for sample in dataset.samples if sample.levels}
    new = []
    for sample in offered:
        if sample.origin in origins:
            continue
        named = with_file_id(sample, relative_path(sample.path, dataset.root))
        while named.id in ids:
            named = with_file_id(named, f"{named.file_id}+")
        origins.add(sample.origin)
        ids.add(named.id)
        split = sample.split or joined_split
        if dataset.classes and not sample.all_classes:
            split = UNLISTED  # It is something to look at, not an example of background.
        levels = ranged.get(len(sample.channels), sample.levels)
        new.append(replace(named, split=split, levels=levels))
    return new


def add_samples(document: Document, additions: Sequence[Dataset]) -> Document:
    """Add the files that the dataset does not have yet, and show the first of them."""
    new = _new_samples(document, (sample for addition in additions for sample in addition.samples))
    if not new:
        raise UserError("The dataset already has these files.")
    dataset = document.dataset
    new_problems = [problem for addition in additions for problem in addition.problems]
    problems = tuple(dict.fromkeys([*dataset.problems, *new_problems]))
    return replace(
        document,
        dataset=replace(dataset, samples=(*dataset.samples, *new), problems=problems),
        colours=with_colours(document.colours, _classes_of(new), new),
        view=document.view.unfiltered().on_picture(sample=new[0].id, frame=0),
        visitor=None,
    )


def add_pictures(document: Document, pictures: Sequence[Sample]) -> Document:
    """Add pictures of a folder that the model was applied to, with their groups, and show the first."""
    own = (replace(picture, split=None, group=None) for picture in pictures)
    return add_samples(document, [Dataset(document.dataset.root, tuple(own))])


def remove_samples(document: Document, ids: Collection[str]) -> Document:
    """Remove samples from the dataset only. Their files are never touched."""
    samples = tuple(sample for sample in document.dataset.samples if sample.id not in ids)
    if not samples:
        raise UserError("A dataset needs at least one picture.")
    dataset = document.dataset
    removed = (relative_path(sample.path, dataset.root) for sample in dataset.samples if sample.id in ids)
    left_out = tuple(dict.fromkeys([*document.left_out, *removed]))
    return replace(document, dataset=replace(dataset, samples=samples), left_out=left_out)


def forget_missing(document: Document) -> Document:
    """Remove the samples whose files are missing, with their labels."""
    return replace(document, missing=())


def set_mask(document: Document, name: str, keep: bool = True) -> Document:
    """Change the mask. A drawn one that gives way is kept, but not for its own next version (`keep`)."""
    name = parse_mask(name).name
    if keep:
        masks = document.drawn_masks
    else:
        masks = tuple(mask for mask in document.masks if mask != document.tiling.mask)
    others = tuple(mask for mask in document.tiling.others if mask != name)
    tiling = replace(document.tiling, mask=name, others=others)
    return replace(document, tiling=tiling, masks=masks, view=document.view.selecting(None))


def select_tiling(document: Document, tiling: Tiling) -> Document:
    """Select a tiling. Its mask becomes the mask, unless it is already ranked."""
    if tiling.mask not in (document.tiling.mask, *document.tiling.others):
        document = set_mask(document, tiling.mask)
    return replace(document, view=document.view.selecting(tiling))


def toggle_star(document: Document, tiling: Tiling) -> Document:
    others = tuple(starred for starred in document.starred if starred != tiling)
    return replace(document, starred=others if tiling in document.starred else (*others, tiling))
