"""The exceptions that are not bugs."""


class UserError(ValueError):
    """Something that the user can mend. The message is one plain line that names the cause."""


class Cancelled(Exception):
    """Raised inside a job to unwind it once it has been asked to stop."""


def reason(error: BaseException) -> str:
    """A library's exception as one line, without its errno or file name."""
    text = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return " ".join(text.split())
