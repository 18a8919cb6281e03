"""The kubematrix command. Each subcommand is a module with `configure` and `run`, imported only when it is used."""

import argparse
import sys
from importlib import import_module
from types import ModuleType

from kubematrix import __version__

COMMANDS = {
    "run": "run the bundled behaviours, from any folder",
    "list": "list the bundled behaviours",
    "check": "send your manifests to a real API server of each version",
    "diff": "show what changes from one version to another",
    "bisect": "find the first release at which a behaviour changes",
    "upgrade": "rehearse an upgrade in place",
    "report": "merge and render stored results, with no cluster",
    "up": "start a cluster and leave it running",
    "down": "end a cluster that was left running",
    "build-image": "build a kind node image from a release's binaries",
    "doctor": "say which back ends work here, and how to get the others",
    "clean": "remove what dead runs left, and prune the cache",
}


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    parser = argparse.ArgumentParser(prog="kubematrix", description="Kubernetes behaviours, tested on real clusters.")
    parser.add_argument("--version", action="version", version=f"kubematrix {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.", allow_abbrev=False
        )
        if arguments[:1] == [name]:
            _module(name).configure(command)
    options, rest = parser.parse_known_args(arguments)
    if options.command == "run":
        options.pytest_arguments = arguments[1:]
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    return _run(options)


def _module(command: str) -> ModuleType:
    return import_module(f"{__name__}.{command.replace('-', '_')}")


def _run(options: argparse.Namespace) -> int:
    import os
    import signal

    from kubematrix.model.errors import KubematrixError

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that `finally` ends the clusters
    try:
        status: int = _module(options.command).run(options)
        sys.stdout.flush()
    except KubematrixError as error:
        print(f"kubematrix: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("kubematrix: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:  # as in `kubematrix list | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return status
