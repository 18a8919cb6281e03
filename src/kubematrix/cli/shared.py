"""What several subcommands share."""

from argparse import ArgumentParser, Namespace
from typing import Any

from kubematrix.cli.output import tell
from kubematrix.plugin.options import Option

MOST_NODES = 50


def add_options(parser: ArgumentParser, options: list[Option]) -> None:
    for option in options:
        parser.add_argument(option.flag, **option.arguments)


def values(options: Namespace) -> dict[str, Any]:
    """The --k8s-* options by key, as `kubematrix.plugin.settings` takes them."""
    return {
        key.removeprefix("kubematrix_"): value for key, value in vars(options).items() if key.startswith("kubematrix_")
    }


def tidy_up() -> None:
    """Removes what killed runs have left, and tells what it can't."""
    from kubematrix.backends.cleaning import remove_abandoned

    for failure in remove_abandoned().failures:
        tell(f"kubematrix: {failure}")
