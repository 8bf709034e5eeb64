"""Bring a project of any released format up to today's. Nothing past this module asks which it had."""

from contextlib import suppress
from copy import deepcopy
from typing import Any

from tileviz.engine.dataset.windows import PAPER_WINDOW
from tileviz.engine.errors import UserError
from tileviz.engine.project.schema import FORMAT, VERSION
from tileviz.engine.settings import RELEASED_TOKENS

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
_DROPPED_VIEW_FIELDS = {"tilings": ("divergence",), "decompose": ("shade", "smooth")}


def upgrade(content: Any) -> dict[str, Any]:
    """Return the `project.json` of any released version as the current version has it.

    A field that a later version added needs no step, since it has a default.
    """
    is_project = isinstance(content, dict) and content.get("format") == FORMAT
    if not is_project or not isinstance(content.get("version"), int):
        raise UserError("it is not a tileviz project")
    version = content["version"]
    if version > VERSION:
        raise UserError(f"it was saved by a newer tileviz (format {version}; this one reads up to {VERSION})")
    if version < 3 and isinstance(content.get("view"), dict):
        content = content | {"view": _nested_view(content["view"])}
    if version < 3:
        content = _with_fixed_windows(content)
        content = _with_square_tokens(content)
        content = _with_released_learning(content)
    if version < 4:
        for workspace, names in _DROPPED_VIEW_FIELDS.items():
            for name in names:
                with suppress(KeyError, TypeError):
                    del content["view"][workspace][name]
    return content


def _with_fixed_windows(content: dict[str, Any]) -> dict[str, Any]:
    """State the windows that recordings were always cut into, so that the project's results stay the same."""
    content = deepcopy(content)
    with suppress(KeyError, TypeError):  # There may be no vocabulary, and other faults are reported later.
        content["features"]["window"] = PAPER_WINDOW
        content["vocabulary"]["settings"]["window"] = PAPER_WINDOW
    return content


def _with_square_tokens(content: dict[str, Any]) -> dict[str, Any]:
    """State how DINOv2 was always run, so that the results of a project that uses it stay the same."""
    content = deepcopy(content)
    with suppress(KeyError, TypeError):  # There may be no vocabulary, and other faults are reported later.
        if content["features"]["kind"] == "dinov2":
            content["features"] |= RELEASED_TOKENS
        if content["vocabulary"]["settings"]["kind"] == "dinov2":
            content["vocabulary"]["settings"] |= RELEASED_TOKENS
    return content


def _with_released_learning(content: dict[str, Any]) -> dict[str, Any]:
    """State that each picture's own labels were used, and that DINOv2's classes were each learned alone."""
    content = deepcopy(content)
    with suppress(KeyError, TypeError):  # Faults are reported later.
        heatmap = content["heatmap"]
        heatmap["own_classes"] = heatmap["classes"] is None
        if content["features"]["kind"] == "dinov2" and heatmap["recipe"]["classifier"] == "logistic":
            heatmap["recipe"]["classifier"] = "independent"
    return content


def _nested_view(flat: dict[str, Any]) -> dict[str, Any]:
    """Move each field of a flat view that belongs to one workspace into that workspace's record."""
    shared = {}
    records: dict[str, dict[str, Any]] = {}
    for field, value in flat.items():
        if field in _MOVED_VIEW_FIELDS:
            workspace, name = _MOVED_VIEW_FIELDS[field]
            records.setdefault(workspace, {})[name] = value
        else:
            shared[field] = value
    return shared | records
