"""How the commands print. No text may steer the terminal, or fail on its encoding."""

import io
import sys


def show(text: str, *, document: bool = False) -> None:
    """To standard output, as it is. A `document`, such as JSON or a page, is UTF-8 whatever the locale."""
    sys.stdout.flush()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.buffer.write(text.encode("utf-8" if document else sys.stdout.encoding, errors="replace"))
    else:  # a caller of `main` has redirected it
        sys.stdout.write(text)


def in_colour() -> bool:
    from rich.console import Console

    console = Console()
    return console.is_terminal and not console.no_color


def tell(message: str) -> None:
    """A line of progress or of trouble, to standard error."""
    from kubematrix.output.words import printable

    print(printable(message), file=sys.stderr, flush=True)
