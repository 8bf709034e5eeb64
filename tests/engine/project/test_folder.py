"""A project and its folder: new files, groups, and the project that a folder has."""

import os

import cv2
import pytest

import tileviz
from tests.wells import write_well
from tileviz.cli.main import main
from tileviz.engine.dataset.groups import comparison_group
from tileviz.engine.dataset.model import Paint
from tileviz.engine.project import edits
from tileviz.engine.project.file import load_project, save_project
from tileviz.engine.project.folder import add_new_pictures, leave_out, new_pictures, project_of, unknown_files
from tileviz.engine.project.opening import open_document


@pytest.fixture
def wells(tmp_path):
    for seed, name in enumerate(["control/a", "control/b", "treated/c", "treated/d"]):
        write_well(tmp_path / "wells" / f"{name}.tif", seed)
    return tmp_path / "wells"


def news(document):
    return new_pictures(document, unknown_files(document))


def test_new_files_come_with_their_groups_as_the_user_has_named_them(wells):
    document = edits.rename_class(open_document(wells), "treated", "drug")
    assert not news(document)
    write_well(wells / "treated/e.tif", 7)
    write_well(wells / "washed/f.tif", 8)
    (wells / "control/half_copied.tif").write_bytes(b"II*")
    added = add_new_pictures(document, news(document))
    groups = {sample.id: comparison_group(sample) for sample in added.dataset.samples[4:]}
    assert groups == {"treated/e.tif": "drug", "washed/f.tif": "washed"}
    assert not news(added)


def test_removed_declined_and_renamed_files_are_not_new(wells, tmp_path):
    document = edits.remove_samples(open_document(wells), ["control/a.tif"])
    write_well(wells / "treated/e.tif", 7, channels=2)
    save_project(leave_out(document, news(document)), tmp_path / "work.tileviz")
    (wells / "control/b.tif").rename(wells / "control/other.tif")
    assert not news(load_project(tmp_path / "work.tileviz"))


def test_a_lone_picture_has_no_new_neighbours(wells):
    assert not unknown_files(open_document(wells / "control/a.tif"))


def test_a_folders_project_is_the_latest_that_belongs_to_it(wells, tmp_path):
    (tmp_path / "broken.tileviz").write_text("no archive")
    save_project(open_document(wells / "control"), tmp_path / "other.tileviz")
    assert project_of(wells) is None
    (tmp_path / "far").mkdir()
    inside, beside, far = wells / "a.tileviz", tmp_path / "b.tileviz", tmp_path / "far/c.tileviz"
    for time, path in enumerate((inside, beside, far), 1):
        save_project(open_document(wells), path)
        os.utime(path, (time, time))
        assert project_of(wells, [far, tmp_path / "gone.tileviz"]) == path
    assert project_of(wells) == beside


def test_commands_name_new_files_and_a_folders_project(wells, tmp_path, capsys):
    save_project(open_document(wells), tmp_path / "work.tileviz")
    write_well(wells / "treated/e.tif", 7)
    assert main(["info", str(tmp_path / "work.tileviz")]) == 0
    assert "1 new file: treated/e.tif" in capsys.readouterr().err
    assert main(["info", str(wells)]) == 0
    assert "work.tileviz" in capsys.readouterr().err


def test_a_painted_project_of_groups_finds_only_what_was_painted(wells, tmp_path):
    rows, columns = write_well(tmp_path / "twin.tif", 0).nonzero()
    document = open_document(wells)
    document = edits.paint(document, Paint("nucleus", ((columns[0] + 0.5, rows[0] + 11.5),), 6))
    document = edits.paint(document, Paint(None, ((1, 1), (126, 1)), 1.5))
    save_project(document, tmp_path / "work.tileviz")
    [found] = tileviz.find_classes(tmp_path / "work.tileviz", wells / "treated/c.tif")
    assert list(found.shares) == ["nucleus"]


@pytest.mark.parametrize("layout", ["{group}/masks/{name}.png", "{group}/{name}_mask.png"])
@pytest.mark.parametrize(
    ("groups", "names", "classes"),
    [
        (("control", "treated"), None, ["foreground"]),
        (("DMSO_24h", "taxol"), None, ["foreground"]),
        (("north", "south"), "background\nnucleus", ["nucleus"]),
        (("cat", "dog"), None, ["cat", "dog"]),
    ],
)
def test_masks_are_not_named_after_groups(tmp_path, layout, groups, names, classes):
    for seed, group in enumerate(groups * 2):
        mask = write_well(tmp_path / group / f"well{seed}.tif", seed)
        path = tmp_path / layout.format(group=group, name=f"well{seed}")
        path.parent.mkdir(exist_ok=True)
        cv2.imwrite(str(path), 255 * mask)
    if names:
        (tmp_path / "class_names.txt").write_text(names)
    document = open_document(tmp_path)
    assert document.known_classes == classes
    assert set(map(comparison_group, document.dataset.samples)) == set(groups)
