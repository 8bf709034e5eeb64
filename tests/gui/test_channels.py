"""Choosing channels and contrast, and reading stored values, in the window."""

import numpy as np
import tifffile

from tests.pictures import save
from tests.wells import write_well, write_wells
from tileviz.render.picture import to_pixels


def on_show(app):
    app.settle()
    return to_pixels(app.window.stage.canvas.picture._images[0]).astype(int)


def test_channels_and_contrast_change_only_the_display(app, tmp_path):
    write_well(tmp_path / "deep/a.tif", channels=3)
    stored = tifffile.imread(tmp_path / "deep/a.tif")
    app.open(tmp_path / "deep")
    bar, document = app.window.channels, app.document
    whole = on_show(app)
    assert bar.isVisible()
    assert app.window.stage.scene.readout(10.5 / 128, 20.5 / 96).endswith(f"Channel 3: {stored[2, 20, 10]}")

    bar.switches[0].trigger()
    assert np.array_equal(on_show(app), whole * (0, 1, 1))
    bar.switches[1].trigger()
    assert np.array_equal(on_show(app), whole[..., [2, 2, 2]])
    bar.contrast.setValue(8)
    assert np.abs(on_show(app) - (2 * whole[..., 2:]).clip(0, 255)).max() <= 1
    assert app.document.dataset is document.dataset and not app.window.session.unsaved

    app.open(save(tmp_path / "plain/a.png"))
    assert not bar.isVisible()


def test_a_folder_far_outside_the_range_is_told(app, tmp_path):
    write_well(tmp_path / "bright/a.tif", gain=8)
    app.open(write_wells(tmp_path / "wells"), workspace="decompose")
    table = app.window.decompose.bottom_panel.table
    table.measuring.apply_to(tmp_path / "bright")
    app.settle()
    assert table.note.isVisible() and "far outside the range" in table.note.text()
