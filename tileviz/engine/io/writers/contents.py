"""The hidden list of the files that one export of labels consists of.

By it, a later export takes away the files that it outdates, and a dataset passes over a copy of itself.
"""

import json
import posixpath
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tileviz.engine.io.storage import open_regular


class Contents(NamedTuple):
    """The paths of an export's `files` and of its `dataset`'s folder, both from the export's own folder.

    `dataset` is stated only for an export that lies within that folder.
    """

    files: Sequence[str] = ()
    dataset: str | None = None

    def text(self) -> str:
        return json.dumps(self._asdict(), indent=0)


def contents_name(kind: str) -> str:
    return f".tileviz-{kind}.json"


def read_contents(folder: Path, kind: str) -> Contents:
    """Return the contents of a folder's export in one format, which are empty if it has none."""
    try:
        with open_regular(folder / contents_name(kind)) as stream:
            files, dataset = Contents(**json.load(stream))
        return Contents([str(file) for file in files], dataset and str(dataset))
    except (OSError, ValueError, TypeError):
        return Contents()


def without_exported_copies(root: Path, files: list[str]) -> list[str]:
    """Return the files below `root` but for a YOLO export whose pictures are copies of others among them."""
    copies = set()
    for home in [posixpath.dirname(file) for file in files if file.endswith("/data.yaml")]:
        contents = read_contents(root / home, "yolo")
        if contents.dataset and not posixpath.normpath(f"{home}/{contents.dataset}").startswith(".."):
            copies |= {f"{home}/{file}" for file in contents.files}
    return [file for file in files if file not in copies] or files
