"""The reference names every option of every command and no other, with the defaults that they have."""

import re
from argparse import ArgumentParser, BooleanOptionalAction
from importlib import import_module
from pathlib import Path

import pytest

import tileviz
from tileviz.cli.main import COMMANDS
from tileviz.engine.settings import EvaluationSettings, FeatureSettings, HeatmapSettings, TilingSettings

REFERENCE = (Path(__file__).parents[2] / "docs" / "reference.md").read_text(encoding="utf-8")
SECTIONS = dict(re.findall(r"^### (.+?)\n(.*?)(?=^#|\Z)", REFERENCE, re.MULTILINE | re.DOTALL))
LEARNING = ("rank", "decompose", "audit", "evaluate")
READING = ("window", "info", "export", "explain", *LEARNING)

_features, _heatmap, _tiling = FeatureSettings(), HeatmapSettings(), TilingSettings()
#: The parser leaves these to the settings, so that a project's own can take their place.
SETTINGS = {
    "--words": _features.words,
    "--coding": _features.coding,
    "--step": _features.step,
    "--model": _features.model,
    "--detail": _features.detail,
    "--precision": _features.precision,
    "--edges": _tiling.edges,
    "--outline": _heatmap.outline,
    "--scale": _heatmap.recipe.scale,
    "--classifier": _heatmap.recipe.classifier,
    "--gamma": _heatmap.gamma,
    "--coverage": _heatmap.coverage,
    "--centre": _heatmap.centre,
    "--grid": _heatmap.grid,
    "--method": _heatmap.method,
    "--least-size": _heatmap.least_size,
    "--split-objects": _heatmap.split,
    "--steadiness": _heatmap.steadiness,
    "--study": EvaluationSettings().study,
}


def options_of(command):
    """Return the parser's action for each flag of a command."""
    parser = ArgumentParser(add_help=False)
    import_module(f"tileviz.cli.{command}").add_arguments(parser)
    if command == "window":
        parser.add_argument("--version")  # `main` adds it.
    return {flag: action for action in parser._actions for flag in action.option_strings}


def text_on(command):
    titles = ["The window" if command == "window" else command]
    if command in READING:
        titles.append("Reading a dataset")
    if command in LEARNING:
        titles += ["Learning from a dataset", "Networks"]
    return "\n".join(SECTIONS[title] for title in titles)


def default_of(action):
    """Return an option's default as the reference would write it, or else as its help does."""
    value = SETTINGS.get(action.option_strings[0], action.default)
    if isinstance(action, BooleanOptionalAction):
        return "on" if value else "off"
    if isinstance(value, tuple):
        return ",".join(value)
    if isinstance(value, float):
        return f"{value:g}"
    if value is not None:
        return str(value)
    return re.search(r"\(default: (.+?)(?:[;)]|, )", action.help)[1]


@pytest.mark.parametrize("command", ["window", *COMMANDS])
def test_the_reference_has_exactly_the_options_of_the_parser(command):
    documented = set(re.findall(r"(?<![\w#-])--[a-z][a-z-]*", text_on(command)))
    assert documented == set(options_of(command))


@pytest.mark.parametrize("command", LEARNING)
def test_the_stated_defaults_are_the_real_ones(command):
    options = options_of(command)
    rows = re.findall(r"^\| `(--[a-z-]+)[^|]*\| ([^|]+) \|", text_on(command), re.MULTILINE)
    stated = {flag: default.strip("`").lower() for flag, default in rows}
    assert len(stated) > 5
    assert stated == {flag: default_of(options[flag]) for flag in stated}


def test_the_reference_has_every_public_name():
    assert [name for name in tileviz.__all__ if not re.search(rf"`{name}[`(]", REFERENCE)] == []
