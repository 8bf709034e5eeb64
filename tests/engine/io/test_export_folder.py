"""An export replaces only what tileviz wrote, and reaches its folder whole or not at all."""

import itertools
import os
import shutil
from pathlib import Path

import pytest

from tileviz.engine.errors import Cancelled, UserError
from tileviz.engine.io.export_folder import UNFINISHED_NAME, ExportFolder
from tileviz.engine.io.storage import write_text

NAMES = ["a.txt", "sub/b.txt", "z.txt", "table.csv"]


def export(path, text, names=NAMES, **options):
    folder = ExportFolder(path, **options)
    with folder.writing(names, last=["table.csv"]) as draft:
        for name in names:
            write_text(draft / name, text)
    return folder.replaced


def visible(path):
    files = {file.relative_to(path).as_posix(): file for file in path.rglob("*") if file.is_file()}
    return {name: file.read_text() for name, file in files.items() if not name.startswith(".")}


def test_our_files_are_replaced_even_after_the_folder_has_moved(tmp_path):
    assert export(tmp_path / "out", "old") == []
    moved = shutil.copytree(tmp_path / "out", tmp_path / "moved", copy_function=shutil.copy)
    assert export(moved, "new") == NAMES
    assert visible(moved) == dict.fromkeys(NAMES, "new")


@pytest.mark.parametrize(("was_ours", "cause"), [(False, "no record"), (True, "has changed")])
def test_a_users_file_is_refused_before_the_work_unless_they_agreed(tmp_path, was_ours, cause):
    if was_ours:
        export(tmp_path, "old")
    (tmp_path / "z.txt").write_text("odd")
    with pytest.raises(UserError, match=f"z.txt.*{cause}"), ExportFolder(tmp_path).writing(NAMES):
        pytest.fail("The work has started.")
    assert (tmp_path / "z.txt").read_text() == "odd"
    export(tmp_path, "new", agreed=["z.txt"])
    assert (tmp_path / "z.txt").read_text() == "new"


def test_a_file_that_was_not_declared_is_checked_too(tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    with pytest.raises(UserError, match=r"mine\.txt"), ExportFolder(tmp_path).writing() as draft:
        write_text(draft / "mine.txt", "new")
    assert visible(tmp_path) == {"mine.txt": "mine"}


def test_an_input_is_refused_though_we_wrote_it_and_the_user_agreed(tmp_path):
    export(tmp_path, "old")
    with pytest.raises(UserError, match="one of the inputs"):
        export(tmp_path, "new", inputs=[tmp_path / "sub" / ".." / "a.txt"], agreed=NAMES)


@pytest.mark.parametrize("error", [KeyboardInterrupt, Cancelled, OSError(28, "No space left on device")])
def test_an_export_that_stops_leaves_the_earlier_one_whole(tmp_path, error):
    export(tmp_path, "old")
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises((KeyboardInterrupt, Cancelled, UserError)), ExportFolder(tmp_path).writing() as draft:
        write_text(draft / "a.txt", "new")
        raise error
    assert sorted(tmp_path.rglob("*")) == before
    assert visible(tmp_path) == dict.fromkeys(NAMES, "old")


def test_a_kill_at_any_step_never_mixes_two_exports(tmp_path, monkeypatch):
    """The folder is copied before each change to the disk, which is what a kill there would leave."""
    out = tmp_path / "out"
    export(out, "old")
    numbers = itertools.count()

    def copying_first(change):
        def changed(*arguments, **options):
            shutil.copytree(out, tmp_path / f"killed-{next(numbers)}")
            return change(*arguments, **options)

        return changed

    with monkeypatch.context() as patch:
        for owner, name in ((Path, "unlink"), (Path, "replace"), (Path, "rename"), (shutil, "move")):
            patch.setattr(owner, name, copying_first(getattr(owner, name)))
        export(out, "new")

    killed = list(tmp_path.glob("killed-*"))
    assert len(killed) > 2 * len(NAMES)
    for folder in killed:
        files = visible(folder)
        is_marked = files.pop(UNFINISHED_NAME, None)
        assert len(set(files.values())) <= 1
        assert len(files) == len(NAMES) or (is_marked and "table.csv" not in files)
        export(folder, "other", ["other.txt"])
        mended = visible(folder)
        assert mended.pop("other.txt") == "other"
        assert mended in (dict.fromkeys(NAMES, "old"), dict.fromkeys(NAMES, "new"))


def test_two_exports_at_once_are_not_mixed(tmp_path):
    with pytest.raises(UserError, match="Another export"), ExportFolder(tmp_path).writing() as draft:
        write_text(draft / "a.txt", "slow")
        export(tmp_path, "quick")
    assert visible(tmp_path) == dict.fromkeys(NAMES, "quick")


def test_an_export_that_lost_its_draft_to_another_is_refused(tmp_path):
    export(tmp_path, "same")
    with pytest.raises(UserError, match="Another export"), ExportFolder(tmp_path).writing() as draft:
        write_text(draft / "a.txt", "slow")
        export(tmp_path, "same")
        write_text(draft / "z.txt", "slow")
    assert visible(tmp_path) == dict.fromkeys(NAMES, "same")


def test_the_draft_of_a_killed_export_is_taken_away_by_the_next(tmp_path):
    write_text(tmp_path / ".tileviz-draft-6ec81974" / "a.txt", "killed")
    export(tmp_path, "new")
    assert not list(tmp_path.glob(".tileviz-draft-*"))


def test_a_folder_with_only_an_index_is_ours_but_for_what_changed_later(tmp_path):
    for name in NAMES:
        write_text(tmp_path / name, "old")
    index = tmp_path / "heatmap-files.csv"
    index.write_text("file,picture,frame\n" + "".join(f"{name},,\n" for name in NAMES))
    later = index.stat().st_mtime + 60
    os.utime(tmp_path / "z.txt", (later, later))
    assert export(tmp_path, "new", ["a.txt"]) == ["a.txt"]
    assert export(tmp_path, "new", ["table.csv"]) == ["table.csv"]
    with pytest.raises(UserError, match=r"z\.txt"):
        export(tmp_path, "new")
