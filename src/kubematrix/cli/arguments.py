"""The flags that several commands share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from kubematrix.model.deadlines import set_timeout_scale
from kubematrix.model.errors import InputError
from kubematrix.options.flags import Option
from kubematrix.options.values import Options

MOST_NODES = 50
FORMS = {"json": "JSON", "markdown": "Markdown", "html": "a page that stands alone"}
_ALSO = {"report": ["--out"]}


def add_options(parser: ArgumentParser, options: list[Option]) -> None:
    for option in options:
        parser.add_argument(*_ALSO.get(option.name, []), option.flag, **option.arguments)


def add_forms(parser: ArgumentParser, *, with_files: tuple[str, ...] = ()) -> None:
    """The forms of `with_files` may name a file, as they could before all commands had them."""
    for form, what in FORMS.items():
        if form in with_files:
            help = f"print {what} instead of text, or also write it to FILE"
            parser.add_argument(f"--{form}", nargs="?", const=True, type=Path, metavar="FILE", help=help)
        else:
            parser.add_argument(f"--{form}", action="store_true", help=f"print {what} instead of text")


def add_judging(parser: ArgumentParser) -> None:
    """For the commands that judge manifests."""
    add = parser.add_argument
    add("--namespace", metavar="NAME", help="the namespace of the objects that name none")
    add("--values", action="append", default=[], type=Path, metavar="FILE", help="values for every chart")
    add("--fail-on", choices=("blocker", "warning"), default="blocker", help="the least that gives the exit 1")
    add("--ignore", action="append", default=[], type=Path, metavar="FILE", help="findings that you accept")


def require_namespace(name: str | None) -> None:
    from kubematrix.check.inspector import NAMESPACE_NAME

    if name is not None and not NAMESPACE_NAME.fullmatch(name):
        raise InputError(f"{name!r} can't name a namespace. Use lower-case letters, digits and hyphens.")


def values(options: Namespace) -> dict[str, Any]:
    """The --k8s-* options by key."""
    return {
        key.removeprefix("kubematrix_"): value for key, value in vars(options).items() if key.startswith("kubematrix_")
    }


def read_options(arguments: Namespace) -> Options:
    """Also puts their timeout scale in force."""
    options = Options.parse(values(arguments))
    set_timeout_scale(options.timeout_scale)
    return options
