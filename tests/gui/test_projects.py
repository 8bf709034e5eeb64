import shutil

import pytest
from PyQt6.QtCore import Qt

from tileviz.engine.io.storage import state_root

Key = Qt.Key


@pytest.fixture
def edited(app, scenes, tmp_path):
    app.open(shutil.copytree(scenes, tmp_path / "data"))
    app.key(Key.Key_Right)
    app.key(Key.Key_S)
    return app


def test_closing_asks_and_reopening_shows_the_same_results(edited, launch, tmp_path, monkeypatch):
    selected, caption = edited.selected, edited.caption
    assert not edited.window.close()
    edited.answer("Cancel")
    assert edited.window.isVisible()
    edited.window.close()
    edited.answer("Save")
    edited.choose_file(tmp_path / "work")
    edited.bot.waitUntil(lambda: not edited.window.isVisible())

    monkeypatch.setenv("TILEVIZ_CACHE", str(tmp_path / "another cache"))
    again = launch()
    again.menu(again.window.files.recent.menu, str(tmp_path / "work.tileviz"))
    assert (again.selected, again.caption) == (selected, caption)
    assert again.window.commands["star"].isChecked()
    assert not (tmp_path / "another cache" / "vocabularies").exists()
    assert again.window.close()


def test_moved_data_is_located(edited, tmp_path):
    edited.control(Key.Key_S)
    edited.choose_file(tmp_path / "work.tileviz")
    (tmp_path / "data").rename(tmp_path / "moved")
    edited.open(tmp_path / "work.tileviz", mask=None)
    assert "no longer in" in edited.answer("Locate…")
    edited.choose_file(tmp_path / "moved")
    assert edited.document.sample.path == tmp_path / "moved" / "day" / "0.png"
    assert edited.window.session.unsaved


def test_work_is_recovered_after_a_crash(edited, launch):
    edited.bot.waitUntil(lambda: any(state_root().glob("recovery/*/work.tileviz")), timeout=20_000)
    other = launch()
    other.window.files.offer_recovery()
    assert not other.dialogs()  # Its window is still alive.
    edited.window.runner.close()
    edited.window.files.recovery._lock.unlock()  # As the death of its process does.
    other.window.files.offer_recovery()
    other.answer("Recover")
    assert other.document.starred == edited.document.starred != ()
    other.window.close()
    other.answer("Don't save")
    other.bot.waitUntil(lambda: not any(state_root().glob("recovery/*")))


def test_a_failed_save_keeps_the_work_open(edited, tmp_path):
    edited.window.session.path = tmp_path / "data" / "day" / "0.png" / "work.tileviz"
    edited.window.close()
    edited.answer("Save")
    assert "Cannot write" in edited.answer("Cancel")
    assert edited.window.isVisible()
    assert edited.window.session.unsaved


def test_the_cache_can_be_inspected_and_cleared(empty_cache, app, scenes):
    app.open(scenes)
    (empty_cache / "codes" / "mine.txt").write_text("not tileviz's")
    app.window.commands["cache"].trigger()
    app.settle()
    assert "16 entries" in app.dialog().usage.text()
    app.click(app.dialog().clear)
    assert [path.name for path in empty_cache.rglob("*") if path.is_file()] == ["mine.txt"]
