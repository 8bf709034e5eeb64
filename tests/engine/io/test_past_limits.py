"""Files that are nested too deeply or are too large get one plain line."""

import struct
import zipfile

import pytest

from tests.pictures import save
from tileviz.engine.errors import UserError
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.io.images import read_header, read_image
from tileviz.engine.io.tiling_files import read_mask
from tileviz.engine.project.file import load_project, save_project
from tileviz.engine.project.opening import open_with_pictures
from tileviz.engine.tiling.drawing import PREFIX

NESTED = "[" * 100_000


def test_a_nested_mask(tmp_path):
    (tmp_path / "mask.json").write_text(NESTED)
    with pytest.raises(UserError, match=r"^Cannot read the mask .*: its contents are nested too deeply\.$"):
        read_mask(str(tmp_path / "mask.json"))
    with pytest.raises(UserError, match="is a list of shapes"):
        read_mask(PREFIX + NESTED)


@pytest.mark.parametrize("file", ["a.json", "p.geojson", "metadata.jsonl", "data.yaml", "a.csv"])
def test_nested_annotations(tmp_path, file):
    save(tmp_path / "p.png")
    table = 'file,label\np.png,"[{""a"": ' + NESTED + '"'
    (tmp_path / file).write_text({"a.csv": table, "data.yaml": "- " * 100_000}.get(file, NESTED))
    assert open_dataset(tmp_path).problems[0].reason.endswith("its contents are nested too deeply")


def test_nested_xml(tmp_path):
    save(tmp_path / "p.png")
    (tmp_path / "p.xml").write_text("<a>" * 100_000 + "</a>" * 100_000)
    assert open_dataset(tmp_path).problems[0].reason.startswith("it holds no annotations")


@pytest.mark.parametrize("member", ["project.json", "samples.jsonl"])
def test_a_nested_project(tmp_path, member):
    save(tmp_path / "p.png")
    path = tmp_path / "work.tileviz"
    save_project(open_with_pictures(tmp_path), path)
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in (members | {member: NESTED}).items():
            archive.writestr(name, data)
    with pytest.raises(UserError, match="nested too deeply"):
        load_project(path)


def large_webp(path):
    data = bytearray(save(path, lossless=True).read_bytes())
    data[21:25] = struct.pack("<I", 15_999 | 15_999 << 14)  # Each side is stored less 1, in 14 bits.
    return data


def large_gif(path):
    screen = b"GIF89a" + struct.pack("<HHBBB", 1, 1, 0, 0, 0)
    return screen + b"," + struct.pack("<HHHHB", 0, 0, 16_000, 16_000, 0) + b"\x02\x00;"


@pytest.mark.parametrize("read", [read_header, read_image])
@pytest.mark.parametrize(("name", "make"), [("p.webp", large_webp), ("p.gif", large_gif)])
def test_a_picture_past_the_limit(tmp_path, name, make, read):
    path = tmp_path / name
    path.write_bytes(make(path))
    with pytest.raises(UserError, match=r"past the limit of [\d,]+") as refusal:
        read(path)
    assert "attack" not in str(refusal.value)
