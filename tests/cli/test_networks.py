"""Networks on the command line: the advice to use one, a download, and a machine with no connection."""

import json

import pytest

from tests.hub import Hub
from tests.networks import write_dinov2
from tests.pictures import save, write_objects
from tileviz.cli.main import main


@pytest.fixture
def hub(tmp_path, monkeypatch):
    hub = Hub(write_dinov2(tmp_path / "published"))
    hub.take_over(monkeypatch, tmp_path / "hub")
    yield hub
    hub.close()


def decompose(folder, *flags):
    return main(["decompose", str(folder), str(folder / "0.png"), "--words", "16", "--json", *flags])


def test_one_line_says_when_sift_is_weak(tmp_path, capsys):
    names = write_objects(tmp_path)
    assert decompose(tmp_path) == 0
    assert "dinov2" not in capsys.readouterr().err

    for name in names:  # The boxes stay, around nothing but noise.
        save(tmp_path / name, size=(128, 128))
    assert decompose(tmp_path) == 0
    output = capsys.readouterr()
    [line] = [line for line in output.err.splitlines() if "SIFT is weak" in line]
    assert "--features dinov2" in line
    assert "Weak" in json.loads(output.out)["quality"]


def test_a_model_is_downloaded_once_and_is_an_error_until_then(hub, tmp_path, capsys):
    write_objects(tmp_path / "data", 4)
    hub.online = False
    assert decompose(tmp_path / "data", "--features", "dinov2") == 2
    [line] = capsys.readouterr().err.splitlines()
    assert "https://huggingface.co/facebook/dinov2-small in a folder" in line

    hub.online = True
    assert decompose(tmp_path / "data", "--features", "dinov2") == 0
    downloaded = capsys.readouterr().out
    hub.requests.clear()
    assert decompose(tmp_path / "data", "--features", "dinov2") == 0
    assert decompose(tmp_path / "data", "--features", "dinov2", "--model", str(hub.folder)) == 0
    assert capsys.readouterr().out == 2 * downloaded
    assert not hub.requests
