"""Models that were saved in format 1 keep giving the numbers that they gave then.

If this fails, the features or a classifier have changed, and users' models would change with them. Give the
change a new format. The files in format_1 were written by running this module, and must stay as they are.
"""

import tempfile
from pathlib import Path

import cv2
import numpy as np
import pytest
import tifffile

from tileviz.engine.analysis.heatmaps.find import learn
from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.learning.model_file import SavedModel, load_model, save_model
from tileviz.engine.settings import FeatureSettings, HeatmapSettings, Recipe

FOLDER = Path(__file__).with_name("format_1")
RECIPES = {"fine": Recipe(scale="fine"), "coarse": Recipe("log-odds", scale="coarse")}


def write_picture(path, number):
    """Write three checked discs on stripes, with no random number in them, and return their mask."""
    y, x = np.mgrid[:96, :128]
    centres = [(24 + 40 * disc, 20 + (17 * number + 29 * disc) % 56) for disc in range(3)]
    mask = np.any([np.hypot(x - left, y - top) < 15 for left, top in centres], axis=0)
    values = np.where(mask, 2000 + 900 * np.sin(x / 1.5) * np.sin(y / 1.5), 700 + 400 * np.sin(y))
    path.parent.mkdir(exist_ok=True)
    tifffile.imwrite(path, values.round().astype(np.uint16))
    return mask


def numbers_of(scale, folder):
    write_picture(folder / "new.tif", 9)
    saved = load_model(FOLDER / f"{scale}.tvmodel")
    heatmap = HeatmapPlan(saved.model, saved.settings).heatmap(open_dataset(folder / "new.tif").samples[0])
    [name] = heatmap.classes
    return {
        "scores": heatmap.evidence.cell_scores.astype(np.float32),
        "area": heatmap.measures.areas[name],
        "count": heatmap.counts[name],
    }


@pytest.mark.parametrize("scale", RECIPES)
def test_a_released_model_gives_the_same_numbers(scale, tmp_path):
    now, then = numbers_of(scale, tmp_path), np.load(FOLDER / f"{scale}.npz")
    # Processors round differently, which can move a descriptor to another word.
    assert np.abs(now["scores"] - then["scores"]).mean() < 0.002 * np.ptp(then["scores"])
    assert now["area"] == pytest.approx(then["area"], rel=0.01)
    assert now["count"] == then["count"] == 3


def write_released(folder):
    (folder / "taught/masks").mkdir(parents=True)
    for number in range(4):
        mask = write_picture(folder / f"taught/images/{number}.tif", number)
        cv2.imwrite(str(folder / f"taught/masks/{number}.png"), 255 * mask.astype(np.uint8))
    for scale, recipe in RECIPES.items():
        settings = HeatmapSettings(recipe=recipe)
        training, _ = learn(
            Inputs(open_dataset(folder / "taught"), FeatureSettings(words=16), heatmap=settings)
        )
        save_model(FOLDER / f"{scale}.tvmodel", SavedModel.of(training, settings, {"foreground": "#e69f00"}))
        np.savez_compressed(FOLDER / f"{scale}.npz", **numbers_of(scale, folder))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write_released(Path(scratch))
