"""Reads the header lines above a table into fields of its rows or of its launch."""

import re

from .model import CONDITIONS, Record

_TRANSPORT = ("path", "local_path", "pml", "mtl", "provider", "ucx", "coll", "algorithm")
_SYNC = {"lock/unlock": "lock", "lock_all/unlock_all": "lock_all", "post/start/complete/wait": "pscw"}
# IMB's options that change what it measures.
_IMB_METHOD = re.compile(r" -(map|off_cache|root_shift|sync|imb_barrier|contig_type|thread_level|msgrd|msgwr) (\S+)")


def cb_facts(line: str, run: Record) -> Record:
    """Adds what a `# cb:` line says about the launch to `run`, and returns the fields that belong in each row."""
    fields = {}
    for key, value in re.findall(r" (\w+)=([^;]*);", line):
        if key in ("ranks", "nodes") and re.fullmatch("[0-9]{1,18}", value):
            run[key] = int(value)
        elif key in ("mpi", "pairs"):
            run[key] = value
        elif key == "op":
            fields["reduction"] = value
        elif key == "layer":
            fields["layer"] = value
        elif key == "arrival":
            fields["arrival"] = run["settings"]["arrival"] = value
        elif key == "warning":
            run.setdefault("warnings", []).append(value)
        elif key in CONDITIONS:
            run.setdefault("conditions", {})[key] = value
        elif key in _TRANSPORT:
            run.setdefault("transport", {})[key] = value
        elif key in ("start", "root", "touch", "policy", "timer", "classic"):
            run["settings"][key] = value
    return fields


def osu_preamble(line: str, earlier: Record) -> Record:
    """Returns the fields of a line that OSU prints above its title. `earlier` has those of the lines before it."""
    if found := re.match(r"(?i)# Number of (?:forked processes in )?(sender|receiver)(?: threads)?: (\d{1,9})\b", line):
        return {found[1].lower() + "s": int(found[2])}
    if line.startswith("Dimensions size"):
        return {"topology": f"{len(re.findall('[0-9]+', line))}-D grid"}
    if line.startswith("Time took to create topology"):
        return {"topology": earlier.get("topology", "graph")}
    return {}


def osu_header(line: str) -> Record:
    if found := re.match(r"# Window creation: MPI_Win_(?:create_(?=dynamic))?(\w+)", line):
        return {"window_kind": found[1]}
    if found := re.match(r"# Synchronization: MPI_Win_(\S+)", line):
        return {"sync": _SYNC.get(found[1], found[1])}
    if found := re.match(r"# Partitions: (\d{1,9})\b", line):
        return {"partitions": int(found[1])}
    if re.match(r"# (Send Buffer|Rank 0 Memory) on ", line):
        places = [name.lower() + (f" ({letters})" if len(letters) > 1 else "")
                  for name, letters in re.findall(r" on (\w[\w ]{0,20}?) \((\w+)\)", line)]
        return {"memory": " to ".join(dict.fromkeys(places))}
    return {}


def osu_mode(line: str) -> str:
    """Returns the text of an unknown `# Name: value` line. Tables that differ in such a line are not pooled."""
    found = re.fullmatch(r"# ([A-Z][A-Za-z ]{0,40}: .{1,40})", line)
    return found[1] if found else ""


def imb_command(command: str, run: Record) -> Record:
    """Adds the options in IMB's calling sequence to `run`, and returns the fields that belong in each row."""
    fields: Record = {}
    if run["program"] != "cb":
        run["settings"]["imb_options"] = " ".join(sorted(f"-{name} {value}"
                                                         for name, value in _IMB_METHOD.findall(command)))
    if re.search(r"IMB-\w{1,9}-GPU\b", command):
        found = re.search(r" -mem_alloc_type (\w+)", command)
        place = found[1] if found else "device"
        fields["memory"] = {"cpu": "host", "host": "pinned host", "shared": "managed"}.get(place, place)
    if found := re.search(r" -window_size (\d{1,9})\b", command):
        fields["window"] = int(found[1])
    return fields
