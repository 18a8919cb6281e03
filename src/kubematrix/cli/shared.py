"""Options that several subcommands share, with each other and with pytest."""

from argparse import ArgumentParser, Namespace
from typing import Any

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


def backend_name(given: dict[str, Any]) -> str:
    return str(given["backend"] or "auto").strip().lower()
