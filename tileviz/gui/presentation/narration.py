"""The sentences under the tour's exhibits."""

from tileviz.engine.analysis.tilings.result import TilingResult
from tileviz.engine.wording import counted
from tileviz.render.diagrams.tilings import PYRAMID_REGIONS
from tileviz.render.diagrams.words import LEVELS, WordDiagrams

#: The sentences that are the same for any data, by exhibit.
SENTENCES = {
    "classes": "A classifier has to tell such pictures apart, and where things lie in them may help.",
    "masks": (
        "Regions can be learned instead. A mask cuts the frame into tiles, "
        "and each way of joining neighbouring tiles into regions is a tiling."
    ),
    "divergence": (
        "Within a region, a class has one distribution of words and the other classes have another. "
        "Their Jensen-Shannon divergence, the mean of two Kullback-Leibler divergences, grows as they differ."
    ),
    "fitness": (
        "Fitness is the divergence, averaged over the regions and the classes, "
        "less a price λ for each region. Finding the fittest tiling trains no classifier."
    ),
    "scores": (
        "The second question is where each class lies. A classifier scores each cell by what is in it, "
        "but one cell holds little, so the scores are noisy."
    ),
    "program": (
        "The first sum rewards giving each cell to the class that it suits, and the second charges for "
        "borders. Both can be written linearly, so a solver can find the very best weights."
    ),
    "smoothness": (
        "Smoothness is γ, the price of a border. More of it makes neighbouring cells agree, "
        "and the histogram splits as the cells do. Drag the slider."
    ),
    "coverage": (
        "Coverage is the least share of the picture that the classes must take between them. "
        "It helps when you know that they are large. Drag the slider."
    ),
    "heatmaps": "Colour shows each class's evidence, and the white line is what the program gave to it.",
    "outlines": "The same split on far finer cells follows the picture's edges, and gives outlines.",
    "audit": "An audit looks for shortcuts, and maps how well the class can be told from each place alone.",
    "shortcut": "An audit asks where the class can be read, here in another sample.",
    "papers": "To start, put each class's pictures in a folder of its own.",
}
#: These take the place of some of them on the first sample.
OF_FIRST_SAMPLE = {
    "classes": (
        "Every map has two boats and two balloons. The balloons keep to the lane between the dashes in an "
        "air show, the boats in a regatta, both in a festival, and neither when it is quiet."
    ),
    "scores": (
        "A second paper asks where each class lies. Its classifier scores each cell by its words, "
        "but one cell holds few, so the scores are noisy."
    ),
    "heatmaps": (
        "The scores of tileviz's own classifier are cleaner. "
        "Colour shows each class's evidence, and the white line is what the program gave to it."
    ),
}
ALL_ONE_CLASS = "Here one class takes every cell: boxes or a few painted strokes would teach where it ends."
ANOTHER_PICTURE = "This is another picture, since no class was found in the first."
NONE_FOUND = "No class is found here at the smoothness in use, so no cell has any weight."


def word_sentence(exhibit: str, diagrams: WordDiagrams) -> str:
    picture = diagrams.wording.picture
    if exhibit == "patches":
        return (
            f"Each small patch of the picture is named after the most similar of {picture.words:,} "
            "typical patches, which are called words."
        )
    if exhibit == "histogram":
        return "Counting each word gives a histogram, which is all that a classifier gets to see."
    if exhibit == "twins":
        return (
            "A histogram forgets where its words were, so the same things in other places give the same one."
        )
    finest = LEVELS[-1]
    return (
        f"The spatial pyramid also counts words in fixed grids, and at {finest}×{finest} the two pictures "
        f"are {diagrams.likeness[finest]:.0%} alike. It assumes that halves and quarters suit every dataset."
    )


def why_sentence(result: TilingResult) -> str:
    """Say why the best tiling ranks first, and whether it is more accurate than the pyramid."""
    if result.leaders[0].regions == 1:
        return "The undivided frame ranks first here: no division tells the classes apart by enough."
    if result.gain.chance is not None and not result.gain.beats_chance:
        return "This tiling ranks first, but gains no more than chance would, so layout says little here."
    reason = "It ranks first because the classes' words differ most within its regions"
    best = result.best_accuracy
    if best is None or result.accuracies is None:
        return f"{reason}."
    pyramid = f"the pyramid's {PYRAMID_REGIONS}"
    points = round(best.value) - round(result.accuracies.pyramid.value)
    if points <= 0:
        return f"{reason}, yet its {result.gain.regions} regions are no more accurate than {pyramid}."
    margin = counted(points, "point")
    if not best.is_clearly_above(result.accuracies.pyramid):
        lead = f"Its {result.gain.regions} regions lead {pyramid} by {margin}"
        return f"{reason}. {lead}, which is within the noise."
    return f"{reason}, and its {result.gain.regions} regions are {margin} more accurate than {pyramid}."


def tilings_sentence(result: TilingResult) -> str:
    which = "all" if result.exhaustive else "the most promising"
    return (
        f"These are the best tilings of a few sizes, after {which} {result.searched:,} are ranked "
        "by how much the classes differ within their regions."
    )
