"""The groups that measurements are compared between, such as control and treated."""

import re
from collections.abc import Iterable

from tileviz.engine.dataset.model import Sample

#: Among more labels than this, one such as “remote control” is no sign of an experiment.
_MOST_ARMS = 24
#: A name that has one of these words, or a dose, is that of an arm of an experiment.
_ARM = re.compile(
    r"(?<![a-z])(controls?|ctrl|ctl|(un)?treated|treatments?|dmso|"
    r"placebo|mock|sham|wt|wild[ _-]?type|knock[ _-]?(out|down)|"
    r"\d[ _]?([nuµμ]M|[nuµμm]g[/_ ]?(ml|kg)))(?![a-z])",
    re.IGNORECASE,
)


def name_an_experiment(labels: Iterable[str]) -> bool:
    """Say whether picture labels are the groups of an experiment, which name nothing in a picture."""
    names = set(labels)
    return 1 < len(names) <= _MOST_ARMS and any(map(_ARM.search, names))


def comparison_group(sample: Sample) -> str | None:
    """Return the group that a picture is compared in: its picture label, which is usually its folder's name.

    This is not `Sample.group`, which only keeps pictures together in a split.
    """
    return " + ".join(sorted(sample.labels, key=str.casefold)) or None
