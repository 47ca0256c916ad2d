"""Reads and checks what the user asked for. The TOML file and the command line have the same keys and checks."""

import difflib
import math
import os
import re
import shlex
import tomllib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from cbtools.compare.gate import read_limit
from cbtools.errors import UserError
from cbtools.reading import as_text, open_input, read_rest
from cbtools.sweep.arrivals import read_pattern
from cbtools.sweep.experiment import MAPPINGS, Benchmark, Configuration

T = TypeVar("T")

CONFIGURATION_KEYS = ("env", "launcher", "options", "arguments", "mpi", "bin")
SWEEP_KEYS = ("presets", "benchmarks", "ranks", "mappings", "launches", "timeout", "seed", "output", "config",
              "max-slowdown", "against", "max-launches", "arrivals", "mean")
RESERVED_NAMES = ("logs", "journal", "sweep.json", "sweep.json.new", "report.html")
# An experiment's file is a few lines long, so a larger file was named by mistake.
MAX_FILE_MIB = 1


@dataclass(frozen=True)
class Request:
    """What the user asked for. A field is empty or None if the user did not mention it."""

    common: Configuration = field(default_factory=Configuration)
    configurations: tuple[Configuration, ...] = ()
    presets: tuple[str, ...] = ()
    benchmarks: tuple[Benchmark, ...] = ()
    ranks: tuple[int, ...] = ()
    mappings: tuple[str, ...] = ()
    launches: int | None = None
    timeout: float | None = None
    seed: int | None = None
    output: str = ""
    max_slowdown: float | None = None
    against: str = ""
    max_launches: int | None = None
    arrivals: tuple[str, ...] = ()
    mean: bool | None = None

    def overridden(self, other: "Request") -> "Request":
        return Request(
            self.common.extended(other.common), self.configurations + other.configurations,
            other.presets or self.presets, other.benchmarks or self.benchmarks, other.ranks or self.ranks,
            other.mappings or self.mappings, other.launches or self.launches, other.timeout or self.timeout,
            self.seed if other.seed is None else other.seed, other.output or self.output,
            self.max_slowdown if other.max_slowdown is None else other.max_slowdown, other.against or self.against,
            other.max_launches or self.max_launches, other.arrivals or self.arrivals,
            self.mean if other.mean is None else other.mean)

    def only_resumes(self) -> bool:
        return replace(self, launches=None, timeout=None, output="", max_slowdown=None, against="",
                       max_launches=None, mean=None) == Request()


