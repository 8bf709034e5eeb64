"""What folder names say: a sample's split and its class."""

from collections import defaultdict
from collections.abc import Iterable

from tileviz.engine.dataset.splits import split_named

#: Folders that hold pictures without saying anything about them.
_CONTAINERS = frozenset({"images", "image", "imgs", "img", "jpegimages", "videos"})


def read_folders(files: Iterable[str]) -> dict[str, tuple[str | None, str | None]]:
    """The (split, class) of each folder that holds one of these relative paths."""
    folders = {file.rpartition("/")[0] for file in files}
    paths = {folder: tuple(filter(None, folder.split("/"))) for folder in folders}
    children: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for parts in paths.values():
        for depth, part in enumerate(parts):
            children[parts[:depth]].add(part)

    def is_split(parts: tuple[str, ...]) -> bool:
        """A folder of pictures named "train" beside "bus" and "car" is a class."""
        named = [split_named(sibling) is not None for sibling in children[parts[:-1]]]
        return split_named(parts[-1]) is not None and (all(named) or sum(named) > 1 or parts in children)

    splits, names = {}, {}
    for folder, parts in paths.items():
        at = next((depth for depth in range(len(parts)) if is_split(parts[: depth + 1])), None)
        splits[folder] = None if at is None else split_named(parts[at])
        names[folder] = [
            part for depth, part in enumerate(parts) if depth != at and part.lower() not in _CONTAINERS
        ]
    # An archive often unpacks into one more folder, which is no class.
    named = [parts for parts in names.values() if parts]
    while named and all(len(parts) > 1 and parts[0] == named[0][0] for parts in named):
        for remaining in named:
            del remaining[0]
    return {folder: (splits[folder], next(iter(names[folder]), None)) for folder in folders}
