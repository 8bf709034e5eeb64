"""Help shows the manual, and all of the manual's links lead somewhere."""

import re
from pathlib import Path

import pytest
from PyQt6.QtCore import QUrl

from tileviz.gui.frame.help import Manual, anchor_of

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_help_opens_the_manual_and_the_glossary_and_follows_links(app):
    app.window.commands["manual"].trigger()
    view = app.dialog(Manual).view
    assert "Start with the tutorial" in view.toPlainText()
    view.anchorClicked.emit(QUrl("guide.md#teach-by-painting"))
    assert view.textCursor().block().text() == "Teach by painting"
    assert view.verticalScrollBar().value() > 0
    app.window.commands["glossary"].trigger()
    for term in ("Mask", "Tile", "Region", "Tiling", "Word", "Fitness", "MAP", "IoU"):
        assert f"\n{term}\n" in view.toPlainText()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    broken = []
    for link in re.findall(r"\]\((?!https:)([^)]+)\)", page.read_text(encoding="utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        leaves_the_manual = page.parent.name == "docs" and name.startswith("..")
        if leaves_the_manual or not target.is_file():
            broken.append(link)
        elif anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(encoding="utf-8"), re.MULTILINE)
            if anchor not in map(anchor_of, headings):
                broken.append(link)
    assert not broken
