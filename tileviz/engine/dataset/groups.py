"""The groups that measurements are compared between, such as control and treated."""

from tileviz.engine.dataset.model import Sample


def comparison_group(sample: Sample) -> str | None:
    """Return the group that a picture is compared in: its picture label, which is usually its folder's name.

    This is not `Sample.group`, which only keeps pictures together in a split.
    """
    return " + ".join(sorted(sample.labels, key=str.casefold)) or None
