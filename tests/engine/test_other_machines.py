"""What goes wrong only on other systems, played out on this one."""

import errno
import multiprocessing
import os
import pickle
import pickletools
import runpy
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numba
import numpy as np
import pytest
from numba.core import caching

import tileviz
from tests.networks import write_dinov2
from tileviz.engine.compiling import kernel
from tileviz.engine.errors import UserError
from tileviz.engine.features import extraction
from tileviz.engine.features.backbones.pytorch import TorchDinov2
from tileviz.engine.features.encoding import encode_samples
from tileviz.engine.features.fitting import fit_vocabulary
from tileviz.engine.io.cache import read_entry, write_entry
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.settings import FeatureSettings


def doubled(number):
    return 2 * number


@pytest.mark.parametrize("ours_is_writable", [True, False])
def test_kernels_run_where_the_package_and_home_are_read_only(empty_cache, monkeypatch, ours_is_writable):
    def ensure_cache_path(locator):
        folder = Path(locator.get_cache_path())
        if not (ours_is_writable and folder.is_relative_to(empty_cache)):
            raise OSError(errno.EROFS, "Read-only file system")
        folder.mkdir(parents=True, exist_ok=True)

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", ensure_cache_path)
    with pytest.raises(RuntimeError, match="no locator"):
        numba.njit(cache=True)(doubled)
    hosts_folder = numba.config.CACHE_DIR
    assert kernel()(doubled)(21) == 42
    assert any(empty_cache.rglob("*.nbi")) == ours_is_writable
    assert hosts_folder == numba.config.CACHE_DIR


def test_no_kernel_asks_numba_for_a_cache_by_itself():
    sources = Path(tileviz.__file__).parent.rglob("*.py")
    assert not [source for source in sources if "cache=True" in source.read_text("utf-8")]


def test_an_entry_that_is_open_elsewhere_fails_no_job(tmp_path, monkeypatch):
    def as_on_windows(source, target):
        raise PermissionError(errno.EACCES, "Access is denied", str(source), None, str(target))

    write_entry(tmp_path / "entry", b"codes")
    monkeypatch.setattr(Path, "replace", as_on_windows)
    write_entry(tmp_path / "entry", b"codes")
    assert read_entry(tmp_path / "entry") == b"codes"
    with pytest.raises(UserError, match="Access is denied"):
        write_entry(tmp_path / "another", b"codes")
    assert os.listdir(tmp_path) == ["entry"]


def test_no_path_object_travels_to_a_cluster_or_back(scenes, empty_cache, monkeypatch):
    names = set()

    def sent(value):
        data = pickle.dumps(value)
        names.update(argument for _, argument, _ in pickletools.genops(data) if isinstance(argument, str))
        return pickle.loads(data)

    def cluster(address, stage, function, items, progress):
        for item in items:
            yield sent(sent(function)(sent(item)))

    monkeypatch.setattr(extraction, "map_on_cluster", cluster)
    samples = open_dataset(scenes).samples[:3]
    encoded = encode_samples(samples, fit_vocabulary(samples, FeatureSettings(words=8)), "a scheduler")
    assert len(encoded.ready) == 3
    assert "Vocabulary" in names
    assert not [name for name in names if name.startswith("pathlib")]


def test_a_bundles_helper_process_is_caught_before_the_program_starts(monkeypatch):
    calls = []
    monkeypatch.setattr(multiprocessing, "freeze_support", lambda: calls.append("freeze_support"))
    monkeypatch.setattr("tileviz.cli.main.main", lambda: calls.append("main"))
    with pytest.raises(SystemExit):
        runpy.run_module("tileviz", run_name="__main__")
    assert calls == ["freeze_support", "main"]


def test_one_thread_at_a_time_enters_a_gpu(tmp_path, monkeypatch):
    transformers = pytest.importorskip("transformers")
    backbone = TorchDinov2(Path(write_dinov2(tmp_path)), "cpu")
    forward = transformers.Dinov2Model.forward
    inside = []
    counts = []

    def watched(network, **inputs):
        inside.append(network)
        time.sleep(0.2)
        counts.append(len(inside))
        inside.pop()
        return forward(network, **inputs)

    monkeypatch.setattr(transformers.Dinov2Model, "forward", watched)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(backbone.feature_map, np.zeros((3, 84, 84, 3), np.float32)))
    assert counts == [1, 1, 1]
