import re

import pytest

from tileviz.cli.main import main
from tileviz.engine.errors import UserError


@pytest.mark.parametrize(
    ("command", "idle"),
    [
        ("rank {scenes} --step 8 --labels pictures", ""),
        ("rank {scenes} --ignore 0,0,1,0.5 --model x --window 60 --labels boxes", "labels model window"),
        ("decompose {scenes} {scenes} --gamma 0.2 --coverage 0.5 --solver live --weak 0", ""),
        (
            "decompose {scenes} {scenes} --method voting --gamma 1 --coverage 1 --solver live",
            "coverage gamma solver",
        ),
        (
            "decompose {scenes} {scenes} --formats csv --steadiness 1 --context day",
            "context formats steadiness",
        ),
        ("decompose {scenes} {scenes} --weak 3 --cells hexagon:2 --grid 8", "grid weak"),
        ("evaluate {scenes} --mask hexagon:2 --gamma 1", "gamma"),
        ("evaluate {scenes} --study composed --svm linear --classifier svm", "classifier svm"),
    ],
)
def test_an_option_without_effect_says_so_before_any_slow_work(command, idle, scenes, capsys, monkeypatch):
    def stop(*_):
        raise UserError("stopped")

    for step in ("rank.find_tilings", "decompose.obtain_network", "evaluate.get_network"):
        monkeypatch.setattr(f"tileviz.cli.{step}", stop)
    main([word.format(scenes=scenes) for word in command.split()])
    said = capsys.readouterr().err
    assert said.endswith("stopped\n")
    assert sorted(re.findall(r"--(\S+) has no effect", said)) == idle.split()
