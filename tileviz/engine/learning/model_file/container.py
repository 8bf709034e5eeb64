"""The file that holds a model or a vocabulary: safetensors, with a description in JSON and a checksum."""

import json
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import safetensors.numpy
from safetensors import SafetensorError

from tileviz.engine.errors import UserError, reason
from tileviz.engine.io.export_folder import refuse_inputs
from tileviz.engine.io.storage import open_regular, replacing
from tileviz.engine.learning.model_file.records import Arrays, Record, checksum

#: A safetensors file starts with the length of its header, in this many bytes.
_LENGTH_BYTES = 8
#: Our key lies within this many bytes of the start, so even a truncated file is known for what it is.
_START_BYTES = 64
_DAMAGED = "it is damaged or incomplete. Copy it or save it again"

Loaded = TypeVar("Loaded")


class Container(NamedTuple):
    """One kind of file. `noun` is what it holds, and `format` is the version that this release writes."""

    noun: str
    suffix: str
    format: int

    @property
    def _key(self) -> str:
        return f"tileviz {self.noun}"

    def check_destination(self, path: Path, inputs: Iterable[Path] = ()) -> None:
        """Raise `UserError` if such a file may not be saved here. It replaces only another of its kind."""
        refuse_inputs([path], inputs)
        if os.path.lexists(path) and not self._is_at(path):
            raise UserError(f"Will not replace {path}, since it is not a {self.noun}. Choose another name.")
        if path.suffix.lower() != self.suffix:
            raise UserError(f"The name of a {self.noun} ends in {self.suffix}, unlike {path}.")

    def write(self, path: Path, record: Record, arrays: Arrays) -> None:
        """Write the file whole or not at all."""
        description = record.model_dump(mode="json")
        header = {"format": self.format, "sha256": checksum(description, arrays), "description": description}
        with replacing(path, durable=True) as stream:
            stream.write(safetensors.numpy.save(arrays, {self._key: json.dumps(header)}))

    def read(self, path: Path, build: Callable[[Any, Arrays], Loaded]) -> Loaded:
        """Return what `build` makes of the description and arrays, or raise `UserError` with the cause."""
        try:
            return build(*self._content(path))
        except OSError as error:
            cause = reason(error)
        except UserError as error:
            cause = str(error)
        except (ValueError, LookupError, TypeError, RecursionError, SafetensorError):
            cause = _DAMAGED
        raise UserError(f"Cannot open the {self.noun} {path}: {cause}.")

    def _is_at(self, path: Path) -> bool:
        try:
            with open_regular(path) as stream:
                return self._key.encode() in stream.read(_START_BYTES)
        except OSError:
            return False

    def _content(self, path: Path) -> tuple[Any, Arrays]:
        with open_regular(path) as stream:
            if not self._is_at(path):
                raise UserError(f"it is not a tileviz {self.noun}, or its start is damaged")
            data = stream.read()
        header = self._header(data)
        if header["format"] > self.format:
            raise UserError(
                f"it has format {header['format']}, from a newer version of tileviz. "
                "Upgrade tileviz to use it"
            )
        arrays = safetensors.numpy.load(data)
        if header["format"] != self.format or header["sha256"] != checksum(header["description"], arrays):
            raise UserError(_DAMAGED)
        return header["description"], arrays

    def _header(self, data: bytes) -> Any:
        """Return our entry in the file's metadata, which safetensors reads only by mapping a whole file."""
        length = int.from_bytes(data[:_LENGTH_BYTES], "little")
        return json.loads(json.loads(data[_LENGTH_BYTES : _LENGTH_BYTES + length])["__metadata__"][self._key])
