"""Check what pyproject.toml claims about versions, by installing them.

python3 packaging/check_bounds.py test [PYTEST]   run the tests with the oldest version of each dependency
python3 packaging/check_bounds.py wheels          list the Pythons and systems for which each has a wheel

Run it with Python 3.11, since the oldest versions have no wheels for the newest Pythons.
"""

import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv-oldest"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]

PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
PLATFORMS = {
    "Linux x86-64": [f"manylinux_2_{minor}_x86_64" for minor in range(17, 37)] + ["manylinux2014_x86_64"],
    "Windows x86-64": ["win_amd64"],
    "macOS Arm": ["macosx_15_0_arm64"],
}


def oldest_versions() -> list[str]:
    """Return each dependency, pinned to its lower bound."""
    pins = [requirement.replace(">=", "==") for requirement in PROJECT["dependencies"]]
    # PyQt6 would take the newest Qt of its series, which hides faults of the first.
    return pins + [pin.replace("PyQt6", "PyQt6-Qt6") for pin in pins if pin.startswith("PyQt6==")]


def test(arguments: list[str]) -> int:
    subprocess.check_call([sys.executable, "-m", "venv", VENV])
    install = [PYTHON, "-m", "pip", "install", "--quiet", "--only-binary", ":all:"]
    subprocess.check_call([*install, "--editable", ".[dev]", *oldest_versions()], cwd=ROOT)
    return subprocess.call([PYTHON, "-m", "pytest", *arguments], cwd=ROOT)


def has_wheels(python: str, tags: list[str]) -> bool:
    with tempfile.TemporaryDirectory() as target:
        command = [sys.executable, "-m", "pip", "install", "--dry-run", "--only-binary", ":all:"]
        command += ["--no-deps", "--target", target, "--python-version", python]
        command += [f"--platform={tag}" for tag in tags]
        return subprocess.run([*command, *PROJECT["dependencies"]], capture_output=True).returncode == 0


def wheels() -> int:
    for system, tags in PLATFORMS.items():
        print(f"{system}:", *(python for python in PYTHONS if has_wheels(python, tags)), flush=True)
    return 0


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["test", *arguments]:
            sys.exit(test(arguments))
        case ["wheels"]:
            sys.exit(wheels())
        case _:
            sys.exit(__doc__)
