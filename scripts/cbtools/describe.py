"""Prints the options and help of cb_sweep and cb_report, from which packaging/manual/records.awk makes man pages."""

import argparse
import textwrap

from .report_cli import make_parser as report_parser
from .sweep.options import make_parser as sweep_parser
from .sweep.presets import PRESETS


def _record(*fields: object) -> None:
    print(*(" ".join(str(field or "").split()) for field in fields), sep="\t")


def _usage(parser: argparse.ArgumentParser) -> None:
    _record("usage", parser.format_usage().partition(": ")[2])


def _action(action: argparse.Action) -> None:
    choices = [str(choice) for choice in (PRESETS if action.dest == "presets" else action.choices or ())]
    value = None if action.nargs == 0 else action.metavar or "|".join(choices) or action.dest.upper()
    if not action.option_strings:
        _record("operand", value, " ".join(choices), action.help)
        return
    *letters, name = action.option_strings
    _record("option", "".join(letters), name, value, "", ", ".join(choices), (action.help or "").replace("%%", "%"), "")


def _arguments(parser: argparse.ArgumentParser) -> None:
    for group in parser._action_groups:
        if group.description:
            _record("section", (group.title or "").capitalize())
            _record("text", group.description)
        for action in group._group_actions:
            if action.help != argparse.SUPPRESS and not isinstance(action, argparse._SubParsersAction):
                _action(action)
    for paragraph in (parser.epilog or "").split("\n\n"):
        title, colon, lines = paragraph.partition(":\n")
        if colon:
            _record("text", title.capitalize() + ":")
            for line in textwrap.dedent(lines).splitlines():
                print(f"verbatim\t{line}")
        elif paragraph:
            _record("text", paragraph[0].upper() + paragraph[1:])


def _program(parser: argparse.ArgumentParser) -> None:
    summary, _, rest = " ".join((parser.description or "").split()).partition(". ")
    _record("program", parser.prog, summary.removesuffix(".") + ".")
    _usage(parser)
    if rest:
        _record("text", rest)
    _record("heading", "OPTIONS")
    _arguments(parser)
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            _record("heading", "COMMANDS")
            for entry in action._choices_actions:
                command = action.choices[entry.dest]
                _record("command", entry.dest, entry.help)
                _usage(command)
                _record("text", command.description)
                _arguments(command)


def main() -> int:
    _program(sweep_parser())
    _program(report_parser())
    return 0
