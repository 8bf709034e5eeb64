"""An audit as one HTML file, with its pictures inside. Nothing here imports Qt."""

import base64
from contextlib import suppress
from importlib import resources
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import shapely

from tileviz.engine.analysis.audit.accuracy_map import Reading, region_shapes
from tileviz.engine.analysis.audit.evidence import Evidence
from tileviz.engine.analysis.audit.findings import KINDS, Finding
from tileviz.engine.analysis.audit.result import AuditResult, Inspection
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.tilings.find import find_tilings
from tileviz.engine.dataset.model import Sample
from tileviz.engine.errors import UserError
from tileviz.engine.io.media import middle_frame, read_picture
from tileviz.engine.io.storage import replacing
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import CODINGS, FEATURE_KINDS
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.folding import distinct
from tileviz.engine.wording import counted
from tileviz.render.scale import scale_colours

_PICTURES_SHOWN = 8
_THUMBNAIL_PIXELS = 40_000
_SETS_SHOWN = 50
_PIXELS_IN_A_SET = 12_000
_TILINGS_SHOWN = 4


def write_report(result: AuditResult, path: Path, progress: Progress = QUIET) -> None:
    """Write the map, the findings, the best tilings and the settings."""
    import jinja2  # Slow to import.

    source = resources.files("tileviz.render").joinpath("audit_report.html").read_text("utf-8")
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    inspection = result.inspection
    page = environment.from_string(source).render(
        name="the built-in sample" if result.inputs.dataset.drawn else result.inputs.dataset.root.name,
        inspection=inspection,
        reading=result.reading,
        findings=[_finding(finding, inspection, progress) for finding in inspection.findings],
        problems=result.problems,
        **_of_the_map(result, progress),
    )
    with replacing(path) as stream:
        stream.write(page.encode("utf-8", "backslashreplace"))


def _of_the_map(result: AuditResult, progress: Progress) -> dict[str, Any]:
    """Return the parts of the page that need classes to compare."""
    if not (result.places and result.reading):
        return {}
    evidence = result.places.evidence
    mean = evidence.mean(result.only, progress)
    size = mean.shape[1], mean.shape[0]
    return {
        "mean": _address(mean),
        "size": size,
        "places": _places(result.reading, size),
        "ramp": [_hex(colour) for colour in scale_colours(np.linspace(0, 1, 9))],
        "tilings": _tilings(result, size, progress),
        "settings": _settings(result.inputs, evidence, result.reading),
    }


def _address(picture: np.ndarray) -> str:
    """Return an address that holds an RGB picture."""
    _, content = cv2.imencode(
        ".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 88]
    )
    return f"data:image/jpeg;base64,{base64.b64encode(content.tobytes()).decode()}"


def _hex(colour: np.ndarray) -> str:
    return "#{:02x}{:02x}{:02x}".format(*colour)


def _outline(shape: shapely.Geometry, size: tuple[int, int]) -> str:
    """Return a shape in the unit square as an SVG path on a picture of this size."""
    rings = (shapely.get_coordinates(ring) * size for ring in shapely.get_rings(shapely.get_parts(shape)))
    return " ".join("M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in ring) + "Z" for ring in rings)


def _places(reading: Reading, size: tuple[int, int]) -> list[dict[str, Any]]:
    parts = (
        region_shapes(reading.tiling),
        scale_colours(reading.shares),
        reading.centres * size,
        reading.places,
    )
    return [
        {
            "outline": _outline(shape, size),
            "colour": _hex(colour),
            "centre": centre.round(1),
            "accuracy": accuracy,
        }
        for shape, colour, centre, accuracy in zip(*parts, strict=True)
    ]


def _finding(finding: Finding, inspection: Inspection, progress: Progress) -> dict[str, Any]:
    samples = inspection.samples(finding.pictures)
    return {
        "title": KINDS[finding.kind],
        "text": finding.text,
        "patches": [_address(patch) for patch in finding.patches],
        "shown": [] if finding.sets else _thumbnails(samples[:_PICTURES_SHOWN], progress),
        "sets": [_set(ids, finding, inspection, progress) for ids in finding.sets[:_SETS_SHOWN]],
        "more_sets": len(finding.sets[_SETS_SHOWN:]),
        "need_new_split": finding.need_new_split,
        "lines": [", ".join(ids) for ids in finding.sets] or finding.pictures,
        "count": counted(len(samples), inspection.evidence.noun),
    }


def _set(
    ids: tuple[str, ...], finding: Finding, inspection: Inspection, progress: Progress
) -> dict[str, Any]:
    """Return the first pictures of a set of copies, each with its split, its labels and if it is kept."""
    samples = inspection.samples(ids[:_PICTURES_SHOWN])
    about = {sample.id: inspection.about(sample) for sample in samples}
    kept = ids[0] if finding.spare else None
    shown = [
        {"name": name, "picture": picture, "about": about[name], "kept": name == kept}
        for name, picture in _thumbnails(samples, progress, _PIXELS_IN_A_SET)
    ]
    return {"shown": shown, "more": len(ids) - len(shown)}


def _thumbnails(
    samples: list[Sample], progress: Progress, pixels: int = _THUMBNAIL_PIXELS
) -> list[tuple[str, str]]:
    shown = []
    for sample in progress.track("Reading pictures", samples):
        with suppress(UserError):
            picture = read_picture(sample, middle_frame(sample), pixels, progress)
            shown.append((sample.id, _address(picture)))
    return shown


def _tilings(result: AuditResult, size: tuple[int, int], progress: Progress) -> dict[str, Any]:
    """Return the ranking's caption and its best tilings, less near-twins; or else why there is none."""
    try:
        ranked = find_tilings(result.inputs, result.only, progress.part())
    except UserError as error:
        return {"caption": str(error), "best": []}
    best = [
        {
            "outlines": [_outline(shape, size) for shape in region_shapes(entry.tiling)],
            "title": f"Rank {entry.rank:,}, {counted(entry.regions, 'region')}",
        }
        for entry in distinct(ranked.ranking, _TILINGS_SHOWN, progress)
    ]
    return {"caption": ranked.caption, "best": best}


def _settings(inputs: Inputs, evidence: Evidence, reading: Reading) -> dict[str, str]:
    features = inputs.features
    sizes = zip(evidence.classes, evidence.truth.sum(axis=0), strict=True)
    ignored = [", ".join(f"{corner:.3g}" for corner in area) for area in inputs.ignored]
    return {
        "Classes": ", ".join(f"{name} ({count:,})" for name, count in sizes),
        "Labels": "Of whole pictures" if evidence.source == "pictures" else "Of places in pictures",
        "Split": inputs.split or "All that have labels",
        "Unrelated groups": f"{len(evidence.unrelated):,}",
        "Features": FEATURE_KINDS[features.kind],
        "Words": f"{features.words:,} ({CODINGS[features.coding]})",
        "Mapped mask": parse_mask(reading.tiling.mask).title,
        "Ranked masks": ", ".join(parse_mask(name).title for name in inputs.tiling.masks),
        "Ignored areas": "; ".join(ignored) or "None",
    }
