import ctypes
import os
import runpy
import signal
import subprocess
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


@pytest.mark.skipif(os.name == "nt", reason="a terminal's Ctrl+C is imitated with a process group")
def test_ctrl_c_is_left_to_the_program_that_was_started(tmp_path):
    (tmp_path / "patient.py").write_text(
        "import signal, sys, time\n"
        "def ask(*_):\n"
        "    time.sleep(0.6)\n"  # Longer than subprocess waits before it kills a child.
        "    sys.exit(7)\n"
        "signal.signal(signal.SIGINT, ask)\n"
        "print('ready', flush=True)\n"
        "time.sleep(60)\n"
    )
    launcher = (
        f"import runpy, sys; run = runpy.run_path({str(SCRIPT)!r})['run_module']; "
        "run.__globals__['PYTHON'] = sys.executable; sys.exit(run('patient', []))"
    )
    command = [sys.executable, "-c", launcher]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, start_new_session=True) as process:
        assert process.stdout.readline().strip() == b"ready"
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(30) == 7
