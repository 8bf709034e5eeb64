"""What earlier exports left in a folder of results, and how a new export's table and outlines join it."""

import csv
import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any

from tileviz.engine.analysis.heatmaps.table import QUANTITIES, Table, folder_names
from tileviz.engine.io.export_index import Source, as_written
from tileviz.engine.io.tables import from_text, write_csv

#: The rows of a table by their sources, each with the text in every column.
Records = dict[Source, dict[str, str]]
Coco = dict[str, Any]
_GROUPING = ("label", "group")


def read_records(path: Path, whereabouts: Callable[[str], str]) -> Records:
    """Return a table's rows, with each picture at the path that `whereabouts` gives for it."""
    with path.open(encoding="utf-8-sig", newline="") as stream:
        header, *rows = ([from_text(cell) for cell in row] for row in csv.reader(stream))
    return _by_source(header, ([whereabouts(picture), *rest] for picture, *rest in rows))


def records_of(table: Table) -> Records:
    rows = (["" if value is None else as_written(value) for value in row] for row in table.records())
    return _by_source(table.header, rows)


def _by_source(header: list[str], rows: Iterable[list[str]]) -> Records:
    records = (dict(zip(header, row, strict=True)) for row in rows)
    return {Source(record["picture"], record["frame"]): record for record in records}


def in_earlier_groups(new: Records, old: Records) -> Records:
    """Return the rows, each with its earlier label and group if it has none, as when it is opened alone."""
    rows = dict(new)
    for source in new.keys() & old.keys():
        rows[source] = new[source] | {
            name: new[source][name] or old[source].get(name, "") for name in _GROUPING
        }
    return rows


def measures(record: dict[str, str]) -> dict[str, str]:
    """Return a row's numbers, without the columns that only describe its picture."""
    return {column: text for column, text in record.items() if text and column.endswith(QUANTITIES)}


def write_records(path: Path, records: Records) -> None:
    """Write the rows of several exports. A row is blank where its export did not look for a class."""
    header = list(dict.fromkeys(column for record in records.values() for column in record))
    folders = folder_names([Path(source.picture).parent for source in records])
    rows = (record | {"folder": folder} for record, folder in zip(records.values(), folders, strict=True))
    write_csv(path, [header, *([row.get(column, "") for column in header] for row in rows)])


def read_outlines(path: Path, sources: Iterable[Source], whereabouts: Callable[[str], str] = str) -> Coco:
    """Return a file of outlines, with each picture named by its full path among its export's `sources`."""
    namesakes = defaultdict(list)
    for source in sources:
        picture = Path(source.picture)
        namesakes[picture.name].append(picture)
    coco: Coco = json.loads(path.read_bytes())
    for image in coco["images"]:
        stated = Path(whereabouts(image["file_name"]))
        ending = tuple(part for part in stated.parts if part != "..")
        candidates = namesakes[stated.name]
        # The file and the table have their pictures in the same order.
        if first := next((each for each in candidates if each.parts[-len(ending) :] == ending), None):
            candidates.remove(first)
            image["file_name"] = str(first)
    return coco


def without_pictures(coco: Coco, pictures: Collection[str]) -> Coco:
    images = [image for image in coco["images"] if image["file_name"] not in pictures]
    kept = {image["id"] for image in images}
    annotations = [each for each in coco["annotations"] if each["image_id"] in kept]
    return coco | {"images": images, "annotations": annotations}


def joined_outlines(files: list[Coco]) -> Coco:
    """Return several files' outlines as one, numbered anew. The last file's classes keep their numbers."""
    names = dict.fromkeys(category["name"] for coco in reversed(files) for category in coco["categories"])
    numbers = {name: number for number, name in enumerate(names, 1)}
    images: list[Coco] = []
    annotations: list[Coco] = []
    for coco in files:
        category_ids = {category["id"]: numbers[category["name"]] for category in coco["categories"]}
        image_ids = {image["id"]: number for number, image in enumerate(coco["images"], len(images) + 1)}
        images += [image | {"id": image_ids[image["id"]]} for image in coco["images"]]
        for each in coco["annotations"]:
            ids = {"image_id": image_ids[each["image_id"]], "category_id": category_ids[each["category_id"]]}
            annotations.append(each | ids | {"id": len(annotations) + 1})
    categories = [{"id": number, "name": name} for name, number in numbers.items()]
    return files[-1] | {"categories": categories, "annotations": annotations, "images": images}
