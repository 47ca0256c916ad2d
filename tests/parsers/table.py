"""What the strict parsers share."""
import argparse
import re
import sys


class Violation(Exception):
    """The output breaks a rule that scripts written for OSU or IMB rely on."""


def require(condition, rule, line=None):
    if not condition:
        raise Violation(rule if line is None else f"{rule}: {line!r}")


class Lines:
    """Hands out the lines of a text one at a time. Past the end there is None."""

    def __init__(self, text):
        require(text.endswith("\n"), "the output must end with a newline")
        self.rest = text.split("\n")[:-1]

    def peek(self):
        return self.rest[0] if self.rest else None

    def take(self):
        require(self.rest, "the output ends early")
        return self.rest.pop(0)

    def literal(self, expected, rule):
        line = self.take()
        require(line == expected, f"{rule}: expected {expected!r}, found", line)

    def match(self, pattern, rule):
        line = self.take()
        found = re.fullmatch(pattern, line)
        require(found, rule, line)
        return found


def cells(line, widths, patterns):
    """Splits a row of fixed widths. Each cell, padding included, must match its pattern."""
    require(len(line) == sum(widths), "a row has the width of its columns", line)
    values, start = [], 0
    for width, pattern in zip(widths, patterns):
        cell = line[start:start + width]
        require(re.fullmatch(pattern, cell), f"a cell must match {pattern!r}", line)
        values.append(cell.strip())
        start += width
    return values


WHOLE = r" +(0|[1-9]\d*)"
TWO_DECIMALS = WHOLE + r"\.\d\d"


def doubling(first, last):
    return [first << i for i in range(64) if first << i <= last]


def numbers(text):
    return [int(word) for word in text.replace(",", " ").split()]


def arguments(description, programs):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("program", choices=programs)
    parser.add_argument("stdout", type=argparse.FileType("rb"))
    parser.add_argument("stderr", type=argparse.FileType("rb"))
    parser.add_argument("--sizes", type=numbers, help="the rows to expect, if not the default ones")
    return parser


def main(parse, options):
    """Prints the rows that parse() finds, or ends with the first broken rule."""
    try:
        errors = options.stderr.read().decode(errors="replace")
        require(not errors, "nothing goes to stderr", errors)
        text = options.stdout.read().decode("latin-1")
        require(re.fullmatch(r"[ -~\n]*", text), "the output is plain ASCII")
        for row in parse(Lines(text), options):
            print(*row)
    except Violation as violation:
        sys.exit(f"not a drop-in: {violation}")
