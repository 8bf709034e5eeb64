import shutil

import pytest

from tests.pictures import save
from tileviz.engine.errors import Cancelled
from tileviz.engine.features import encoding, extraction, fitting, store
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import FeatureSettings

SMALL = FeatureSettings(words=32)


@pytest.fixture
def folder(scenes, tmp_path, empty_cache):
    return shutil.copytree(scenes, tmp_path / "scenes")


@pytest.fixture
def extracted(monkeypatch):
    """The ids of the samples that were extracted rather than read from the cache."""
    ids, original = [], extraction.extract

    def spy(sample, *arguments):
        codes = original(sample, *arguments)
        ids.append(sample.id)
        return codes

    for module in (store, extraction):
        monkeypatch.setattr(module, "extract", spy)
    return ids


def encode(folder, progress=QUIET, settings=SMALL):
    dataset = open_dataset(folder)
    return encoding.encode_samples(
        dataset.samples, fitting.obtain_vocabulary(dataset.samples, settings), None, progress
    )


def test_only_new_or_changed_files_are_extracted_again(folder, extracted):
    vocabulary = encode(folder).store.vocabulary
    assert len(extracted) == 16
    extracted.clear()
    save(folder / "day" / "new.png")
    encoding.encode_samples(open_dataset(folder).samples, vocabulary)
    assert extracted == ["day/new.png"]
    save(folder / "day" / "new.png", size=(50, 50))
    encoding.encode_samples(open_dataset(folder).samples, vocabulary)
    assert extracted == ["day/new.png"] * 2


def test_other_settings_are_another_cache(folder):
    assert len(encode(folder).store.vocabulary) == 32
    assert len(encode(folder, settings=FeatureSettings(words=8)).store.vocabulary) == 8


def test_an_interrupted_run_repeats_nothing(folder, extracted):
    class Impatient(Progress):
        def report(self, stage, done, total):
            if stage == "Extracting features" and done == 2:
                self.cancel()

    with pytest.raises(Cancelled):
        encode(folder, Impatient())
    assert len(encode(folder).ready) == 16
    assert len(extracted) == len(set(extracted)) == 16


def test_a_cached_vocabulary_is_not_used_if_it_saw_other_samples(folder):
    samples = open_dataset(folder).samples
    fitting.obtain_vocabulary(samples, SMALL)
    assert set(fitting.obtain_vocabulary(samples[:12], SMALL).fitted_on) == {s.id for s in samples[:12]}


def test_provisional_subsets_are_stratified(folder, monkeypatch):
    monkeypatch.setattr(encoding, "_FIRST_SUBSET", 4)
    monkeypatch.setattr(encoding, "_WORTH_A_PREVIEW", 0)
    progress, partials = Progress(), []
    progress.partial = partials.append
    assert not encode(folder, progress).provisional
    assert partials[0].provisional
    assert sorted(name.split("/")[0] for name in partials[0].ready) == ["day", "day", "night", "night"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:50],
        lambda data: data[:-1] + b"\x7f",
        lambda data: bytes(len(data)),
        lambda data: b"",
    ],
)
def test_damaged_entries_are_rebuilt(folder, empty_cache, damage):
    sample = open_dataset(folder).samples[0]
    before = encode(folder).store.codes(sample)
    for entry in filter(lambda path: path.is_file(), empty_cache.rglob("*")):
        entry.write_bytes(damage(entry.read_bytes()))
    assert (encode(folder).store.codes(sample).words == before.words).all()


def test_a_file_that_fails_only_when_decoded_is_listed(folder):
    path = save(folder / "day" / "cut.bmp")
    path.write_bytes(path.read_bytes()[:200])
    encoded = encode(folder)
    assert len(encoded.ready) == 16
    assert [(problem.path, "truncated" in problem.reason) for problem in encoded.problems] == [
        (str(path), True)
    ]
