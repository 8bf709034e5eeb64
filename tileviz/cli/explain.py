"""``tileviz explain``: where a user's own classifier looks, and whether it uses what the audit finds."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from tileviz.cli.opening import add_dataset, open_to_learn
from tileviz.cli.options import area, get_network
from tileviz.cli.output import Bars, print_json, print_table, printable, report_skipped, warn
from tileviz.engine.analysis.explain.advice import Advice
from tileviz.engine.analysis.explain.classifier import Classifier
from tileviz.engine.analysis.explain.network import ClassifierSettings, NamesNeeded, set_up
from tileviz.engine.analysis.explain.predictions import Predictions
from tileviz.engine.analysis.explain.preprocessing import PRESETS, parse_numbers
from tileviz.engine.analysis.explain.result import TABLE_NAMES, ExplanationResult, area_name, setup_sentence
from tileviz.engine.analysis.explain.run import run_explanation, tiling_to_explain
from tileviz.engine.errors import UserError
from tileviz.engine.io.datasets.input_files import input_files
from tileviz.engine.io.export_folder import ExportFolder
from tileviz.render.headless import check_libraries, headless_application

_PICTURES_NAMED = 5
_PICTURES_LISTED = 20


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL.onnx", type=Path, help="your classifier")
    add_dataset(parser)
    parser.add_argument("--class", dest="only", metavar="NAME", help="map this class alone")
    parser.add_argument(
        "--mask", help="the places: a name or a mask file (default: the network's cells, or a 6×6 grid)"
    )
    parser.add_argument("--tiling", metavar="KAPPA", help="use the regions of this tiling of the mask")
    parser.add_argument("--occlusion", action="store_true", help="hide places even if scores can be exact")
    parser.add_argument(
        "--area",
        metavar="X0,Y0,X1,Y1",
        type=area,
        help="list the pictures that lean most on this area, from 0 to 1 (default: the strongest place)",
    )
    parser.add_argument("--split", metavar="NAME", help="use only this split (default: all)")
    parser.add_argument("--no-audit", action="store_true", help="neither audit nor test any findings")
    parser.add_argument("--out", metavar="DIR", type=Path, help="write the tables and figures here")
    group = parser.add_argument_group("how the model was trained")
    group.add_argument(
        "--names",
        metavar="FILE",
        help="its classes in order, in a file or as a,b,c (default: its own, else the dataset's, sorted)",
    )
    group.add_argument(
        "--pixels",
        choices=list(PRESETS),
        type=str.lower,
        help="how pixels are scaled; centred is −1 to 1 (default: imagenet, or 0-1 if grey or channels last)",
    )
    group.add_argument("--mean", metavar="R,G,B", help="with --std, in place of --pixels")
    group.add_argument("--std", metavar="R,G,B", help="pixels become (pixel − mean) / std")
    group.add_argument("--bgr", action="store_true", help="it takes blue first")
    group.add_argument("--size", metavar="WxH", help="the size that it takes, if it leaves that open")


def run(options: Namespace) -> int:
    tiling = tiling_to_explain(options.mask, options.tiling)
    mean, std = (parse_numbers(text) if text else None for text in (options.mean, options.std))
    settings = ClassifierSettings.stated(
        options.names, options.pixels, mean, std, options.bgr, options.size, options.occlusion
    )
    with Bars() as progress:
        classifier = Classifier(options.model, progress)
        document = open_to_learn(options, progress)
        inputs = replace(document.inputs, split=options.split)
        try:
            network = set_up(classifier, settings, inputs.dataset, progress)
        except NamesNeeded as error:
            raise UserError(f"{error} The option is --names.") from error
        own_files = [options.model, *([Path(options.names)] if options.names else [])]
        folder = (
            ExportFolder(options.out, [*input_files(inputs.dataset), *own_files]) if options.out else None
        )
        if folder:
            folder.check(TABLE_NAMES)
            check_libraries(x11=False)
        if not options.no_audit:
            get_network(inputs, progress)

        def tell_accuracy(predictions: Predictions, advice: Advice | None) -> None:
            progress.close()
            if not options.json:
                print(printable(predictions.headline), setup_sentence(network), sep="\n", flush=True)
            if advice:
                warn(f"The accuracy is low. {advice.text}{_options_for(advice)}")

        result = run_explanation(
            network, inputs, tiling, options.only, options.area, not options.no_audit, tell_accuracy, progress
        )
        files = []
        if folder:
            headless_application()
            from tileviz.render.explanation import write_explanation  # It needs Qt.

            files = write_explanation(result, document.colours, inputs.heatmap.gamma, folder, progress)

    skipped = report_skipped(inputs.problems + result.predictions.problems)
    if options.json:
        print_json(_described(result) | {"files": list(map(str, files)), "skipped": skipped})
    else:
        _print(result, audited=not options.no_audit)
        for file in files:
            print(printable(f"Wrote {file}"))
    return 0


def _options_for(advice: Advice) -> str:
    """Return a sentence with the options that follow the advice, if any do."""
    words = []
    if better := advice.preprocessing:
        words += [f"--pixels {name}" for name, preset in PRESETS.items() if preset == better.scaling]
        words += ["--bgr"] if better.bgr else []
    if advice.names:
        words.append("--names with that order")
    return f" Try {' '.join(words)}." if words else ""


def _percent(share: float | None) -> float | None:
    return None if share is None else round(100 * share, 1)


def _described(result: ExplanationResult) -> dict[str, Any]:
    predictions, attribution, network = result.predictions, result.attribution, result.network
    return {
        "accuracy": _percent(predictions.accuracy),
        "chance": _percent(predictions.chance),
        "splits": {name: _percent(share) for name, share in predictions.by_split.items()},
        "pictures": len(predictions.each),
        "advice": result.advice.text if result.advice else None,
        "setup": setup_sentence(network),
        "classes": network.names,
        "class": result.only,
        "method": network.method,
        "map": result.rows(result.only),
        "maps": {name: result.rows(name) for name in attribution.classes},
        "caption": attribution.caption(result.only),
        "area": [round(side, 4) for side in result.area.bounds],
        "leaning": [
            {"path": str(each.sample.path), "class": network.names[each.explained], "part": round(part, 6)}
            for each, part in result.leaning[:_PICTURES_LISTED]
        ],
        "findings": [
            {
                "kind": each.finding.kind,
                "finding": each.finding.text,
                "class": each.finding.label,
                "area": each.finding.area,
                "used": each.is_used,
                "verdict": each.outcome,
                "pictures": each.tested,
                "changed": len(each.changed),
                "changed_elsewhere": each.changed_elsewhere,
                "text": each.text,
            }
            for each in result.verdicts
        ],
    }


def _print(result: ExplanationResult, audited: bool) -> None:
    print(f"\n{printable(result.attribution.caption(result.only))}")
    print_table([[f"{part:z7.3f}" for part in row] for row in result.rows(result.only)])
    print(f"\nThe pictures that lean most on {area_name(result.area)}, with its part in their scores:")
    print_table([[f"{part:z7.3f}", each.sample.name] for each, part in result.leaning[:_PICTURES_NAMED]])
    if audited and not result.verdicts:
        print("\nThe audit found no mark or border to test.")
    for number, verdict in enumerate(result.verdicts, 1):
        print(f"\n{number}. {printable(verdict.finding.text)}\n   {verdict.text}")
