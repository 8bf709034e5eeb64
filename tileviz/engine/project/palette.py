"""Class colours."""

from collections.abc import Iterable, Mapping
from itertools import chain, cycle

#: Okabe and Ito's colour-blind-safe set, then colours from Paul Tol's. No set is safe past about ten,
#: which is why a class's name always stands beside its colour.
CLASS_COLOURS = (
    *("#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#f0e442", "#0072b2", "#d55e00"),
    *("#aa4499", "#bbcc33", "#44bb99", "#ee6677", "#99ddff", "#ddcc77", "#228833", "#ffaabb"),
    *("#882255", "#999933", "#77aadd", "#ee8866", "#332288"),
)


def with_colours(colours: Mapping[str, str], names: Iterable[str]) -> dict[str, str]:
    """Return `colours` with, for each new name, the first colour that is still free."""
    unused = [colour for colour in CLASS_COLOURS if colour not in colours.values()]
    supply = chain(unused, cycle(CLASS_COLOURS))
    result = dict(colours)
    for name in names:
        if name not in result:
            result[name] = next(supply)
    return result
