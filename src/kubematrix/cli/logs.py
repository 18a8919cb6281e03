"""Shows on standard error what the packages below log: progress, warnings and, when asked, every step."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from kubematrix.cli.output import tell


class _Teller(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(f"{'kubematrix: ' * (record.levelno >= logging.WARNING)}{record.getMessage()}")


@contextmanager
def logged(verbose: bool | None) -> Iterator[None]:
    """None leaves logging to pytest."""
    logger, handler = logging.getLogger("kubematrix"), _Teller()
    if verbose is not None:
        logger.setLevel(logging.DEBUG if verbose else logging.INFO)
        logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(logging.NOTSET)
