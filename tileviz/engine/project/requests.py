"""A request for results, as the command line and Python both make it.

Its classes come from one of three places: they are learned from a dataset, taken from a saved model, or
read from the targets' own labels. Options are laid over a `Request`, and `prepare` gives its `Prepared` plan.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tileviz.engine.analysis.heatmaps.export.provenance import provenance_of
from tileviz.engine.analysis.heatmaps.find import (
    Targets,
    each_heatmap,
    learn,
    learnable_classes,
    open_targets,
)
from tileviz.engine.analysis.heatmaps.own_labels import LabelPlan
from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.analysis.heatmaps.quality import Quality, measure_quality, quality_note
from tileviz.engine.analysis.heatmaps.saved import adapted, plan_of
from tileviz.engine.analysis.heatmaps.segmented import SegmentedPicture
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.dataset.model import Dataset, Problem, Sample
from tileviz.engine.dataset.painting import NO_BACKGROUND, lacks_background, lacks_contrast
from tileviz.engine.errors import UserError
from tileviz.engine.io.datasets.input_files import input_files
from tileviz.engine.io.datasets.opening import existing
from tileviz.engine.learning.model import Model
from tileviz.engine.learning.training import Training
from tileviz.engine.measuring.units import length_text
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.project.document import Document
from tileviz.engine.project.opening import is_project
from tileviz.engine.project.palette import with_colours
from tileviz.engine.settings import FeatureSettings, given
from tileviz.engine.wording import counted, listed

if TYPE_CHECKING:
    from tileviz.engine.learning.model_file import SavedModel


#: What a user can do instead, if a saved model's network cannot be downloaded.
WITHOUT_NETWORK = "a model that was learned with SIFT"


def kind_to_learn(document: Document, kind: str | None, **choices: str | int | None) -> str | None:
    """Return the kind of feature that was asked for. Fine evidence uses none, so it needs no download.

    `choices` are the user's options for the recipe.
    """
    recipe = document.heatmap.recipe.choosing(**given(**choices))
    is_fine = recipe.scale == "fine" and document.dataset.counts["boxes"]
    return "sift" if is_fine and kind is None else kind


def _check_targets(targets: Sequence[str], source: Path) -> None:
    """Refuse a project that is not the `source` of the classes, since its settings would be passed over."""
    for target in map(Path, targets):
        if is_project(target) and existing(target) != existing(source):
            raise UserError(
                f"{target.name} is a project, which is a target only for its own classes. "
                "Name the folder of its pictures, or drop a model on it in the window and save it."
            )


def _paint_warnings(inputs: Inputs) -> list[str]:
    """Return a warning if no paint is Background. Raise `UserError` if it is all of one kind."""
    samples = inputs.dataset.samples if inputs.heatmap_labels == "boxes" else ()
    if lacks_contrast(samples):
        raise UserError("All the paint is of one kind. Paint another class, or Background, to tell it from.")
    return [NO_BACKGROUND] if lacks_background(samples) else []


def _lock_warnings(model: Model, samples: Sequence[Sample]) -> list[str]:
    """Return a warning if accepted results hold classes that a saved model lacks, and so cannot report."""
    locks = [set(sample.accepted.names) - set(model.classes) for sample in samples if sample.accepted]
    if not any(locks):
        return []
    names = listed([f"“{name}”" for name in sorted(set().union(*locks))])
    pictures = counted(sum(map(bool, locks)), "accepted picture")
    return [f"The model {model.name} lacks {names}, so those objects are not counted in {pictures}."]


@dataclass(frozen=True)
class Prepared:
    """A plan that is ready for its targets. `problems` grows as they are measured.

    There is a `training` if the classes were learned just now, and nothing `saved` for own labels.
    """

    plan: HeatmapPlan | LabelPlan
    targets: Targets
    saved: "SavedModel | None" = None
    training: Training | None = None
    problems: list[Problem] = field(default_factory=list)
    warnings: Sequence[str] = ()

    @property
    def model(self) -> Model | None:
        return self.saved.model if self.saved else None

    @property
    def provenance(self) -> dict[str, Any]:
        """The model, the settings and the version of tileviz that give the results."""
        return provenance_of(self.model, self.plan.settings)

    def saving(self, path: Path, inputs: Iterable[Path]) -> "Prepared":
        """Save the model, and return the plan whose results name its file."""
        from tileviz.engine.learning.model_file import save_model

        if not (self.saved and isinstance(self.plan, HeatmapPlan)):
            raise UserError("Own labels were measured and nothing was learned, so there is no model to save.")
        save_model(path, self.saved, inputs)
        model = replace(self.saved.model, name=path.name)
        return replace(self, plan=replace(self.plan, model=model), saved=replace(self.saved, model=model))

    def results(self, progress: Progress = QUIET) -> Iterator[SegmentedPicture]:
        """Yield each target's result. Raise `UserError` if all of them fail."""
        if self.targets.samples:
            yield from each_heatmap(self.plan, self.targets.samples, self.problems, progress)

    def quality(self, drawn: bool, progress: Progress = QUIET) -> tuple[str, Quality | None]:
        """Return a note on how far the results can be trusted, and the measures that it rests on."""
        if not self.saved:
            return "These are the pictures' own labels. Nothing was learned.", None
        if not self.training:
            return f"The classes are those of the model {self.saved.model.name}.", None
        measured = None if drawn else measure_quality(self.training, self.plan.settings, progress)
        return quality_note(self.training, measured, drawn), measured


