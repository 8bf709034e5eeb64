"""Step through a stack, paint on one slice, and measure them all."""

import numpy as np
import pytest
import tifffile
from PyQt6.QtCore import Qt

Key = Qt.Key
SLICES = 10


def test_a_stack_is_stepped_through_painted_and_measured_slice_by_slice(app, tmp_path):
    values = np.random.default_rng(0).integers(500, 700, (SLICES, 3, 96, 128), np.uint16)
    stripes = (3000 * (np.arange(128) // 3 % 2)).astype(np.uint16)
    values[2:, :, 16:80, 16:64] += stripes[16:64]
    tifffile.imwrite(tmp_path / "stack.tif", values, imagej=True, metadata={"axes": "ZCYX"})
    app.open(tmp_path / "stack.tif")
    app.control(Key.Key_2)
    bar = app.window.video.slices
    for key in (Key.Key_Comma, Key.Key_Period, Key.Key_Period):
        app.key(key)
    assert (bar.number.text(), bar.slider.value()) == ("Slice 3 of 10", 2)

    app.key(Key.Key_P)
    app.name("stripes")
    app.drag((0.2, 0.3), (0.4, 0.7))
    app.key(Key.Key_0)
    app.drag((0.8, 0.1), (0.9, 0.9))
    assert [sample.slice_number for sample in app.document.dataset.samples if sample.paint] == [2]
    assert "was trained on" in app.caption
    app.key(Key.Key_Period)
    assert "was not trained on" in app.caption

    app.window.session.look_in("decompose", bottom_panel="table")
    app.settle()
    shares = app.window.decompose.measuring.project.table.values("share")[:, 0]
    assert (
        len(shares) == SLICES
        and shares[:2].max() < 0.01
        and shares[2:] == pytest.approx(64 * 48 / (96 * 128), abs=0.05)
    )
