import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from tests.pictures import save
from tileviz.engine.dataset.model import Box
from tileviz.engine.dataset.splits import training
from tileviz.engine.errors import UserError
from tileviz.engine.features.encoding import encode_samples
from tileviz.engine.features.fitting import obtain_vocabulary
from tileviz.engine.project import edits, file, identity
from tileviz.engine.project.file import load_project, save_project
from tileviz.engine.project.identity import locate
from tileviz.engine.project.opening import open_document
from tileviz.engine.settings import FeatureSettings
from tileviz.engine.tiling.notation import Tiling

posix = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and limits")


@pytest.fixture
def saved(tmp_path):
    """A project whose pictures all have the same size in bytes, and the document that is in it."""
    for name in ("cat/1", "cat/2", "dog/1"):
        save(tmp_path / "work" / "data" / f"{name}.bmp")
    document = open_document(tmp_path / "work" / "data")
    document = edits.set_boxes(document, "dog/1.bmp", [Box("<œil>", (1, 2, 3.5, 4))])
    document = edits.toggle_star(
        edits.recolour_class(document, "cat", "#123456"), Tiling("rectangle:2x2", (0, 1, 0, 1))
    )
    features = FeatureSettings(words=8)
    vocabulary = obtain_vocabulary(document.dataset.samples, features)
    document = replace(
        document,
        features=features,
        vocabulary=vocabulary,
        view=document.view.selecting(document.starred[0]).changed_in(
            "evaluate", page="Confusion", cell=(0, 1)
        ),
    )
    save_project(document, tmp_path / "work" / "p.tileviz")
    return tmp_path / "work" / "p.tileviz", document


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["project.json"] = json.dumps(json.loads(members["project.json"]) | change)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)


def test_everything_comes_back(saved):
    path, document = saved
    loaded = load_project(path)
    assert loaded.dataset.samples == document.dataset.samples
    assert loaded.vocabulary.digest == document.vocabulary.digest
    assert replace(loaded, dataset=document.dataset, vocabulary=document.vocabulary) == document


def test_a_project_moves_with_its_data(saved, tmp_path):
    moved = shutil.copytree(saved[0].parent, tmp_path / "elsewhere", copy_function=shutil.copy)
    shutil.rmtree(saved[0].parent)
    loaded = load_project(moved / "p.tileviz")
    assert (len(loaded.dataset.samples), loaded.dataset.root) == (3, moved / "data")


def test_locate_goes_by_content_and_never_by_name(saved, tmp_path):
    path, document = saved
    moved = document.dataset.root.rename(tmp_path / "moved")
    (moved / "dog" / "1.bmp").rename(moved / "renamed.bmp")
    (moved / "cat" / "1.bmp").rename(moved / "dog" / "1.bmp")
    save(moved / "cat" / "1.bmp")
    lost = load_project(path)
    assert (lost.dataset.samples, len(lost.missing)) == ((), 3)
    save(tmp_path / "other" / "cat" / "2.bmp")
    with pytest.raises(UserError, match="by content"):
        locate(lost, tmp_path / "other")
    found = locate(lost, moved).dataset.samples
    assert [(s.path.relative_to(moved).as_posix(), s.labels) for s in found] == [
        ("dog/1.bmp", ("cat",)),
        ("cat/2.bmp", ("cat",)),
        ("renamed.bmp", ("dog",)),
    ]


def test_the_labels_of_a_replaced_file_survive_another_save(saved, tmp_path):
    path, document = saved
    picture = document.dataset.root / "cat" / "2.bmp"
    original = shutil.copy(picture, tmp_path / "original.bmp")
    shutil.copy(document.dataset.root / "cat" / "1.bmp", picture)
    loaded = load_project(path)
    assert [problem.path for problem in loaded.problems] == [str(picture)]
    save_project(edits.rename_class(loaded, "cat", "lion"), path)
    shutil.copy(original, picture)
    assert [sample.labels for sample in load_project(path).dataset.samples] == [
        ("lion",),
        ("lion",),
        ("dog",),
    ]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-40]), "truncated"),
        (lambda path: path.write_bytes(b""), "truncated"),
        (
            lambda path: path.write_bytes(path.read_bytes()[:60] + bytes(20) + path.read_bytes()[80:]),
            "damaged",
        ),
        (lambda path: rewrite(path, {"version": 99, "novelty": 1}), "newer tileviz"),
        (lambda path: rewrite(path, {"tiling": {"mask": "blob"}}), "tiling is wrong.*Unknown mask"),
        (lambda path: rewrite(path, {"classes": {"cat": "url(x)"}}), "classes.cat is wrong"),
    ],
)
def test_a_bad_project_names_the_cause_and_is_left_alone(saved, damage, cause):
    damage(saved[0])
    before = saved[0].read_bytes()
    with pytest.raises(UserError, match=cause):
        load_project(saved[0])
    assert saved[0].read_bytes() == before


