"""Writes the rules files and mca-params.conf that Open MPI reads."""

from ..errors import UserError
from ..results.text import printable
from .algorithms import DEFAULT, Algorithm, TunedRules
from .components import Advice
from .comparisons import Sweep
from .open_mpi import HAN_COLLECTIVES, TUNED_COLLECTIVES, Library
from .rules import Blocks, Rule

# Open MPI gives tuned 30, HAN 0 or 35 and libnbc 10. From 78 on, a component would displace the one that copies
# device buffers for reductions.
_ABOVE_TUNED = 50
# ADAPT starts only above libnbc.
_BELOW_TUNED = 20
# HAN falls back on the next component in priority if it is told to use one that is absent, as self is between nodes.
# That is the way to give allreduce to tuned in Open MPI 4.1, which crashes if tuned is named.
_ABSENT, _ABSENT_NUMBER = "self", 0


def _heading(what: str, library: Library) -> str:
    return printable(f"# {what} from cb_report, measured with {library.name}")


def is_ours(text: bytes) -> bool:
    return b" from cb_report, measured with " in text.partition(b"\n")[0]


def tuned_rules(rules: TunedRules) -> str:
    """Returns the file for coll_tuned_dynamic_rules_filename."""
    lines = [_heading("coll_tuned rules", rules.library),
             "# Use: --mca coll_tuned_use_dynamic_rules 1 --mca coll_tuned_dynamic_rules_filename FILE",
             "# A rule is: from bytes, algorithm (0 is the default), fan-out, segment size",
             "# Each range of rank counts stands twice: Open MPI 4 and 5 read a count as its start, 6 as its end",
             f"{len(rules.by_collective)} # collectives"]
    for name in sorted(rules.by_collective, key=TUNED_COLLECTIVES.__getitem__):
        blocks = _for_both_readers(rules.by_collective[name])
        lines += [f"{TUNED_COLLECTIVES[name]} # {name}", f"{len(blocks)} # rank counts"]
        for ranks, remark, steps in blocks:
            lines += [f"  {ranks} # {remark}", f"  {len(steps)} # rules"]
            lines += [f"    {rule.from_bytes} {' '.join(map(str, rule.choice or DEFAULT))} # {rule.why}"
                      for rule in steps]
    return "\n".join(lines) + "\n"


def _for_both_readers(blocks: Blocks[Algorithm]) -> list[tuple[int, str, list[Rule[Algorithm]]]]:
    """Writes each block twice, so that the file means the same to every release.

    Open MPI 4 and 5 take the last block whose rank count is not above the job's. Open MPI 6 takes the first block whose
    count is above the job's, or else the last. So each reader skips the copy that is meant for the other.
    """
    starts = sorted(blocks)
    doubled = []
    for start, following in zip(starts, [*starts[1:], None]):
        doubled.append((start, "ranks or more", blocks[start]))
        if following:
            doubled.append((following, "the same, up to but not including these ranks", blocks[start]))
    return doubled


def han_rules(advice: Advice, library: Library) -> str:
    default = "han" if library.han_is_default else "tuned"
    # Where HAN has no rule it serves the call itself.
    names = [name for name in HAN_COLLECTIVES if name in advice.by_collective or default != "han"]
    lines = [_heading("coll_han rules", library), "# A rule is: from bytes of one rank's part, component",
             f"{len(names)} # collectives"]
    for name in names:
        blocks = advice.by_collective.get(name, {1: [Rule(0)]})
        lines += [name, "1 # levels", "2 # the whole communicator", f"{len(blocks)} # rank counts"]
        for ranks, steps in sorted(blocks.items()):
            lines += [f"  {ranks} # ranks or more", f"  {len(steps)} # rules"]
            for rule in steps:
                component, why = rule.choice or default, rule.why
                if (name, component) == ("allreduce", "tuned") and default == "tuned":
                    component, why = _ABSENT, f"{why}: falls back on tuned, which Open MPI 4.1 cannot be given by name"
                lines.append(f"    {rule.from_bytes} {component} # {why}")
    return "\n".join(lines) + "\n"


def tuned_parameters(rules: TunedRules, path: str) -> str:
    if not rules.by_collective:
        return _parameters(rules.library, {}, ["No algorithm is confirmed better than the default."])
    remarks = [f"Between nodes, HAN serves {', '.join(rules.behind_han)}. To have the rules followed there too:",
               "coll_han_priority = 0"] if rules.behind_han else []
    return _parameters(rules.library, {"coll_tuned_use_dynamic_rules": 1, "coll_tuned_dynamic_rules_filename": path},
                       remarks)


def component_parameters(advice: Advice, sweep: Sweep, path: str, remarks: list[str]) -> str:
    settings: dict[str, int | str] = {}
    if advice.by_collective:
        settings = {"coll_han_priority": _ABOVE_TUNED, "coll_adapt_priority": _BELOW_TUNED * ("adapt" in advice.chosen),
                    "coll_han_use_dynamic_file_rules": 1, "coll_han_dynamic_rules_filename": path}
    elif advice.outright == "tuned":
        settings = {"coll_han_priority": 0}
    elif advice.outright:
        settings = {f"coll_{advice.outright}_priority": _ABOVE_TUNED}
    for component in sorted(advice.chosen):
        settings |= sweep.parameters[component]
    if advice.outright == "han":
        settings |= {f"coll_han_{name}_dynamic_global_communicator_module": _ABSENT_NUMBER for name in sweep.han_faults}
    return _parameters(sweep.library, settings, remarks)


def _parameters(library: Library, settings: dict[str, int | str], remarks: list[str]) -> str:
    lines = [f"{name} = {value}" for name, value in settings.items()]
    for line in lines:
        if not line.isprintable():
            raise UserError(f"mca-params.conf cannot hold {line!r}")
    comments = [_heading("MCA parameters", library), *(f"# {printable(remark)}" for remark in remarks)]
    return "\n".join(comments + lines) + "\n"
