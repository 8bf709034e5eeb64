"""Real lengths: a pixel size as users type it, and the length of a scale bar. All are held in micrometres."""

import math
import re
import unicodedata

from tileviz.engine.errors import UserError

#: The micrometres in each unit, from the smallest up.
UNITS = {"nm": 1e-3, "µm": 1.0, "mm": 1e3, "cm": 1e4, "m": 1e6, "km": 1e9}
_SPELLINGS = {**UNITS, "μm": 1.0, "um": 1.0, "micron": 1.0, "microns": 1.0} | dict.fromkeys(
    ("in", "inch", "inches"), 25_400.0
)
_TYPED = re.compile(r"(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?\s*([^\W\d]+)(\s*/\s*(px|pixel))?")
#: The comma in 1,000 may mark thousands or decimals.
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2},\d{3}")
#: The pixel size below which each unit is worked in.
_WORKING_UNITS = {"nm": 0.01, "µm": 10.0, "mm": 1e5}
_LEAST = 1e-6
_MOST = 1e12
#: A scale bar is at most this share of the picture's width.
_BAR_SHARE = 0.25


def parse_length(text: str) -> float:
    """Return the micrometres in a typed length, such as "0.5um", "0,5 µm" or "500 nm"."""
    typed = _TYPED.fullmatch(unicodedata.normalize("NFKC", text).strip().lower())
    if not typed or typed[3] not in _SPELLINGS:
        raise UserError(f"Give a length as a number and a unit, such as 0.5um, 500 nm or 2 mm, not {text!r}.")
    if _AMBIGUOUS.fullmatch(typed[1]):
        raise UserError(f"The comma in {text!r} may mark thousands or decimals. Drop it, or use a point.")
    length = float(typed[1].replace(",", ".") + (typed[2] or "")) * _SPELLINGS[typed[3]]
    check_length(length)
    return float(f"{length:.12g}")


def check_length(micrometres: float) -> None:
    if not _LEAST <= micrometres <= _MOST:
        raise UserError(f"A pixel size or a length is from 0.001 nm to 1,000 km, not {micrometres:g} µm.")


def unit_for(micrometres: float) -> str:
    """Return the largest unit of which a length has at least one."""
    return next((unit for unit in reversed(UNITS) if micrometres >= UNITS[unit] * (1 - 1e-9)), "nm")


def working_unit(pixel_size: float) -> str:
    """Return the unit in which things that are seen at this pixel size have handy numbers."""
    return next((unit for unit, below in _WORKING_UNITS.items() if pixel_size < below), "m")


def length_text(micrometres: float) -> str:
    """Return a length in the unit that suits it, such as "20 µm". `parse_length` reads it back."""
    unit = "µm" if 0.1 <= micrometres < 1 else unit_for(micrometres)
    return f"{micrometres / UNITS[unit]:.6g} {unit}"


def bar_length(width: float) -> float:
    """Return a round length for the scale bar of a picture that is so wide: 1, 2 or 5 times a power of 10."""
    longest = _BAR_SHARE * width
    power = 10.0 ** math.floor(math.log10(longest))
    return power * next((digit for digit in (5, 2) if digit * power <= longest), 1)