@dataclass(frozen=True)
class Request:
    """The `targets` to measure, with `inputs` that options may change. `path` is the dataset or the model."""

    path: Path
    document: Document
    inputs: Inputs
    targets: Targets
    own_labels: bool = False
    saved: "SavedModel | None" = None

    @classmethod
    def of_dataset(
        cls,
        path: Path,
        document: Document,
        targets: Sequence[str],
        split: str | None,
        own_labels: bool,
        progress: Progress = QUIET,
    ) -> "Request":
        """Open the targets. With none, the `own_labels` to measure are those of the dataset itself."""
        paths = targets or ([str(path)] if own_labels else [])
        _check_targets(paths, path)
        opened = open_targets(paths, document.dataset, path, split if paths else None, progress)
        inputs, saved = document.heatmap_inputs, None
        if document.model_file and not own_labels:  # A project applies this in the place of learning.
            from tileviz.engine.learning.model_file import load_model

            saved = replace(load_model(document.model_file), pixel_size=None)
            inputs = replace(inputs, features=saved.model.store.vocabulary.settings)
        return cls(path, document, inputs, opened, own_labels, saved)._coloured()

    @classmethod
    def of_model(
        cls,
        path: Path,
        targets: Sequence[str],
        split: str | None,
        own_labels: bool,
        progress: Progress = QUIET,
    ) -> "Request":
        from tileviz.engine.learning.model_file import load_model  # pydantic is slow to import.

        _check_targets(targets, path)
        saved = load_model(path)
        opened = open_targets(targets, Dataset(path.parent, ()), None, split if targets else None, progress)
        document = Document(
            Dataset(path.parent, tuple(opened.samples)),
            saved.colours,
            features=saved.model.store.vocabulary.settings,
            heatmap=replace(saved.settings, classes=None) if own_labels else saved.settings,
        )
        return cls(path, document, document.heatmap_inputs, opened, own_labels, saved)._coloured()

    def _coloured(self) -> "Request":
        if self.learns:
            return self
        colours = with_colours(self.document.colours, self.classes)
        return replace(self, document=replace(self.document, colours=colours))

    @property
    def learns(self) -> bool:
        return not (self.own_labels or self.saved)

    @property
    def classes(self) -> list[str]:
        """The classes that there will be. Raise `UserError` if there are none."""
        if self.own_labels:
            return list(LabelPlan.of(self.targets.samples, self.inputs.heatmap).all_classes)
        return list(self.saved.model.classes) if self.saved else learnable_classes(self.inputs)

    def input_files(self) -> Iterator[Path]:
        """Yield the files that no result may replace."""
        yield self.path
        if self.document.model_file:
            yield self.document.model_file
        yield from input_files(self.document.dataset, self.targets.samples)

    def check_model_path(self, path: Path) -> None:
        """Raise `UserError` now, and not after the learning, if the model may not be saved there."""
        from tileviz.engine.learning.model_file import check_destination

        check_destination(path, self.input_files())

    def prepare(
        self,
        get_network: Callable[[FeatureSettings], None],
        solver: str = "exact",
        progress: Progress = QUIET,
    ) -> Prepared:
        """Learn the classes, if they are to be learned. `get_network` comes before features are needed."""
        settings = self.inputs.heatmap
        targets, warnings = self._sized_targets()
        problems = list(targets.problems)
        if self.own_labels:
            own = {sample.origin for sample in self.document.dataset.samples}
            if not any(sample.origin in own for sample in targets.samples):
                warnings.append(f"Only the targets are measured. To measure {self.path} too, name it twice.")
            plan = LabelPlan.of(targets.samples, settings)
            return Prepared(plan, targets, problems=problems, warnings=warnings)
        from tileviz.engine.learning.model_file import SavedModel

        training = None
        if self.saved:
            model = adapted(self.saved.model, self.inputs.features.model, self.inputs.ignored)
            if model.network:
                get_network(model.network)
            warnings += _lock_warnings(model, targets.samples)
            applied = plan_of(model, settings, solver, progress)
            pixel_size = settings.pixel_size or self.saved.pixel_size
            saved = SavedModel(
                model, replace(applied.settings, pixel_size=None), self.saved.colours, pixel_size
            )
        else:
            warnings += _paint_warnings(self.inputs)
            get_network(self.inputs.features)
            training, unread = learn(self.inputs, progress)
            problems = [*unread, *problems]
            warnings += filter(None, [training.left_out_note])
            saved = SavedModel.of(training, settings, self.document.colours, progress)
            applied = HeatmapPlan(saved.model, settings, solver)
        warnings += saved.model.range_notes(targets.samples)
        return Prepared(applied, targets, saved, training, problems, warnings)

    def _sized_targets(self) -> tuple[Targets, list[str]]:
        """Give the targets the user's pixel size, or if they state none the one saved with the model."""
        samples = self.targets.samples
        typed = self.inputs.heatmap.pixel_size
        kept = self.saved.pixel_size if self.saved else None
        warnings = []
        if kept and not typed and not all(sample.pixel_size for sample in samples):
            size = length_text(kept)
            warnings.append(f"Pictures that state no pixel size get the one saved with the model, {size}.")
        if typed or kept:
            samples = [replace(sample, pixel_size=typed or sample.pixel_size or kept) for sample in samples]
        return self.targets._replace(samples=samples), warnings
