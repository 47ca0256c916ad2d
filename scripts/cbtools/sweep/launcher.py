"""Finds the programs of a launch and builds its command. No word passes through a shell."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from cbtools.errors import UserError
from cbtools.sweep.arrivals import NONE
from cbtools.sweep.experiment import Configuration
from cbtools.sweep.plan import Launch
from cbtools.sweep.request import suggestion

MAPPING_OPTIONS: dict[str, dict[str, tuple[str, ...]]] = {
    "slurm": {"core": ("--distribution=block:block",), "socket": ("--distribution=block:cyclic",),
              "node": ("--distribution=cyclic",)},
    "open-mpi": {"core": ("--map-by", "core"), "socket": ("--map-by", "socket"), "node": ("--map-by", "node")},
    "hydra": {"core": ("-bind-to", "core", "-map-by", "core"), "socket": ("-bind-to", "core", "-map-by", "socket"),
              "node": ("-ppn", "1")},
}


def variables(configuration: Configuration) -> dict[str, str]:
    """Returns the variables that the ranks get in addition to the launcher's environment."""
    result = dict(configuration.env)
    if configuration.mpi:
        prefix = Path(configuration.mpi)
        if not prefix.is_dir():
            raise UserError(f"the MPI installation {prefix} is not a folder")
        for name, folders in (("PATH", ("bin",)), ("LD_LIBRARY_PATH", ("lib", "lib64"))):
            first = [str(prefix / folder) for folder in folders if (prefix / folder).is_dir()]
            if first:
                result[name] = os.pathsep.join(filter(None, [*first, result.get(name, os.environ.get(name))]))
    return result


def environment(configuration: Configuration) -> dict[str, str]:
    """Returns the launcher's environment. It lacks LD_PRELOAD, since a library that wraps MPI cannot load there."""
    return dict(os.environ) | {name: value for name, value in variables(configuration).items() if name != "LD_PRELOAD"}


def find_tool(name: str, configuration: Configuration) -> str:
    # Falling back on another installation's mpirun would measure the wrong thing, or start ranks that never meet.
    if configuration.mpi and name.startswith(("mpirun", "mpiexec", "ompi_info")):
        folders, where = f"{configuration.mpi}/bin", f"in {configuration.mpi}/bin"
    else:
        folders, where = environment(configuration).get("PATH", os.defpath), "on PATH"
    found = shutil.which(name, path=folders)
    if not found:
        raise UserError(f"cannot find {name}{'' if '/' in name else ' ' + where}; see --launcher and --mpi")
    return os.path.abspath(found)


def ask(command: list[str], configuration: Configuration) -> str:
    """Runs a short command, such as `mpirun --version`, and returns all that it printed."""
    try:
        return subprocess.run(command, env=environment(configuration), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, text=True, errors="replace", timeout=60).stdout
    except (OSError, subprocess.TimeoutExpired) as error:
        raise UserError(f"cannot run {command[0]}: {error}") from None


def find_benchmark(name: str, configuration: Configuration, beside: Path) -> str:
    folders = [configuration.bin] if configuration.bin else [str(beside), *os.get_exec_path(environment(configuration))]
    for folder in folders:
        path = Path(folder, f"cb_{name}")
        if os.path.isfile(path) and os.access(path, os.X_OK):
            return os.path.abspath(path)
    known = [path.name[3:] for folder in folders if os.access(folder, os.R_OK) for path in Path(folder).glob("cb_*")]
    raise UserError(f"cannot find cb_{name} in {folders[0]}{'' if configuration.bin else ' or on PATH'}"
                    f"{suggestion(name, known) or '; name the folder of the benchmarks with --bin'}")


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    environment: dict[str, str]

    def writing(self, result: Path) -> list[str]:
        return [*self.words, f"--json={result}"]


class Commands:
    """The command of every case. All are built at once, so that a missing program shows before the first launch."""

    def __init__(self, launches: list[Launch], beside: Path) -> None:
        self.families: dict[str, str] = {}
        cases = {launch.case: launch for launch in launches}
        self.by_case = {case: self.build(launch, beside) for case, launch in cases.items()}

    def __getitem__(self, launch: Launch) -> Command:
        return self.by_case[launch.case]

    def family(self, launcher: str, configuration: Configuration) -> str:
        if Path(launcher).name == "srun":
            return "slurm"
        if launcher not in self.families:
            version = ask([launcher, "--version"], configuration)
            if "Open MPI" in version or "OpenRTE" in version:
                self.families[launcher] = "open-mpi"
            elif "HYDRA" in version:
                self.families[launcher] = "hydra"
            else:
                raise UserError(f"mappings are known for srun, Open MPI and MPICH, but not for {launcher}; "
                                "give each mapping a --config with its --options instead")
        return self.families[launcher]

    def build(self, launch: Launch, beside: Path) -> Command:
        configuration = launch.configuration
        name, *options = configuration.launcher or ("srun" if os.environ.get("SLURM_JOB_ID") else "mpirun",)
        launcher = find_tool(name, configuration)
        words = [launcher, *options, *configuration.options]
        if launch.ranks:
            words += ["-n", str(launch.ranks)]
        if launch.mapping:
            words += MAPPING_OPTIONS[self.family(launcher, configuration)][launch.mapping]
        program = find_benchmark(launch.benchmark.name, configuration, beside)
        # Launchers differ in which variables they carry to other nodes; env works under all.
        if settings := variables(configuration):
            words += ["env", *(f"{name}={value}" for name, value in settings.items())]
            if "=" in program:
                # Without a program in between, env would take the path for one more variable.
                words += ["nice", "-n", "0"]
        words += [program, *configuration.arguments, *launch.benchmark.arguments]
        if launch.arrival != NONE:
            words.append(f"--arrival={launch.arrival}")
        words += [f"--label={key}={value}" for key, value in launch.labels.items()]
        return Command(tuple(words), environment(configuration))
