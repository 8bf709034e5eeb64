"""Nothing that a user has made is replaced or dropped without a question."""

import csv
import shutil
import threading

import pytest
from PyQt6.QtCore import Qt

from tests.pictures import save, write_objects, write_scenes
from tileviz.engine.io.storage import state_root
from tileviz.engine.progress import QUIET
from tileviz.engine.project import edits
from tileviz.engine.project.file import load_project
from tileviz.gui.machinery.exporter import Export


def add_class(app, name):
    app.window.session.attempt("New class", edits.add_class, name)
    app.settle()


def save_project(app):
    app.window.commands["save"].trigger()
    app.settle()


def export(app, title, kind):
    exporter = app.window.exporter
    exporter.fill()
    [offer] = [action for action in exporter.menu.actions() if action.text().startswith(title)]
    app.menu(offer.menu(), kind)


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream))


@pytest.fixture
def project(app, scenes, tmp_path):
    app.open(shutil.copytree(scenes, tmp_path / "data"))
    save_project(app)
    app.choose_file(tmp_path / "work")
    return tmp_path / "work.tileviz"


@pytest.mark.parametrize("answer", ["Keep both", "Replace", "Cancel"])
def test_the_second_of_two_windows_to_save_is_asked(app, launch, project, answer):
    second = launch()
    second.open(project, mask=None)
    add_class(app, "first")
    add_class(second, "second")
    save_project(app)
    assert not app.dialogs()
    save_project(second)
    assert "has changed since it was opened" in second.answer(answer)

    added = {
        path.name: set(load_project(path).colours) - {"day", "night"}
        for path in project.parent.glob("*.tileviz")
    }
    expected = {
        "Keep both": {"work.tileviz": {"first"}, "work-2.tileviz": {"second"}},
        "Replace": {"work.tileviz": {"second"}},
        "Cancel": {"work.tileviz": {"first"}},
    }
    assert added == expected[answer]
    assert second.window.session.unsaved == (answer == "Cancel")


def test_a_window_does_not_conflict_with_its_own_saves(app, project):
    for name in ("one", "two", "three"):
        app.window.session.attempt("New class", edits.add_class, name)
        app.window.commands["save"].trigger()
    app.settle()
    assert not app.dialogs()
    assert "three" in load_project(project).colours


@pytest.mark.parametrize("changed", [False, True])
def test_recovered_work_is_saved_only_over_the_project_that_it_came_from(app, launch, project, changed):
    add_class(app, "lost")
    app.bot.waitUntil(lambda: any(state_root().glob("recovery/*/work.tileviz")), timeout=20_000)
    app.window.runner.close()
    app.window.files.recovery._lock.unlock()  # As the death of its process does.
    if changed:
        project.write_bytes(project.read_bytes() + b"\0")
    later = launch()
    later.window.files.offer_recovery()
    assert f"to {project.name} of “{app.document.dataset.root.name}”" in later.answer("Recover")
    save_project(later)
    assert bool(later.dialogs()) == changed


def test_a_name_with_a_dot_replaces_no_file_unasked(app, project, tmp_path):
    for name in ("exp.v2.tileviz", "fig0.5.png"):
        (tmp_path / name).write_text("precious")
    app.window.commands["save_as"].trigger()
    app.choose_file(tmp_path / "exp.v2")
    assert "“exp.v2.tileviz” already exists" in app.answer("Cancel")
    export(app, "Report: the best", "PNG image…")
    app.choose_file(tmp_path / "fig0.5")
    assert "“fig0.5.png” already exists" in app.answer("Replace")
    assert (tmp_path / "exp.v2.tileviz").read_text() == "precious"
    assert (tmp_path / "fig0.5.png").read_bytes().startswith(b"\x89PNG")


def test_a_file_that_is_written_beside_the_chosen_one_never_replaces_the_users(app, scenes, tmp_path):
    app.open(scenes)
    (tmp_path / "words-rows.csv").write_text("precious")
    export(app, "Features pooled", "LIBSVM text…")
    app.choose_file(tmp_path / "words")
    assert "words-rows.csv, since tileviz has no record" in app.answer("OK")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_a_picture_of_the_dataset_is_not_replaced_even_if_the_user_agrees(app, tmp_path):
    write_objects(tmp_path, 4)
    picture = save(tmp_path / "fig0.5.png", size=(64, 64))
    before = picture.read_bytes()
    app.open(tmp_path)
    app.window.session.look(workspace="decompose")
    app.settle()
    export(app, "This heatmap", "PNG image…")
    app.choose_file(tmp_path / "fig0.5")
    app.answer("Replace")
    assert "one of the inputs" in app.answer("OK")
    assert picture.read_bytes() == before


