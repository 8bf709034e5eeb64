"""Give classes that go by numbers the names that a file such as classes.txt has for them."""

from tileviz.engine.io.annotations.records import Annotations, Sources


def name_numbers(found: Annotations, sources: Sources) -> None:
    """Put names in the place of numbers, if one list has a name for each and it is plain where they start."""
    kinds: set[str] = set()
    for record in found.records:
        kinds.update(record.labels, [box.label for box in record.boxes])
    if not kinds or not all(map(str.isdecimal, kinds)):
        return
    numbers = set(map(int, kinds))
    own_files = {record.source for record in found.records}
    for config in sources.configs.naming:
        names = config.names
        if 0 in names and 0 not in numbers:
            # Only a number past the list's end shows that they count from 1.
            names = {number + 1: name for number, name in names.items()} if len(names) in numbers else {}
        if config.path not in own_files and numbers <= names.keys():
            found.helpers.append(config.path)
            rename(found, {kind: names[int(kind)] for kind in kinds})
            return


def rename(found: Annotations, names: dict[str, str]) -> None:
    for record in found.records:
        record.labels = [names.get(code, code) for code in record.labels]
        record.boxes = [box._replace(label=names.get(box.label, box.label)) for box in record.boxes]
