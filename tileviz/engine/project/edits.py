"""Edits of labels, boxes and files. Each takes a document and returns a new one."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tileviz.engine.dataset.model import UNLISTED, Box, Dataset, Event, Sample
from tileviz.engine.dataset.splits import training
from tileviz.engine.dataset.windows import in_order
from tileviz.engine.errors import UserError
from tileviz.engine.io.datasets.matching import relative_path
from tileviz.engine.project.document import Document
from tileviz.engine.project.palette import with_colours
from tileviz.engine.project.view import selecting
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.notation import Tiling


def class_name(text: str, document: Document) -> str:
    """Typed text as a class name: that of an existing class if it differs only in case."""
    name = " ".join(text.split())
    if not name:
        raise UserError("A class needs a name.")
    alike = (known for known in document.colours if known.casefold() == name.casefold() and len(name) > 1)
    return name if name in document.colours else next(alike, name)


def add_class(document: Document, name: str) -> Document:
    return replace(document, colours=with_colours(document.colours, [name]))


def recolour_class(document: Document, name: str, colour: str) -> Document:
    return replace(document, colours={**document.colours, name: colour})


def rename_class(document: Document, old: str, new: str | None) -> Document:
    """Another class's name merges the two. None removes the class, with its labels and boxes."""

    def names(before: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (new if name == old else name for name in before))))

    def renamed(sample: Sample) -> Sample:
        if old not in sample.all_classes:
            return sample
        boxes = tuple(Box(name, box.xyxy) for box in sample.boxes for name in names([box.label]))
        events = tuple(e._replace(label=name) for e in sample.events for name in names([e.label]))
        return replace(sample, labels=names(sample.labels), boxes=boxes, events=events)

    if new == old or old not in document.colours:
        return document
    ticked, context = document.heatmap.classes, document.heatmap.context
    return replace(
        document,
        dataset=replace(document.dataset, samples=tuple(map(renamed, document.dataset.samples))),
        missing=tuple(lost._replace(sample=renamed(lost.sample)) for lost in document.missing),
        colours={
            name: document.colours.get(name, document.colours[old]) for name in names(list(document.colours))
        },
        heatmap=replace(
            document.heatmap, classes=ticked and names(ticked), context=new if context == old else context
        ),
        tiling=replace(document.tiling, target=new) if document.tiling.target == old else document.tiling,
        strokes=tuple(
            replace(stroke, label=name) for stroke in document.strokes for name in names([stroke.label])
        ),
        view=replace(document.view, only_class=new) if document.view.only_class == old else document.view,
    )


def _learned_split(dataset: Dataset) -> str | None:
    """The split that a newly labelled picture joins. On its own it could displace all the others."""
    return next((sample.split for sample in training(dataset.samples)), None)


def _change(document: Document, ids: Collection[str], change: Callable[[Sample], Sample]) -> Document:
    """Once the user has labelled a picture that the annotations omit, it is learned from."""
    changed, split = {}, _learned_split(document.dataset)
    for name in ids:
        before = document.dataset.by_id[name]
        if (after := change(before)) != before:
            changed[name] = replace(after, split=split) if after.split == UNLISTED else after
    if not changed:
        return document
    samples = tuple(changed.get(sample.id, sample) for sample in document.dataset.samples)
    colours = with_colours(
        document.colours, (name for sample in changed.values() for name in sample.all_classes)
    )
    return replace(document, dataset=replace(document.dataset, samples=samples), colours=colours)


def set_labels(document: Document, ids: Collection[str], labels: tuple[str, ...]) -> Document:
    return _change(document, ids, lambda sample: replace(sample, labels=labels))


def add_label(document: Document, ids: Collection[str], name: str) -> Document:
    return _change(
        document, ids, lambda sample: replace(sample, labels=tuple(dict.fromkeys((*sample.labels, name))))
    )


def set_boxes(document: Document, sample_id: str, boxes: Sequence[Box]) -> Document:
    return _change(document, [sample_id], lambda sample: replace(sample, boxes=tuple(boxes)))


def set_events(document: Document, events: Mapping[str, Iterable[Event]]) -> Document:
    """By sample id."""
    return _change(document, events, lambda sample: replace(sample, events=in_order(events[sample.id])))


def add_events(document: Document, events: Mapping[str, Iterable[Event]]) -> Document:
    known = document.dataset.by_id
    spelt = {
        name: [
            *known[name].events,
            *(event._replace(label=class_name(event.label, document)) for event in new),
        ]
        for name, new in events.items()
        if name in known
    }
    return set_events(document, spelt)


def add_samples(document: Document, additions: Sequence[Dataset]) -> Document:
    """Files that the dataset already has are passed over. Shows the first new one."""
    dataset = document.dataset
    paths: set[Path] = {sample.path for sample in dataset.samples}
    ids = {*dataset.by_id, *(lost.sample.id for lost in document.missing)}
    new, split = [], _learned_split(dataset)
    for sample in (sample for addition in additions for sample in addition.samples):
        if sample.path not in paths:
            name = relative_path(sample.path, dataset.root)
            while name in ids:
                name += "+"
            paths.add(sample.path)
            ids.add(name)
            # A new file with no label is something to look at, not an example of background.
            new.append(
                replace(
                    sample,
                    id=name,
                    split=(sample.split or split) if sample.all_classes or not dataset.classes else UNLISTED,
                )
            )
    if not new:
        raise UserError("The dataset already has these files.")
    problems = tuple(
        dict.fromkeys(dataset.problems + tuple(p for addition in additions for p in addition.problems))
    )
    return replace(
        document,
        dataset=replace(dataset, samples=dataset.samples + tuple(new), problems=problems),
        colours=with_colours(document.colours, (name for sample in new for name in sample.all_classes)),
        view=replace(document.view, sample=new[0].id, frame=0, only_class=None, underlay="picture"),
    )


def remove_samples(document: Document, ids: Collection[str]) -> Document:
    """From the dataset only. Their files are never touched."""
    samples = tuple(sample for sample in document.dataset.samples if sample.id not in ids)
    if not samples:
        raise UserError("A dataset needs at least one picture.")
    return replace(document, dataset=replace(document.dataset, samples=samples))


def set_mask(document: Document, name: str, keep: bool = True) -> Document:
    """The drawn mask that gives way is kept in the project, unless this is just its next version."""
    name = parse_mask(name).name
    masks = (
        document.drawn_masks
        if keep
        else tuple(mask for mask in document.masks if mask != document.tiling.mask)
    )
    tiling = replace(
        document.tiling, mask=name, others=tuple(mask for mask in document.tiling.others if mask != name)
    )
    return replace(document, tiling=tiling, masks=masks, view=selecting(document.view, None))


def select_tiling(document: Document, tiling: Tiling) -> Document:
    """Its mask becomes the mask, unless it is already ranked."""
    if tiling.mask not in (document.tiling.mask, *document.tiling.others):
        document = set_mask(document, tiling.mask)
    return replace(document, view=selecting(document.view, tiling))


def toggle_star(document: Document, tiling: Tiling) -> Document:
    others = tuple(starred for starred in document.starred if starred != tiling)
    return replace(document, starred=others if tiling in document.starred else (*others, tiling))
