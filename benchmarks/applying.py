"""Apply a project's classes to 2,000 pictures and to 200, in the window and on the command line.

Each run is a new process with an empty cache. The times leave out starting and learning: the window's are
taken around the applying, and the command's are those beyond a run on 2 pictures.
"""

from common import header, row  # isort: skip

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

COUNTS = (200, 2000)
GROUPS = ("control", "treated")
SIDE = 48
DISCS = 6
RADIUS = 4


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float


def write_pictures(folder: Path, count: int, with_masks: bool = False) -> None:
    """Write small pictures of bright discs, in two groups."""
    random = np.random.default_rng(count)
    for number in range(count):
        mask = np.zeros((SIDE, SIDE), np.uint8)
        for centre in random.integers(0, SIDE, (DISCS, 2)).tolist():
            cv2.circle(mask, centre, RADIUS, 255, -1)
        pixels = random.normal(60 + mask / 2, 8).clip(0, 255).astype(np.uint8)
        images = {"images": pixels, "masks": mask} if with_masks else {GROUPS[number % 2]: pixels}
        for name, image in images.items():
            (folder / name).mkdir(parents=True, exist_ok=True)
            Image.fromarray(image).save(folder / name / f"{number}.png")


def write_project(folder: Path) -> Path:
    from tileviz.engine.project.file import save_project
    from tileviz.engine.project.opening import as_in_the_window, open_document
    from tileviz.engine.settings import HeatmapSettings, Recipe

    write_pictures(folder, 4, with_masks=True)
    document = as_in_the_window(open_document(folder))
    fine = HeatmapSettings(recipe=Recipe(scale="fine"))
    path = folder.with_suffix(".tileviz")
    save_project(replace(document, heatmap=fine, heatmap_features=document.features), path)
    return path


def apply_in_the_window(project: Path, pictures: Path, out: Path) -> None:
    """Fill the table, export it, and print the two times that this took."""
    from probe import Probe, QApplication, prepare

    from tileviz.engine.progress import QUIET

    application = QApplication([])
    prepare(application)
    probe = Probe()
    window = probe.window
    window.session.opened.connect(lambda: window.session.look(workspace="decompose"))
    probe.open(project, listed=False)
    start = np.array([time.perf_counter(), time.process_time()])
    window.decompose.measuring.apply_to(pictures)
    probe.run("applying", lambda _: not window.runner.busy)
    [export] = [offer for offer in window._exports() if offer.title.endswith(f" in {pictures.name}")]
    export.write(out / "each.shares", QUIET)
    print(*([time.perf_counter(), time.process_time()] - start))
    window.runner.close()


def cost_of(*arguments: str | Path) -> tuple[Cost, bytes]:
    """Run Python, and return what that took and what it printed."""
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as output:
        places = {"TILEVIZ_STATE": scratch, "TILEVIZ_CACHE": scratch, "PYTHONDONTWRITEBYTECODE": ""}
        start = time.perf_counter()
        process = subprocess.Popen([sys.executable, *arguments], env=os.environ | places, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        output.seek(0)
        cost = Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e3)
        return cost, output.read()


def in_the_window(project: Path, pictures: Path, out: Path) -> Cost:
    whole, printed = cost_of(__file__, project, pictures, out)
    seconds, processor_seconds = map(float, printed.split())
    return Cost(seconds, processor_seconds, whole.megabytes)


def by_command(project: Path, pictures: Path, out: Path) -> Cost:
    options = ["--out", str(out), "--formats", "labels", "--json"]
    cost, _ = cost_of("-m", "tileviz", "decompose", project, pictures, *options)
    return cost


def main() -> None:
    costs: dict[str, list[Cost]] = {"Window": [], "Command line": []}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        project = write_project(folder / "taught")
        write_pictures(folder / "two", 2)
        # The first run may have to compile the solvers.
        _, start = (by_command(project, folder / "two", folder / f"start-{run}") for run in range(2))
        for count in COUNTS:
            pictures = folder / f"pictures-{count}"
            write_pictures(pictures, count)
            outs = [folder / f"{place}-{count}" for place in costs]
            costs["Window"].append(in_the_window(project, pictures, outs[0]))
            seconds, processor_seconds, megabytes = by_command(project, pictures, outs[1])
            beyond = Cost(seconds - start.seconds, processor_seconds - start.processor_seconds, megabytes)
            costs["Command line"].append(beyond)
            in_window, printed = ((out / "shares.csv").read_text() for out in outs)
            assert in_window == printed and len(printed.splitlines()) == count + 1
            assert len({(out / "objects.csv").read_bytes() for out in outs}) == 1

    header("", "Pictures", "Seconds", "Processor's seconds", "Peak MB")
    for place, runs in costs.items():
        for count, cost in zip(COUNTS, runs, strict=True):
            row(place, f"{count:,}", *(f"{value:.1f}" for value in cost))
        row(place, "Ratio", *(f"{many / few:.2f}" for few, many in zip(*runs, strict=True)))


if __name__ == "__main__":
    if sys.argv[1:]:
        apply_in_the_window(*map(Path, sys.argv[1:]))
    else:
        main()
