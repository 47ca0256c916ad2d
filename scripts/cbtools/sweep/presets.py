"""Ready-made experiments, all for Open MPI."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from cbtools.errors import UserError
from cbtools.sweep.experiment import Benchmark, Configuration
from cbtools.sweep.launcher import ask, find_tool


@dataclass(frozen=True)
class Preset:
    """`make` returns the configurations, given the benchmarks and the common settings. The rest are defaults."""

    about: str
    make: Callable[[tuple[Benchmark, ...], Configuration], list[Configuration]]
    benchmarks: tuple[str, ...] = ()
    ranks: tuple[int, ...] = ()
    mappings: tuple[str, ...] = ()


def mca(**settings: int | str) -> dict[str, str]:
    return {f"OMPI_MCA_{name}": str(value) for name, value in settings.items()}


def prefer(component: str) -> dict[str, str]:
    """Returns the variables that make Open MPI use a component. Its rivals are set too, since sites differ."""
    return mca(coll_han_priority=0, coll_adapt_priority=0) | mca(**{f"coll_{component}_priority": 100})


def against_tuned(component: str) -> list[Configuration]:
    # With rules installed, HAN would pass calls on to other components, and the side would still be called han. The
    # simple gather is the default from Open MPI 5 on. The other gather of 4.1 gives wrong data unless ranks are mapped
    # by core.
    own = mca(coll_han_use_dynamic_file_rules=0, coll_han_use_simple_gather=1) if component == "han" else {}
    return [Configuration("tuned", prefer("tuned")), Configuration(component, prefer(component) | own)]


def known_algorithms(common: Configuration) -> dict[str, dict[int, str]]:
    """Returns the names of the algorithms that ompi_info lists, by collective and number."""
    listing = ask([find_tool("ompi_info", common), "--parsable", "--param", "coll", "tuned", "--level", "9"], common)
    known: dict[str, dict[int, str]] = {}
    for collective, number, name in re.findall(r":coll_tuned_(\w+)_algorithm:enumerator:value:(\d+):(.+)", listing):
        if int(number):
            known.setdefault(collective, {})[int(number)] = re.sub(r"\W+", "_", name.strip())
    if not known:
        raise UserError("ompi_info lists no algorithms of the tuned component; name an Open MPI with --mpi")
    return known


def algorithms(collectives: list[str], common: Configuration, any_benchmark: bool) -> list[Configuration]:
    known = known_algorithms(common)
    for collective in collectives:
        if collective not in known:
            raise UserError(f"Open MPI has no algorithms to choose for {collective}, only for "
                            f"{', '.join(sorted(known))}")
    # Before Open MPI 5, a rules file would win over a forced algorithm.
    unforced = prefer("tuned") | mca(coll_tuned_use_dynamic_rules=1, coll_tuned_dynamic_rules_filename="")
    unforced |= mca(**{f"coll_tuned_{collective}_algorithm": 0 for collective in collectives})
    result = [Configuration("default", unforced, algorithm=0, forces=collectives[0] if any_benchmark else "")]
    for collective in collectives:
        for number, name in sorted(known[collective].items()):
            result.append(Configuration(
                f"{collective}-{number}-{name}", unforced | mca(**{f"coll_tuned_{collective}_algorithm": number}),
                algorithm=number, forces=collective, only_benchmark="" if any_benchmark else collective,
                only_ranks=2 if name.startswith("two_proc") else None))
    return result


def own_algorithms(benchmarks: tuple[Benchmark, ...], common: Configuration) -> list[Configuration]:
    return algorithms(list(dict.fromkeys(item.name for item in benchmarks)), common, any_benchmark=False)


def tcp_stacks() -> list[Configuration]:
    # Debian disables mtl ofi and pml ucx, and both decline TCP unless told otherwise.
    return [
        Configuration("ob1", mca(pml="ob1", btl="self,vader,tcp"), arguments=("--expect=tcp",)),
        Configuration("libfabric", mca(pml="cm", mtl="ofi", mtl_ofi_provider_include="tcp") | {"FI_PROVIDER": "tcp"},
                      arguments=("--expect=tcp,ofi:tcp",)),
        Configuration("ucx", mca(pml="ucx", pml_ucx_tls="any", pml_ucx_devices="any") | {"UCX_TLS": "tcp,self,sm"},
                      arguments=("--expect=tcp,ucx",))]


PRESETS = {
    "han": Preset("HAN against tuned", lambda *_: against_tuned("han"), ("bcast", "allreduce", "allgather")),
    "adapt": Preset("ADAPT against tuned", lambda *_: against_tuned("adapt"), ("bcast", "reduce")),
    "algorithms": Preset("every algorithm of each collective in --benchmarks", own_algorithms),
    "barriers": Preset("every barrier algorithm, under any benchmark",
                       lambda _, common: algorithms(["barrier"], common, any_benchmark=True), ("barrier",)),
    "tcp-stacks": Preset("ob1, libfabric and UCX, each over TCP", lambda *_: tcp_stacks(), ("latency", "bw"),
                         ranks=(2,), mappings=("node",)),
}
