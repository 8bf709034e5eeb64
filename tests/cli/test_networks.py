"""Networks on the command line: the advice to use one, a download, and a machine with no connection."""

import json

import pytest

import tileviz
from tests.hub import Hub
from tests.networks import write_dinov2
from tests.pictures import save, write_objects, write_video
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
    assert decompose(tmp_path, "--features", "sift") == 0
    assert "dinov2" not in capsys.readouterr().err

    for name in names:  # The boxes stay, around nothing but noise.
        save(tmp_path / name, size=(128, 128))
    assert decompose(tmp_path, "--features", "sift") == 0
    output = capsys.readouterr()
    [line] = [line for line in output.err.splitlines() if "SIFT is weak" in line]
    assert "--features dinov2" in line
    assert "Weak" in json.loads(output.out)["quality"]


def test_the_default_is_downloaded_once_and_is_an_error_until_then(hub, tmp_path, capsys):
    write_objects(tmp_path / "data", 4)
    hub.online = False
    assert decompose(tmp_path / "data") == 2
    output = capsys.readouterr()
    _, line = output.err.splitlines()
    assert "https://huggingface.co/facebook/dinov2-small in a folder" in line
    assert "--features sift" in line
    assert not output.out

    hub.online = True
    assert decompose(tmp_path / "data") == 0
    downloaded = capsys.readouterr()
    assert "Downloading facebook/dinov2-small (88 MB)" in downloaded.err
    hub.requests.clear()
    assert decompose(tmp_path / "data", "--features", "dinov2") == 0
    assert decompose(tmp_path / "data", "--model", str(hub.folder)) == 0
    assert decompose(tmp_path / "data", "--preset", "default") == 0
    again = capsys.readouterr()
    by_kind, from_folder, by_preset = map(json.loads, again.out.splitlines())
    first = json.loads(downloaded.out)
    assert by_kind == by_preset == first
    assert from_folder | {"provenance": None} == first | {"provenance": None}  # That names the folder.
    assert "Downloading" not in again.err
    assert not hub.requests


def test_python_announces_the_download_and_never_falls_back(hub, tmp_path, capsys):
    data = tmp_path / "data"
    write_objects(data, 4)
    hub.online = False
    with pytest.raises(ValueError, match='features="sift"'):
        tileviz.find_classes(data, data / "0.png")
    with pytest.raises(ValueError, match='features="sift"'):
        tileviz.evaluate(data, study="objects")
    capsys.readouterr()

    hub.online = True
    for announcements in (1, 0):
        tileviz.find_classes(data, data / "0.png", words=8)
        assert capsys.readouterr().err.count("Downloading facebook/dinov2-small") == announcements


def test_sift_the_paper_tilings_and_videos_need_no_download(hub, run, tmp_path, scenes):
    write_objects(tmp_path / "data", 4)
    assert decompose(tmp_path / "data", "--features", "sift") == 0
    assert decompose(tmp_path / "data", "--preset", "paper") == 0
    run("rank", scenes, "--words", 8, "--mask", "rectangle:2x1")
    for name in ("a", "b"):
        (tmp_path / "clips" / name).mkdir(parents=True)
        clip = write_video(tmp_path / "clips" / name / "clip.mp4")
    run("decompose", tmp_path / "clips", clip, "--words", 8)
    assert not hub.requests
