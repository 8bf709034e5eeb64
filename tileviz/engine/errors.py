"""The exceptions that are not bugs."""

from collections.abc import Collection


class UserError(ValueError):
    """Something that the user can mend. The message is one plain line that names the cause."""


class Cancelled(Exception):
    """Raised inside a job to unwind it once it has been asked to stop."""


def reason(error: BaseException) -> str:
    """A library's exception as one line, without its errno or file name."""
    if isinstance(error, RecursionError):  # Parsers of JSON and YAML raise this.
        return "its contents are nested too deeply"
    text = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return " ".join(text.split())


def check_choice(what: str, value: object, known: Collection[str]) -> None:
    if value not in known:
        raise UserError(f"Unknown {what} {value!r}. Choose from: {', '.join(known)}.")
