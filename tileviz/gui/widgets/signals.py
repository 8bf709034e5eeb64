"""`pyqtSignal` under a type that works: PyQt's own stubs demand an argument that is optional."""

from collections.abc import Callable

from PyQt6.QtCore import pyqtSignal

Signal: Callable[..., pyqtSignal] = pyqtSignal
