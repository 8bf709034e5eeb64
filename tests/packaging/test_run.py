import ctypes
import runpy
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "packaging" / "run.py"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs system packages")
@pytest.mark.parametrize("root", [True, False])
def test_a_missing_library_is_installed_or_its_command_printed(monkeypatch, root):
    def load(name):
        if name == "libxcb-cursor.so.0":
            raise OSError(name)

    calls = []
    monkeypatch.setattr(ctypes, "CDLL", load)
    monkeypatch.setattr("os.geteuid", lambda: 0 if root else 1000)
    monkeypatch.setattr("shutil.which", lambda name: name == "apt-get")
    monkeypatch.setattr("subprocess.call", lambda command, env: calls.append(command) or 0)
    install = runpy.run_path(str(SCRIPT))["install_system_packages"]
    if root:
        install()
        assert calls[-1] == ["apt-get", "install", "-y", "libxcb-cursor0"]
    else:
        with pytest.raises(SystemExit, match="sudo apt-get install -y libxcb-cursor0"):
            install()
        assert not calls
