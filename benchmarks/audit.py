"""What the audit finds, and what it imagines, on seeded plants in real pictures.

python benchmarks/audit.py marks|sources|xray|clean|shuffled|copies|growth|labels|speed [choose]

Thresholds were chosen with `choose`, which takes every other class of each dataset and its own seeds.
Without it, the remaining classes are used. Further words choose rows, such as `ruler` or `scene15`.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from itertools import combinations
from pathlib import Path

from common import data, header, row  # isort: skip

import numpy as np
import plants
from PIL import Image

from tileviz.engine.analysis.audit.border import check_border
from tileviz.engine.analysis.audit.evidence import Evidence, gather
from tileviz.engine.analysis.audit.files import check_files
from tileviz.engine.analysis.audit.findings import KINDS, Finding
from tileviz.engine.analysis.audit.labels import check_labels
from tileviz.engine.analysis.audit.marks.checking import check_marks
from tileviz.engine.analysis.audit.run import CHECKS
from tileviz.engine.analysis.audit.sources import check_sources
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.words import vocabulary_for
from tileviz.engine.dataset.model import Dataset, Sample
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.features.copies.groups import find_copies, group_numbers
from tileviz.engine.features.copies.miniatures import miniatures
from tileviz.engine.features.copies.pairs import alike_pairs
from tileviz.engine.features.encoding import Encoded
from tileviz.engine.features.store import CodeStore
from tileviz.engine.features.vocabulary import Vocabulary
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.progress import QUIET

CHOOSING = "choose" in sys.argv
DATASETS = ("scene15", "caltech20")
A_CLASS = 100
FEWEST_A_CLASS = 15
RANDOM = np.random.default_rng(0 if CHOOSING else 1)


def chosen(parts: Sequence[str]) -> Iterator[str]:
    """Yield the parts that the command line names, or else all. Each has the same draws either way."""
    for part in [part for part in parts if part in sys.argv] or parts:
        seed = [parts.index(part), not CHOOSING]
        RANDOM.bit_generator.state = np.random.default_rng(seed).bit_generator.state
        yield part


@cache
def dataset(name: str) -> Dataset:
    return open_dataset(data(name))


@cache
def vocabulary(name: str) -> Vocabulary:
    return vocabulary_for(Inputs(dataset(name)), dataset(name).samples)


def classes(name: str) -> list[str]:
    return sorted(dataset(name).classes)[0 if CHOOSING else 1 :: 2]


def some_of(name: str, label: str, count: int = A_CLASS) -> list[Sample]:
    members = [sample for sample in dataset(name).samples if label in sample.labels]
    return [members[place] for place in RANDOM.permutation(len(members))[:count]]


def some_pairs(name: str, count: int) -> list[tuple[str, str]]:
    return [tuple(pair) for pair in RANDOM.permutation(list(combinations(classes(name), 2)))[:count].tolist()]


def with_words(name: str, samples: Sequence[Sample]) -> Evidence:
    return gather(Inputs(Dataset(data(name), tuple(samples))), vocabulary(name))


def without_words(samples: Sequence[Sample]) -> Evidence:
    """The search for marks reads no words, so none are extracted."""
    ordered = tuple(stratified(samples))
    copies = find_copies(ordered)
    no_words = Encoded(CodeStore(vocabulary("scene15")), frozenset(), 0)
    return Evidence(ordered, ordered, "pictures", copies, no_words, group_numbers(ordered, QUIET, copies))


def marks_in(evidence: Evidence) -> list[Finding]:
    return [finding for finding in check_marks(evidence, QUIET).findings if finding.kind == "mark"]


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder for altered pictures, which is also the cache meanwhile."""
    vocabulary("scene15")
    before = os.environ.copy()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TILEVIZ_CACHE"] = folder
        yield Path(folder)
    os.environ.clear()
    os.environ.update(before)


def rewritten(sample: Sample, content: bytes, folder: Path, suffix: str = "") -> Sample:
    name = sample.id + suffix
    path = folder / f"{name.replace('/', '-')}.jpg"
    path.write_bytes(content)
    with Image.open(path) as picture:
        return replace(sample, id=name, path=path, width=picture.width, height=picture.height)


def planted(name: str, kind: str, share: float) -> tuple[int, int, int]:
    """Return how many pictures were marked, how many were listed, and how many both."""
    label, other = RANDOM.permutation(classes(name))[:2]
    stamp = plants.Stamp(kind, RANDOM)
    own = some_of(name, label)
    count = round(share * len(own))
    with scratch() as folder:
        pictures = (stamp.on(Image.open(sample.path)) for sample in own[:count])
        marked = [rewritten(s, plants.as_jpeg(p), folder) for s, p in zip(own, pictures, strict=False)]
        found = marks_in(without_words(marked + own[count:] + some_of(name, other)))
    truth = {sample.id for sample in marked}
    lists = [set(finding.pictures) for finding in found if finding.label == label]
    listed = max(lists, key=lambda ids: len(ids & truth) / len(ids | truth), default=set())
    print(
        f"{kind}, {label} beside {other}: {len(listed & truth)} of {len(truth)} in {len(listed)}",
        file=sys.stderr,
    )
    return len(truth), len(listed), len(listed & truth)


