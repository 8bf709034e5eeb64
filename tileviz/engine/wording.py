"""Small helpers for sentences that users read."""


def counted(count: int, noun: str, plural: str = "") -> str:
    """Return a number with its noun, such as "1 region" or "1,200 regions"."""
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {plural or noun + 's'}"


def sentences(*parts: str | None) -> str:
    """Join sentences with spaces, passing over any that are empty or None."""
    return " ".join(part for part in parts if part)
