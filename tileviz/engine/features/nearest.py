"""Find each descriptor's nearest words, exactly, while measuring its distance to only a few of them.

A vector's *sketch* is its coordinates along the words' leading principal axes, followed by the length of
what those axes leave out. Two sketches are never further apart than their vectors. So one small matrix
product of sketches rules out nearly all the words, and only the others are measured in full.
"""

import numpy as np

from tileviz.engine.compiling import kernel, subroutine

#: A sketch has one coordinate for this many of a descriptor's. With SIFT that leaves about four words.
_SHRINKING = 4
#: The axes are those of this many words. Any axes give the right answer, and good ones give it sooner.
_PROBE = 384
#: After its coordinates, a sketch has a column for the length of the rest, and one for a 1.
_EXTRA_COLUMNS = 2
_ROOM = ((0, 0), (0, _EXTRA_COLUMNS))
#: Measuring one word by itself takes about as long as measuring this many in a matrix product.
_WORDS_A_RIVAL = 10
#: This many descriptors go into one matrix product.
_BLOCK = 1024
#: A word is ruled out only by this share of the squared lengths, which covers the sketches' rounding.
_SLACK = 1e-3
#: Words are ruled out this many at a time, which the processor does in a few steps.
_RUN = 16


class WordFinder:
    """A search for the nearest of some `centres`, (words, dimensions). Any number of threads may use it."""

    def __init__(self, centres: np.ndarray) -> None:
        centres = np.array(centres, np.float32, order="C")
        words = len(centres)
        _, _, all_axes = np.linalg.svd(centres[:_PROBE] - centres.mean(axis=0), full_matrices=False)
        axis_count = max(len(all_axes) // _SHRINKING - _EXTRA_COLUMNS, 1)
        axes = np.ascontiguousarray(all_axes[:axis_count].T)
        self._by_sketches = _Search(centres, axes, most_rivals=words // _WORDS_A_RIVAL + 1)
        self._in_full = _Search(centres, None, most_rivals=words)

    def nearest(self, descriptors: np.ndarray, count: int = 1) -> np.ndarray:
        """Return each descriptor's `count` nearest words, nearest first. A tie goes to the lower number."""
        descriptors = np.require(descriptors, np.float32, ["C", "W"])
        words = np.empty((len(descriptors), count), np.uint16)
        given_up = self._by_sketches.fill(words, descriptors)
        if given_up.any():
            others = words[given_up]
            self._in_full.fill(others, descriptors[given_up])
            words[given_up] = others
        return words


class _Search:
    """A search by sketches along some `axes`. With none, a vector is its own sketch.

    A descriptor's *rivals* are the words that its sketch does not rule out. The search gives up on one that
    has more than `most_rivals`, as happens where the descriptors vary alike in all directions.
    """

    def __init__(self, centres: np.ndarray, axes: np.ndarray | None, most_rivals: int) -> None:
        self._centres = centres
        self._mean = centres.mean(axis=0)
        self._axes = None if axes is None else np.pad(axes, _ROOM)
        self._most_rivals = most_rivals
        # With these factors, [sketch, 1] @ factors = |sketch|² − |sketch − word's sketch|².
        sketches, squared_lengths = self._sketches(centres)
        self._factors = np.vstack([2 * sketches[:, :-1].T, -squared_lengths])
        self._largest = squared_lengths.max()

    def fill(self, words: np.ndarray, descriptors: np.ndarray) -> np.ndarray:
        """Write each descriptor's nearest words into its row of `words`, and say which were given up on."""
        given_up = np.empty(len(words), bool)
        scratch = np.empty((min(_BLOCK, len(words)), len(self._centres)), np.float32)
        for start in range(0, len(words), _BLOCK):
            block = slice(start, start + _BLOCK)
            rivals = self._fill_block(words[block], descriptors[block], scratch[: len(words) - start])
            given_up[block] = rivals > self._most_rivals
        return given_up

    def _fill_block(self, words: np.ndarray, descriptors: np.ndarray, scratch: np.ndarray) -> np.ndarray:
        """Fill the rows of `words` whose rivals are few enough, and return each row's number of rivals."""
        sketches, squared_lengths = self._sketches(descriptors)
        closeness = np.matmul(sketches, self._factors, out=scratch)
        reaches = squared_lengths - np.float32(_SLACK) * (squared_lengths + self._largest)

        # The words with the closest sketches are measured first, since good guesses rule out the most.
        for guesses in words.T:
            guesses[:] = closeness.argmax(axis=1)
            closeness[np.arange(len(words)), guesses] = -np.inf
        rival_counts = np.empty(len(words), np.int64)
        distances = np.empty(words.shape[1], np.float32)
        rivals = np.empty(len(self._centres) + 1, np.uint16)
        limit = self._most_rivals
        _settle(descriptors, self._centres, closeness, reaches, limit, words, rival_counts, distances, rivals)
        return rival_counts

    def _sketches(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the vectors' sketches, each with a 1 after it, and their squared lengths."""
        centred = vectors - self._mean
        squared_lengths = np.vecdot(centred, centred)
        if self._axes is None:
            sketches = np.pad(centred, _ROOM)
        else:
            sketches = centred @ self._axes
            sketches[:, -2] = np.sqrt(np.abs(squared_lengths - np.vecdot(sketches, sketches)))
        sketches[:, -1] = 1
        return sketches, squared_lengths


_exact_subroutine = subroutine(fastmath={"reassoc", "contract"}, forceinline=True)


@kernel(fastmath={"reassoc", "contract"})
def _settle(
    descriptors: np.ndarray,
    centres: np.ndarray,
    closeness: np.ndarray,
    reaches: np.ndarray,
    most_rivals: int,
    words: np.ndarray,
    rival_counts: np.ndarray,
    distances: np.ndarray,
    rivals: np.ndarray,
) -> None:
    """Turn each row of `words` from guesses into the nearest centres. The last two arrays are scratch space.

    A word's squared distance is at least the row's reach less the word's closeness. Each row's number of
    rivals goes into `rival_counts`, and a row that has too many is left unfinished.
    """
    count = len(distances)
    for row in range(len(descriptors)):
        for place in range(count):
            rivals[place] = words[row, place]
            distances[place] = np.inf
        _offer(descriptors[row], centres, rivals, count, words[row], distances)
        rival_counts[row] = _list_rivals(closeness[row], reaches[row] - distances[count - 1], rivals)
        if rival_counts[row] <= most_rivals:
            _offer(descriptors[row], centres, rivals, rival_counts[row], words[row], distances)


@_exact_subroutine
def _list_rivals(closeness: np.ndarray, least: np.float32, rivals: np.ndarray) -> np.int64:
    """Write the words that are at least this close into `rivals`, and return how many there are.

    The indices are unsigned, which lets the test of a whole run be vectorised.
    """
    run = np.uint64(_RUN)
    found = np.uint64(0)
    whole_runs_end = np.uint64(len(closeness) - len(closeness) % _RUN)
    for first in range(np.uint64(0), whole_runs_end, run):
        any_is_close = False
        for step in range(run):
            any_is_close |= closeness[first + step] >= least
        if any_is_close:
            for step in range(run):
                rivals[found] = first + step
                found += np.uint64(closeness[first + step] >= least)
    for word in range(whole_runs_end, np.uint64(len(closeness))):
        rivals[found] = word
        found += np.uint64(closeness[word] >= least)
    return np.int64(found)


@_exact_subroutine
def _offer(
    descriptor: np.ndarray,
    centres: np.ndarray,
    rivals: np.ndarray,
    rival_count: int,
    words: np.ndarray,
    distances: np.ndarray,
) -> None:
    """Measure the first rivals, and put each in its place among the nearest `words` so far, if it has one."""
    for rival in range(rival_count):
        word = rivals[rival]
        distance = np.float32(0)
        for dimension in range(len(descriptor)):
            difference = descriptor[dimension] - centres[word, dimension]
            distance += difference * difference
        for place in range(len(words)):
            if distance < distances[place] or (distance == distances[place] and word < words[place]):
                distance, distances[place] = distances[place], distance
                word, words[place] = words[place], word
