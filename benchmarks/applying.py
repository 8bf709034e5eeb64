"""Apply a project's classes to 2,000 pictures and to 200, in the window and on the command line.

Each run is a new process with an empty cache. The times leave out starting and learning. The window applies
the project and the command its saved model, and their tables must be the same.
"""

from common import header, row  # isort: skip

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import redirect_stdout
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


def apply_by_command(project: Path, pictures: Path, out: Path) -> None:
    """Save the model, apply it, and print the two times that applying took."""
    from tileviz.cli.main import main as run

    def decompose(*arguments: str | Path) -> None:
        with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere):
            assert run(["decompose", *map(str, arguments), "--formats", "labels", "--json"]) == 0

    model = out.with_suffix(".tvmodel")
    # This first run also loads every module, and may have to compile the solvers.
    decompose(project, project.with_name("few"), "--save-model", model, "--out", f"{out}-first")
    start = np.array([time.perf_counter(), time.process_time()])
    decompose(model, pictures, "--out", out)
    print(*([time.perf_counter(), time.process_time()] - start))


FRONT_ENDS = {"Window": apply_in_the_window, "Command line": apply_by_command}


def cost_of(front_end: str, *paths: Path) -> Cost:
    """Apply the classes in a new process, and return what that took."""
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as output:
        places = {"TILEVIZ_STATE": scratch, "TILEVIZ_CACHE": scratch, "PYTHONDONTWRITEBYTECODE": ""}
        command = [sys.executable, __file__, front_end, *map(str, paths)]
        process = subprocess.Popen(command, env=os.environ | places, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        output.seek(0)
        seconds, processor_seconds = map(float, output.read().split())
        return Cost(seconds, processor_seconds, usage.ru_maxrss / 1e3)


def main(front_ends: Sequence[str] = tuple(FRONT_ENDS)) -> None:
    costs: dict[str, list[Cost]] = {front_end: [] for front_end in front_ends}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        project = write_project(folder / "taught")
        write_pictures(folder / "few", 4)
        for count in COUNTS:
            pictures = folder / f"pictures-{count}"
            write_pictures(pictures, count)
            outs = {front_end: folder / f"{front_end}-{count}" for front_end in front_ends}
            for front_end, out in outs.items():
                costs[front_end].append(cost_of(front_end, project, pictures, out))
                assert len((out / "shares.csv").read_bytes().splitlines()) == count + 1
            for table in ("shares.csv", "objects.csv", "groups.csv"):
                assert len({(out / table).read_bytes() for out in outs.values()}) == 1

    header("", "Pictures", "Seconds", "Processor's seconds", "Peak MB")
    for place, runs in costs.items():
        for count, cost in zip(COUNTS, runs, strict=True):
            row(place, f"{count:,}", *(f"{value:.1f}" for value in cost))
        row(place, "Ratio", *(f"{many / few:.2f}" for few, many in zip(*runs, strict=True)))


if __name__ == "__main__":
    if sys.argv[1:]:
        FRONT_ENDS[sys.argv[1]](*map(Path, sys.argv[2:]))
    else:
        main()
