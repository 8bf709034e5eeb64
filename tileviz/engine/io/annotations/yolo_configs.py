"""The files that name YOLO's classes and splits, and which of them a label file belongs to."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from tileviz.engine.dataset.model import Problem
from tileviz.engine.dataset.splits import split_named
from tileviz.engine.errors import UserError
from tileviz.engine.io.annotations.loading import MALFORMED, malformed, read_lines, read_text
from tileviz.engine.io.annotations.values import label

YAML_SUFFIXES = (".yaml", ".yml")
CONFIG_SUFFIXES = frozenset({*YAML_SUFFIXES, ".names", ".labels", ".data"})
#: By this key of data.yaml, tileviz says that all rows are polygons, and those of four corners plain boxes.
RECTANGLES_KEY = "rectangles_are_boxes"

_NAMES_FILE = re.compile(
    r"_?(predefined_)?(classes|names|labels|class_?names|class_?list|label_?map)\.txt|.*\.(names|labels)"
)
_NUMBERED_NAME = re.compile(r"(\d+)(?:\s*[:,]\s*|\s+)(.+)")
#: Folders that are part of a dataset, and never a dataset of their own.
_PARTS = frozenset({"labels", "images", "annotations"})


@dataclass(frozen=True, eq=False)
class Config:
    """What a data.yaml or a plain list of class names says.

    `splits` holds the split of each folder or list of pictures, by the last parts of its path in lower case.
    `skips_unlabelled` says that a picture without a label file is left out, and is not background.
    `rectangles_are_boxes` is as `RECTANGLES_KEY` says.
    """

    path: Path
    names: dict[int, str]
    splits: dict[str, str] = field(default_factory=dict)
    stated_root: str = "."
    has_key_points: bool = False
    skips_unlabelled: bool = False
    rectangles_are_boxes: bool = False

    @property
    def is_yaml(self) -> bool:
        return self.path.suffix.lower() in YAML_SUFFIXES

    @property
    def home(self) -> Path:
        """The folder of the dataset that this file speaks for."""
        folder = self.path.parent
        while folder.name.lower() in _PARTS or split_named(folder.name):
            folder = folder.parent
        return folder


def holds_names(path: Path) -> bool:
    """Say whether a file's name is that of a config or of a list of class names."""
    name = path.name.lower()
    return name.endswith(YAML_SUFFIXES) or _NAMES_FILE.fullmatch(name) is not None


def read_config(path: Path) -> Config:
    if path.suffix.lower() not in YAML_SUFFIXES:
        return Config(path, _listed_names(path))
    try:
        content = yaml.load(read_text(path), yaml.BaseLoader)  # Every value stays text, so "no" is a name.
    except yaml.MarkedYAMLError as error:
        place = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UserError(f"not valid YAML{place}: {error.problem}") from None
    except yaml.YAMLError as error:
        raise UserError(f"not valid YAML: {error}") from None
    if not isinstance(content, dict):
        return Config(path, {})
    keys = {key.lower(): value for key, value in content.items()}
    return Config(
        path,
        names=_stated_names(keys.get("names") or []),
        splits=_splits(keys),
        stated_root=str(keys.get("path") or "."),
        has_key_points="kpt_shape" in keys,
        skips_unlabelled=_is_true(keys.get("skip_if_label_file_missing")),
        rectangles_are_boxes=_is_true(keys.get(RECTANGLES_KEY)),
    )


def _is_true(value: Any) -> bool:
    return str(value).lower() in ("true", "yes", "1")


def _listed_names(path: Path) -> dict[int, str]:
    """Return the names in a file that has one on each line, perhaps after its number, or all on one."""
    lines = [line.text for line in read_lines(path, comments=False)]
    numbered = {int(match[1]): match[2] for line in lines if (match := _NUMBERED_NAME.fullmatch(line))}
    are_distinct = len(set(numbered.values())) == len(lines)
    if are_distinct and list(numbered) in (list(range(len(lines))), list(range(1, len(lines) + 1))):
        return {number: label(name) for number, name in numbered.items()}
    if len(lines) == 1:
        lines = [name for name in lines[0].split(",") if name.strip()]
    return dict(enumerate(map(label, lines)))


def _stated_names(names: Any) -> dict[int, str]:
    if isinstance(names, str):
        raise ValueError("'names' must be a list of classes")
    pairs = names.items() if isinstance(names, dict) else enumerate(names)
    return {int(key): label(name) for key, name in pairs}


def _splits(keys: dict[str, Any]) -> dict[str, str]:
    splits: dict[str, str] = {}
    # Training comes last, so that a folder which is in two splits is for training.
    for key, split in (("test", "test"), ("valid", "val"), ("val", "val"), ("train", "train")):
        stated = keys.get(key) or []
        for place in stated if isinstance(stated, list) else [stated]:
            parts = [part for part in re.split(r"[\\/]", str(place).lower()) if part.strip(".")]
            is_list = str(place).lower().endswith(".txt")
            ending = parts[-1:] if is_list else parts[-2:]
            # Ultralytics needs a val, so a dataset that has none names its test pictures for that too.
            is_named_test = any(split_named(part.removesuffix(".txt")) == "test" for part in ending)
            if not (split == "val" and is_named_test and splits.get("/".join(ending)) == "test"):
                splits["/".join(ending)] = split
    return splits


class Configs:
    """All the configs in a folder tree, which may hold several datasets.

    `naming` are those that name classes. `foreign` are the YAML files that turned out to be something else,
    and `problems` the files that are broken.
    """

    def __init__(self, files: list[Path], named: Path | None) -> None:
        self.problems: list[Problem] = []
        configs = []
        for path in filter(holds_names, files):
            try:
                configs.append(read_config(path))
            except MALFORMED as error:
                self.problems.append(Problem(str(path), malformed(error)))
        self.foreign = {
            config.path for config in configs if config.is_yaml and not (config.names or config.splits)
        }
        self.naming = [config for config in configs if config.names]
        self._named = [config for config in self.naming if config.path == named]
        #: The splits that any of them states, where those of the one that the user named prevail.
        self.splits: dict[str, str] = {}
        for config in [*reversed(configs), *self._named]:
            self.splits |= config.splits

    def ruling(self, folder: Path) -> list[Config]:
        """Return the configs of the dataset that a folder of label files is in, the one that rules first.

        The config that the user named rules everywhere. Otherwise the dataset is the nearest one above the
        folder, and in it YAML outranks a plain list, a nearer file a farther one, and data.yaml the rest.
        """
        if self._named:
            return self._named
        above = [config for config in self.naming if folder.is_relative_to(config.home)]
        if not above:
            return []
        home = max((config.home for config in above), key=lambda home: len(home.parts))

        def precedence(config: Config) -> tuple[bool, int, bool]:
            place = config.path.parent
            nearness = len(place.parts) if folder.is_relative_to(place) else 0
            return config.is_yaml, nearness, config.path.stem.lower() in ("data", "dataset", "classes")

        return sorted((config for config in above if config.home == home), key=precedence, reverse=True)
