"""Runs `cb_report rules`."""

import argparse
from dataclasses import replace
from pathlib import Path

from ..console import say, warn, write
from ..errors import UserError
from ..metric_options import wanted_metric
from ..results import Launch, load
from ..results.text import printable
from . import algorithms, components, comparisons, formats
from .failures import has_failed
from .wording import conclusion

_PARAMETERS = "mca-params.conf"
_CANNOT_TELL = 3


def run(args: argparse.Namespace) -> int:
    results = load(args.paths)
    warn(results.warnings)
    launches = [launch for launch in results.launches if args.mapping in (None, launch.labels.get("mapping"))]
    if not launches and args.mapping is not None:
        raise UserError(f"--mapping={args.mapping}: no launch has that mapping")
    if args.arrival is not None:
        launches = _with_arrival(launches, args.arrival)
    forced, preferred = algorithms.labelled(launches), comparisons.labelled(launches)
    several = len({launch.labels["config"] for launch in preferred}) > 1
    if forced:
        if several:
            warn(["used only the algorithm sweep; for the components, name their folders alone"])
        return _algorithms(forced, args)
    if several:
        return _components(preferred, args)
    raise UserError("found no algorithm sweep (launches labelled algorithm=0 and algorithm=N) and no sweep of "
                    "components (config=tuned, and config=han or config=adapt); cb_sweep's presets make both")


def _with_arrival(launches: list[Launch], pattern: str) -> list[Launch]:
    """A launch that failed is kept whatever its pattern was, since it rules out its algorithm."""
    patterns = {id(launch): launch.rows[0].series.arrival or "none" for launch in launches if launch.rows}
    if pattern not in patterns.values():
        raise UserError(f"--arrival={pattern}: the launches have {', '.join(sorted(set(patterns.values())))}")
    return [launch for launch in launches if patterns.get(id(launch)) == pattern] + [
        replace(launch, rows=[]) for launch in launches if patterns.get(id(launch)) != pattern and has_failed(launch)]


def _algorithms(launches: list[Launch], args: argparse.Namespace) -> int:
    rules = algorithms.derive(launches, wanted_metric(args), args.between_ranks)
    warn(rules.warnings)
    if args.directory is None:
        write(args.output, formats.tuned_rules(rules))
    else:
        path = Path(args.directory, "tuned.rules").absolute()
        _install({path: formats.tuned_rules(rules),
                  path.with_name(_PARAMETERS): formats.tuned_parameters(rules, str(path))})
    if not rules.by_collective:
        say("no algorithm is confirmed better than the default, so the file has no rules")
    return 0


def _components(launches: list[Launch], args: argparse.Namespace) -> int:
    if args.output is not None:
        raise UserError("a sweep of components can need two files; name a folder with --directory in place of -o")
    sweep = comparisons.evaluate(launches, wanted_metric(args))
    advice = components.advise(sweep, args.between_ranks)
    lines = conclusion(advice, sweep)
    warn(advice.open_questions + sweep.metric_warnings)
    write(None, "".join(printable(line) + "\n" for line in lines))
    if advice.open_questions and not advice.chosen:
        return _CANNOT_TELL
    if args.directory is not None:
        path = Path(args.directory, "han.rules").absolute()
        files = {path: formats.han_rules(advice, sweep.library)} if advice.by_collective else {}
        _install(files | {path.with_name(_PARAMETERS): formats.component_parameters(advice, sweep, str(path), lines)})
    elif advice.chosen:
        say("--directory=DIR writes these settings")
    return 0


def _install(files: dict[Path, str]) -> None:
    """Writes the files. It replaces only cb_report's own, since the folder may be the user's ~/.openmpi."""
    for path in files:
        if path.exists() and not (path.is_file() and formats.is_ours(path.read_bytes())):
            raise UserError(f"{path} is not from cb_report, so it is kept; name another --directory")
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write(str(path), text)
        say(f"wrote {path}")
