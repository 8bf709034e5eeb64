"""Every command and every piece of Python in the tutorials runs as it is written."""

import re
import shlex
from pathlib import Path

import pytest

from tileviz.cli.main import main

TUTORIALS = sorted((Path(__file__).parents[1] / "docs").glob("tutorial-*.md"))
#: Something that each tutorial promises, and that its commands must print.
PROMISED = {
    "tutorial-audit.md": "“diseased” pictures",
    "tutorial-outlines.md": "'boat': ",
    "tutorial-recording.md": "balloon",
    "tutorial-tiling.md": "more than chance",
}


@pytest.mark.parametrize("tutorial", TUTORIALS, ids=lambda tutorial: tutorial.stem)
def test_a_tutorial_can_be_followed(tutorial, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    for language, code in re.findall(r"```(\w+)\n(.*?)```", tutorial.read_text(encoding="utf-8"), re.DOTALL):
        if "import torch" in code:  # PyTorch is optional, so this has a test of its own.
            continue
        if language == "python":
            exec(code, {})
            continue
        for line in code.splitlines():
            program, *arguments = shlex.split(line)
            assert (program, main(arguments)) == ("tileviz", 0)
    output = capsys.readouterr()
    assert PROMISED[tutorial.name] in output.out
    assert "has no effect" not in output.err
