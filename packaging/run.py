"""Set tileviz up in .venv, then open it or test it. Needs only Python 3.11 or later.

python3 packaging/run.py                 open the window on the built-in sample
python3 packaging/run.py ARGUMENTS       run tileviz with these arguments
python3 packaging/run.py test [PYTEST]   run the tests
python3 packaging/run.py setup           only set up, with the development tools

Put --deep first to install PyTorch as well, which runs DINOv2 on a GPU. It is a large download.
"""

import hashlib
import importlib.util
import os
import runpy
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
#: The whole suite is spread over the cores. Each process takes about 2 GB, so there are at most four.
ON_ALL_CORES = ["--numprocesses", "auto", "--maxprocesses", "4", "--dist", "worksteal"]


def install_system_packages() -> None:
    """Install what Qt lacks if that needs no password, and otherwise stop with the command to run."""
    if sys.platform != "linux":
        return
    libraries = runpy.run_path(str(ROOT / "tileviz" / "render" / "system_libraries.py"))
    missing = libraries["missing_packages"]()
    if not any(Path("/usr/share/fonts").rglob("*.[ot]t[fc]")):
        missing.append(libraries["FONT"])
    if not PYTHON.exists() and importlib.util.find_spec("ensurepip") is None:
        missing.append((f"python3.{sys.version_info.minor}-venv", "python3-pip"))
    if not missing:
        return
    command = libraries["install_command"](missing)
    sudo = [] if os.geteuid() == 0 else ["sudo", "-n"]
    if shutil.which(command[0]) and all(map(shutil.which, sudo[:1])):
        environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        if command[0] == "apt-get":
            subprocess.call([*sudo, "apt-get", "update", "-qq"], env=environment)
        if subprocess.call([*sudo, *command], env=environment) == 0:
            return
    sys.exit(
        f"tileviz needs some system packages. Install them, then try again:\n\n    sudo {' '.join(command)}\n"
    )


def install_project(extras: list[str]) -> None:
    """Does nothing if these extras are already installed from this pyproject.toml, in this place."""
    version = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()[:16]
    stamps = [VENV / f"installed-{version}-{extra}" for extra in ["base", *extras]]
    if all(stamp.exists() for stamp in stamps):
        return
    print("Installing tileviz into .venv. The first time takes a few minutes.", file=sys.stderr)
    subprocess.check_call([sys.executable, "-m", "venv", VENV])
    target = f".[{','.join(extras)}]" if extras else "."
    subprocess.check_call([PYTHON, "-m", "pip", "install", "--quiet", "--editable", target], cwd=ROOT)
    compile_ahead()
    for stamp in stamps:
        stamp.touch()


def compile_ahead() -> None:
    """Compile the modules, and by ranking a sample numba's loops, which the first start would wait for."""
    subprocess.call([PYTHON, "-m", "compileall", "-q", ROOT / "tileviz"])
    with tempfile.TemporaryDirectory() as folder:
        sample = Path(folder, "sample")
        environment = os.environ | {"TILEVIZ_CACHE": folder}
        for arguments in (["sample", "layouts", sample], ["rank", sample, "--words", "32"]):
            subprocess.run([PYTHON, "-m", "tileviz", *arguments], env=environment, capture_output=True)


def run_module(module: str, arguments: list[str], folder: Path | None = None) -> int:
    """Run a module in .venv, and leave Ctrl+C to it, so that the window can ask about unsaved work."""
    signal.signal(signal.SIGINT, lambda *_: None)  # Unlike SIG_IGN, a handler is not inherited.
    return subprocess.call([PYTHON, "-m", module, *arguments], cwd=folder)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("tileviz needs Python 3.11 or later.")
    extras = []
    if arguments[:1] == ["--deep"]:
        extras.append("deep")
        arguments = arguments[1:]
    command = arguments[0] if arguments else ""
    if command in ("test", "setup"):
        extras.append("dev")
    install_system_packages()
    try:
        install_project(extras)
    except subprocess.CalledProcessError:
        sys.exit("The installation failed; the cause is above.")
    if command == "setup":
        return 0
    if command == "test":
        return run_module("pytest", arguments[1:] or ON_ALL_CORES, ROOT)
    return run_module("tileviz", arguments or ["--demo"])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
