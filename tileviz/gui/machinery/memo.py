"""Remember a quick function's last answer, since views are refreshed far more often than they change."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Memo(Generic[T]):
    """Unlike `lru_cache` it compares arguments, since hashing a dataset's samples is slow."""

    def __init__(self, function: Callable[..., T]) -> None:
        self._function = function
        self._last: tuple[tuple[Any, ...], T] | None = None

    def __call__(self, *arguments: Any) -> T:
        if self._last is None or self._last[0] != arguments:
            self._last = arguments, self._function(*arguments)
        return self._last[1]
