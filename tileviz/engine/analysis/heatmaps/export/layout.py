"""The names of the files in a folder of results. docs/formats.md describes them."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from tileviz.engine.analysis.heatmaps.export.arrays import files_of
from tileviz.engine.analysis.heatmaps.export.comparisons import groups_of
from tileviz.engine.analysis.heatmaps.export.provenance import PROVENANCE_NAME
from tileviz.engine.analysis.heatmaps.groups import GroupComparison
from tileviz.engine.dataset.model import Sample
from tileviz.engine.io.export_index import LABELS_ENDING, OUTLINES_NAME, Source, as_written
from tileviz.engine.io.label_images.writing import NAMES_FILE
from tileviz.engine.io.media import sampled_frames
from tileviz.engine.io.names import FileNames, file_stem, folded, mirrored_stems

FIGURES = ("png", "svg", "pdf")
NUMBERS = ("npz", "csv")
MOVIES = ("mp4", "gif")
LABELS = "labels"
OBJECTS = "objects"
OUTLINES = "coco"
YOLO = "yolo"
TABLE_NAME = "shares.csv"
OBJECTS_NAME = "objects.csv"
GROUPS_NAME = "groups.csv"
YOLO_NAMES_FILE = "classes.txt"
CHARTS_FOLDER = "groups/"
OBJECTS_ENDING = "-objects.tif"
#: How each format's file ends that is named after its picture, and lies in folders like the picture's.
ENDINGS = {LABELS: LABELS_ENDING, OBJECTS: OBJECTS_ENDING, YOLO: ".txt"}
_HEATMAP_ENDING = "-heatmap"


class Layout:
    """The names of the files that these samples' results have in these formats, within their folder.

    A name gets a number if an `earlier` file of another picture has it.
    """

    def __init__(
        self, samples: Sequence[Sample], formats: Collection[str], earlier: Mapping[str, Source]
    ) -> None:
        self.formats = formats
        self._has_groups = bool(groups_of(samples))
        self._suffixes = [suffix for suffix in (*FIGURES, *NUMBERS) if suffix in formats]
        self._owners = {_family(name): source.picture for name, source in earlier.items() if source.picture}
        self._owners[YOLO_NAMES_FILE] = ""
        self._names = FileNames()
        once_each = list({sample.origin: sample for sample in samples}.values())
        self._pictures = [(sample, frame) for sample in once_each for frame in sampled_frames(sample)]
        self._videos = [sample for sample in once_each if sample.frames]
        self._heatmap_stems = {
            (sample.origin, frame): self._heatmap_stem(sample, frame)
            for sample, frame in (self._pictures if self._suffixes else [])
        }
        self._video_stems = {video.path: self._heatmap_stem(video, None) for video in self._videos}
        stems = mirrored_stems(samples)
        self._mirrored_files = {
            (kind, sample.origin, frame): self._mirrored_file(kind, stems[sample.origin], sample, frame)
            for kind in ENDINGS
            for sample, frame in (self._pictures if kind in formats else [])
        }

    def _heatmap_stem(self, sample: Sample, frame: int | None) -> str:
        base = self._names(sample, frame).removesuffix(_HEATMAP_ENDING)
        return self._claim(base, _HEATMAP_ENDING, sample)

    def _mirrored_file(self, kind: str, stem: str, sample: Sample, frame: int) -> str:
        return self._claim(f"{stem}-frame{frame}" if sample.frames else stem, ENDINGS[kind], sample)

    def _claim(self, base: str, ending: str, sample: Sample) -> str:
        """Return the first name with this base and ending that is not another picture's."""
        picture = as_written(sample.path)
        name = f"{base}{ending}"
        copy = 1
        while self._owners.setdefault(_family(name), picture) != picture:
            copy += 1
            name = f"{base}-{copy}{ending}"
        return name

    def heatmap_files(self, sample: Sample, frame: int) -> list[str]:
        """Return the first file of each figure and of each kind of numbers."""
        return [f"{self._heatmap_stems[sample.origin, frame]}.{suffix}" for suffix in self._suffixes]

    def file(self, kind: str, sample: Sample, frame: int) -> str | None:
        """Return a picture's file in one of the formats of `ENDINGS`, if that is written."""
        return self._mirrored_files.get((kind, sample.origin, frame))

    def files_of_picture(self, sample: Sample, frame: int) -> list[str]:
        files = [file.name for first in self.heatmap_files(sample, frame) for file in files_of(Path(first))]
        return [*files, *filter(None, (self.file(kind, sample, frame) for kind in ENDINGS))]

    def files_of_video(self, video: Sample) -> list[str]:
        """Return a whole video's movies, and its table of shares over time."""
        if not set(self.formats) & {*MOVIES, "csv"}:
            return []
        stem = self._video_stems[video.path]
        return [*(f"{stem}.{suffix}" for suffix in MOVIES if suffix in self.formats), f"{stem}-shares.csv"]

    def all_files(self) -> list[str]:
        files = [TABLE_NAME, OBJECTS_NAME, PROVENANCE_NAME]
        if self._has_groups:
            files.append(GROUPS_NAME)
        if YOLO in self.formats:
            files.append(YOLO_NAMES_FILE)
        if LABELS in self.formats:
            files.append(NAMES_FILE)
        if OUTLINES in self.formats:
            files.append(OUTLINES_NAME)
        for sample, frame in self._pictures:
            files += self.files_of_picture(sample, frame)
        for video in self._videos:
            files += self.files_of_video(video)
        return files


def chart_stems(comparisons: Sequence[GroupComparison]) -> list[str]:
    """Return a different stem for each chart of groups."""
    uses: Counter[str] = Counter()
    stems = []
    for comparison in comparisons:
        stem = f"{file_stem(comparison.class_name)}-{file_stem(comparison.quantity)}"
        uses[folded(stem)] += 1
        copy = uses[folded(stem)]
        stems.append(CHARTS_FOLDER + (stem if copy == 1 else f"{stem}-{copy}"))
    return stems


def _family(name: str) -> str:
    """Return what the names of one heatmap's files share. Any other file is a family of its own."""
    if not name.endswith(tuple(ENDINGS.values())):
        name, _, _ = name.rpartition(_HEATMAP_ENDING)
    return folded(as_written(name))
