"""The `striate` command. Each subcommand has a module of its own.

The module's docstring is the help, `add_arguments(parser)` declares the options and `run(args)`
returns the exit status. It imports what is slow inside `run`, since every module loads at start-up.
"""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module

import striate

_COMMANDS = ("camouflage", "distinctness", "features", "icons", "info", "patterns", "textons")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="striate", description=striate.__doc__)
    parser.add_argument("--version", action="version", version=striate.__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name in _COMMANDS:
        module = import_module(f"{__name__}._{name}")
        command = commands.add_parser(
            name,
            help=(module.__doc__ or "").partition("\n")[0],
            description=module.__doc__,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status: 2 for bad input, 130 after Ctrl-C."""
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors != "backslashreplace":
        # A name that the console cannot spell is escaped, as Python does on standard error.
        sys.stdout.reconfigure(errors="backslashreplace")
    args = _parser().parse_args(argv)
    try:
        return int(args.run(args))
    except (ValueError, OSError, MemoryError, ModuleNotFoundError) as error:
        print(f"striate {args.command}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print(f"striate {args.command}: interrupted", file=sys.stderr)
        return 130
