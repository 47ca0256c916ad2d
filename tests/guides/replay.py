"""Runs the commands that the manual shows, and compares their output with what it shows.

    replay.py [--print] cluster|simulator PAGE...

A command is a line that begins with "$ " in a block marked "console". One that calls tests/sim/run belongs to the
simulator, and the others to the test cluster, on whose head this script must then run. tests/guides.bats does that.

- The status must be 0, unless the next command is "echo $?" and shows another.
- Each line that is shown must be printed, in the same order. A line "..." stands for any lines, and "..." within a line
  for any text. Standard error counts only for a command that shows it with "2>&1".
- On the cluster, a number that stands alone matches any number, since it may be a measurement. Those in names such as
  node5, or after "=", must be equal. In the simulator, numbers must agree within 5%.
- IGNORED and VARIABLE, below, list the other text that differs from run to run.

With --print, each command's whole output is printed, for refreshing a page, and no run is shortened.
"""

import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass, field

NUMBER = r"(?<![\w=.\[:-])[-+]?\d+(?:\.\d+)?(?:e-\d+)?(?![\w.\]]\w|\])"
# Lines that describe the machine or its other work. They may be shown or printed, and are not compared.
IGNORED = re.compile(r"^# cb: (binding=|warning=.*(core|CPU|interrupt|preempt|trust))|^note: .*(CPU|counters)|^srun: "
                     r"|^  (memlock|binding|mpi|switches|drops) |^  More messages in flight")

# Words that depend on chance or on the installed versions.
VARIABLE = re.compile("|".join([
    r"Open_MPI-[\d.]+",
    r"start=(clock|dissemination)",
    r"(?<=^Ladder: )\w+ to \w+|(?<= )\(node\d\)",  # which of the healthy nodes cb_check names
    r"(?<=\] )\w+(?=/latency-)",  # the order of a sweep's launches
    r"(?<=through )(ofi|ucx):\S+",
    r"(?<=^8 B ).*",  # the verdict on a time that no link's rate sets
    r" \([\d.]+ times (slower|faster)\)",  # added only beyond a factor of two
    r"(?<=emulation )\S+$",  # several rivals are about equally fast
]))

# By a word of the command. The five nodes share this machine's cores, so their latencies say nothing about their links.
SHORTER = {"cb_check": {"CB_LOAD": "1", "CB_LATENCY_TOLERANCE": "1000"},
           "check-repaired-node.sh": {"CB_LOAD": "0", "CB_LATENCY_TOLERANCE": "1000"},
           "cb_guidelines": {"CB_BLOCKS": "8", "CB_ROOT_RANK": "fixed:0"},
           "--layer=mpi,ofi": {"CB_ITERATIONS": "2", "CB_WARMUP": "1"},
           "cb_sweep": {"CB_ITERATIONS": "8", "CB_WARMUP": "1", "CB_ROOT_RANK": "fixed:0"}}
TIME_LIMIT = 300


@dataclass
class Example:
    place: str
    command: str
    shown: list = field(default_factory=list)
    status: int = 0


def read_examples(page):
    examples, inside, wants_status = [], False, False
    with open(page, encoding="utf-8") as lines:
        for number, line in enumerate(lines.read().splitlines(), 1):
            if line.startswith("```"):
                inside = line == "```console"
            elif not inside:
                if line.lstrip().startswith("$ "):
                    sys.exit(f"{page}:{number}: a command outside a console block would not be tested")
            elif line == "$ echo $?":
                wants_status = True
            elif wants_status:
                examples[-1].status, wants_status = int(line), False
            elif line.startswith("$ "):
                examples.append(Example(f"{page}:{number}", line[2:]))
            elif examples[-1].command.endswith("\\"):
                examples[-1].command += "\n" + line
            else:
                examples[-1].shown.append(line)
    return examples


def comparable(lines):
    return [VARIABLE.sub("", " ".join(line.split())) for line in lines if line.strip() and not IGNORED.search(line)]


def line_matches(shown, printed, exact):
    pieces = [re.split(f"({NUMBER})", piece) for piece in shown.split("...")]
    pattern = ".*".join(r"([-+]?\d[\d.]*(?:e[-+]\d+)?)".join(map(re.escape, piece[::2])) for piece in pieces)
    found = re.fullmatch(pattern, printed)
    if not found or not exact:
        return bool(found)
    numbers = [float(number) for piece in pieces for number in piece[1::2]]
    return all(abs(float(seen) - number) <= 0.05 * abs(number) for seen, number in zip(found.groups(), numbers))


def first_mismatch(shown, printed, exact):
    """Returns what is wrong, or None."""
    starts = {0}  # the places in `printed` at which the next shown line may be
    for line in shown:
        if line == "...":
            starts = set(range(min(starts), len(printed) + 1))
            continue
        starts = {at + 1 for at in starts if at < len(printed) and line_matches(line, printed[at], exact)}
        if not starts:
            return f"this line is not printed, or not in this place:\n{line}"
    return None if len(printed) in starts or not shown else "more lines are printed than are shown"


def run(command, shortens):
    settings = next((SHORTER[word] for word in command.split() if shortens and word in SHORTER), {})
    began = time.monotonic()
    done = subprocess.run(["bash", "-o", "pipefail", "-c", command], stdin=subprocess.DEVNULL, capture_output=True,
                          text=True, timeout=TIME_LIMIT, env={**os.environ, **settings})
    print(f"{time.monotonic() - began:5.1f} s  {command}", flush=True)
    return done


def main(arguments):
    prints = arguments[0] == "--print"
    where, *pages = arguments[prints:]
    simulated = where == "simulator"
    examples = [example for page in pages for example in read_examples(page)
                if ("tests/sim/run" in example.command) == simulated]
    if not examples:
        sys.exit(f"no page has a command for the {where}")
    results, failures = {}, 0
    for example in examples:
        # Several pages may show the same command.
        if example.command not in results:
            results[example.command] = run(example.command, shortens=not prints and not simulated)
            if prints:
                print(results[example.command].stdout + results[example.command].stderr, flush=True)
        done = results[example.command]
        shown, printed = comparable(example.shown), comparable(done.stdout.splitlines())
        wrong = (f"the status is {done.returncode}, not {example.status}" if done.returncode != example.status
                 else first_mismatch(shown, printed, simulated))
        if wrong:
            failures += 1
            output = "" if prints else f"The output:\n{done.stdout}{done.stderr}"
            print(f"{example.place}: {wrong}\n{output}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