def suggestion(word: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(word.lower(), list(known), 1)
    return f"; did you mean {close[0]}?" if close else ""


def text(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise ValueError(f"expected text in quotes, found {value!r}")
    if "\0" in str(value):
        raise ValueError("text cannot hold a NUL character")
    return str(value)


def words(value: Any) -> tuple[str, ...]:
    """A list is taken as it is. Text is split at spaces outside quotes, and nothing in it is expanded."""
    return tuple(map(text, value)) if isinstance(value, list) else tuple(shlex.split(text(value)))


def whole_number(value: Any, minimum: int = 1, maximum: int = 10**9) -> int:
    if not re.fullmatch(r"[0-9]{1,10}", str(value).strip()) or not minimum <= int(value) <= maximum:
        raise ValueError(f"expected a whole number from {minimum} to {maximum}, found {value!r}")
    return int(value)


def flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"expected true or false, found {value!r}")
    return value


def seconds(value: Any) -> float:
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise ValueError(f"expected seconds, more than 0, found {value!r}")
    return number


def read_list(value: Any, read: Callable[[str], T]) -> tuple[T, ...]:
    """Reads a list whose items may themselves be lists with commas. An item with arguments keeps its commas."""
    items: list[str] = []
    for item in map(text, value if isinstance(value, list) else [value]):
        items += [item] if re.match(r"\s*[^\s,]+\s+[^\s,]", item) else item.split(",")
    if not items:
        raise ValueError("the list is empty")
    return tuple(dict.fromkeys(read(item.strip()) for item in items))


def mapping(word: str) -> str:
    if word not in MAPPINGS:
        raise ValueError(f"expected core, socket or node, found {word!r}")
    return word


def arguments(value: Any) -> tuple[str, ...]:
    result = words(value)
    for word, following in zip(result, (*result[1:], "")):
        if re.match(r"--json(=|$)|--label[= ](config|mapping|algorithm)=", f"{word} {following}"
                    if word == "--label" else word):
            raise ValueError("cb_sweep itself sets --json, and the labels config, mapping and algorithm")
    return result


def benchmark(line: str) -> Benchmark:
    program, *rest = arguments(line) or ("",)
    name = re.sub(r"^(cb|osu)_", "", program)
    if not re.fullmatch(r"\w+", name, re.ASCII) or name in ("sweep", "report"):
        raise ValueError(f"expected a benchmark's name, such as bcast, found {program!r}")
    return Benchmark(name, tuple(rest))


def variables(value: Any) -> dict[str, str]:
    if not isinstance(value, dict):
        raise ValueError('expected a table, such as { NAME = "value" }')
    for name in value:
        if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
            raise ValueError(f"{name!r} is not the name of a variable")
    return {name: text(int(item) if isinstance(item, bool) else item) for name, item in value.items()}


class Table:
    """A TOML table of settings. An error message begins with `where` and the key."""

    def __init__(self, data: Any, known: tuple[str, ...], where: str, base: Path) -> None:
        if not isinstance(data, dict):
            raise UserError(f"{where}expected a table, found {data!r}")
        for key in data:
            if key not in known:
                raise UserError(f"{where}unknown key {key!r}{suggestion(key, known) or '; use ' + ', '.join(known)}")
        self.data, self.where, self.base = data, where, base

    def get(self, key: str, read: Callable[[Any], T], otherwise: T) -> T:
        try:
            return read(self.data[key]) if key in self.data else otherwise
        except ValueError as error:
            raise UserError(f"{self.where}{key}: {error}") from None

    def path(self, value: Any) -> str:
        if not text(value):
            raise ValueError("expected a folder, found nothing")
        return os.path.abspath(self.base / os.path.expanduser(text(value)))

    def configuration(self, name: str) -> Configuration:
        return Configuration(
            name, self.get("env", variables, {}), self.get("launcher", words, ()), self.get("options", words, ()),
            self.get("arguments", arguments, ()), self.get("mpi", self.path, ""), self.get("bin", self.path, ""))


def read_request(data: dict[str, Any], where: str, base: Path) -> Request:
    """Reads the settings of a file or a command line. Relative paths start at `base`."""
    table = Table(data, SWEEP_KEYS + CONFIGURATION_KEYS, where, base)
    named = data.get("config", {})
    if not isinstance(named, dict):
        raise UserError(f"{where}config: write each configuration as a table, [config.NAME]")
    configurations = []
    for name, settings in named.items():
        if not re.fullmatch(r"\w[\w.+=-]{0,49}", name) or name in RESERVED_NAMES:
            raise UserError(f"{where}{name!r} cannot name a configuration, which is also a folder: use up to 50 "
                            f"letters, digits and _.+=- but not {', '.join(RESERVED_NAMES)}")
        configurations.append(Table(settings, CONFIGURATION_KEYS, f"{where}config {name}: ", base).configuration(name))
    return Request(
        table.configuration(""), tuple(configurations),
        table.get("presets", lambda value: read_list(value, str), ()),
        table.get("benchmarks", lambda value: read_list(value, benchmark), ()),
        table.get("ranks", lambda value: read_list(value, whole_number), ()),
        table.get("mappings", lambda value: read_list(value, mapping), ()),
        table.get("launches", lambda value: whole_number(value, maximum=10000), None),
        table.get("timeout", seconds, None),
        table.get("seed", lambda value: whole_number(value, minimum=0), None),
        table.get("output", table.path, ""),
        table.get("max-slowdown", read_limit, None),
        table.get("against", table.path, ""),
        table.get("max-launches", lambda value: whole_number(value, maximum=10000), None),
        table.get("arrivals", lambda value: read_list(value, lambda word: read_pattern(word, base)), ()),
        table.get("mean", flag, None))


def read_file(path: Path) -> Request:
    try:
        with open_input(path) as file:
            data = tomllib.loads(as_text(read_rest(file, MAX_FILE_MIB)))
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UserError(f"{path}: not UTF-8, which TOML requires; save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}: not valid TOML: {error}") from None
    return read_request(data, f"{path}: ", path.parent)
