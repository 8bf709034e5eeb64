"""Remember a quick function's last answer, since views are refreshed far more often than they change."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Memo(Generic[T]):
    """A memo calls its function only when the arguments differ from the last ones.

    Unlike `lru_cache` it compares them, since hashing a dataset's samples is slow.
    """

    def __init__(self, function: Callable[..., T]) -> None:
        self._function = function
        self._arguments: tuple[Any, ...] | None = None
        self._answer: T

    def __call__(self, *arguments: Any) -> T:
        if arguments != self._arguments:
            self._answer = self._function(*arguments)
            self._arguments = arguments
        return self._answer
