"""Where tileviz keeps its own files."""

import os
from pathlib import Path

import platformdirs


def cache_root() -> Path:
    """Return the folder of everything that can be computed again. ``TILEVIZ_CACHE`` moves it."""
    return Path(os.environ.get("TILEVIZ_CACHE") or platformdirs.user_cache_dir("tileviz")).absolute()


def state_root() -> Path:
    """Return the folder of recent files and recovery copies. ``TILEVIZ_STATE`` moves it."""
    return Path(os.environ.get("TILEVIZ_STATE") or platformdirs.user_state_dir("tileviz")).absolute()
