"""The answer to "where can the label be read, and is it to be believed?", with all that is said about it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tileviz.engine.analysis.audit.accuracy_map import PlaceMap, Reading
from tileviz.engine.analysis.audit.evidence import Evidence, Survey
from tileviz.engine.analysis.audit.findings import Finding
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.dataset.model import Problem, Sample
from tileviz.engine.io.tables import write_csv
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.wording import counted

NEEDS_LABELS = (
    "The map and the checks of marks, sources, the border, files and labels need pictures of two classes. "
    "Label some, or use a folder for each class."
)


@dataclass(frozen=True, eq=False)
class Inspection:
    """The `findings`, with the most serious first, and sentences that say what was `checked`."""

    evidence: Survey
    findings: tuple[Finding, ...]
    checked: tuple[str, ...]

    @property
    def summary(self) -> str:
        evidence = self.evidence
        found = counted(len(self.findings), "finding") if self.findings else "Nothing found"
        size = counted(len(evidence.samples), evidence.noun)
        if not evidence.classes:
            return f"{found} in {size}. Only copies were looked for."
        classes = counted(len(evidence.classes), "class", "classes")
        return f"{found} in {size} of {classes}{evidence.and_background}."

    @cached_property
    def _by_id(self) -> dict[str, Sample]:
        return {sample.id: sample for sample in (*self.evidence.everything, *self.evidence.samples)}

    def samples(self, ids: tuple[str, ...]) -> list[Sample]:
        """Return the samples that a finding names, as they were when they were audited."""
        return [self._by_id[name] for name in ids]

    def paths(self, ids: tuple[str, ...]) -> list[str]:
        """Return those samples' files, each once, though a recording has many windows."""
        return list(dict.fromkeys(str(sample.path) for sample in self.samples(ids)))

    def about(self, sample: Sample) -> str:
        """Return a sample's split and labels, such as "test, lake"."""
        return ", ".join(filter(None, [sample.split, *sample.classes(self.evidence.source)]))

    def write_pictures(self, findings: tuple[Finding, ...], path: Path, progress: Progress = QUIET) -> None:
        """Write a CSV file with a row for each picture of each of these findings."""
        header = "finding kind class file label split set first_frame x0 y0 x1 y1 text"
        rows: list[list[object]] = [list(header.split())]
        for finding in findings:
            number = self.findings.index(finding) + 1
            set_of = {name: place for place, names in enumerate(finding.sets, 1) for name in names}
            for sample in progress.track("Exporting", self.samples(finding.pictures)):
                labels = ";".join(sample.classes(self.evidence.source))
                first_frame = sample.interval[0] if sample.interval else sample.frame_in_file(None)
                place = finding.places.get(sample.id)
                corners = [round(corner, 4) for corner in place] if place else [None] * 4
                about = [str(sample.path), labels, sample.split, set_of.get(sample.id), first_frame]
                rows.append([number, finding.kind, finding.label, *about, *corners, finding.text])
        write_csv(path, rows)


@dataclass(frozen=True, eq=False)
class AuditResult:
    """An audit's inspection and its map, which is read for the class `only` or else for all.

    There is no map if the dataset has no classes to compare.
    """

    inputs: Inputs
    inspection: Inspection
    places: PlaceMap | None
    only: str | None = None

    @cached_property
    def reading(self) -> Reading | None:
        return self.places.read(self.only) if self.places else None

    @property
    def caption(self) -> str:
        return self.reading.caption if self.reading else NEEDS_LABELS

    @property
    def problems(self) -> tuple[Problem, ...]:
        evidence = self.inspection.evidence
        return self.inputs.problems + (evidence.words.problems if isinstance(evidence, Evidence) else ())
