"""The formats of pictures that tileviz knows of but does not read, so that a refusal can name them."""

from contextlib import suppress
from pathlib import Path

from tileviz.engine.io.media import suffix

_SUFFIXES = {
    "DICOM": ".dcm .dicom .ima",
    "NIfTI": ".nii",
    "NRRD": ".nrrd .nhdr",
    "MetaImage": ".mha .mhd",
    "MRC": ".mrc",
    "Zeiss": ".czi .lsm .zvi",
    "Nikon ND2": ".nd2",
    "Leica LIF": ".lif",
    "Olympus": ".oib .oif .oir .vsi",
    "Imaris": ".ims",
    "whole-slide": ".svs .ndpi .mrxs .scn .qptiff",
    "FITS": ".fits .fts",
    "JPEG 2000": ".jp2 .j2k",
    "JPEG XL": ".jxl",
    "OpenEXR": ".exr",
    "Photoshop": ".psd",
    "camera raw": ".dng .cr2 .cr3 .nef .arw .orf .raf .rw2",
}
_FORMATS = {ending: name for name, endings in _SUFFIXES.items() for ending in endings.split()}
#: A DICOM file has this mark after a preamble.
_DICOM_MARK = b"DICM"
_DICOM_PREAMBLE = 128


def unread_format(path: Path) -> str | None:
    """Return the name of a file's format, if it is one of pictures that tileviz does not read."""
    ending = suffix(path.name.lower().removesuffix(".gz"))
    if not ending or ending[1:].isdecimal():  # Scanners name their files like IM0001 or 1.2.840.113619.
        with suppress(OSError), path.open("rb") as file:
            file.seek(_DICOM_PREAMBLE)
            return "DICOM" if file.read(len(_DICOM_MARK)) == _DICOM_MARK else None
    return _FORMATS.get(ending)


def not_read(format_name: str) -> str:
    """Return the reason for refusing pictures of a format, with what to do."""
    return f"tileviz does not read {format_name} files; convert the pictures to TIFF or PNG"
