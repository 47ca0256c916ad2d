"""Compares each component of a sweep, such as HAN or ADAPT, with the component that the library uses by default."""

from collections import Counter
from dataclasses import dataclass, field

from ..compare import Change, Verdict
from ..compare.samples import Sample
from ..compare.sizes import changes
from ..errors import UserError
from ..results import TIME, Launch, Metric, Series
from .failures import Failures, cases, has_failed
from .metric import disagreement, with_common_metric
from .open_mpi import SERVES, Fault, Library, han_faults, is_on, library_of, suits_han
from .placements import tables

# These parameters only select a component. They are not among the parameters that it was measured with.
_CHOOSING = ("_priority", "coll_han_use_dynamic_file_rules", "coll_han_dynamic_rules_filename")


@dataclass
class Comparison:
    """The rivals' changes against the default, for one series that two components or more can serve."""

    series: Series
    suits_han: bool
    sizes: dict[int, dict[str, Change]]  # by size and rival; a rival that is excluded or absent has no entry


@dataclass
class Sweep:
    library: Library
    comparisons: list[Comparison] = field(default_factory=list)
    others: list[tuple[Series, str, Change]] = field(default_factory=list)  # other benchmarks, with the rival
    launched: set[tuple[str, int | None]] = field(default_factory=set)  # benchmarks and rank counts
    failed: set[tuple[str, str]] = field(default_factory=set)  # components, with the benchmark
    parameters: dict[str, dict[str, str]] = field(default_factory=dict)  # each component's own, as it was measured
    open_questions: list[str] = field(default_factory=list)  # what keeps a comparison from being decided
    metric_warnings: list[str] = field(default_factory=list)  # these do not keep a comparison from being decided

    @property
    def han_faults(self) -> dict[str, Fault]:
        return han_faults(self.library, self.parameters.get("han", {}))


def labelled(launches: list[Launch]) -> list[Launch]:
    return [launch for launch in launches if launch.labels.get("config") in SERVES]


def evaluate(launches: list[Launch], wanted: Metric | None) -> Sweep:
    """Compares the components in every series. `launches` are those that `labelled` selects."""
    sweep = Sweep(library_of(launches), launched={case for launch in launches for case in cases(launch)})
    samples = {series: with_common_metric(series, sides, wanted, sweep.metric_warnings)
               for series, sides in _collect(launches, sweep).items()}
    if samples and not sweep.library.release:
        raise UserError(f"the launches do not name a release of Open MPI (found: {sweep.library.name}), and the "
                        "default component depends on it")
    failures = _note_failures(launches, sweep)
    components = [name for name in SERVES if any(launch.labels["config"] == name for launch in launches)]
    for series in sorted(samples, key=Series.order):
        serving = [name for name in components if series.benchmark in SERVES[name]]
        if len(serving) > 1:
            sweep.comparisons.append(_comparison(series, samples[series], serving, failures, sweep, wanted))
        else:
            sweep.others += _other(series, samples[series], sweep.library)
    if not sweep.comparisons and not sweep.open_questions:
        raise UserError(f"found no collective that two of these components serve; HAN has {', '.join(SERVES['han'])}, "
                        f"and ADAPT {', '.join(SERVES['adapt'])}")
    return sweep


def _collect(launches: list[Launch], sweep: Sweep) -> dict[Series, dict[str, Sample]]:
    samples: dict[Series, dict[str, Sample]] = {}
    left_out: Counter[tuple[Series, str, str]] = Counter()
    for launch, series, rows in tables(launches):
        component = launch.labels["config"]
        served = {row.fields.get("component", "an unknown component") for row in rows}
        if component == "han" and is_on(launch.requested.get("OMPI_MCA_coll_han_use_dynamic_file_rules")):
            served = {"a rules file"}
        if series.benchmark in SERVES[component] and served != {component}:
            left_out[series, component, min(served - {component})] += 1
            continue
        samples.setdefault(series, {}).setdefault(component, Sample(TIME)).add(launch, rows)
        _note_parameters(launch, component, sweep)
    for (series, component, served_by), count in left_out.items():
        hint = ("; HAN needs several nodes with the same number of ranks, above one"
                if (component, served_by) == ("han", "tuned") else "")
        sweep.open_questions.append(f"{series.title()}: {component} never took effect in {count} launch(es), which "
                                    f"{served_by} served{hint}")
    return samples


