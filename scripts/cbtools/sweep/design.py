"""Turns a request into an experiment with presets and defaults, and checks that a resumed sweep is unchanged."""

import random
from dataclasses import fields, replace

from cbtools.errors import UserError
from cbtools.sweep.experiment import Benchmark, Configuration, Experiment
from cbtools.sweep.presets import PRESETS
from cbtools.sweep.request import Request

# Ten launches a side find a change of about 10% under typical noise. Three would find only large changes.
LAUNCHES = 10
# In seconds. It is longer than the benchmarks' own time limit, so that their more helpful message comes first.
TIMEOUT = 900.0


def design(request: Request) -> Experiment:
    for name in request.presets:
        if name not in PRESETS:
            raise UserError(f"there is no preset {name!r}; choose from {', '.join(PRESETS)}")
    if {"algorithms", "barriers"} <= set(request.presets):
        raise UserError("the presets algorithms and barriers need a sweep each")
    presets = [PRESETS[name] for name in request.presets]
    benchmarks = request.benchmarks or tuple(
        dict.fromkeys(Benchmark(name) for preset in presets for name in preset.benchmarks))
    if not benchmarks:
        raise UserError("name the benchmarks to run, as in --benchmarks bcast,allreduce")

    # A preset's settings are what the experiment tests, so they win over the settings common to all.
    chosen = {item.name: request.common.extended(item)
              for preset in presets for item in preset.make(benchmarks, request.common)}
    for item in request.configurations:
        chosen[item.name] = chosen.get(item.name, request.common).extended(item)
    configurations = tuple(chosen.values()) or (request.common.extended(Configuration("default")),)
    arguments = [*(word for item in configurations for word in item.arguments),
                 *(word for item in benchmarks for word in item.arguments)]
    if request.arrivals and any(word.partition("=")[0] == "--arrival" for word in arguments):
        raise UserError("--arrivals sets the benchmarks' --arrival; give only one of the two")
    return Experiment(
        configurations, benchmarks,
        request.ranks or next((preset.ranks for preset in presets if preset.ranks), ()),
        request.mappings or next((preset.mappings for preset in presets if preset.mappings), ()),
        request.launches or LAUNCHES, request.timeout or TIMEOUT,
        random.randrange(10**6) if request.seed is None else request.seed, arrivals=request.arrivals)


def resume(stored: Experiment, request: Request) -> Experiment:
    """Returns the stored experiment with the request's number of launches and time limit.

    Only those, the gate's options and --mean may change. Any other change would mix unlike results, and is refused.
    """
    if not request.only_resumes():
        asked = replace(design(request), launches=stored.launches, timeout=stored.timeout,
                        max_slowdown=stored.max_slowdown, against=stored.against, max_launches=stored.max_launches,
                        mean=stored.mean)
        if request.seed is None:
            asked = replace(asked, seed=stored.seed)
        changed = [item.name for item in fields(asked) if getattr(asked, item.name) != getattr(stored, item.name)]
        if changed:
            raise UserError(f"{request.output} holds a sweep that differs in its {' and '.join(changed)}; "
                            "choose another --output, or give --output alone to resume that one")
    return replace(stored, launches=request.launches or stored.launches, timeout=request.timeout or stored.timeout)


def with_gate(experiment: Experiment, request: Request) -> Experiment:
    """Adds and checks the options that say how results are compared. A resumed sweep keeps those that are not given."""
    found = replace(experiment, against=request.against or experiment.against,
                    mean=experiment.mean if request.mean is None else request.mean,
                    max_launches=request.max_launches or experiment.max_launches,
                    max_slowdown=experiment.max_slowdown if request.max_slowdown is None else request.max_slowdown)
    if found.max_slowdown is None:
        if found.against or found.max_launches:
            raise UserError(f"--{'against' if found.against else 'max-launches'} needs --max-slowdown")
    elif len(found.configurations) < 2 and not found.against:
        raise UserError("--max-slowdown needs a baseline: a second --config, or earlier results with --against")
    elif len(found.configurations) > 1 and found.against:
        raise UserError("--against takes one configuration; of several, the first is the baseline")
    elif found.max_launches and found.max_launches < found.launches:
        raise UserError(f"--max-launches={found.max_launches} is less than the {found.launches} of --launches")
    return found
