"""The flags that several commands share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from kubematrix.model.deadlines import set_timeout_scale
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
