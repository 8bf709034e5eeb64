"""Installed copies do the main job from outside the checkout. They borrow this environment's dependencies."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
WINDOW = """
import tileviz
from PyQt6.QtWidgets import QApplication
from tileviz.gui.app import MainWindow, prepare
application = QApplication([])
prepare(application)
assert not MainWindow().windowIcon().pixmap(32).isNull()
from tileviz.gui.frame.help import manual_folder
assert (manual_folder() / "glossary.md").is_file()
assert manual_folder().parent == type(manual_folder())(tileviz.__file__).parent
print(tileviz.__file__)
"""


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_ranks_and_has_its_resources(route, scenes, tmp_path):
    def run(*command, **options):
        return subprocess.run(
            command, cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True, **options
        ).stdout

    source, site, pip = tmp_path / "source", tmp_path / "site", (sys.executable, "-m", "pip", "-q")
    for name in ("tileviz", "resources", "docs"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, source)
    if route == "wheel":
        run(*pip, "wheel", "--no-deps", source)
        [wanted] = tmp_path.glob("*.whl")
    else:
        for step in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
            run("git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.com", *step)
        wanted = f"git+{source.as_uri()}"
    run(*pip, "install", "--no-deps", "--target", site, wanted)
    assert [path.name for path in site.glob("*") if path.suffix != ".dist-info" and path.name != "bin"] == [
        "tileviz"
    ]
    environment = os.environ | {"PYTHONPATH": str(site)}
    assert Path(run(sys.executable, "-c", WINDOW, env=environment).strip()).is_relative_to(site)
    ranked = run(
        site / "bin" / "tileviz",
        "rank",
        scenes,
        "--mask",
        "rectangle:2x2",
        "--words",
        "32",
        "--json",
        env=environment,
    )
    assert json.loads(ranked)["tilings"][0]["membership"] == [0, 1, 0, 1]
