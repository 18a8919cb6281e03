"""The kubematrix command. Each subcommand is a module with `configure` and `run`, imported only when it is used."""

import argparse
import os
import sys
import traceback
from importlib import import_module
from types import ModuleType

from kubematrix import __version__, sudo
from kubematrix.cli.output import tell
from kubematrix.model.errors import KubematrixError

COMMANDS = {
    "run": "run the bundled behaviours, from any directory",
    "assess": "say what an upgrade breaks in your cluster or manifests, and what to do",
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
    try:
        return _run(_parse(sys.argv[1:] if arguments is None else arguments), exits=arguments is None)
    except KeyboardInterrupt:
        tell("kubematrix: interrupted")
        return 130
    except BrokenPipeError:  # as in `kubematrix list | head`
        _drop_output()
        return 141
    except (KubematrixError, OSError) as error:
        _drop_output()
        tell(f"kubematrix: {error}")
    except MemoryError:
        tell("kubematrix: the memory has run out. Give it less input at once, or more memory.")
    except Exception:  # Python's own status would be 1, which is an answer of most commands
        tell(traceback.format_exc().rstrip())
    finally:
        sudo.hand_back_checkout()
    return 2


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="kubematrix", description="Kubernetes behaviours, tested on real clusters.")
    parser.add_argument("--version", action="version", version=f"kubematrix {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.", allow_abbrev=False
        )
        if arguments[:1] == [name]:
            _module(name).configure(command)
            if name != "run":  # pytest has its own -v, and --log-cli-level
                command.add_argument("-v", "--verbose", action="store_true", help="show each request and command")
    options, rest = parser.parse_known_args(arguments)
    if options.command == "run":
        options.pytest_arguments = rest
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    return options


def _module(command: str) -> ModuleType:
    return import_module(f"{__name__}.{command.replace('-', '_')}")


def _run(options: argparse.Namespace, *, exits: bool) -> int:
    from kubematrix.binaries import cache
    from kubematrix.cli.logs import logged
    from kubematrix.signals import Interruption

    interruption = Interruption()  # so that `finally` ends the clusters, and no second signal cuts that short
    interruption.install()
    try:
        with cache.one_run(), logged(getattr(options, "verbose", None)):
            status: int = _module(options.command).run(options)
        sys.stdout.flush()
    finally:
        interruption.leave() if exits else interruption.restore()
    return status


def _drop_output() -> None:
    """Or Python would try the failed write again as it exits."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