def test_results_go_beside_a_users_own_table_and_never_over_it(app, tmp_path):
    write_objects(tmp_path / "data", 3)
    (tmp_path / "shares.csv").write_text("precious")
    app.open(tmp_path / "data")
    app.window.session.look(workspace="decompose")
    app.settle()
    export(app, "Results of 3 listed", "Label images…")
    app.choose_file(tmp_path)
    assert "Will not replace" in app.answer("Keep both")
    assert "results-2" in app.answer("OK")
    assert (tmp_path / "shares.csv").read_text() == "precious"


@pytest.mark.parametrize("workspace", ["tilings", "decompose"])
def test_every_export_declares_the_files_that_it_writes(app, tmp_path, workspace):
    write_objects(tmp_path / "data", 4)
    app.open(write_scenes(tmp_path / "scenes", 2) if workspace == "tilings" else tmp_path / "data")
    app.window.session.look(workspace=workspace)
    app.settle()
    offers = [(offer, suffix) for offer in app.window._exports() for suffix in offer.formats]
    assert len(offers) >= 10
    for number, (offer, suffix) in enumerate(offers):
        folder = tmp_path / str(number)
        folder.mkdir()
        path = folder / f"out.{suffix}"
        offer.write(path, QUIET)
        declared = offer.files(path) if offer.files else [path]
        written = {file for file in folder.rglob("[!.]*") if file.is_file()}
        assert written - {folder / "heatmap-files.csv"} == set(declared), offer.title


def test_batches_of_pictures_with_the_same_names_are_both_kept_and_traceable(app, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    for day in ("día1", "día2"):
        write_objects(tmp_path / day, 3)
        app.open(tmp_path / day)
        app.window.session.look(workspace="decompose")
        app.settle()
        export(app, "Results of 3 listed", "NumPy weights and histograms…")
        app.choose_file(out)
        if day == "día2":
            assert "“shares.csv” and 2 other files in" in app.answer("Keep both")
        assert "Exported the results of 3 pictures" in app.answer("OK")

    for folder, day in ((out, "día1"), (out / "results-2", "día2")):
        header, *rows = table(folder / "heatmap-files.csv")
        assert header == ["file", "picture", "frame"]
        shown = {f"{number}-heatmap.npz": str(tmp_path / day / f"{number}.png") for number in range(3)}
        tables = dict.fromkeys(["shares.csv", "objects.csv", "provenance.json"], "")
        assert {name: picture for name, picture, _ in rows} == shown | tables
        assert shown.keys() == {path.name for path in folder.glob("*.npz")}


def test_tables_from_the_window_say_that_they_are_utf_8(app, tmp_path):
    for name in ("été", "hiver"):
        save(tmp_path / "data" / name / "a.png", size=(64, 64))
    app.open(tmp_path / "data")
    export(app, "Features pooled", "LIBSVM text…")
    app.choose_file(tmp_path / "words")
    content = (tmp_path / "words-rows.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbfid,")
    assert "été".encode() in content


@pytest.mark.parametrize("answer", ["Finish, then quit", "Quit now", "Cancel"])
def test_quitting_during_an_export_asks(app, scenes, tmp_path, answer):
    may_finish = threading.Event()

    def write(path, progress):
        while not may_finish.is_set():
            progress.sleep(0.01)
        path.write_text("whole")

    app.open(scenes)
    exporter = app.window.exporter
    exporter._check(Export("Slow", "slow", {"txt": "Text"}, write), tmp_path / "slow.txt")
    app.bot.waitUntil(lambda: exporter.job.running)
    assert not app.window.close()
    [button] = [button for button in app.dialog().buttons() if button.text().replace("&", "") == answer]
    app.bot.mouseClick(button, Qt.MouseButton.LeftButton)
    app.bot.wait(100)
    assert app.window.isVisible() == (answer != "Quit now")
    may_finish.set()
    app.settle()
    assert (tmp_path / "slow.txt").exists() == (answer != "Quit now")
    app.bot.waitUntil(lambda: app.window.isVisible() == (answer == "Cancel"))
