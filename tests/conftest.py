import os
import threading
from pathlib import Path

from tileviz.cli.main import limit_native_threads

limit_native_threads()
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import pytest  # noqa: E402
from hypothesis import settings  # noqa: E402

from tests.photos import write_marked  # noqa: E402
from tests.pictures import write_scenes  # noqa: E402

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def shared_cache(tmp_path_factory):
    os.environ["TILEVIZ_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session", autouse=True)
def application_with_widgets(qapp):
    """Start Qt first, or a command that draws would start it without the widgets that other tests need."""


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TILEVIZ_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """No test sees the user's own files, or leaves a thread behind."""
    monkeypatch.setenv("TILEVIZ_STATE", str(tmp_path_factory.mktemp("state")))
    yield
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("tileviz")]


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("TILEVIZ_TEST_DATA"):
        pytest.skip("set TILEVIZ_TEST_DATA to the folder of real data")
    return Path(os.environ["TILEVIZ_TEST_DATA"])


@pytest.fixture(scope="session")
def real_model():
    """The folder of the published DINOv2, which is downloaded if this machine lacks it."""
    from tileviz.engine.features.backbones import base, models
    from tileviz.engine.settings import DEFAULT_MODEL

    try:
        return models.obtain(DEFAULT_MODEL)
    except base.ModelError as error:
        if os.environ.get("TILEVIZ_TEST_DATA"):  # A run with the real data is meant to skip nothing.
            raise
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def scenes(tmp_path_factory):
    """Never change this folder: copy it."""
    return write_scenes(tmp_path_factory.mktemp("data") / "scenes")


@pytest.fixture(scope="session")
def marked(tmp_path_factory):
    """Never change this folder: copy it."""
    return write_marked(tmp_path_factory.mktemp("data") / "marked")
