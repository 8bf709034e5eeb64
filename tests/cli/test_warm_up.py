"""The loops that another process compiles during the first start."""

import os
import subprocess
import sys

from tests.pictures import write_scenes
from tileviz.cli import warm_up


def test_a_ranking_compiles_none_of_those_loops_again(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "loops")}

    def compiled_by(*arguments):
        subprocess.run([sys.executable, "-m", *arguments], env=environment, check=True, capture_output=True)
        return {path.name for path in (tmp_path / "loops").rglob("*.nbc")}

    def loops(names):
        return {name.split("-")[0] for name in names}

    ahead = compiled_by(warm_up.__name__)
    write_scenes(tmp_path / "scenes")
    later = (
        compiled_by("tileviz", "rank", tmp_path / "scenes", "--mask", "rectangle:2x2", "--words", "8") - ahead
    )
    assert {"directions._gather", "nearest._settle", "covers.walk_covers"} <= loops(ahead)
    assert not loops(later) & loops(ahead)


def test_only_the_first_start_warms_up(empty_cache, monkeypatch):
    started = []
    monkeypatch.setattr(subprocess, "Popen", lambda command, **_: started.append(command))
    warm_up.start_warming_up()
    (empty_cache / "vocabularies").mkdir(parents=True)
    warm_up.start_warming_up()
    assert [command[-1] for command in started] == ["tileviz.cli.warm_up"]
