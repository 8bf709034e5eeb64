"""Give a dataset's samples their label images, with the meaning of each value."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from tileviz.engine.dataset.classes import MAX_CLASSES
from tileviz.engine.dataset.groups import name_an_experiment
from tileviz.engine.dataset.model import LabelImage, Problem, Region, Sample, Stamp
from tileviz.engine.dataset.reading import VALUE_KINDS, Offer, ValueKind
from tileviz.engine.dataset.shapes import UPRIGHT, Segment
from tileviz.engine.errors import UserError
from tileviz.engine.io.annotations.loading import MALFORMED, malformed
from tileviz.engine.io.images import read_header
from tileviz.engine.io.label_images import channels, kinds, legends
from tileviz.engine.io.label_images.finding import Found, Series
from tileviz.engine.io.label_images.legends import FOREGROUND, Legend, Values
from tileviz.engine.io.label_images.names import Entry, listed_by_tileviz
from tileviz.engine.io.label_images.pairing import Pair
from tileviz.engine.io.label_images.published import ADE_FILE, ade_names, published_names
from tileviz.engine.io.label_images.roles import folder_role, numbers_objects, preference
from tileviz.engine.io.label_images.slices import share_out, slices_by_file
from tileviz.engine.io.label_images.value_counts import ValueCounts, count_values_of_all, regions_of
from tileviz.engine.io.pictures.turns import EXIF_TURNS
from tileviz.engine.progress import Progress
from tileviz.engine.wording import listed

#: A label image lies on a picture of another size if their aspect ratios differ by no more than this share.
_SHAPE_TOLERANCE = 0.03
_PUBLISHED = "The published list"


@dataclass
class Attached:
    """The label images of each picture, and what there is to say about them.

    `files` are all that were used, lists of classes included.
    """

    images: dict[str, list[LabelImage]] = field(default_factory=lambda: defaultdict(list))
    files: set[str] = field(default_factory=set)
    problems: list[Problem] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    offers: list[Offer] = field(default_factory=list)


class _Item(NamedTuple):
    """A label image that could be read, with its picture. `slice_number` is its place in a stack of them."""

    pair: Pair
    sample: Sample
    stamp: Stamp
    value_counts: ValueCounts
    slice_number: int | None = None

    @property
    def file(self) -> str:
        return self.pair.label_image.path

    @property
    def picture_pixels(self) -> int:
        return self.sample.width * self.sample.height


def read_label_images(
    root: Path, found: Found, samples: Sequence[Sample], stated: ValueKind | None, progress: Progress
) -> Attached:
    """Read the label images of these samples. `stated` is what the user says that their values are."""
    attached = Attached()
    if name_an_experiment(label for sample in samples for label in sample.labels):
        samples = [replace(sample, labels=()) for sample in samples]  # No value is to be named after them.
    by_id = {sample.id: sample for sample in samples}
    in_use = _best_series(found.series, by_id, attached.doubts)
    slices = slices_by_file(samples)
    wanted = {
        pair.label_image.path: len(slices[pair.picture.path]) for series in in_use for pair in series.pairs
    }
    counts = count_values_of_all(root, wanted, attached.problems, progress)
    reader = _Reader(root, found.lists, stated, attached)
    for series in in_use:
        items = [
            _Item(pair, part.sample, counted.stamp, part.value_counts, part.slice_number)
            for pair in series.pairs
            if (counted := counts.get(pair.label_image.path))
            for part in share_out(series.name, pair, counted, slices[pair.picture.path], attached.doubts)
        ]
        reader.read(series.name, items, progress)
    return attached


def with_label_images(sample: Sample, images: Sequence[LabelImage]) -> Sample:
    """Return a sample with its label images. Without them, its panoptic segments are plain boxes."""
    if images:
        return replace(sample, label_images=tuple(images))
    if not _has_segments(sample):
        return sample
    boxes = [box._replace(shape=None) if isinstance(box.shape, Segment) else box for box in sample.boxes]
    return replace(sample, boxes=tuple(boxes))


def _has_segments(sample: Sample) -> bool:
    return any(isinstance(box.shape, Segment) for box in sample.boxes)


def _best_series(
    every_series: list[Series], samples: Mapping[str, Sample], doubts: list[str]
) -> list[Series]:
    """Return the series with only those pairs to use, since a picture takes its label images from one."""
    owners: dict[str, Series] = {}
    in_use = []
    for series in sorted(every_series, key=lambda series: (preference(series.name), -len(series.pairs))):
        pairs = []
        rivals = set()
        is_of_objects = numbers_objects(series.name)
        is_panoptic = "panoptic" in series.pairs[0].label_image.folder.lower()
        for pair in series.pairs:
            sample = samples.get(pair.picture.path)
            if sample is None:
                continue
            if sample.boxes and _has_segments(sample):
                if not is_panoptic and len(every_series) > 1:
                    continue
            elif is_of_objects and sample.has_shapes:
                continue
            owner = owners.setdefault(sample.id, series)
            # A picture's second object may be in p1_mask_1.png, beside p1_mask.png.
            if owner is series or series.name.replace("_?.", ".") == owner.name:
                pairs.append(pair)
            elif preference(owner.name) == preference(series.name):
                rivals.add(owner.name)
        doubts += [
            f"The label images of {rival} were used, and not those of {series.name}." for rival in rivals
        ]
        if pairs:
            in_use.append(Series(series.name, pairs))
    return in_use


class _Reader:
    """Reads one series after another into `attached`."""

    def __init__(
        self, root: Path, lists: Mapping[str, list[Entry]], stated: ValueKind | None, attached: Attached
    ) -> None:
        self._stated = stated
        self._root = root
        self._lists = lists
        self._attached = attached

    def read(self, series: str, items: list[_Item], progress: Progress) -> None:
        by_legend: dict[tuple[str, ...], list[_Item]] = defaultdict(list)
        nearest: dict[str, tuple[str, ...]] = {}
        for item in items:
            folder = item.pair.label_image.folder
            if item.sample.boxes and _has_segments(item.sample):
                self._add(item, _segments_as_known(item))
            elif ADE_FILE.fullmatch(posixpath.basename(item.file)):
                self._add_from_ade(item)
            else:
                if folder not in nearest:
                    nearest[folder] = self._names_files_for(folder)
                by_legend[nearest[folder]].append(item)
        for names_files, group in by_legend.items():
            if layered := [item for item in group if item.value_counts.kind == "channels"]:
                self._read_channels(series, layered, names_files)
            if plain := [item for item in group if item.value_counts.kind != "channels"]:
                self._read_group(series, plain, names_files, progress)

    def _names_files_for(self, folder: str) -> tuple[str, ...]:
        """Return the lists of classes that may speak for a folder, the nearest first."""
        words = folder_role(folder).words

        def distance(file: str) -> tuple[bool, int]:
            home = posixpath.dirname(file)
            return not f"{folder}/".startswith(f"{home}/".lstrip("/")), -len(home)

        possible = [file for file in self._lists if folder_role(posixpath.dirname(file)).words <= words]
        return tuple(sorted(possible, key=distance))

    def _read_group(
        self, series: str, items: list[_Item], names_files: Sequence[str], progress: Progress
    ) -> None:
        stored = Values([item.value_counts for item in items])
        is_own_export = bool(names_files and listed_by_tileviz(self._lists[names_files[0]]))
        stated: ValueKind | None = self._stated or ("classes" if is_own_export else None)
        items = self._rounded_if_masks(items, stated)
        values = Values([item.value_counts for item in items])
        kind, legend = self._legend(series, items, values, names_files, stated)
        possible = {kind, *kinds.possible_kinds(stored)}
        if len(possible) > 1:
            choices = tuple(choice for choice in VALUE_KINDS if choice in possible)
            self._attached.offers.append(Offer("label_values", choices, (kind,)))
        if any(item.value_counts.channels for item in items):
            legend.doubts.append(
                f"Only the first channel of the label images in {series} was used, "
                "since their channels are not all black and white."
            )
        classes = set(legend.meanings.values()) - {None}
        if len(classes) > MAX_CLASSES:
            reason = (
                f"these label images have {len(classes):,} values, and the limit is {MAX_CLASSES} classes; "
                "save them as PNG with one value for each class"
            )
            self._attached.problems.append(
                Problem(str(self._root / items[0].pair.label_image.folder), reason)
            )
            return
        self._attached.doubts += legend.doubts
        own_names = _foreground_names(items) if classes == {FOREGROUND} else {}
        for item in progress.track("Checking label images", items):
            meanings = legend.meanings
            keys = values.keys_of(item.value_counts)
            if keys is not item.value_counts.values:
                pairs = zip(item.value_counts.values, keys, strict=True)
                meanings = {value: meanings[key] for value, key in pairs if key in meanings}
            if name := own_names.get(item.file):
                meanings = {value: meaning and name for value, meaning in meanings.items()}
            self._add(item, meanings)

    def _rounded_if_masks(self, items: list[_Item], stated: ValueKind | None) -> list[_Item]:
        """Return the items with `soft` set on just those that are to be rounded to black and white."""
        is_inferred = stated in (None, "strokes")
        are_soft = is_inferred and kinds.are_soft_masks([item.value_counts for item in items])
        are_masks = stated == "mask" or are_soft

        def as_read(value_counts: ValueCounts) -> ValueCounts:
            is_soft = value_counts.soft and (is_inferred or value_counts.lossy)
            if is_soft or (are_masks and not value_counts.is_black_and_white):
                return value_counts.rounded()
            return value_counts._replace(soft=False) if value_counts.soft else value_counts

        return [item._replace(value_counts=as_read(item.value_counts)) for item in items]

    def _legend(
        self,
        series: str,
        items: list[_Item],
        values: Values,
        names_files: Sequence[str],
        stated: ValueKind | None,
    ) -> tuple[ValueKind, Legend]:
        """Return the kind of a group's values, which is stated or else the likeliest, and their meanings."""
        file, entries = self._list_of_classes(series, items, values, names_files)
        is_named_so = numbers_objects(series)
        kind = stated or ("objects" if is_named_so else kinds.likeliest_kind(values, entries))
        source = posixpath.basename(file) if file else _PUBLISHED
        if kind == "objects":
            legend = legends.object_numbers(values, entries)
            if file and FOREGROUND not in legend.meanings.values():
                self._attached.files.add(file)
            if not (stated or is_named_so):
                legend.doubts.append(
                    f"The values in {series} were taken for the numbers of objects of one class, "
                    "and not for classes."
                )
            return kind, legend

        zero_is_unpainted = kind == "strokes" and values.zero_may_be_unpainted
        if zero_is_unpainted and entries:
            entries = legends.counted_from_one(entries, values)
        named = legends.from_names(values, entries, source, series) if entries else None
        if named and file:
            self._attached.files.add(file)
        company = [(item.value_counts, item.sample.all_classes) for item in items]
        zero = "unpainted" if zero_is_unpainted else "background"
        legend = named or legends.without_names(values, series, company, zero)
        if zero_is_unpainted:
            legend.meanings.pop(0, None)
            if not stated:
                legend.doubts.append(
                    f"The label images in {series} were taken for strokes, since {source} gives background "
                    "a value of its own. So 0 is unpainted, and is not learned from."
                )
        elif not (named or stated) and kinds.may_number_objects(values):
            legend.doubts.append(
                f"Each value in {series} lies in one piece, so they may number objects of one class."
            )
        return kind, legend

    def _list_of_classes(
        self, series: str, items: list[_Item], values: Values, names_files: Sequence[str]
    ) -> tuple[str | None, Sequence[Entry]]:
        """Return the nearest file that is about these values, and its entries; or a published list."""
        for file in names_files:
            if legends.from_names(values, self._lists[file], posixpath.basename(file), series):
                return file, self._lists[file]
        box_classes = {box.label for item in items for box in item.sample.boxes}
        return None, published_names((self._root / items[0].file).as_posix(), values.keys, box_classes)

    def _read_channels(self, series: str, items: list[_Item], names_files: Sequence[str]) -> None:
        """Read files with a channel for each class, which they name, or a list does, or their order."""
        unnamed: dict[int, list[_Item]] = defaultdict(list)
        for item in items:
            if all(item.value_counts.channels):
                self._add_channels(item, item.value_counts.channels)
            else:
                unnamed[len(item.value_counts.channels)].append(item)
        for count, group in unnamed.items():
            for file in names_files:
                if names := channels.names_from_list(count, self._lists[file]):
                    self._attached.files.add(file)
                    break
            else:
                names = channels.names_by_place([item.value_counts for item in group])
                self._attached.doubts.append(
                    f"The channels in {series} were taken for {listed(names)}. "
                    "Name them in a class_names.txt."
                )
            for item in group:
                self._add_channels(item, names)

    def _add_channels(self, item: _Item, names: Sequence[str]) -> None:
        self._attach(item, channels.regions_of_channels(item.value_counts, names, item.picture_pixels))

    def _add_from_ade(self, item: _Item) -> None:
        try:
            source, meanings = ade_names(self._root / item.file, item.value_counts.values)
        except MALFORMED as error:
            reason = f"the file that names its classes cannot be read: {malformed(error)}"
            self._attached.problems.append(Problem(str(self._root / item.file), reason))
            return
        self._attached.files.add(posixpath.join(item.pair.label_image.folder, source.name))
        self._add(item, meanings)

    def _add(self, item: _Item, meanings: Mapping[int, str | None]) -> None:
        self._attach(item, regions_of(item.value_counts, meanings, item.picture_pixels))

    def _attach(self, item: _Item, regions: tuple[Region, ...]) -> None:
        path = self._root / item.file
        value_counts = item.value_counts
        try:
            if value_counts.blurred:
                raise UserError(
                    "this label image's values are blurred by compression, or are fractions; "
                    "save it as PNG with one value for each class"
                )
            orientation = _orientation(value_counts, item.sample)
        except UserError as error:
            self._attached.problems.append(Problem(str(path), str(error)))
            return
        image = LabelImage(path, regions, item.stamp, value_counts.soft, orientation, item.slice_number)
        self._attached.images[item.sample.id].append(image)
        self._attached.files.add(item.file)