def marks() -> None:
    header(
        "Mark",
        *(f"In {share}: {what}" for share in ("70%", "30%") for what in ("found", "precision", "recall")),
    )
    for kind in chosen(plants.KINDS):
        names = DATASETS * (3 if kind == "text" else 1)
        cells = []
        for share in (0.7, 0.3):
            marked, listed, both = np.array([planted(name, kind, share) for name in names]).T
            found = f"{(2 * both >= marked).sum()} of {len(names)}"
            cells += [found, f"{both.sum() / max(listed.sum(), 1):.2f}", f"{both.sum() / marked.sum():.2f}"]
        row(kind.capitalize(), *cells)


def clean_pairs(name: str, count: int) -> Iterator[list[Sample]]:
    """Yield the untouched pictures of pairs of classes. One with boxes is labelled by which of two it has."""
    left = count
    for pair in some_pairs(name, 1000):
        sides = [
            [
                replace(sample, labels=(own,), boxes=(), label_images=(), split=None)
                for sample in dataset(name).samples
                if own in sample.all_classes and other not in sample.all_classes
            ]
            for own, other in (pair, pair[::-1])
        ]
        if left and min(map(len, sides)) >= FEWEST_A_CLASS:
            left -= 1
            yield [side[place] for side in sides for place in RANDOM.permutation(len(side))[:A_CLASS]]


def clean() -> None:
    """Pairs with each kind of finding. Marks take long to seek, so `quick` leaves them out."""
    header("Clean pairs of", "Pairs", *KINDS.values())
    checks = [check for check in CHECKS if check is not check_marks or "quick" not in sys.argv]
    for name in chosen((*DATASETS, "msrc", "voc")):
        kinds = []
        for samples in clean_pairs(name, 20):
            evidence = with_words(name, samples)
            findings = [finding for check in checks for finding in check(evidence, QUIET).findings]
            kinds.append({finding.kind for finding in findings})
            for finding in findings:
                print(*evidence.classes, finding.text, *finding.pictures[:1], file=sys.stderr)
        row(name, len(kinds), *(sum(kind in each for each in kinds) for kind in KINDS))


def sources() -> None:
    """One class of a pair is spoiled, as if it came from another source.

    With a "backdrop alone", both are halves of one class, so nothing else tells them apart.
    """
    header("Planted in one class", "Pairs", "Found")
    for kind in chosen(list(plants.SOURCES)):
        found = []
        for name in DATASETS * 3:
            first, second = (some_of(name, label, 40) for label in some_pairs(name, 1)[0])
            if kind == "backdrop alone":
                halves = some_of(name, first[0].labels[0], 80)
                first, second = halves[::2], [replace(s, labels=("other",)) for s in halves[1::2]]
            backdrop = Image.open(some_of("scene15", "Forest", 1)[0].path)
            vocabulary(name)
            with scratch() as folder:
                contents = (plants.from_source(Image.open(s.path), kind, backdrop, RANDOM) for s in first)
                spoiled = [rewritten(s, content, folder) for s, content in zip(first, contents, strict=True)]
                check = check_border if "backdrop" in kind else check_files
                findings = check(with_words(name, spoiled + second), QUIET).findings
            found.append(any(finding.name == plants.SOURCES[kind] for finding in findings))
        row(kind.capitalize(), len(found), sum(found))


def xray() -> None:
    """The real shortcut, in all of the pictures and in random parts of them."""
    header("Pictures a class", "Trials", "With a telling border", "With a difference everywhere")
    for count, trials in ((125, 1), (60, 10), (30, 10)):
        parts = (some_of("xray", "covid", count) + some_of("xray", "normal", count) for _ in range(trials))
        found = [
            [bool(check(evidence, QUIET).findings) for check in (check_border, check_sources)]
            for evidence in (with_words("xray", part) for part in parts)
        ]
        row(count, trials, *np.sum(found, axis=0))


def shuffled() -> None:
    """Random labels on 40 scenes, of which half have a real mark: alone, and in bursts of three."""
    header("Shuffled labels", "Trials", "With a mark or a telling file")
    for title in chosen(("single", "bursts")):
        shots = 3 if title == "bursts" else 1
        claims = 0
        for name in DATASETS:
            stamp = plants.Stamp("text", RANDOM)
            scenes = [sample for label in some_pairs(name, 1)[0] for sample in some_of(name, label, 20)]
            with scratch() as folder:
                bursts = [
                    burst_of(scene, shots, stamp if n % 2 else None, folder) for n, scene in enumerate(scenes)
                ]
                for _ in range(25):
                    labels = RANDOM.permutation(["a", "b"] * 20).tolist()
                    pairs = zip(bursts, labels, strict=True)
                    evidence = without_words(
                        [replace(s, labels=(label,)) for burst, label in pairs for s in burst]
                    )
                    claims += bool(
                        check_marks(evidence, QUIET).findings + check_files(evidence, QUIET).findings
                    )
        row(title.capitalize(), 50, claims)