def _note_parameters(launch: Launch, component: str, sweep: Sweep) -> None:
    own = {name.removeprefix("OMPI_MCA_"): value for name, value in launch.requested.items()
           if name.startswith(f"OMPI_MCA_coll_{component}_") and not name.endswith(_CHOOSING)}
    if differences := sweep.parameters.setdefault(component, own).items() ^ own.items():
        raise UserError(f"the launches of {component} differ in {min(differences)[0]}; settings hold for one set-up")


def _note_failures(launches: list[Launch], sweep: Sweep) -> Failures:
    failures = Failures()
    lost: dict[str, list[Launch]] = {}
    for launch in filter(has_failed, launches):
        component = launch.labels["config"]
        failures.add(launch, component)
        sweep.failed |= {(component, name) for name, _ in cases(launch)}
        lost.setdefault(component, []).append(launch)
    for component, (first, *rest) in lost.items():
        sweep.open_questions.append(f"{1 + len(rest)} launch(es) of {component} failed, so nothing that they ran is "
                                    f"moved to it (first: {first.place}{': ' * bool(first.reason)}{first.reason})")
    return failures


def _comparison(series: Series, sides: dict[str, Sample], components: list[str], failures: Failures,
                sweep: Sweep, wanted: Metric | None) -> Comparison:
    suits = any(suits_han(launch) for sample in sides.values() for launch in sample.launches)
    default = "han" if suits and sweep.library.han_is_default else "tuned"
    rivals = [name for name in components if name != default]
    sizes = sorted({size for sample in sides.values() for size in sample.values})
    comparison = Comparison(series, suits, {size: {} for size in sizes})
    if default not in sides or not sides[default].values:
        sweep.open_questions.append(f"{series.title()}: there is no result for {default}, the default of "
                                    f"{sweep.library.name}"
                                    + "; add the han preset to the sweep" * (default not in components))
        return comparison
    for name in rivals:
        if failures.excludes(name, series):
            continue
        found = changes(sides[default], sides[name], name, len(rivals)) if name in sides else []
        if found:
            sweep.metric_warnings += disagreement(series, sides[default], sides[name], name, wanted)
        fault = sweep.han_faults.get(series.benchmark) if name == "han" else None
        for change in found:
            # A rule reaches up to twice its size, and must not reach a size with the fault. A loss is kept, since it
            # proves that there is nothing to gain.
            if fault and 2 * change.bytes > fault.above_bytes and change.verdict is not Verdict.WORSE:
                sweep.open_questions.append(f"{series.title()}: han is excluded from some or all sizes, since in "
                                            f"{sweep.library.name} its {series.benchmark} {fault.what}")
            else:
                comparison.sizes[change.bytes][name] = change
        explained = any(question.startswith(f"{series.title()}: {name} never") for question in sweep.open_questions)
        if len(found) < len(sizes) and not explained:
            sweep.open_questions.append(f"{series.title()}: {name} and {default} have only {len(found)} of "
                                        f"{len(sizes)} sizes in common")
    return comparison


def _other(series: Series, sides: dict[str, Sample], library: Library) -> list[tuple[Series, str, Change]]:
    """Returns the components' side effects on a benchmark for which no rule can choose a component.

    ADAPT's launches have HAN switched off, so ADAPT is compared with tuned even where HAN is the default.
    """
    pairs = [("han", "tuned") if library.han_is_default else ("tuned", "han"), ("tuned", "adapt")]
    return [(series, rival, change) for base, rival in pairs if base in sides and rival in sides
            for change in changes(sides[base], sides[rival], rival)]
