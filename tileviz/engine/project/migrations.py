"""Bring a project of any released format up to today's. Nothing past this module asks which it had."""

from contextlib import suppress
from typing import Any

from tileviz.engine.dataset.windows import PAPER_WINDOW
from tileviz.engine.errors import UserError
from tileviz.engine.project.schema import FORMAT, VERSION

#: Formats 1 and 2 had one flat view. These of its fields now lie in a workspace's record, under these names.
_MOVED_VIEW_FIELDS = {
    "tiling": ("tilings", "selected"),
    "tile": ("tilings", "tile"),
    "together": ("tilings", "together"),
    "divergence": ("tilings", "divergence"),
    "gallery": ("tilings", "gallery"),
    "underlay": ("tilings", "underlay"),
    "regions": ("tilings", "regions"),
    "equal": ("tilings", "equal"),
    "shade": ("decompose", "shade"),
    "smooth": ("decompose", "smooth"),
    "boxes": ("decompose", "boxes"),
    "shelf": ("decompose", "shelf"),
    "worst_first": ("decompose", "worst_first"),
    "round": ("decompose", "round"),
}
#: These fields of format 3's view records belonged to controls that are gone.
_DROPPED_VIEW_FIELDS = {"tilings": ("divergence",), "decompose": ("shade", "smooth", "rows")}


#: Of the layouts that format 3 could read, only those with one of these words gave shapes as run lengths.
_LAYOUTS_WITH_RUN_LENGTHS = ("COCO", "CVAT", "LabelMe")

#: This is the content of project.json, or of one line of samples.jsonl.
Record = dict[str, Any]


def check_version(project: Any) -> None:
    """Raise `UserError` unless this is the content of a project that this release can read."""
    is_project = isinstance(project, dict) and project.get("format") == FORMAT
    if not is_project or not isinstance(project.get("version"), int):
        raise UserError("it is not a tileviz project")
    version = project["version"]
    if version > VERSION:
        raise UserError(f"it was saved by a newer tileviz (format {version}; this one reads up to {VERSION})")


def upgrade(project: Record, samples: list[Record]) -> None:
    """Change a project's records in place. A new field needs no step if it has a default."""
    steps = {
        3: (_nest_view, _fix_windows, _learn_as_before),
        4: (
            _drop_view_fields,
            _name_bottom_panel,
            _name_count,
            _name_candidates,
            _keep_evidence_coarse,
            _leave_square_tokens,
            _mark_accepted,
            _flag_difficult_boxes,
            _turn_pins_into_paint,
            _mark_first_slices,
            _keep_edges_hard,
        ),
    }
    for version, own_steps in steps.items():
        for step in own_steps if project["version"] < version else ():
            # A damaged record is reported as it is checked.
            with suppress(LookupError, TypeError, AttributeError, ValueError):
                step(project, samples)


def _mark_first_slices(project: Record, samples: list[Record]) -> None:
    """Say that the project knows only the first slice of each stack. Loading it then adds the others."""
    project["first_slices_only"] = True


def _nest_view(project: Record, samples: list[Record]) -> None:
    """Move each field of a flat view that belongs to one workspace into that workspace's record."""
    view = project["view"]
    for field in view.keys() & _MOVED_VIEW_FIELDS.keys():
        workspace, name = _MOVED_VIEW_FIELDS[field]
        view.setdefault(workspace, {})[name] = view.pop(field)


def _fix_windows(project: Record, samples: list[Record]) -> None:
    """State the windows that recordings were always cut into, so that the project's results stay the same."""
    project["features"]["window"] = PAPER_WINDOW
    if project["vocabulary"]:
        project["vocabulary"]["settings"]["window"] = PAPER_WINDOW


def _learn_as_before(project: Record, samples: list[Record]) -> None:
    """State that heatmaps were cells, were told each picture's labels, and learned DINOv2's classes alone."""
    heatmap = project["heatmap"]
    heatmap |= {"outline": False, "own_classes": True}
    if project["features"]["kind"] == "dinov2" and heatmap["recipe"]["classifier"] == "logistic":
        heatmap["recipe"]["classifier"] = "independent"