def burst_of(scene: Sample, shots: int, stamp: plants.Stamp | None, folder: Path) -> list[Sample]:
    picture = Image.open(scene.path)
    if stamp:
        picture = stamp.on(picture)
    contents = [
        plants.as_jpeg(picture),
        *(plants.copy_of(picture, "cropped", RANDOM) for _ in range(shots - 1)),
    ]
    return [rewritten(scene, content, folder, f"~{shot}") for shot, content in enumerate(contents)]


def copies() -> None:
    kinds = ("recompressed", "resized", "cropped", "turned")
    header("Among", *(f"{kind.capitalize()}, of 50" for kind in kinds), "Joined to a wrong picture")
    for name in (*DATASETS, "xray"):
        samples = dataset(name).samples
        known = set_numbers(samples)
        originals = [samples[place] for place in RANDOM.permutation(len(samples))[:200]]
        with tempfile.TemporaryDirectory() as folder:
            made = [
                rewritten(
                    sample, plants.copy_of(Image.open(sample.path), kinds[n % 4], RANDOM), Path(folder), "~"
                )
                for n, sample in enumerate(originals)
            ]
            numbers = set_numbers([*samples, *made])
        found = np.array([numbers[sample.id] == numbers[sample.id + "~"] for sample in originals])
        wrong = len(set(known.values())) - len({numbers[sample.id] for sample in samples})
        row(f"{name}, {len(samples):,}", *found.reshape(-1, 4).sum(axis=0), wrong)


def growth() -> None:
    """The time to match miniatures. Rolling them by half a side makes scene15 four times as large."""
    header("Pictures", "Matching, processor seconds", "A picture")
    greys = np.stack([miniature.grey for miniature in miniatures(dataset("scene15").samples)])
    rolled = np.concatenate(
        [np.roll(greys, (down, across), (1, 2)) for down in (0, 32) for across in (0, 32)]
    )
    for count in (len(greys) // 4, len(greys), len(rolled)):
        start = time.process_time()
        alike_pairs(rolled[RANDOM.permutation(len(rolled))[:count]])
        seconds = time.process_time() - start
        row(f"{count:,}", f"{seconds:.1f}", f"{1000 * seconds / count:.2f} ms")


def set_numbers(samples: Sequence[Sample]) -> dict[str, int]:
    return dict(zip((sample.id for sample in samples), group_numbers(samples).tolist(), strict=True))


def labels() -> None:
    header("4% swapped in", "Pairs", "Swapped", "Listed", "Precision", "Recall")
    for name in DATASETS:
        counts = []
        for pair in some_pairs(name, 15):
            first, second = (some_of(name, label) for label in pair)
            count = round(0.04 * len(first))
            swapped = [replace(s, labels=(pair[1],)) for s in first[:count]]
            swapped += [replace(s, labels=(pair[0],)) for s in second[:count]]
            findings = check_labels(
                with_words(name, swapped + first[count:] + second[count:]), QUIET
            ).findings
            listed = {picture for finding in findings for picture in finding.pictures}
            counts.append((len(swapped), len(listed), sum(sample.id in listed for sample in swapped)))
        wrong, listed, both = np.sum(counts, axis=0)
        row(name, len(counts), wrong, listed, f"{both / max(listed, 1):.2f}", f"{both / wrong:.2f}")


def speed() -> None:
    """The whole command in a new process, beside `tileviz rank` on the same cached words."""
    header("Dataset", "Seconds", "Processor seconds", "Against ranking", "Most memory", "Findings")
    for name in chosen(("xray", "scene15")):
        command("audit", name)
        _, ranking, _ = command("rank", name, "--mask", "rectangle:2x2")
        wall, processor, output = command("audit", name)
        gigabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
        kinds = ", ".join(dict.fromkeys(finding["kind"] for finding in output["findings"]))
        row(
            name,
            f"{wall:.1f}",
            f"{processor:.1f}",
            f"{processor / ranking:.1f}×",
            f"{gigabytes:.1f} GB",
            kinds,
        )


def command(name: str, folder: str, *options: str) -> tuple[float, float, dict]:
    """Return the seconds, the processor seconds and the JSON of a command."""
    before = os.times()
    words = [sys.executable, "-m", "tileviz", name, data(folder), "--json", *options]
    output = subprocess.run(words, check=True, capture_output=True).stdout
    after = os.times()
    processor = after.children_user + after.children_system - before.children_user - before.children_system
    return after.elapsed - before.elapsed, processor, json.loads(output)


if __name__ == "__main__":
    {step.__name__: step for step in (marks, sources, xray, clean, shuffled, copies, growth, labels, speed)}[
        sys.argv[1]
    ]()
