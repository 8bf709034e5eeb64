"""Ask where a dataset's labels can be read, and whether to believe them.

`run_audit` is the whole question. The window takes its steps as separate jobs.
"""

import os

from tileviz.engine.analysis.audit.accuracy_map import GRID, map_places
from tileviz.engine.analysis.audit.border import check_border
from tileviz.engine.analysis.audit.duplicates import check_copies
from tileviz.engine.analysis.audit.evidence import Evidence, audited_examples, gather, has_classes, survey
from tileviz.engine.analysis.audit.files import check_files
from tileviz.engine.analysis.audit.findings import Finding
from tileviz.engine.analysis.audit.labels import check_labels
from tileviz.engine.analysis.audit.marks.checking import check_marks
from tileviz.engine.analysis.audit.result import NEEDS_LABELS, AuditResult, Inspection
from tileviz.engine.analysis.audit.sources import check_sources
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.options import class_named
from tileviz.engine.analysis.words import training_examples, vocabulary_for
from tileviz.engine.dataset.classes import classes_to_compare
from tileviz.engine.io.tiling_files import read_mask
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.notation import Tiling, parse_tiling

#: Each check takes the evidence and a progress.
CHECKS = (check_marks, check_sources, check_border, check_copies, check_files, check_labels)


def tiling_to_map(mask: str | os.PathLike[str] | None, membership: str | None) -> Tiling:
    """Return the places that a user asked for: a mask's name or file, and a tiling of it."""
    return parse_tiling(GRID.mask if mask is None else read_mask(os.fspath(mask)).name, membership)


def run_audit(
    inputs: Inputs, tiling: Tiling = GRID, only: str | None = None, progress: Progress = QUIET
) -> AuditResult:
    """Map the regions of `tiling`, and run every check. `only` is a class, as typed, to map alone.

    Data with nothing to tell apart is only checked for copies, and no features are extracted.
    """
    if only is None and not has_classes(inputs):
        return AuditResult(inputs, inspect_copies(inputs, progress), None)
    classes = classes_to_compare(audited_examples(inputs), inputs.tiling_labels)
    if only is not None:
        only = class_named(only, classes)
    evidence = gather(inputs, vocabulary_for(inputs, training_examples(inputs), progress), progress)
    return AuditResult(inputs, inspect(evidence, progress), map_places(evidence, tiling, progress), only)


def inspect_copies(inputs: Inputs, progress: Progress = QUIET) -> Inspection:
    """Run the one check that needs no labels."""
    surveyed = survey(inputs, progress)
    findings, scope = check_copies(surveyed, progress)
    return Inspection(surveyed, _by_severity(findings), tuple(filter(None, [scope, NEEDS_LABELS])))


def _by_severity(findings: list[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: finding.severity))


def inspect(evidence: Evidence, progress: Progress = QUIET) -> Inspection:
    checks = [check(evidence, progress) for check in CHECKS]
    findings = [finding for check in checks for finding in check.findings]
    return Inspection(evidence, _by_severity(findings), tuple(check.scope for check in checks))
