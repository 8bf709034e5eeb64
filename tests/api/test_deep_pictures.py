"""A model reads new pictures over the range that it learned from."""

import warnings

import numpy as np
import pytest
import tifffile

import tileviz
from tests.wells import write_well, write_wells
from tileviz.cli.main import main
from tileviz.engine.errors import UserError
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.learning.adopting import range_notes


@pytest.fixture(scope="module")
def wells(tmp_path_factory):
    return write_wells(tmp_path_factory.mktemp("wells"))


def test_an_empty_well_stays_empty_and_gets_no_warning(wells, tmp_path):
    write_well(tmp_path / "empty.tif", seed=7, nuclei=0)
    mask = write_well(tmp_path / "full.tif", seed=8)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", message=".*range")
        empty, full = tileviz.find_classes(wells, [tmp_path / "empty.tif", tmp_path / "full.tif"])
    assert not empty.label_image.any()
    assert ((full.label_image > 0) == mask).mean() > 0.85


@pytest.mark.parametrize("gain", [8, 1 / 8])
def test_values_far_outside_the_range_are_told(wells, tmp_path, capsys, gain):
    write_well(tmp_path / "a.tif", gain=gain)
    with pytest.warns(UserWarning, match="far outside the range"):
        tileviz.find_classes(wells, tmp_path)
    main(["decompose", str(wells), str(tmp_path)])
    assert "far outside the range" in capsys.readouterr().err


def test_channels_that_were_saved_as_colours_are_compared_one_by_one(tmp_path):
    def opened(name, high):
        backgrounds = np.array([200, 550, 100])[:, None, None]
        values = backgrounds + np.random.default_rng(0).integers(0, high, (3, 40, 40))
        tifffile.imwrite(
            tmp_path / name, values.astype(np.uint16), photometric="rgb", planarconfig="separate"
        )
        return open_dataset(tmp_path / name).samples

    [learned] = opened("full.tif", np.array([9000, 2000, 500])[:, None, None])
    assert not range_notes(opened("empty.tif", 200), [learned.levels], ())


def test_other_channels_get_a_plain_message(wells, tmp_path):
    write_well(tmp_path / "a.tif", channels=2)
    with pytest.raises(UserError, match=r"it has 2 channels, but .* learned from pictures with 1 channel\."):
        tileviz.find_classes(wells, tmp_path)


def test_the_audit_names_the_brighter_class(tmp_path, capsys):
    for seed in range(10):
        write_well(tmp_path / f"bright/{seed}.tif", seed, gain=8)
        write_well(tmp_path / f"dim/{seed}.tif", 10 + seed)
    main(["audit", str(tmp_path)])
    [finding] = [line for line in capsys.readouterr().out.splitlines() if "brightness gives" in line]
    assert ("“bright”" in finding) == ("or more" in finding)


def test_an_ignored_area_holds_no_object(tmp_path):
    wells = write_wells(tmp_path / "wells", 2)
    [heatmap] = tileviz.find_classes(wells, wells / "images/0.tif", scale="fine", ignore=[(0, 0, 0.5, 1)])
    assert heatmap.label_image[:, 64:].any() and not heatmap.label_image[:, :64].any()
