"""Notice that a project's file has changed since it was opened, as when two windows have it open."""

import hashlib
from pathlib import Path

from tileviz.engine.errors import UserError
from tileviz.engine.io.storage import open_regular


class ChangedOnDisk(UserError):
    """A project's file holds work that saving over it would destroy."""


def project_digest(path: Path) -> str:
    """Return a hash of a file's content, or "" if there is no file to read."""
    try:
        with open_regular(path) as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
    except OSError:
        return ""


def check_unchanged(path: Path, digest: str) -> None:
    """Raise `ChangedOnDisk` unless the file still has this digest. One that is gone holds nothing to lose."""
    if project_digest(path) not in (digest, ""):
        raise ChangedOnDisk(f"{path.name} has changed since it was opened, perhaps in another window.")