def _drop_view_fields(project: Record, samples: list[Record]) -> None:
    for workspace, names in _DROPPED_VIEW_FIELDS.items():
        for name in names:
            project["view"].get(workspace, {}).pop(name, None)


def _name_bottom_panel(project: Record, samples: list[Record]) -> None:
    view = project["view"]["decompose"]
    view["bottom_panel"] = view.pop("shelf")


def _keep_evidence_coarse(project: Record, samples: list[Record]) -> None:
    project["heatmap"]["recipe"]["scale"] = "coarse"


def _keep_edges_hard(project: Record, samples: list[Record]) -> None:
    project["tiling"]["edges"] = "hard"


def _name_candidates(project: Record, samples: list[Record]) -> None:
    """A picture's own labels were used only while no classes were ticked."""
    heatmap = project["heatmap"]
    was_told = heatmap.pop("own_classes", False) and heatmap["classes"] is None
    heatmap["candidates"] = "own" if was_told else "all"


def _leave_square_tokens(project: Record, samples: list[Record]) -> None:
    """DINOv2 once saw each picture as a square, in float32. Words from those tokens are learned again.

    So are the words of a network whose weights were not stated, since nothing shows that they still fit.
    """
    for name in ("vocabulary", "heatmap_vocabulary"):
        if vocabulary := project.get(name):
            settings = vocabulary["settings"]
            was_square = _pop_square(settings)
            if settings["kind"] == "dinov2" and (was_square or not vocabulary.get("weights")):
                project[name] = None
    for name in ("features", "heatmap_features"):
        _pop_square(project.get(name) or {})


def _pop_square(features: Record) -> bool:
    """Say whether features had square tokens. The precision that came with those goes too."""
    was_square = bool(features.pop("square", False))
    if was_square:
        features.pop("precision", None)
    return was_square


def _flag_difficult_boxes(project: Record, samples: list[Record]) -> None:
    """A sample named the classes whose boxes were all difficult, where now each box has its own flags."""
    for sample in samples:
        difficult = sample.pop("difficult", ())
        for number, (label, corners, *rest) in enumerate(sample.get("boxes", ())):
            if label in difficult:
                shape = rest[0] if rest else None
                sample["boxes"][number] = [label, corners, shape, ["difficult"]]


def _name_count(project: Record, samples: list[Record]) -> None:
    """Show the count of objects in a table that showed the number of pieces."""
    if project["view"]["decompose"]["quantity"] == "pieces":
        project["view"]["decompose"]["quantity"] = "count"


def _mark_accepted(project: Record, samples: list[Record]) -> None:
    """Take run lengths for accepted outlines, unless the dataset's own files could have given them."""
    layout = (project.get("reading") or {}).get("layout", "")
    if not any(word in layout for word in _LAYOUTS_WITH_RUN_LENGTHS):
        for sample in samples:
            shapes = [shape for _, _, *own in sample.get("boxes", ()) for shape in own]
            sample["accepted_boxes"] = any("counts" in shape for shape in shapes if shape)


def _turn_pins_into_paint(project: Record, samples: list[Record]) -> None:
    """Paint each pinned cell with its class, or with the background if it was pinned off a class."""
    pins = project["strokes"]
    has_places = any(sample.get(key) for sample in samples for key in ("boxes", "label_images", "paint"))
    if pins and not has_places:  # Or heatmaps would go over to learning from this paint alone.
        project["heatmap"]["labels"] = "pictures"
    by_id = {sample["id"]: sample for sample in samples}
    for pin in pins:
        if sample := by_id.get(pin["sample"]):
            width, height = sample["width"], sample["height"]
            label = pin["label"] if pin["wanted"] else None
            radius = pin["radius"] * max(width, height)
            # A pin's points are cells in no order, so each is a dab of its own.
            dabs = [[label, [[x * width, y * height]], radius, pin["frame"]] for x, y in pin["points"]]
            sample["paint"] = [*sample.get("paint", ()), *dabs]
    del project["strokes"]  # This comes last, so that damaged pins are reported and not lost.
