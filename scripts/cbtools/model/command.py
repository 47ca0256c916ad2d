"""Runs `cb_report model`."""

import argparse
from collections.abc import Sequence
from itertools import product

from ..console import say, warn, write
from ..errors import UserError
from ..plots.cli import check_picture
from ..results import load
from . import formats
from .costs import Costs
from .fit import fit
from .launches import read_launches
from .machine import Machine, distance
from .measurements import Measurements
from .points import Point, Predictor
from .tables import is_table, read_table
from .trees import ALGORITHMS, LINEAR, OPERATIONS, Case

_COLUMNS = "median error, its 90th percentile, and the median with its sign"


def run(args: argparse.Namespace) -> int:
    _check(args)
    machine = Machine(args.cores_per_node, args.sockets_per_node, args.cores_per_cache,
                      args.nodes) if args.cores_per_node else None
    warnings: list[str] = []
    try:
        fitted = _read(args.paths, args, machine, warnings)
        costs = fit(fitted, dict(args.assume), warnings)
        predictor = Predictor(costs)
        predicted = _predict(args, machine, costs, predictor) if machine and args.ranks else []
        compared = _compare(args, _read(args.against, args, machine, warnings), fitted, predictor, warnings)
        warnings[:0] = predictor.warnings()  # First, since a long list is cut short.
        if not args.against and any(case.algorithm != LINEAR for case in fitted.collectives):
            warnings.append("only linear collectives are fitted; to compare with the others, give them to --against")
    finally:
        warn(warnings)
    if args.against and not compared:
        raise UserError("--against: none of these measurements can be compared with a prediction")
    if args.format == "csv":
        points = predicted + compared
        write(args.output, formats.points_csv(points) if points else formats.costs_csv(costs))
    else:
        write(args.output, _text(costs, fitted, predicted, compared))
    if args.plot or args.placement:
        from .pictures import draw
        for path in draw(args.plot, args.placement, predicted + compared, machine):
            say(f"wrote {path}")
    return 0


def _check(args: argparse.Namespace) -> None:
    def given(*names: str) -> list[str]:
        return [f"--{name.replace('_', '-')}" for name in names if getattr(args, name) is not None]

    if not args.cores_per_node and (options := given("ranks", "sockets_per_node", "nodes")):
        raise UserError(f"{options[0]} needs --cores-per-node")
    if not args.ranks and (options := given("root")):
        raise UserError(f"{options[0]} needs --ranks")
    if not (args.ranks or args.against) and (options := given("sizes", "operations", "algorithms", "mappings", "plot",
                                                              "placement")):
        raise UserError(f"{options[0]} needs --ranks or --against")
    if args.root is not None and args.root >= min(args.ranks):
        raise UserError(f"--root={args.root}: there is no such rank among {min(args.ranks)}")
    if len(dict(args.assume)) < len(set(args.assume)):
        raise UserError("--assume names one distance twice")
    if args.plot and args.plot == args.placement:
        raise UserError("--plot and --placement name the same file")
    for option, path in ("--plot", args.plot), ("--placement", args.placement):
        if path:
            check_picture(option, path)


def _read(paths: Sequence[str], args: argparse.Namespace, machine: Machine | None, warnings: list[str]) -> Measurements:
    found = Measurements(warnings=warnings)
    tables = [path for path in paths if is_table(path)]
    for path in tables:
        read_table(path, machine, args.chain_fanout, found)
    results = load(path for path in paths if path not in tables)
    warnings += results.warnings
    read_launches(results.launches, args.cores_per_cache, found)
    return found


def _predict(args: argparse.Namespace, machine: Machine, costs: Costs, predictor: Predictor) -> list[Point]:
    placements = [(mapping, machine.place(ranks, mapping)) for mapping in args.mappings or ["core"]
                  for ranks in args.ranks]
    # Every distance of a regular machine is found from rank 0.
    used = {distance(locations[0], location) for _, locations in placements for location in locations[1:]}
    sizes = args.sizes or costs.common_sizes(used)
    return [point for (mapping, locations), operation, algorithm
            in product(placements, args.operations or OPERATIONS, args.algorithms or ALGORITHMS)
            for point in predictor.predict(Case(operation, algorithm, mapping, locations, (args.root or 0,),
                                                args.chain_fanout), sizes)]


def _compare(args: argparse.Namespace, found: Measurements, fitted: Measurements, predictor: Predictor,
             warnings: list[str]) -> list[Point]:
    points: list[Point] = []
    if found.messages:
        warnings.append("--against: ping-pongs do not count towards the error, and are not fitted from there")
    for case, sizes in found.collectives.items():
        if not all(chosen is None or value in chosen for value, chosen in (
                (case.operation, args.operations), (case.algorithm, args.algorithms), (case.mapping, args.mappings))):
            continue
        seen = fitted.collectives.get(case, {}) if case.algorithm == LINEAR else {}
        fresh = {size: [times for times in repeats if times not in seen.get(size, ())]
                 for size, repeats in sizes.items() if args.sizes is None or size in args.sizes}
        if any(len(repeats) < len(sizes[size]) for size, repeats in fresh.items()):
            warnings.append("--against: the linear collectives that were fitted do not count towards the error")
        points += predictor.compare(case, {size: repeats for size, repeats in fresh.items() if repeats})
    return points


def _text(costs: Costs, fitted: Measurements, predicted: list[Point], compared: list[Point]) -> str:
    parts = [formats.predictions_text(predicted)] if predicted else [] if compared else [formats.costs_text(costs)]
    if compared:
        parts.append(formats.errors_text(f"Against measurements that were not fitted: {_COLUMNS}", compared))
        return "\n".join(parts)
    predictor = Predictor(costs)
    own = [point for case, sizes in fitted.collectives.items() if case.algorithm == LINEAR
           for point in predictor.compare(case, sizes)]
    if own:
        parts.append(formats.errors_text(f"Against the fitted launches themselves: {_COLUMNS}", own))
    return "\n".join([*parts, "The error on anything else is not known: measure some, and give it to --against.\n"])
