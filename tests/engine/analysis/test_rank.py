import numpy as np
import pytest

from tests.pictures import save
from tileviz.engine.analysis.tilings.cached import with_chance
from tileviz.engine.analysis.tilings.scoring import Comparison, rank_mask
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.features.encoding import encode_samples
from tileviz.engine.features.fitting import obtain_vocabulary
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.io.media import read_picture
from tileviz.engine.settings import FeatureSettings
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.listing import list_tilings


def rank(root, samples, words):
    encoded = encode_samples(samples, obtain_vocabulary(samples, FeatureSettings(words=words)))
    mask = parse_mask("rectangle:3x4")
    return with_chance(rank_mask(Comparison(encoded, tuple(samples)), mask, list_tilings(mask)))


def test_the_planted_layout_wins(scenes):
    ranked = rank(scenes, open_dataset(scenes).samples, 16)
    assert ranked.ranking()[0].membership == (0, 0, 1, 1) * 3
    assert ranked.gain().beats_chance


@pytest.mark.parametrize("shifted", [False, True])
def test_bands_lead_on_scene15_until_the_pictures_are_shifted(real_data, tmp_path, shifted):
    random = np.random.default_rng(0)
    for sample in stratified(open_dataset(real_data / "scene15").samples)[:300]:
        pixels = read_picture(sample, 0, 10**6)
        shift = random.integers(0, pixels.shape[:2]) * shifted
        save(tmp_path / f"{sample.id}.bmp", np.roll(pixels, shift, axis=(0, 1)))
    ranked = rank(tmp_path, open_dataset(tmp_path).samples, 256)
    assert ranked.gain().beats_chance == (not shifted)
    if not shifted:
        # On so small a subset, the winner may also split a band. It never crosses one.
        bands, leaders = (0, 1, 2, 3) * 3, ranked.ranking().leaders()
        assert next(entry.membership for entry in leaders if entry.regions == 4) == bands
        assert len(set(zip(leaders[0].membership, bands, strict=True))) == leaders[0].regions