def test_a_project_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(file, "MAX_PROJECT_BYTES", 100)
    with pytest.raises(UserError, match="limit"):
        load_project(saved[0])


def test_a_full_disk_loses_nothing(saved, monkeypatch, empty_cache):
    class Full:
        """A disk with room for 100 more bytes."""

        def __init__(self, stream):
            self._stream = stream

        def __getattr__(self, name):
            return getattr(self._stream, name)

        def __enter__(self):
            return self

        def __exit__(self, *_):
            self._stream.close()

        def write(self, data):
            if self._stream.tell() + len(data) > 100:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return self._stream.write(data)

    path, document = saved
    before, real = path.read_bytes(), Path.open
    monkeypatch.setattr(
        Path,
        "open",
        lambda self, mode="r", *a, **k: Full(real(self, mode)) if mode == "wb" else real(self, mode, *a, **k),
    )
    with pytest.raises(UserError, match="No space left"):
        save_project(edits.add_class(document, "new"), path)
    with pytest.raises(UserError, match="No space left"):
        encode_samples(document.dataset.samples, document.vocabulary)
    assert path.read_bytes() == before
    assert sorted(entry.name for entry in path.parent.iterdir()) == ["data", "p.tileviz"]
    assert not [entry for entry in empty_cache.rglob("*") if entry.is_file()]


def killed(code, *arguments):
    prelude = (
        "import os, sys, pathlib\nfrom tileviz.engine.project.file import *\ndie = lambda *_, "
        "**__: os.kill(os.getpid(), 9)\n"
    )
    return subprocess.run([sys.executable, "-c", prelude + code, *arguments]).returncode == -signal.SIGKILL


@posix
@pytest.mark.parametrize("during", ["np.save", "os.fsync"])
def test_a_kill_during_a_save_leaves_the_old_project(saved, during):
    path, before = saved[0], saved[0].read_bytes()
    assert killed(f"path = Path(sys.argv[1]); {during} = die; save_project(load_project(path), path)", path)
    assert path.read_bytes() == before


@posix
def test_a_kill_during_extraction_keeps_the_finished_pictures(saved, empty_cache):
    code = """from tileviz.engine.features.store import CodeStore
document = load_project(Path(sys.argv[1]))
store, samples = CodeStore(document.vocabulary), document.dataset.samples
store.codes(samples[0])
pathlib.Path.replace = die
store.codes(samples[1])"""
    path, document = saved
    assert killed(code, path)
    [finished] = empty_cache.glob("codes/*/[!.]*")
    written = finished.stat().st_mtime_ns
    assert len(encode_samples(document.dataset.samples, document.vocabulary).ready) == 3
    assert finished.stat().st_mtime_ns == written


def swap(first, second):
    first.rename(first.with_suffix(".tmp"))
    second.rename(first)
    first.with_suffix(".tmp").rename(second)


@pytest.mark.parametrize("same_time", [False, True])
def test_swapped_files_never_take_each_others_labels(tmp_path, same_time):
    paths = [save(tmp_path / "data" / name / "1.bmp") for name in ("cat", "dog")]
    for place, path in enumerate(paths):
        os.utime(path, (1, 1 if same_time else 1 + place))
    document = open_document(tmp_path / "data")
    save_project(document, tmp_path / "p.tileviz")
    swap(*paths)
    save_project(document, tmp_path / "p.tileviz")
    identity._digests.clear()  # As in a new process.
    lost = load_project(tmp_path / "p.tileviz")
    assert [(s.path, s.labels) for s in locate(lost, tmp_path / "data").dataset.samples] == [
        (paths[1], ("cat",)),
        (paths[0], ("dog",)),
    ]


def test_data_that_moves_before_the_first_save_can_still_be_located(tmp_path):
    save(tmp_path / "data" / "cat" / "1.png")
    document = open_document(tmp_path / "data")
    (tmp_path / "data").rename(tmp_path / "moved")
    save_project(document, tmp_path / "p.tileviz")
    assert locate(load_project(tmp_path / "p.tileviz"), tmp_path / "moved").sample.labels == ("cat",)


def test_labelling_a_new_picture_keeps_the_others_in_training(tmp_path):
    for name in ("val/cat/1.png", "val/dog/1.png"):
        save(tmp_path / "data" / name)
    document = edits.add_samples(
        open_document(tmp_path / "data"), [open_document(save(tmp_path / "new.png")).dataset]
    )
    assert len(training(document.dataset.samples)) == 2
    assert len(training(edits.add_label(document, [document.sample.id], "cat").dataset.samples)) == 3
