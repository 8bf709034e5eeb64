import re
import shutil
from dataclasses import replace

import pytest
from PyQt6.QtCore import Qt

import tileviz
from tests.photos import photo
from tests.pictures import save
from tileviz.engine.project.opening import open_document
from tileviz.engine.settings import FeatureSettings, TilingSettings
from tileviz.gui.workspaces.audit import jobs


def open_quickly(app, folder):
    quick = {"features": FeatureSettings(words=64), "tiling": TilingSettings(mask="rectangle:2x1")}
    app.window.session.open(replace(open_document(folder), **quick))
    app.settle()


def choose(app, words):
    findings = app.window.audit.controls.findings
    [item] = findings.findItems(words, Qt.MatchFlag.MatchContains)
    findings.scrollToItem(item)
    app.click(findings.viewport(), findings.visualItemRect(item).center())


def trigger(app, menu, words):
    menu.aboutToShow.emit()
    [action] = [action for action in menu.actions() if words in action.text()]
    action.trigger()
    app.settle()


def test_a_badge_leads_to_a_mark_which_is_then_ignored(app, marked, monkeypatch):
    monkeypatch.setattr(jobs, "IDLE_MILLISECONDS", 50)
    open_quickly(app, marked)
    audit = app.window.audit
    tabs = app.window.toolbar.tabs
    app.bot.waitUntil(lambda: not tabs.tabIcon(2).isNull(), timeout=60_000)
    assert app.document.view.workspace == "tilings"

    app.click(tabs, tabs.tabRect(2).center())
    found = tileviz.audit(marked, words=64)
    assert app.caption == found.caption
    assert [finding.text for finding in audit.jobs.inspection.findings] == [f.text for f in found.findings]

    choose(app, "This pattern")
    assert app.document.sample.id == "lake/00.png"
    assert (len(audit.bottom_panel.pictures.samples), len(audit.bottom_panel.patches.patches)) == (14, 6)
    app.click(audit.bottom_panel.ignore)
    before = re.search(r"\((\d+)% with nothing ignored\)", app.caption)
    assert int(before[1]) == pytest.approx(found.accuracy, abs=0.5)
    assert audit.controls.summary.text().startswith("Nothing found")
    assert tabs.tabIcon(2).isNull()
    assert app.window.shared.words.store.ignored == found.findings[0].ignore


def test_a_findings_pictures_are_exported_relabelled_and_left_out_with_undo(app, marked, tmp_path):
    shutil.copytree(marked, tmp_path / "data", ignore=shutil.ignore_patterns("0*"))
    save(tmp_path / "data" / "wood" / "copy.png", photo([0, 19]))
    open_quickly(app, tmp_path / "data")
    app.control(Qt.Key.Key_3)
    audit = app.window.audit
    choose(app, "different labels")
    [export] = [each for each in app.window._exports() if each.title == "This finding's pictures"]
    export.write(tmp_path / "finding.csv")
    assert len((tmp_path / "finding.csv").read_text("utf-8").splitlines()) == 3

    app.card(audit.bottom_panel.pictures, 1)
    trigger(app, audit.bottom_panel.relabel_menu, "selected picture as “lake”")
    assert app.document.dataset.by_id["wood/copy.png"].labels == ("lake",)
    choose(app, "of each other")
    trigger(app, audit.bottom_panel.leave_out_menu, "All but one")
    assert "wood/copy.png" not in app.document.dataset.by_id
    assert audit.badge == 0

    app.window.session.undo()
    app.window.session.undo()
    app.settle()
    assert app.document.dataset.by_id["wood/copy.png"].labels == ("wood",)
    assert audit.badge == 1


def test_copies_without_labels_are_shown_and_left_out_set_by_set(app, tmp_path):
    for name in ("a1", "a2", "a3", "b1", "b2", "c1"):
        save(tmp_path / f"{name}.png", photo(ord(name[0])))
    open_quickly(app, tmp_path)
    app.control(Qt.Key.Key_3)
    assert "need pictures of two classes" in app.caption
    choose(app, "5 pictures in 2 sets")
    panel = app.window.audit.bottom_panel
    assert [len(members) for members in panel.copies.sets] == [3, 2]
    assert panel.resplit.isVisible() and "new split" in app.caption

    app.card(panel.pictures, 1)
    trigger(app, panel.leave_out_menu, "The rest of set 1")
    assert list(app.document.dataset.by_id) == ["a2.png", "b1.png", "b2.png", "c1.png"]
    trigger(app, panel.leave_out_menu, "All but one")
    assert list(app.document.dataset.by_id) == ["a2.png", "b1.png", "c1.png"]


def test_an_area_of_a_still_is_ignored_by_a_drag(app, scenes):
    open_quickly(app, scenes)
    before = app.selected.fitness
    app.window.commands["ignore_area"].trigger()
    app.drag((0.1, 0.1), (0.6, 0.4))
    assert app.document.ignored == (pytest.approx((0.1, 0.1, 0.6, 0.4), abs=0.01),)
    assert app.selected.fitness != before
