"""Names the variant of a benchmark that a row measures, such as "under fence", alike for result files and logs."""

import re
from typing import Any

_USUAL_SYNC = {"put_bibw": "pscw", "get_acc_latency": "lock"}
_USUAL_WINDOW_KIND = {"get_acc_latency": "create"}
_WORKERS = {"latency_mt": ("threads", 1, 2), "latency_mp": ("processes", 2, 2)}


def variant_of(fields: dict[str, Any], suite: str) -> str:
    """Returns the row's variant. Defaults are not named, so that they match a file that does not record them."""
    benchmark, details = fields["benchmark"], []
    if fields.get("groups", 1) > 1:
        details.append(f"{fields['groups']} groups")
    if "group" in fields:
        details.append(f"group {fields['group']}")
    if "pairs" in fields and fields["pairs"] * 2 != fields.get("ranks"):
        details.append(f"{fields['pairs']} pair(s)")
    if fields.get("reduction", "sum") != "sum":
        details.append(fields["reduction"])
    if fields.get("run_time", "average") != "average":
        details.append(f"{fields['run_time']} time")
    if "accelerator" in fields or "memory" in fields:
        details += _memory(suite != "imb" and fields.get("accelerator"), fields.get("memory"))
    if "sync" in fields and fields["sync"] != _USUAL_SYNC.get(benchmark, "flush"):
        details.append(f"under {fields['sync']}")
    if "window_kind" in fields and fields["window_kind"] != _USUAL_WINDOW_KIND.get(benchmark, "allocate"):
        details.append(f"window by {fields['window_kind']}")
    if benchmark in _WORKERS:
        noun, *usual = _WORKERS[benchmark]
        counts = [fields.get("senders", usual[0]), fields.get("receivers", usual[1])]
        details += [f"{counts[0]}:{counts[1]} {noun}"] * (counts != usual)
    if fields.get("topology", "1-D grid") != "1-D grid":
        details.append(str(fields["topology"]))
    if fields.get("partitions", 8) != 8:
        details.append(f"{fields['partitions']} partitions")
    if "carried_bytes" in fields and suite == "osu":
        details.append("derived datatype")
    if "mode" in fields:
        details.append(str(fields["mode"]))
    if "non_aggregate" in fields:
        details.append("non-aggregate")
    return ", ".join(details)


def _memory(accelerator: object, memory: object) -> list[str]:
    if memory == "host":
        return []
    # OSU 7.5 names only the accelerator where older releases also say "device".
    return [str(word) for word in (accelerator, None if accelerator and memory == "device" else memory) if word]


def fields_of_run(run: dict[str, Any]) -> dict[str, Any]:
    """Returns the row fields that a log states in its header, but a --json file only in its run record."""
    settings = run.get("settings") or {}
    fields = {key: settings[key] for key in ("sync", "window_kind", "partitions") if settings.get(key)}
    program, command = run.get("program") or "", run.get("command") or []
    if program.endswith(tuple(_WORKERS)):
        if found := re.fullmatch(r"(?:(\d{1,9}):)?(\d{1,9})", _option(command, "-t", "--num-test-calls")):
            fields |= {key: int(count) for key, count in zip(("senders", "receivers"), found.groups()) if count}
    elif "neighbor_" in program:
        if found := re.match(r"cart:(\d{1,9})|graph", _option(command, "-N", "--nhbr")):
            fields["topology"] = f"{int(found[1])}-D grid" if found[1] else "graph"
    return fields


def _option(command: list[str], letter: str, name: str) -> str:
    """Returns the last value of an option in a command, in any of the spellings that getopt accepts."""
    value = ""
    for word, following in zip(command, [*command[1:], ""]):
        given, equals, attached = word.partition("=")
        if word.startswith(letter):
            value = word[2:] or following
        elif len(given) > 3 and name.startswith(given):
            value = attached if equals else following
    return value