def _orientation(value_counts: ValueCounts, sample: Sample) -> int:
    """Return the EXIF turn that lays a label image on its picture. Raise `UserError` if none does."""

    def fits(width: int, height: int) -> bool:
        return abs(width * sample.height / (height * sample.width) - 1) <= _SHAPE_TOLERANCE

    if fits(value_counts.width, value_counts.height):
        return UPRIGHT
    # The tool that made it may have ignored the picture's EXIF rotation.
    orientation = read_header(sample.path).orientation
    if fits(*EXIF_TURNS[orientation].size(value_counts.width, value_counts.height)):
        return orientation
    raise UserError(
        f"this label image is {value_counts.width}×{value_counts.height}, "
        f"but its picture is {sample.width}×{sample.height}"
    )


def _segments_as_known(item: _Item) -> dict[int, str | None]:
    """Return the meanings of a panoptic image. Its boxes name its segments, and all else is unknown."""
    return {box.shape.value: None for box in item.sample.boxes if isinstance(box.shape, Segment)}


def _foreground_names(items: list[_Item]) -> dict[str, str]:
    """Name the white of each black and white file, after its own folder or name, or its picture's class."""
    own = {item.file: _own_name(item.pair) for item in items}
    names = set(own.values())
    if 1 < len(names) <= len(items) / 2 and all(names):
        return own
    return {item.file: classes[0] for item in items if len(classes := _other_classes(item.sample)) == 1}


def _other_classes(sample: Sample) -> tuple[str, ...]:
    return sample.classes("boxes") if sample.boxes else sample.labels


def _own_name(pair: Pair) -> str:
    """Return what a label image's path adds to its picture's: masks/kite/p1 and p1_kite both give kite."""
    if pair.extra:
        return pair.extra.rstrip("0123456789 ._-")
    name = posixpath.basename(pair.label_image.folder)
    return name if folder_role(name).words - folder_role(pair.picture.folder).words else ""
